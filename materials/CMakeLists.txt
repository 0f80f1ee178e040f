add_library(sundog_materials STATIC coat.cpp material.cpp texture_image.cpp)
target_link_libraries(sundog_materials PUBLIC sundog_core)
