target_sources(sundog_scene PRIVATE
  context.cpp json_node.cpp mtl.cpp obj.cpp ply.cpp ply_stream.cpp
  scene_file.cpp scene_file_edits.cpp scene_file_parts.cpp scene_file_volume.cpp
  automatic_look.cpp scan_look.cpp sequence.cpp volume.cpp volume_style.cpp)
