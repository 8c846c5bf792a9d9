clleak_add_library(report
  SOURCES csv.c escape.c findings.c font.c html.c image.c markdown.c phrases.c plot.c scaling.c svg.c text.c
  USES clleak_store PkgConfig::Libpng)
clleak_embed_text(style.css "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(clleak_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
