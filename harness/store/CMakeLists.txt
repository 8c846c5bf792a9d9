clleak_add_library(store
  SOURCES attempts.c baseline.c case_pattern.c expectation.c folded.c folder.c history.c ini.c json_fields.c known.c
          log.c log_cells.c log_clock.c log_figure.c log_layout.c log_lines.c log_title.c merge.c outline.c
          pairing.c privacy.c result.c result_json.c samples.c vendor.c version.c
  USES clleak_judge PkgConfig::Jansson)
