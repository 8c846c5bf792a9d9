# Objects, not an archive: nothing refers to the stand-ins for malloc and OpenCL, yet all must be linked.
add_library(clleak_probe OBJECT command_buffers.c heap.c interpose.c ledger.c probe.c queues.c
                               resident.c table.c tracked.c)
target_include_directories(clleak_probe SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(clleak_probe PUBLIC clleak_wire Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(clleak_probe PROPERTIES C_VISIBILITY_PRESET hidden)
