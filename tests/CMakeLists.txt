find_package(GTest REQUIRED)
find_package(embree REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH beside_project)
set(SUNDOG_SHARED_DIR ${beside_project}/shared CACHE PATH "Test data and reference images; tests skip without them")

# Compiling GoogleTest's templates takes longer than running the tests, so they get less optimisation.
add_compile_options(-O1)

add_library(sundog_test_support STATIC)
sundog_add_sources(sundog_test_support support)
target_compile_definitions(sundog_test_support PRIVATE SUNDOG_SHARED_DIR="${SUNDOG_SHARED_DIR}")
target_link_libraries(sundog_test_support PUBLIC sundog_session GTest::gmock GTest::gtest_main)

add_executable(gpu_guard guard/main.cpp)
target_link_libraries(gpu_guard PRIVATE sundog_renderer)

add_custom_target(sundog_tests DEPENDS sundog gpu_guard)

# sundog_add_tests(PROGRAM FOLDER...): a GoogleTest program of the files in these folders.
function(sundog_add_tests program)
  add_executable(${program})
  sundog_add_sources(${program} ${ARGN})
  sundog_link_loops_first(${program})
  target_link_libraries(${program} PRIVATE sundog_test_support)
  add_dependencies(sundog_tests ${program})
  gtest_discover_tests(${program} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endfunction()

# sundog_add_device_script(NAME SCRIPT [ARGS...]): runs SCRIPT BUILD_DIR ARGS DEVICE on each device.
function(sundog_add_device_script name script)
  set(command ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE_DIR:sundog> ${ARGN})
  add_test(NAME ${name}/cpu COMMAND ${command} cpu)
  add_test(NAME ${name}/cuda COMMAND sh -c [["$0" && exec "$@"]] $<TARGET_FILE:gpu_guard> ${command} cuda)
  set_tests_properties(${name}/cpu ${name}/cuda PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

add_test(NAME gpu_guard COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/guard/hidden_gpu.sh $<TARGET_FILE:gpu_guard> $<TARGET_FILE:device_tests>)

sundog_add_tests(unit_tests bvh core materials scene volume)
target_compile_definitions(unit_tests PRIVATE SUNDOG_EMBREE=${EMBREE_VERSION_MAJOR})
target_link_libraries(unit_tests PRIVATE embree)
set_target_properties(unit_tests PROPERTIES SUNDOG_IS_HOT ON)  # it has loops over rays of its own

sundog_add_tests(format_tests formats formats/gltf formats/image formats/meshes formats/pbrt formats/reader
  formats/scene_file formats/volume)
target_compile_definitions(format_tests PRIVATE
  SUNDOG_GLTF_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/formats/gltf/fixtures"
  SUNDOG_VOLUME_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/formats/volume/fixtures")
target_include_directories(format_tests SYSTEM PRIVATE ${nanovdb_INCLUDE_DIR})
target_link_libraries(format_tests PRIVATE sundog_app OpenEXR::OpenEXR system::nifti system::teem system::webp
  BZip2::BZip2 ZLIB::ZLIB)
add_executable(fake-read formats/reader/helper/jobs.cpp)
target_link_libraries(fake-read PRIVATE sundog_helper_main)
add_dependencies(format_tests fake-read)
add_subdirectory(formats/fuzz)

# Each runs on the CPU and on the GPU, if there is one. They need no files, so the program can be copied to a GPU host.
sundog_add_tests(device_tests renderer renderer/film)
sundog_add_tests(library_tests library/interface)
target_link_libraries(library_tests PRIVATE sundog_interface)

sundog_add_tests(session_tests session)
target_link_libraries(session_tests PRIVATE sundog_viewer OpenEXR::OpenEXR PNG::PNG)

sundog_add_tests(app_tests app/cli app/jobs app/serve app/soak app/viewer)
target_compile_definitions(app_tests PRIVATE SUNDOG_PROGRAM="$<TARGET_FILE:sundog>"
  SUNDOG_VOLUME_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/formats/volume/fixtures")
target_link_libraries(app_tests PRIVATE sundog_serve ZLIB::ZLIB)
add_dependencies(app_tests sundog_checked sundog)

add_library(fake_denoiser MODULE session/fake_denoiser/library.cpp)
target_link_libraries(fake_denoiser PRIVATE sundog_options)
foreach(program session_tests app_tests)
  target_compile_definitions(${program} PRIVATE SUNDOG_FAKE_DENOISER="$<TARGET_FILE:fake_denoiser>")
  add_dependencies(${program} fake_denoiser)
endforeach()
add_dependencies(sundog_tests sundog_manual)
add_test(NAME options_page
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/app/cli/options_page.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
sundog_add_device_script(jobs app/jobs/jobs.sh)
sundog_add_device_script(soak app/soak/soak.sh)
if(TARGET sundog-view)
  add_dependencies(sundog_tests sundog-view)
  sundog_add_device_script(viewer app/viewer/viewer.sh)
endif()

if(NOT SUNDOG_SANITIZE)
  add_subdirectory(app/soak/planted)
  # A test for each row of the limits. Those that are named here need public data, and are in the shared folder.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS references/limits.tsv)
  file(STRINGS references/limits.tsv rows REGEX "\\.pbrt")
  list(TRANSFORM rows REPLACE "\t.*" "")
  foreach(row ${rows} cloud cornell-box veach-mis coffee kitchen classroom veach-ajar)
    sundog_add_device_script(references/${row} references/references.sh ${SUNDOG_SHARED_DIR} ${row})
  endforeach()
endif()

add_test(NAME released COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/app/released.sh $<TARGET_FILE:sundog> ${SUNDOG_SHARED_DIR})
add_test(NAME cases COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/formats/cases.sh $<TARGET_FILE:sundog> ${SUNDOG_SHARED_DIR}
                            $<BOOL:${SUNDOG_SANITIZE}>)
set_tests_properties(released cases PROPERTIES SKIP_RETURN_CODE 77 COST 50)  # long ones start first

if(SUNDOG_LIBRARY)
  add_dependencies(sundog_tests sundog_library)
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/library/install.sh ${PROJECT_BINARY_DIR} ${CMAKE_COMMAND})
  add_executable(dlopen_host library/host/main.cpp)
  target_include_directories(dlopen_host PRIVATE ${PROJECT_SOURCE_DIR}/library/include)
  target_link_libraries(dlopen_host PRIVATE sundog_options ${CMAKE_DL_LIBS})
  target_sources(format_tests PRIVATE library/dlopen_test.cpp)
  set_source_files_properties(library/dlopen_test.cpp PROPERTIES
    COMPILE_DEFINITIONS SUNDOG_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  add_dependencies(format_tests dlopen_host sundog_library)
  add_test(NAME python COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run.sh ${PROJECT_BINARY_DIR} ${SUNDOG_SHARED_DIR})
  set_tests_properties(python PROPERTIES COST 100)  # the longest starts first
  add_test(NAME exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/library/exports.sh $<TARGET_FILE:sundog_library>)
endif()

add_test(NAME setup COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/setup/choices.sh ${PROJECT_SOURCE_DIR} ${CMAKE_COMMAND})
add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh ${PROJECT_SOURCE_DIR})

if(SUNDOG_CUDA)
  add_executable(sampler_test renderer/fake_cuda/sampler_test.cpp ../renderer/cuda/cuda_sampler.cpp)
  target_link_libraries(sampler_test PRIVATE sundog_core GTest::gmock GTest::gtest_main)
  add_dependencies(sundog_tests sampler_test)
  add_test(NAME sampler_selects_its_gpu COMMAND sampler_test)

  set(kept ${PROJECT_BINARY_DIR}/kept-by-nvcc)
  file(MAKE_DIRECTORY ${kept})
  foreach(target sundog_renderer sundog_checked)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--keep;--keep-dir=${kept}>")
  endforeach()
  add_test(NAME kernels_have_no_calls COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/renderer/kernels.sh ${kept})
endif()
