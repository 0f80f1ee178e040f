target_sources(device_tests PRIVATE builders_test.cpp frame_test.cpp)
