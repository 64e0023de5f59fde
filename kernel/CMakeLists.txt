add_library(weir_kernel OBJECT agent_tree.cpp crossing.cpp engine.cpp event_queue.cpp loop_guard.cpp run.cpp signals.cpp timeouts.cpp)
target_include_directories(weir_kernel PUBLIC include ${PROJECT_SOURCE_DIR})
target_link_libraries(weir_kernel PUBLIC Weir::plugin_api PRIVATE Boost::headers Threads::Threads)
set_source_files_properties(signals.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
