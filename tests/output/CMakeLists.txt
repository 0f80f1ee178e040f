target_sources(unit_tests PRIVATE denoiser_test.cpp output_files_test.cpp)
find_package(PNG REQUIRED)
target_link_libraries(unit_tests PRIVATE PNG::PNG)

add_executable(image_error EXCLUDE_FROM_ALL image_error.cpp)
target_link_libraries(image_error PRIVATE sundog_renderer)

if(SUNDOG_LIBRARY)
  add_dependencies(sundog_tests sundog_library sundog_manual)
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_BINARY_DIR} ${CMAKE_COMMAND})
endif()
