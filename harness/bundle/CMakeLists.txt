clleak_add_library(bundle
  SOURCES archive.c bundle.c letter.c rehearsal.c reproducer.c
  USES clleak_measure clleak_report PkgConfig::Libarchive)
clleak_embed_text(repro_main.inc "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(clleak_bundle PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
