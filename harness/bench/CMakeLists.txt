# The scripts link these with a case. They are built here for the warnings and the linter.
add_library(clleak_bench_mains OBJECT bare.c buried.c failing_allocator.c large.c launch_threads.c loop.c peers.c standalone.c)
target_link_libraries(clleak_bench_mains PRIVATE clleak_case_header)

add_library(workload MODULE workload.c ../tests/faulty_driver/card.c ../tests/faulty_driver/faults.c)
target_link_libraries(workload PRIVATE clleak_case_header Threads::Threads)
target_include_directories(workload PRIVATE "${CLLEAK_DATA_DIR}/kernels")
# Its faults are its own, and not those of the test driver.
target_link_options(workload PRIVATE LINKER:-Bsymbolic)
set_target_properties(workload PROPERTIES PREFIX "")

foreach(name dropped_free memory_log no_release)
  add_library(${name} MODULE ${name}.c)
  target_link_libraries(${name} PRIVATE Threads::Threads)
  set_target_properties(${name} PROPERTIES PREFIX "" C_VISIBILITY_PRESET default)
endforeach()
target_link_libraries(dropped_free PRIVATE clleak_functions)

add_executable(allocate allocate.c)
target_link_libraries(allocate PRIVATE Threads::Threads)

add_library(clleak_fuzz_entry OBJECT fuzz.c)
target_link_libraries(clleak_fuzz_entry PUBLIC clleak_report clleak_run clleak_logs)
if(CLLEAK_FUZZ)
  add_executable(fuzz ../cli/config.c ../cli/options.c)
  target_link_libraries(fuzz PRIVATE clleak_fuzz_entry)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()

add_test(NAME bench/accuracy-slice COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/accuracy.py" --slice)
set_tests_properties(bench/accuracy-slice PROPERTIES LABELS "self;e2e" TIMEOUT 900 COST 10
                     ENVIRONMENT "CLLEAK_BUILD=${PROJECT_BINARY_DIR}")
