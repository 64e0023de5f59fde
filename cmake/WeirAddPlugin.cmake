# weir_add_plugin(NAME SOURCE...) builds NAME.so, which exports nothing but its entry.
function(weir_add_plugin name)
    add_library(${name} MODULE ${ARGN})
    target_link_libraries(${name} PRIVATE Weir::plugin_api)
    set_target_properties(${name} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    # g++ takes the operator new of a coroutine for a mismatch, because it is a template.
    target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-mismatched-new-delete>)
    # A missing symbol is then found now, and not by the user who loads it. Sanitizers bring theirs at run time.
    if(NOT WEIR_SANITIZE)
        target_link_options(${name} PRIVATE LINKER:-z,defs)
    endif()
    target_link_options(${name} PRIVATE LINKER:--as-needed LINKER:-Bsymbolic)
endfunction()
