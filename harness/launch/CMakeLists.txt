clleak_add_library(launch USES clleak_gpu clleak_store)
