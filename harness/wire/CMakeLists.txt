add_library(clleak_wire INTERFACE)
target_include_directories(clleak_wire INTERFACE "${PROJECT_SOURCE_DIR}/harness")
