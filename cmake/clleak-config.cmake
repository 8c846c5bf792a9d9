# Read by find_package(clleak). docs/install.md describes the functions.
get_filename_component(clleak_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
if(NOT TARGET clleak::clleak)
  add_executable(clleak::clleak IMPORTED GLOBAL)
  set_target_properties(clleak::clleak PROPERTIES IMPORTED_LOCATION "${clleak_prefix}/bin/clleak")
  add_library(clleak::case INTERFACE IMPORTED GLOBAL)
  set_target_properties(clleak::case PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${clleak_prefix}/include;${clleak_prefix}/share/clleak/kernels")
endif()
unset(clleak_prefix)

# The rest of the arguments are clleak's.
function(_clleak_add_test name)
  add_test(NAME "${name}" COMMAND sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run-driver-test"
           "${CMAKE_CURRENT_BINARY_DIR}/clleak-results/${name}" $<TARGET_FILE:clleak::clleak> ${ARGN})
  # Each test may use any GPU.
  set_tests_properties("${name}" PROPERTIES LABELS clleak SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu)
endfunction()

# clleak_add_case([NAME] SOURCE... [LIBRARIES LIBRARY...] [ARGS FLAG...])
function(clleak_add_case)
  cmake_parse_arguments(PARSE_ARGV 0 ARG "" "NAME" "SOURCES;LIBRARIES;ARGS")
  set(sources ${ARG_UNPARSED_ARGUMENTS} ${ARG_SOURCES})
  list(GET sources 0 first)
  if(NOT ARG_NAME AND first MATCHES "\\.c$")
    get_filename_component(ARG_NAME "${first}" NAME_WE)
  elseif(NOT ARG_NAME)
    list(POP_FRONT sources ARG_NAME)
  endif()
  list(LENGTH sources source_count)
  # clleak compiles a lone file itself, and so has the source for a bundle's reproducer.
  if(source_count EQUAL 1 AND NOT ARG_LIBRARIES)
    get_filename_component(case "${sources}" ABSOLUTE)
  else()
    string(MAKE_C_IDENTIFIER "${ARG_NAME}" stem)
    find_package(OpenCL REQUIRED)
    add_library(clleak_case_${stem} MODULE ${sources})
    target_link_libraries(clleak_case_${stem} PRIVATE clleak::case OpenCL::OpenCL ${ARG_LIBRARIES})
    target_compile_options(clleak_case_${stem} PRIVATE -g -O0)
    set_target_properties(clleak_case_${stem} PROPERTIES PREFIX "" OUTPUT_NAME "${stem}")
    set(case $<TARGET_FILE:clleak_case_${stem}>)
  endif()
  _clleak_add_test("${ARG_NAME}" run "${case}" ${ARG_ARGS})
endfunction()
