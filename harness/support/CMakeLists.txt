clleak_add_library(support SOURCES arena.c error.c files.c text.c units.c USES m)
