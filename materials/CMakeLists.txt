add_library(sundog_materials STATIC)
sundog_add_tree(sundog_materials .)
target_link_libraries(sundog_materials PUBLIC sundog_core)
