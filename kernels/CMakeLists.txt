file(GLOB kernel_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cl)
foreach(file IN LISTS kernel_files)
  clleak_embed_text("${file}" "${CLLEAK_DATA_DIR}/kernels")
endforeach()
