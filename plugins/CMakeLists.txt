# A stock plugin is a folder, built as any other plugin is.
set(plugins continuous events examples flow grouping hold message_ports network resources routing statechart statistics)
foreach(name IN LISTS plugins)
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
    weir_add_plugin(weir_${name} ${sources})
    set_target_properties(weir_${name} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/weir/plugins)
    install(TARGETS weir_${name} DESTINATION lib/weir/plugins)
endforeach()
target_link_libraries(weir_continuous PRIVATE Boost::headers)
target_link_libraries(weir_resources PRIVATE date::date)

list(TRANSFORM plugins PREPEND weir_)
add_custom_target(weir_plugins DEPENDS ${plugins})
