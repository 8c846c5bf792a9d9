add_library(clleak_wire INTERFACE)
target_include_directories(clleak_wire INTERFACE "${PROJECT_SOURCE_DIR}/harness")

add_library(clleak_functions STATIC functions.c statuses.c types.c)
target_include_directories(clleak_functions SYSTEM PUBLIC ${OpenCL_INCLUDE_DIRS})
target_link_libraries(clleak_functions PUBLIC clleak_wire)
set_target_properties(clleak_functions PROPERTIES C_VISIBILITY_PRESET hidden)
