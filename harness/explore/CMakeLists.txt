clleak_add_library(explore USES clleak_run Threads::Threads)
