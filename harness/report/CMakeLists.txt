clleak_add_library(report
  SOURCES changes.c csv.c escape.c findings.c font.c history.c html.c image.c junit.c markdown.c page.c phrases.c
          plot.c scaling.c svg.c text.c
  USES clleak_store PkgConfig::Libpng)
clleak_embed_text(style.css "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(clleak_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
