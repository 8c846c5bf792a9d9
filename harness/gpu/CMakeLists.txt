clleak_add_library(gpu USES clleak_os clleak_wire clleak_launch ${CMAKE_DL_LIBS})
