# Headers only: each back end compiles them for its own processor.
add_library(sundog_shaders INTERFACE)
target_link_libraries(sundog_shaders INTERFACE sundog_scene)
