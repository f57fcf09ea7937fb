# Needs clang. run.sh builds and runs it.
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_executable(fuzz targets.cpp)
set_target_properties(fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(fuzz PRIVATE skim::io)
target_compile_definitions(fuzz PRIVATE _GLIBCXX_ASSERTIONS)
target_compile_options(fuzz PRIVATE -O1 -g1 ${sanitizers})
target_link_options(fuzz PRIVATE ${sanitizers})
skim_enable_warnings(fuzz)
