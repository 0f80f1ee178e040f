add_executable(gltf_tests
  animation_test.cpp bad_input_test.cpp geometry_test.cpp gltf_test.cpp materials_test.cpp samples_test.cpp
  staging_test.cpp)
target_compile_definitions(gltf_tests PRIVATE SUNDOG_GLTF_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
target_link_libraries(gltf_tests PRIVATE sundog_app sundog_test_support system::webp ZLIB::ZLIB)
add_dependencies(sundog_tests gltf_tests)
gtest_discover_tests(gltf_tests DISCOVERY_MODE PRE_TEST)
