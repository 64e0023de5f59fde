# cmake -DFILES=... -DOUTPUT=... -P Embed.cmake writes the definition of weir::embeddedFile().
set(code "#include \"host/support/embedded.hpp\"\n\nstd::string_view weir::embeddedFile(std::string_view name) {\n")
foreach(file IN LISTS FILES)
    get_filename_component(name ${file} NAME)
    file(READ ${file} content)
    string(APPEND code "    if (name == \"${name}\") return R\"weir_file(${content})weir_file\";\n")
endforeach()
file(WRITE ${OUTPUT} "${code}    return {};\n}\n")
