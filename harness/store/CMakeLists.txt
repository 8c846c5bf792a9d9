clleak_add_library(store
  SOURCES attempts.c baseline.c case_pattern.c expectation.c folded.c folder.c history.c ini.c json_fields.c known.c
          merge.c outline.c pairing.c privacy.c result.c result_json.c samples.c vendor.c version.c
  USES clleak_judge PkgConfig::Jansson)
