add_library(sundog_bvh STATIC binary_tree.cpp bvh.cpp full_depth_tree.cpp wide_tree.cpp)
target_link_libraries(sundog_bvh PUBLIC sundog_core)
