clleak_add_library(watch USES clleak_trace)
