add_library(sundog_bvh STATIC
  binary_tree.cpp bvh.cpp full_depth_tree.cpp linked_tree.cpp object_split.cpp reinsertion.cpp spatial_split.cpp
  tree_choice.cpp validate.cpp wide_tree.cpp)
target_link_libraries(sundog_bvh PUBLIC sundog_core)
