# What CI builds for ARM and runs under qemu. It is a project of its own, as only a static FAISS is at hand for ARM.
cmake_minimum_required(VERSION 3.22)
project(portable LANGUAGES CXX)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)

find_library(FAISS_LIBRARY libfaiss.a REQUIRED)
add_library(faiss STATIC IMPORTED)
set_target_properties(faiss PROPERTIES IMPORTED_LOCATION ${FAISS_LIBRARY})
add_subdirectory(${root} skim)

add_executable(print_results print_results.cpp ${root}/python/src/no_blas.cpp)
target_link_libraries(print_results PRIVATE skim::skim)

file(GLOB kernel_tests CONFIGURE_DEPENDS ../simd/*.cpp)
add_executable(test_simd ${kernel_tests} ../support/main.cpp)
set_target_properties(test_simd PROPERTIES UNITY_BUILD ON)
set_source_files_properties(../support/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_include_directories(test_simd PRIVATE ..)
target_compile_definitions(test_simd PRIVATE SKIM_TEST_FIXTURES="${root}/tests/fixtures")
target_link_libraries(test_simd PRIVATE skim::skim)
