file(GLOB command_sources CONFIGURE_DEPENDS command/*.cpp)
if(SKIM_BUILD_COMMAND AND command_sources)
    find_package(CLI11 CONFIG REQUIRED)
    find_package(nlohmann_json CONFIG REQUIRED)
    add_executable(skim_command ${command_sources})
    target_link_libraries(skim_command PRIVATE skim::io_compiled CLI11::CLI11 nlohmann_json::nlohmann_json)
    skim_enable_warnings(skim_command)
    set_target_properties(skim_command PROPERTIES
        OUTPUT_NAME skim
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
        INSTALL_RPATH_USE_LINK_PATH ON
        UNITY_BUILD ${SKIM_UNITY_BUILD}
        UNITY_BUILD_BATCH_SIZE 0)
endif()

if(SKIM_BUILD_EXAMPLES)
    # They run on a few thousand cells, and optimising them would only lengthen the build.
    add_compile_options(-O0)  # Only for the targets below.
    skim_add_program_per_file(example)
endif()
