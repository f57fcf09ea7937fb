find_package(Catch2 CONFIG REQUIRED)

add_library(test_support OBJECT support/main.cpp)
target_compile_features(test_support PUBLIC cxx_std_20)
target_link_libraries(test_support PUBLIC Catch2::Catch2)
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC SKIM_TEST_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
# Optimising Catch2's runner triples its compile time and gains nothing.
target_compile_options(test_support PRIVATE -O0)

# Each folder of .cpp files is one test program. Its files are compiled as one, so their private names must differ.
file(GLOB areas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
list(TRANSFORM areas REPLACE "/.*" "")
list(REMOVE_DUPLICATES areas)
list(REMOVE_ITEM areas consumer fuzz portable support)

add_custom_target(tests)
foreach(area IN LISTS areas)
    file(GLOB sources ${area}/*.cpp)
    add_executable(test_${area} ${sources})
    set_target_properties(test_${area} PROPERTIES UNITY_BUILD ${SKIM_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
    add_dependencies(tests test_${area})
    if(area MATCHES "^(core|simd)$")
        target_link_libraries(test_${area} PRIVATE test_support skim::compiled)
    elseif(area STREQUAL zlib)
        # The other tests cover libdeflate, where it is installed.
        target_link_libraries(test_${area} PRIVATE test_support skim::io)
        target_compile_options(test_${area} PRIVATE -USKIM_LIBDEFLATE)
    else()
        target_link_libraries(test_${area} PRIVATE test_support skim::io_compiled)
        # Only the numerical tests need the code that users run. The rest compile in two thirds of the time at -O1.
        target_compile_options(test_${area} PRIVATE $<$<CONFIG:Release>:-O1>)
    endif()
    skim_enable_warnings(test_${area})
    # Keeps Eigen's bounds checks in a Release build.
    target_compile_options(test_${area} PRIVATE -UNDEBUG)
    add_test(NAME ${area} COMMAND test_${area})
    set_tests_properties(${area} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endforeach()

# Every example takes a CSV file as its one argument.
if(SKIM_BUILD_EXAMPLES)
    add_dependencies(tests examples)
    get_directory_property(examples DIRECTORY ${PROJECT_SOURCE_DIR}/examples BUILDSYSTEM_TARGETS)
    list(FILTER examples INCLUDE REGEX "^example_")
    foreach(example IN LISTS examples)
        add_test(NAME ${example} COMMAND ${example} ${PROJECT_SOURCE_DIR}/examples/sample.csv)
    endforeach()
endif()
