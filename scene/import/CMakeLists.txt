target_sources(sundog_scene PRIVATE
  companion.cpp context.cpp json_node.cpp pieces.cpp placement.cpp point_cloud.cpp
  mtl.cpp mtl_material.cpp obj.cpp obj_text.cpp ply.cpp ply_header.cpp ply_stream.cpp stl.cpp
  scene_file.cpp scene_file_edits.cpp scene_file_parts.cpp scene_file_volume.cpp
  automatic_look.cpp scan_look.cpp sequence.cpp volume.cpp volume_style.cpp)
