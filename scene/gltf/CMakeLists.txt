target_link_libraries(sundog_scene PRIVATE system::draco system::meshoptimizer)
