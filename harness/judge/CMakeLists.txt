clleak_add_library(judge
  SOURCES cause.c growth.c metric.c schedule.c series.c timing.c verdict.c
  USES clleak_support)
