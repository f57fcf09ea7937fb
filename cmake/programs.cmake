# How skim's own programs are built. None of this reaches users of the library.

function(skim_enable_warnings target)
    target_compile_options(${target} PRIVATE
        -Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${SKIM_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# Builds each .cpp file of the current folder as the target <prefix>_<name>, in a file called <name>.
function(skim_add_program_per_file prefix)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_custom_target(${prefix}s)
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM name)
        add_executable(${prefix}_${name} ${source})
        set_target_properties(${prefix}_${name} PROPERTIES OUTPUT_NAME ${name})
        target_link_libraries(${prefix}_${name} PRIVATE skim::io_compiled)
        skim_enable_warnings(${prefix}_${name})
        add_dependencies(${prefix}s ${prefix}_${name})
    endforeach()
endfunction()
