add_library(sundog_assets STATIC)
sundog_add_tree(sundog_assets .)
target_link_libraries(sundog_assets PUBLIC sundog_scene)
