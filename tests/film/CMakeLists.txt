target_sources(device_tests PRIVATE adaptive_test.cpp alpha_test.cpp ground_test.cpp passes_test.cpp state_test.cpp)
target_sources(unit_tests PRIVATE ground_staging_test.cpp)
