clleak_add_library(judge
  SOURCES advice.c bounded_growth.c cause.c mappings.c comparison.c finding.c growth.c metric.c schedule.c series.c sparse.c timing.c untidy.c
          verdict.c
  USES clleak_support)
