# ci/confirm links this with a case. It is built here for the warnings and the linter.
include(CheckSymbolExists)
check_symbol_exists(mallinfo2 malloc.h CLLEAK_HAS_MALLINFO2)
if(CLLEAK_HAS_MALLINFO2)
  add_library(clleak_standalone OBJECT standalone.c)
  target_link_libraries(clleak_standalone PRIVATE clleak_case_header)
endif()
