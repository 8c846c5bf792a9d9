clleak_add_library(sample USES clleak_gpu clleak_store)
