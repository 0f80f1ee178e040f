add_library(sundog_scene STATIC)
sundog_add_tree(sundog_scene .)
sundog_optimise(sundog_scene 2)
target_link_libraries(sundog_scene PUBLIC sundog_bvh sundog_materials sundog_volume)
