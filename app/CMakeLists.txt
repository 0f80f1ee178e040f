add_executable(sundog
  bench_rays.cpp color_bar.cpp command_line.cpp convert.cpp info.cpp main.cpp option_checks.cpp progress.cpp
  render.cpp setup.cpp volume_flags.cpp)
target_compile_definitions(sundog PRIVATE SUNDOG_VERSION="${PROJECT_VERSION}")
target_link_libraries(sundog
  PRIVATE sundog_assets sundog_renderer CLI11::CLI11 nlohmann_json::nlohmann_json system::stb)
# Nothing here is hot, and the templates of CLI11 and JSON take twice as long to compile in full.
target_compile_options(sundog PRIVATE $<$<CONFIG:Release>:-O1>)
