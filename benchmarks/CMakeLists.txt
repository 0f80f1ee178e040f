add_custom_target(sundog_benchmarks)

foreach(program denoiser edits image_error lights)
  add_executable(bench_${program} ${program}.cpp)
  target_link_libraries(bench_${program} PRIVATE sundog_session)
  add_dependencies(sundog_benchmarks bench_${program})
endforeach()
target_link_libraries(bench_edits PRIVATE sundog_interface)

# The peers of peers/benchmark.py. They share no code and no flags with sundog.
find_package(Vulkan QUIET)
if(Vulkan_FOUND AND Vulkan_GLSLANG_VALIDATOR_EXECUTABLE)
  add_executable(driver-trace peers/driver_trace/driver_trace.cpp)
  foreach(stage rgen rmiss rchit)
    set(shader ${CMAKE_CURRENT_SOURCE_DIR}/peers/driver_trace/trace.${stage})
    add_custom_command(OUTPUT ${stage}.h DEPENDS ${shader} VERBATIM
      COMMAND Vulkan::glslangValidator --quiet --target-env vulkan1.2 --vn ${stage}_code -o ${stage}.h ${shader})
    target_sources(driver-trace PRIVATE ${stage}.h)
  endforeach()
  target_include_directories(driver-trace SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(driver-trace PRIVATE Vulkan::Vulkan)
else()
  add_custom_target(driver-trace COMMAND ${CMAKE_COMMAND} -E echo
    "driver-trace needs Vulkan and glslang: run cmake/install_packages.sh benchmark, and configure again"
    COMMAND ${CMAKE_COMMAND} -E false VERBATIM)
endif()
add_dependencies(sundog_benchmarks driver-trace)

if(SUNDOG_CUDA)
  add_executable(nanovdb-cloud peers/nanovdb_cloud.cu)
  set_target_properties(nanovdb-cloud PROPERTIES CUDA_STANDARD 17)
  target_compile_options(nanovdb-cloud PRIVATE --use_fast_math)
  target_include_directories(nanovdb-cloud SYSTEM PRIVATE ${nanovdb_INCLUDE_DIR})
  target_link_libraries(nanovdb-cloud PRIVATE ZLIB::ZLIB)
  add_dependencies(sundog_benchmarks nanovdb-cloud)
endif()
