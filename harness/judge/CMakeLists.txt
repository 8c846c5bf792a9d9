clleak_add_library(judge
  SOURCES advice.c cause.c comparison.c finding.c growth.c metric.c schedule.c series.c timing.c verdict.c
  USES clleak_support)
