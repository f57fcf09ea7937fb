# The extension module skim._core. pip builds it through pyproject.toml.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
# NOMINSIZE, as the kernels are compiled here too, and nanobind's default is -Os.
nanobind_add_module(skim_python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN skim ${sources})
set_target_properties(skim_python PROPERTIES
    OUTPUT_NAME _core UNITY_BUILD ${SKIM_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(skim_python PRIVATE skim::compiled)
skim_enable_warnings(skim_python)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    # With only its entry point visible, the module's FAISS cannot be mixed up with that of faiss-cpu.
    file(CONFIGURE OUTPUT exports.map CONTENT "{ global: PyInit__core; local: *; };\n")
    target_link_options(skim_python PRIVATE
        LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map LINKER:--as-needed LINKER:--gc-sections)
endif()

install(TARGETS skim_python LIBRARY DESTINATION skim COMPONENT python EXCLUDE_FROM_ALL)
