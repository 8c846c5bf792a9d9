add_custom_target(unit_tests)

function(clleak_add_unit_test name)
  add_executable(${name}_test unit/${name}_test.c ${ARGN})
  target_link_libraries(${name}_test PRIVATE clleak_explore clleak_logs clleak_report clleak_watch
                        PkgConfig::Cmocka Threads::Threads)
  target_compile_definitions(${name}_test PRIVATE "FIXTURES=\"${CMAKE_CURRENT_SOURCE_DIR}/fixtures\"")
  add_dependencies(unit_tests ${name}_test)
  add_test(NAME unit/${name} COMMAND ${name}_test)
  set_tests_properties(unit/${name} PROPERTIES LABELS "self;unit")
endfunction()

foreach(name bounded_growth cause comparison corpus frame gate judge kernel kernel_limits monitor rules schedule
             sequence site site_identity store support test_rules)
  clleak_add_unit_test(${name})
endforeach()
target_compile_definitions(sequence_test PRIVATE "OPENCL_HEADER=\"${OpenCL_INCLUDE_DIR}/CL/cl.h\"")
set(probe_tables context.c heap/block_map.c heap/blocks.c heap/kinds.c heap/tallies.c library.c
                 opencl/queues.c own_memory.c side_stack.c sites.c table.c unwind.c)
list(TRANSFORM probe_tables PREPEND ../probe/)
clleak_add_unit_test(probe ${probe_tables})
list(APPEND probe_tables ../probe/opencl/ledger.c)
clleak_add_unit_test(threads ${probe_tables})
# ci/bench runs this one, because ThreadSanitizer does not start under every kernel's address randomisation.
add_executable(threads_under_tsan EXCLUDE_FROM_ALL unit/threads_test.c ${probe_tables})
target_link_libraries(threads_under_tsan PRIVATE clleak_wire PkgConfig::Cmocka Threads::Threads)
target_compile_options(threads_under_tsan PRIVATE -fsanitize=thread)
target_link_options(threads_under_tsan PRIVATE -fsanitize=thread)

function(clleak_add_faulty_driver name)
  add_library(${name} MODULE faulty_driver/calls.c faulty_driver/card.c faulty_driver/driver.c faulty_driver/faults.c)
  target_include_directories(${name} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  target_link_libraries(${name} PRIVATE clleak_functions Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_options(${name} PRIVATE -g ${ARGN})
  target_link_options(${name} PRIVATE LINKER:--build-id ${ARGN})
endfunction()

clleak_add_faulty_driver(faulty)
clleak_add_faulty_driver(faulty-asan -fsanitize=address)
clleak_add_faulty_driver(faulty-ubsan -fsanitize=undefined)

file(GLOB accepting_gpu_files CONFIGURE_DEPENDS accepting_gpu/*.c)
add_library(accepting-gpu MODULE ${accepting_gpu_files})
target_include_directories(accepting-gpu SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(accepting-gpu PRIVATE clleak_functions Threads::Threads)

add_library(faulty-nvml MODULE faulty_driver/nvml.c)
set_target_properties(faulty-nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY nvml)

add_library(coarse-rss MODULE faulty_driver/coarse_rss.c)
add_library(dma-heap MODULE faulty_driver/dma_heap.c)
add_library(lazy-mmap MODULE faulty_driver/lazy_mmap.c)
target_link_libraries(lazy-mmap PRIVATE ${CMAKE_DL_LIBS})

add_executable(launcher fixtures/programs/launcher.c)
target_include_directories(launcher SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(launcher PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(launcher PRIVATE -g -O0)

add_executable(mistakes fixtures/programs/mistakes.c)
target_link_libraries(mistakes PRIVATE Threads::Threads OpenCL::OpenCL)
target_compile_options(mistakes PRIVATE -g -O0)

add_library(second-driver MODULE faulty_driver/second_driver.c)
target_include_directories(second-driver SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(second-driver PRIVATE Threads::Threads)

foreach(name both_drivers coroutine fates waiting)
  add_executable(${name} fixtures/programs/${name}.c)
  target_link_libraries(${name} PRIVATE OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_options(${name} PRIVATE -g -O0)
endforeach()
# Binding a function at its first call takes several KiB of stack.
target_link_options(coroutine PRIVATE LINKER:-z,now)

add_executable(marked fixtures/suites/marked.c)
add_executable(cmocka_tests ../../examples/cmocka_tests.c)
foreach(name marked cmocka_tests)
  target_link_libraries(${name} PRIVATE clleak_case_header OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_options(${name} PRIVATE -g -O0)
endforeach()
target_link_libraries(cmocka_tests PRIVATE PkgConfig::Cmocka)

add_subdirectory(fixtures/programs/loaders)

file(GLOB_RECURSE end_to_end_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/e2e" e2e/test_*.py)
foreach(file IN LISTS end_to_end_files)
  string(REGEX REPLACE "^.*test_(.*)\\.py$" "\\1" name "${file}")
  add_test(NAME e2e/${name} COMMAND Python3::Interpreter -B -m unittest -v "${file}"
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/e2e")
  # A cost starts these before the short tests, which then keep every core busy to the end.
  set_tests_properties(e2e/${name} PROPERTIES LABELS "self;e2e" TIMEOUT 900 COST 10
    ENVIRONMENT "CLLEAK_BUILD=${PROJECT_BINARY_DIR};CLLEAK_CTEST=${CMAKE_CTEST_COMMAND}")
  # A file whose one test lacks its tool shows as a skip.
  set_tests_properties(e2e/${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Ran 1 test in [^\n]*\n+OK \\(skipped=1\\)")
  # These run under the sanitizers too. input/ has the tests of what users type and save.
  if(file MATCHES "^input/" OR name MATCHES "^(bundle|causes|faults|watch|watch_survival)$")
    set_property(TEST e2e/${name} APPEND PROPERTY LABELS sanitized)
  endif()
endforeach()

# The tests compile these through `clleak run`. They are built here too, for the warnings and the linter.
file(GLOB fixture_files CONFIGURE_DEPENDS fixtures/*.c)
add_library(clleak_fixtures OBJECT ${fixture_files})
target_link_libraries(clleak_fixtures PRIVATE clleak_case_header)
target_include_directories(clleak_fixtures PRIVATE "${CLLEAK_DATA_DIR}/kernels")
