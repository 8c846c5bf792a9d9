clleak_add_library(run USES clleak_trace clleak_expect)
