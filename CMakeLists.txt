cmake_minimum_required(VERSION 3.25)
project(sundog VERSION 0.1.0 DESCRIPTION "A CUDA path tracer for meshes and sparse volumes" LANGUAGES CXX)

option(SUNDOG_CUDA "Build the CUDA back end. The toolkit's headers are needed either way." ON)
option(SUNDOG_VIEWER "Build the viewer, which needs GLFW, OpenGL and Dear ImGui" ON)
option(SUNDOG_TESTS "Add the tests, as the target sundog_tests" OFF)
option(SUNDOG_SANITIZE "Build with AddressSanitizer, UBSan and assertions" OFF)
option(SUNDOG_PORTABLE "Do not use AVX2 and FMA, even if this machine has them" OFF)
option(SUNDOG_LINE_INFO "Keep source lines in the kernels, for profilers and compute-sanitizer" OFF)
include(CMakeDependentOption)
cmake_dependent_option(SUNDOG_LIBRARY "Build the shared library" ON "NOT SUNDOG_SANITIZE;NOT SUNDOG_FUZZ" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(CMAKE_UNITY_BUILD "Compile several files at a time" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 32)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/compilers.cmake)
include(cmake/dependencies.cmake)
include(cmake/sources.cmake)

foreach(folder core bvh materials volume scene formats assets shaders renderer session library app)
  add_subdirectory(${folder})
endforeach()
add_subdirectory(app/cli/manual)
include(cmake/install.cmake)
include(cmake/package.cmake)

set_target_properties(sundog_assets sundog_bvh sundog_checked sundog_core sundog_materials sundog_renderer
                      sundog_volume PROPERTIES SUNDOG_IS_HOT ON)

add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
if(SUNDOG_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
