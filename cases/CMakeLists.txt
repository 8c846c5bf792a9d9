# Every FAMILY/NAME.c is a case. Its source is kept beside the modules, because a run saves it with its results.
file(GLOB case_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*.c)
file(REMOVE_RECURSE "${CLLEAK_DATA_DIR}/cases")
add_custom_target(clleak_cases)
foreach(file IN LISTS case_files)
  get_filename_component(family "${file}" DIRECTORY)
  get_filename_component(name "${file}" NAME_WE)
  set(target "case-${family}-${name}")
  add_library(${target} MODULE "${file}")
  target_include_directories(${target} PRIVATE "${CLLEAK_DATA_DIR}/kernels")
  target_link_libraries(${target} PRIVATE clleak_case_header Threads::Threads)
  # Whatever the build type, a stack must show the line of each call.
  target_compile_options(${target} PRIVATE -g -fno-optimize-sibling-calls "-fdebug-prefix-map=${PROJECT_SOURCE_DIR}/="
                                           "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/harness/include/=")
  set_target_properties(${target} PROPERTIES C_EXTENSIONS ON PREFIX "" OUTPUT_NAME "${name}"
                                             LIBRARY_OUTPUT_DIRECTORY "${CLLEAK_LIB_DIR}/cases/${family}")
  configure_file("${file}" "${CLLEAK_DATA_DIR}/cases/${file}" COPYONLY)
  add_dependencies(clleak_cases ${target})
endforeach()
