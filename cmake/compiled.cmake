# The compiled form of the library, which include/skim/core/api.hpp explains.

# Adds skim::<name>: the header-only target `base`, with the .ipp files among the further arguments compiled once.
# `macro` tells the headers so. It is built only if something links it, or if it is to be installed.
function(skim_add_compiled name base macro)
    add_library(skim_${name} STATIC ${ARGN})
    add_library(skim::${name} ALIAS skim_${name})
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX HEADER_FILE_ONLY OFF)
    target_link_libraries(skim_${name} PUBLIC ${base})
    target_compile_definitions(skim_${name} PUBLIC ${macro})
    skim_enable_warnings(skim_${name})
    set_target_properties(skim_${name} PROPERTIES
        EXPORT_NAME ${name}
        EXCLUDE_FROM_ALL $<NOT:$<BOOL:${SKIM_INSTALL}>>
        POSITION_INDEPENDENT_CODE ON
        CXX_VISIBILITY_PRESET hidden
        UNITY_BUILD ${SKIM_UNITY_BUILD}
        UNITY_BUILD_BATCH_SIZE 0)
endfunction()
