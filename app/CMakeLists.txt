# Nothing here is hot, and the templates of CLI11 and JSON take twice as long to compile in full.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_library(sundog_app STATIC
  bench_rays.cpp canvas.cpp color_bar.cpp command_line.cpp convert.cpp framing.cpp info.cpp model_flags.cpp
  job_flags.cpp option_checks.cpp process_memory.cpp program.cpp progress.cpp render_flags.cpp scene_dump.cpp
  self_test.cpp setup.cpp soak_flags.cpp test_renders.cpp tree_request.cpp volume_flags.cpp
  soak/contact_sheet.cpp soak/frame_checker.cpp soak/memory_watch.cpp soak/probes.cpp soak/replay.cpp soak/report.cpp
  soak/schedule.cpp soak/soak.cpp soak/watchdog.cpp)
target_compile_definitions(sundog_app PRIVATE SUNDOG_VERSION="${PROJECT_VERSION}"
  SUNDOG_TOOLKIT="${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}")
target_link_libraries(sundog_app
  PUBLIC sundog_assets sundog_renderer nlohmann_json::nlohmann_json
  PRIVATE CLI11::CLI11 system::stb)

add_executable(sundog main.cpp)
target_link_libraries(sundog PRIVATE sundog_jobs)

add_subdirectory(jobs)
add_subdirectory(output)
add_subdirectory(viewer)
