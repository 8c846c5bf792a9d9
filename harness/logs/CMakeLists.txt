clleak_add_library(logs USES clleak_store)
