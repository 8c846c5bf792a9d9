clleak_add_library(expect USES clleak_store)
