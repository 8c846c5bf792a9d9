# The driver tests are found each time ctest runs, since devices come and go between a build and a test.
set(CLLEAK_ARGS "" CACHE STRING "Flags for the driver tests; an environment variable of this name adds to them")
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/driver-tests.cmake" CONTENT "\
include([==[${PROJECT_SOURCE_DIR}/cmake/DiscoverDriverTests.cmake]==])
clleak_discover_tests([==[$<TARGET_FILE:clleak>]==] [==[${PROJECT_BINARY_DIR}]==]
                      [==[${PROJECT_SOURCE_DIR}]==] [==[${CLLEAK_ARGS}]==])
")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${PROJECT_BINARY_DIR}/driver-tests.cmake")
