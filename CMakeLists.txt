cmake_minimum_required(VERSION 3.22)
project(Weir VERSION 0.1.0 DESCRIPTION "A discrete-event simulator whose blocks are plugins" LANGUAGES C CXX)

option(WEIR_BUILD_HOST "Build the library, the program and the stock plugins. A plugin needs only the headers." ON)
option(WEIR_BUILD_TESTS "Build the tests and the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(WEIR_WITH_MPI "Build --mpi, if MPI is found" ON)
option(WEIR_STRICT "Treat warnings in the source as errors" OFF)
set(WEIR_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/WeirAddPlugin.cmake)
add_subdirectory(plugin_api)
if(NOT WEIR_BUILD_HOST)
    return()
endif()

include(cmake/BuildSettings.cmake)
add_subdirectory(kernel)
add_subdirectory(plugins)
add_subdirectory(host)
