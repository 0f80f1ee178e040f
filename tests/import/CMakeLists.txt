add_executable(import_tests
  large_files_test.cpp mesh_files.cpp mesh_formats_test.cpp mtl_test.cpp pbrt_looks_test.cpp pbrt_test.cpp
  point_cloud_test.cpp real_meshes_test.cpp scene_file_test.cpp stl_test.cpp)
target_link_libraries(import_tests PRIVATE sundog_test_support ZLIB::ZLIB)
add_dependencies(sundog_tests import_tests)
gtest_discover_tests(import_tests DISCOVERY_MODE PRE_TEST)
