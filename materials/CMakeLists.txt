add_library(sundog_materials STATIC albedo_tables.cpp coat.cpp material.cpp texture_image.cpp)
target_link_libraries(sundog_materials PUBLIC sundog_core)
