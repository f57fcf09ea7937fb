skim_add_program_per_file(benchmark)
# So that FAISS, too, calls the GOMP_parallel of stages.hpp.
set_target_properties(benchmark_time_feature PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(benchmark_time_feature PRIVATE ${CMAKE_DL_LIBS})
