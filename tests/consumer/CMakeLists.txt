# A project that uses skim: from the git repository SKIM_REPOSITORY if that is set, or else as an installed package.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(SKIM_REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(skim GIT_REPOSITORY ${SKIM_REPOSITORY} GIT_TAG main)
    FetchContent_MakeAvailable(skim)
else()
    find_package(skim CONFIG REQUIRED)
endif()

# Each program is built on the header-only target, and on the compiled one.
add_executable(core core.cpp)
target_link_libraries(core PRIVATE skim::skim)
add_executable(core_compiled core.cpp)
target_link_libraries(core_compiled PRIVATE skim::compiled)

if(TARGET skim::io)
    add_executable(io io.cpp)
    target_link_libraries(io PRIVATE skim::io)
    add_executable(io_compiled io.cpp)
    target_link_libraries(io_compiled PRIVATE skim::io_compiled)
endif()
