clleak_add_library(store
  SOURCES folder.c json_fields.c result.c result_json.c samples.c
  USES clleak_judge PkgConfig::Jansson)
