clleak_add_library(report SOURCES csv.c phrases.c text.c USES clleak_store)
