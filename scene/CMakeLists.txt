add_library(sundog_scene STATIC
  camera.cpp edits.cpp environment_map.cpp filter.cpp flat_fills.cpp flat_geometry.cpp flat_lights.cpp flat_media.cpp
  flat_scene.cpp freed_medium.cpp grid_features.cpp medium.cpp mesh.cpp scene.cpp sky.cpp studio.cpp triangulate.cpp
  volume_tree.cpp)
target_sources(sundog_scene PRIVATE emitter_brightness.cpp light_tree_builder.cpp)
target_link_libraries(sundog_scene
  PUBLIC sundog_bvh sundog_materials sundog_volume
  PRIVATE nlohmann_json::nlohmann_json)

foreach(folder import pbrt gltf)
  add_subdirectory(${folder})
endforeach()
