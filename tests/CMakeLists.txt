find_package(GTest REQUIRED)
find_package(embree REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH beside_project)
set(SUNDOG_SHARED_DIR ${beside_project}/shared CACHE PATH "Test data and reference images; tests skip without them")

# Compiling GoogleTest's templates takes longer than running the tests, so they get less optimisation.
add_compile_options(-O1)

add_library(sundog_test_support STATIC support/chi_square.cpp support/files.cpp support/geometry.cpp)
target_compile_definitions(sundog_test_support PRIVATE SUNDOG_SHARED_DIR="${SUNDOG_SHARED_DIR}")
target_link_libraries(sundog_test_support PUBLIC sundog_assets sundog_renderer GTest::gmock GTest::gtest_main)

add_executable(unit_tests
  app/command_line_test.cpp app/session_test.cpp app/soak_test.cpp
  bvh/embree_test.cpp bvh/traversal_test.cpp
  core/files_test.cpp core/sampling_test.cpp
  materials/bsdf_test.cpp materials/principled_test.cpp
  scene/lights_test.cpp scene/volume_import_test.cpp
  volume/files_test.cpp volume/grid_test.cpp volume/medium_test.cpp volume/raymarch_test.cpp)
target_sources(unit_tests PRIVATE
  volume/scan_files_test.cpp volume/sparse_files_test.cpp volume/write_volume_test.cpp)
target_compile_definitions(unit_tests PRIVATE SUNDOG_VOLUME_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/volume/fixtures")
target_include_directories(unit_tests SYSTEM PRIVATE ${nanovdb_INCLUDE_DIR})
target_link_libraries(unit_tests PRIVATE system::nifti system::teem ZLIB::ZLIB)
target_compile_definitions(unit_tests PRIVATE
  SUNDOG_PROGRAM="$<TARGET_FILE:sundog>" SUNDOG_EMBREE=${EMBREE_VERSION_MAJOR})
target_link_libraries(unit_tests PRIVATE sundog_session sundog_test_support embree OpenEXR::OpenEXR)
add_dependencies(unit_tests sundog)

# Each runs on the CPU and on the GPU, if there is one. They need no files, so the program can be copied to a GPU host.
add_executable(device_tests renderer/light_transport_test.cpp renderer/robustness_test.cpp
  renderer/surfaces_test.cpp renderer/volume_test.cpp)
target_link_libraries(device_tests PRIVATE sundog_test_support)

add_executable(spectral_render spectral_render.cpp)
target_link_libraries(spectral_render PRIVATE sundog_renderer)

add_custom_target(sundog_tests DEPENDS sundog unit_tests device_tests spectral_render)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST)
gtest_discover_tests(device_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
add_subdirectory(scene)
add_subdirectory(import)
add_subdirectory(gltf)
add_subdirectory(film)
add_subdirectory(jobs)
add_subdirectory(output)
add_subdirectory(speed)
if(NOT SUNDOG_SANITIZE)
  add_subdirectory(planted)
endif()
foreach(device cpu cuda)
  add_test(NAME soak/${device} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/soak.sh $<TARGET_FILE_DIR:sundog> ${device})
  set_tests_properties(soak/${device} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
add_subdirectory(fuzz)

add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh ${PROJECT_SOURCE_DIR})
if(NOT SUNDOG_SANITIZE)
  foreach(device cpu cuda)
    add_test(NAME references/${device}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/references.sh $<TARGET_FILE_DIR:sundog> ${SUNDOG_SHARED_DIR} ${device})
    set_tests_properties(references/${device} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()
if(SUNDOG_VIEWER)
  foreach(device cpu cuda)
    add_test(NAME viewer/${device} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/viewer.sh $<TARGET_FILE_DIR:sundog> ${device})
    set_tests_properties(viewer/${device} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()
if(SUNDOG_CUDA)
  set(kept ${PROJECT_BINARY_DIR}/kept-by-nvcc)
  file(MAKE_DIRECTORY ${kept})
  foreach(target sundog_renderer sundog_checked)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--keep;--keep-dir=${kept}>")
  endforeach()
  add_test(NAME kernels_have_no_calls COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernels.sh ${kept})
endif()
