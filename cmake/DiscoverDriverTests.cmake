# Read by ctest. Adds one test for each job that `clleak run --dry-run` prints.
cmake_policy(VERSION 3.21)
set(clleak_test_wrapper "${CMAKE_CURRENT_LIST_DIR}/run-driver-test")

# Two drivers may serve one card, so GPUs get a lock each only if all of them say where they are.
function(clleak_choose_lock jobs address result)
  if(jobs MATCHES "\t(gpu|accelerator)\t-\n")
    set(${result} gpu PARENT_SCOPE)
  else()
    set(${result} "gpu-${address}" PARENT_SCOPE)
  endif()
endfunction()

function(clleak_discover_tests clleak build_folder working_folder configured_flags)
  set(results_folder "${build_folder}/test-results")
  separate_arguments(flags UNIX_COMMAND "${configured_flags} $ENV{CLLEAK_ARGS}")
  # `clleak accept` may have been run in the build folder too; the working folder's file is read anyway.
  if(EXISTS "${build_folder}/clleak-known.ini")
    list(APPEND flags --known "${build_folder}/clleak-known.ini")
  endif()
  execute_process(COMMAND "${clleak}" run ${flags} --dry-run WORKING_DIRECTORY "${working_folder}"
                  OUTPUT_VARIABLE jobs ERROR_VARIABLE warnings RESULT_VARIABLE status)
  # No device, or a bad flag, must fail the run. This test repeats the discovery to show the cause.
  if(NOT status EQUAL 0)
    add_test(driver/discovery "${clleak}" run ${flags} --dry-run)
    set_tests_properties(driver/discovery PROPERTIES LABELS "driver;cpu;gpu" WORKING_DIRECTORY "${working_folder}")
    return()
  endif()

  # Such as a GPU that gets no tests.
  if(warnings)
    message("${warnings}")
  endif()

  string(REGEX MATCHALL "[^\n]+" lines "${jobs}")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "^(([^/]+)/[^\t]+)\t([^\t]+)\t(.+)$" fields "${line}")
    set(job "${CMAKE_MATCH_1}")
    set(family "${CMAKE_MATCH_2}")
    set(type "${CMAKE_MATCH_3}")
    set(address "${CMAKE_MATCH_4}")
    set(labels driver ${family} ${type})
    if(type STREQUAL "-")
      set(labels driver cpu gpu) # A broken driver might have had either.
    endif()
    add_test("${job}" sh "${clleak_test_wrapper}" "${results_folder}/${job}" "${clleak}" run ${flags} --only "${job}")
    # clleak has deadlines of its own, and a nightly case may outlast ctest's.
    set_tests_properties("${job}" PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT 86400
                         WORKING_DIRECTORY "${working_folder}")
    if(NOT type STREQUAL "cpu")
      clleak_choose_lock("${jobs}" "${address}" lock)
      set_tests_properties("${job}" PROPERTIES RESOURCE_LOCK "${lock}")
    endif()
  endforeach()
endfunction()
