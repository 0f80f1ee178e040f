add_library(sundog_assets STATIC builtin.cpp cumulus.cpp hostile.cpp)
target_link_libraries(sundog_assets PUBLIC sundog_scene)
