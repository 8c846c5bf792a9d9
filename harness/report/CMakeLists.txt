clleak_add_library(report SOURCES csv.c findings.c phrases.c scaling.c text.c USES clleak_store)
