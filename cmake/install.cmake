# The installed package, and the archive of it that `cpack` makes.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/skim)

install(DIRECTORY include/skim TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

install(TARGETS skim skim_compiled EXPORT skimTargets)
install(EXPORT skimTargets NAMESPACE skim:: DESTINATION ${package_dir})
if(TARGET skim_io)
    install(TARGETS skim_io skim_io_compiled EXPORT skimIoTargets)
    install(EXPORT skimIoTargets NAMESPACE skim:: DESTINATION ${package_dir})
endif()
if(TARGET skim_command)
    install(TARGETS skim_command)
endif()

write_basic_package_version_file(skimConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/skimConfig.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/skimConfigVersion.cmake
    DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_PACKAGE_VENDOR "The skim authors")
    set(CPACK_PACKAGE_FILE_NAME skim-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
    set(CPACK_STRIP_FILES ON)
    include(CPack)
endif()
