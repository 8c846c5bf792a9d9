clleak_add_library(store
  SOURCES case_pattern.c expectation.c folded.c folder.c ini.c json_fields.c known.c outline.c result.c
          result_json.c privacy.c samples.c vendor.c version.c
  USES clleak_judge PkgConfig::Jansson)
