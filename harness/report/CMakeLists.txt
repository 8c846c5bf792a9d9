clleak_add_library(report USES clleak_expect PkgConfig::Libpng)
clleak_embed_text(style.css "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(clleak_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
