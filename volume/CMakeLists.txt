add_library(sundog_volume STATIC)
sundog_add_tree(sundog_volume .)
target_link_libraries(sundog_volume PUBLIC sundog_core)
