foreach(program lights image_error)
  add_executable(bench_${program} EXCLUDE_FROM_ALL ${program}.cpp)
  target_link_libraries(bench_${program} PRIVATE sundog_session)
endforeach()
