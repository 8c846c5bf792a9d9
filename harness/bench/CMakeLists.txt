# ci/confirm links this with a case. It is built here for the warnings and the linter.
add_library(clleak_standalone OBJECT standalone.c)
target_link_libraries(clleak_standalone PRIVATE clleak_case_header)
