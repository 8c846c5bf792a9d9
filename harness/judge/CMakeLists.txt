clleak_add_library(judge
  SOURCES advice.c cause.c comparison.c finding.c growth.c metric.c schedule.c series.c sparse.c timing.c untidy.c
          verdict.c
  USES clleak_support)
