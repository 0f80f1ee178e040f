add_library(sundog_bvh STATIC)
sundog_add_tree(sundog_bvh .)
target_link_libraries(sundog_bvh PUBLIC sundog_core)
