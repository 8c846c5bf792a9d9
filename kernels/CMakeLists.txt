# NAME.cl becomes NAME.cl.h, which holds the source as the string NAME_cl.
file(GLOB kernel_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cl)
foreach(file IN LISTS kernel_files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  string(MAKE_C_IDENTIFIER "${file}" identifier)
  file(READ "${file}" text)
  string(REPLACE "\\" "\\\\" text "${text}")
  string(REPLACE "\"" "\\\"" text "${text}")
  string(REGEX REPLACE "([^\n]*)\n" "\n    \"\\1\\\\n\"" text "${text}")
  file(CONFIGURE OUTPUT "${CLLEAK_DATA_DIR}/kernels/${file}.h"
       CONTENT "static const char @identifier@[] =@text@;\n" @ONLY)
endforeach()
