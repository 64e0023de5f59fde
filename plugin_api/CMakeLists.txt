add_library(weir_plugin_api INTERFACE)
add_library(Weir::plugin_api ALIAS weir_plugin_api)
set_target_properties(weir_plugin_api PROPERTIES EXPORT_NAME plugin_api)
target_compile_features(weir_plugin_api INTERFACE cxx_std_20)
target_include_directories(weir_plugin_api INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)
# Results are then the same with every compiler.
target_compile_options(weir_plugin_api INTERFACE -ffp-contract=off)
