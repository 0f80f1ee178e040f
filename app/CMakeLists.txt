add_executable(sundog
  bench_rays.cpp color_bar.cpp command_line.cpp convert.cpp info.cpp main.cpp progress.cpp render.cpp setup.cpp
  volume_flags.cpp)
target_compile_definitions(sundog PRIVATE SUNDOG_VERSION="${PROJECT_VERSION}")
target_link_libraries(sundog
  PRIVATE sundog_assets sundog_renderer CLI11::CLI11 nlohmann_json::nlohmann_json system::stb)
