cmake_minimum_required(VERSION 3.21)
project(clleak VERSION 0.1.0 LANGUAGES C)

option(CLLEAK_WERROR "Treat compiler warnings as errors" OFF)
option(CLLEAK_SANITIZE "Build the clleak program and the unit tests with ASan and UBSan" OFF)
option(CLLEAK_FUZZ "Build the fuzzer too, which needs Clang" OFF)
option(CLLEAK_PORTABLE "Build for the archive of ci/pack, which carries its libraries" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Threads REQUIRED)
find_package(OpenCL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Jansson REQUIRED IMPORTED_TARGET jansson>=2.13)
pkg_check_modules(Libpng REQUIRED IMPORTED_TARGET libpng>=1.6)
pkg_check_modules(Libarchive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(Nettle REQUIRED IMPORTED_TARGET nettle)
pkg_check_modules(Uchardet REQUIRED IMPORTED_TARGET uchardet)
if(CLLEAK_PORTABLE)
  # The shared one brings in libxml2 and 30 MB of Unicode tables, for formats that clleak does not use.
  set_target_properties(PkgConfig::Libarchive PROPERTIES INTERFACE_LINK_LIBRARIES "-Wl,--gc-sections,--as-needed;-l:libarchive.a;z;-l:liblzma.so.5;-l:libbz2.so.1.0"
                                                         INTERFACE_LINK_DIRECTORIES "${Libarchive_LIBDIR}")
endif()

# Running cases does not need what clleak's own tests need.
pkg_check_modules(Cmocka IMPORTED_TARGET cmocka)
find_package(Python3 3.9 COMPONENTS Interpreter)
option(CLLEAK_SELF_TESTS "Build clleak's own tests, if cmocka and Python are installed" ON)
if(CLLEAK_SELF_TESTS AND NOT (Cmocka_FOUND AND Python3_FOUND))
  message(STATUS "clleak's own tests are left out, because they need cmocka and Python 3.9; ci/test installs both")
  set(CLLEAK_SELF_TESTS OFF)
endif()

# Callbacks have fixed signatures, so unused parameters are normal.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-unused-parameter $<$<BOOL:${CLLEAK_WERROR}>:-Werror>
                    "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")

# The build tree has the layout of an installation: clleak finds its files from its own place.
set(CLLEAK_LIB_DIR "${PROJECT_BINARY_DIR}/lib/clleak")
set(CLLEAK_DATA_DIR "${PROJECT_BINARY_DIR}/share/clleak")

configure_file(results/known-leaks.ini "${CLLEAK_DATA_DIR}/known-leaks.ini" COPYONLY)

include(cmake/EmbedText.cmake)
enable_testing()
add_subdirectory(kernels)
add_subdirectory(harness)
add_subdirectory(cases)
include(cmake/DriverTests.cmake)
include(cmake/Install.cmake)
