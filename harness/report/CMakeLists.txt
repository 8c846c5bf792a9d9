clleak_add_library(report SOURCES csv.c phrases.c scaling.c text.c USES clleak_store)
