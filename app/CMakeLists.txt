# Nothing here is hot, and the templates of CLI11 and JSON take twice as long to compile in full.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_library(sundog_app STATIC)
sundog_add_sources(sundog_app . cli dataset jobs soak)
target_compile_definitions(sundog_app PRIVATE SUNDOG_VERSION="${PROJECT_VERSION}"
  SUNDOG_TOOLKIT="${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}")
target_link_libraries(sundog_app PUBLIC sundog_session PRIVATE CLI11::CLI11 system::stb ZLIB::ZLIB)

add_executable(sundog cli/main/main.cpp)
sundog_link_loops_first(sundog)
target_link_libraries(sundog PRIVATE sundog_serve)

add_subdirectory(viewer)
add_subdirectory(serve)
