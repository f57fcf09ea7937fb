# Finds what skim builds on, both for this build and for users of the installed package.
# Each function sets its argument to the names of what is missing, or to nothing.

function(skim_find_core_dependencies result)
    set(missing "")
    # FAISS's package file uses the OpenMP target without looking for it.
    find_package(OpenMP QUIET COMPONENTS CXX)
    if(NOT TARGET OpenMP::OpenMP_CXX)
        list(APPEND missing OpenMP)
    endif()
    # No version request suits both Eigen 3.4 and Eigen 5.
    find_package(Eigen3 QUIET CONFIG)
    if(NOT Eigen3_FOUND OR Eigen3_VERSION VERSION_LESS 3.4)
        list(APPEND missing "Eigen 3.4 or later")
    endif()
    if(NOT TARGET faiss)
        find_package(faiss QUIET CONFIG)
    endif()
    if(NOT TARGET faiss)
        list(APPEND missing FAISS)
    endif()
    list(JOIN missing ", " missing)
    set(${result} "${missing}" PARENT_SCOPE)
endfunction()

# Makes the target skim::<name> from a C library's header and binary, where both exist.
function(skim_import_library name header)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "NAMES;PATH_SUFFIXES")
    string(TOUPPER "SKIM_${name}" prefix)
    find_library(${prefix}_LIBRARY NAMES ${arg_NAMES} NAMES_PER_DIR)
    # With two versions installed, say by conda and by the system, the header must be that of the binary.
    cmake_path(GET ${prefix}_LIBRARY PARENT_PATH folder)
    find_path(${prefix}_INCLUDE_DIR ${header} HINTS "${folder}/../include" PATH_SUFFIXES ${arg_PATH_SUFFIXES})
    if(${prefix}_INCLUDE_DIR AND ${prefix}_LIBRARY AND NOT TARGET skim::${name})
        add_library(skim::${name} UNKNOWN IMPORTED)
        set_target_properties(skim::${name} PROPERTIES
            IMPORTED_LOCATION "${${prefix}_LIBRARY}"
            INTERFACE_INCLUDE_DIRECTORIES "${${prefix}_INCLUDE_DIR}")
    endif()
endfunction()

function(skim_find_io_dependencies result)
    find_package(ZLIB QUIET)
    find_package(FastFloat QUIET CONFIG)
    # CMake's FindHDF5 would make every user enable the C language, and only Debian gives liblzf a package file.
    skim_import_library(hdf5 hdf5.h NAMES hdf5_serial hdf5 PATH_SUFFIXES hdf5/serial)
    skim_import_library(lzf lzf.h NAMES lzf PATH_SUFFIXES liblzf)
    # libdeflate only adds speed, so skim::gzip stands for zlib with or without it.
    if(NOT TARGET skim::gzip AND TARGET ZLIB::ZLIB)
        add_library(skim::gzip INTERFACE IMPORTED)
        target_link_libraries(skim::gzip INTERFACE ZLIB::ZLIB)
        skim_import_library(deflate libdeflate.h NAMES deflate)
        if(TARGET skim::deflate)
            target_link_libraries(skim::gzip INTERFACE skim::deflate)
            target_compile_definitions(skim::gzip INTERFACE SKIM_LIBDEFLATE)
        endif()
    endif()

    set(targets ZLIB::ZLIB FastFloat::fast_float skim::hdf5 skim::lzf)
    set(names zlib fast_float HDF5 liblzf)
    set(missing "")
    foreach(target name IN ZIP_LISTS targets names)
        if(NOT TARGET ${target})
            list(APPEND missing ${name})
        endif()
    endforeach()
    list(JOIN missing ", " missing)
    set(${result} "${missing}" PARENT_SCOPE)
endfunction()
