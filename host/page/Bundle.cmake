# Bundles the page in a copy of this folder, so that the source tree stays clean. Sets page_files.
set(page_files "")
if(NOT WEIR_WITH_PAGE)
    return()
endif()
find_program(WEIR_NPM npm REQUIRED)
set(page ${PROJECT_BINARY_DIR}/page)
file(MAKE_DIRECTORY ${page})
file(GLOB page_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/src/*)
set(page_manifests ${CMAKE_CURRENT_LIST_DIR}/package.json ${CMAKE_CURRENT_LIST_DIR}/package-lock.json)
set(page_files ${page}/page.js ${page}/page.css)

add_custom_command(OUTPUT ${page}/installed DEPENDS ${page_manifests} WORKING_DIRECTORY ${page} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -E copy ${page_manifests} ${page}
                   COMMAND ${WEIR_NPM} ci --ignore-scripts --no-audit --no-fund --loglevel=error
                   COMMAND ${CMAKE_COMMAND} -E touch installed)
add_custom_command(OUTPUT ${page_files} DEPENDS ${page}/installed ${page_sources} WORKING_DIRECTORY ${page} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -E rm -rf src
                   COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_LIST_DIR}/src src
                   COMMAND ${WEIR_NPM} run --silent bundle)
