clleak_add_library(gpu USES clleak_os clleak_wire ${CMAKE_DL_LIBS})
