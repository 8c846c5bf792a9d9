clleak_add_library(judge USES clleak_support clleak_wire)
