clleak_add_library(bundle USES clleak_launch clleak_report PkgConfig::Libarchive)
clleak_embed_text(repro_main.inc "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(clleak_bundle PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
