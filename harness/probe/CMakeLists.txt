# Objects, not an archive: nothing refers to the stand-ins for malloc and OpenCL, yet all must be linked.
add_library(clleak_probe OBJECT context.c dynamic_section.c library.c mmap.c own_memory.c probe.c resident.c side_stack.c sites.c
    table.c threads.c unwind.c
    heap/block_map.c heap/blocks.c heap/kinds.c heap/malloc.c heap/operator_new.c heap/sanitizer.c
    heap/survey.c heap/tallies.c
    scan/graph.c scan/last_stack.c scan/memory.c scan/scan.c scan/schedule.c
    opencl/callbacks.c opencl/device.c opencl/driver_references.c opencl/drivers.c opencl/entries.c opencl/extensions.c
    opencl/kept_calls.c opencl/ledger.c opencl/queues.c opencl/recorder.c opencl/routes.c opencl/api.c opencl/tracked.c)
target_link_libraries(clleak_probe PUBLIC clleak_functions Threads::Threads ${CMAKE_DL_LIBS})
# An unwinder of its own: the shared one allocates under a lock, which a stack taken in malloc would then wait for.
target_link_options(clleak_probe INTERFACE -static-libgcc)

add_library(clleak-layer MODULE opencl/layer.c)
target_link_libraries(clleak-layer PRIVATE clleak_wire)
set_target_properties(clleak-layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CLLEAK_LIB_DIR}")

# What clleak watch preloads.
add_library(clleak-watch MODULE dynamic_linker.c python.c stack_end.c test_marks.c watch.c watch_link.c watch_marks.c)
# Their tail calls keep the probe out of the program's stacks, so they are needed in every type of build.
set_source_files_properties(dynamic_linker.c threads.c PROPERTIES COMPILE_OPTIONS "-O2;-foptimize-sibling-calls")
target_link_libraries(clleak-watch PRIVATE clleak_probe)
# Bound at once, so that no first call runs the dynamic linker within malloc; and to itself, whatever the program defines.
target_link_options(clleak-watch PRIVATE LINKER:-z,now LINKER:-Bsymbolic-functions)
target_link_options(clleak-watch PRIVATE LINKER:--wrap=_Unwind_Find_FDE) # for stack_end.c
set_target_properties(clleak-watch PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CLLEAK_LIB_DIR}")

foreach(target clleak_probe clleak-layer clleak-watch)
  target_include_directories(${target} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
endforeach()
set_target_properties(clleak_probe clleak-watch PROPERTIES C_VISIBILITY_PRESET hidden)
