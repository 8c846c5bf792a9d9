clleak_add_library(os USES clleak_support)
