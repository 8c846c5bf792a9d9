clleak_add_library(store USES clleak_judge PkgConfig::Jansson)
