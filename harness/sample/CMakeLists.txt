clleak_add_library(sample USES clleak_launch)
