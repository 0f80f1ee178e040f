target_sources(unit_tests PRIVATE light_tree_test.cpp mesh_test.cpp)

add_executable(bench_lights EXCLUDE_FROM_ALL ../bench_lights.cpp)
target_link_libraries(bench_lights PRIVATE sundog_renderer)
