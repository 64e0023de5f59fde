# find_package(Weir) gives Weir::plugin_api, Weir::host, the program Weir::weir, and weir_add_plugin().
include(${CMAKE_CURRENT_LIST_DIR}/WeirTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/WeirAddPlugin.cmake)
