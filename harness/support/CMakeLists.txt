clleak_add_library(support USES m)
