add_library(sundog_scene STATIC
  camera.cpp edits.cpp environment_map.cpp filter.cpp flat_fills.cpp flat_geometry.cpp flat_lights.cpp flat_media.cpp
  flat_scene.cpp freed_medium.cpp grid_features.cpp medium.cpp mesh.cpp scene.cpp sky.cpp studio.cpp triangulate.cpp volume_tree.cpp
  import/context.cpp import/json_node.cpp import/mtl.cpp import/obj.cpp import/ply.cpp import/ply_stream.cpp
  import/scene_file.cpp import/scene_file_edits.cpp import/scene_file_parts.cpp import/scene_file_volume.cpp
  import/automatic_look.cpp import/scan_look.cpp import/sequence.cpp import/volume.cpp import/volume_style.cpp
  pbrt/importer.cpp pbrt/lights.cpp pbrt/materials.cpp pbrt/options.cpp pbrt/parameters.cpp pbrt/shapes.cpp
  pbrt/textures.cpp pbrt/tokens.cpp pbrt/transforms.cpp)
target_link_libraries(sundog_scene
  PUBLIC sundog_bvh sundog_materials sundog_volume
  PRIVATE nlohmann_json::nlohmann_json)
