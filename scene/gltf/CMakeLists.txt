target_sources(sundog_scene PRIVATE
  accessor.cpp animation.cpp asset.cpp cameras.cpp deform.cpp draco.cpp field.cpp importer.cpp lights.cpp materials.cpp
  meshopt.cpp model_info.cpp nodes.cpp primitive.cpp surroundings.cpp tangents.cpp uri.cpp)
target_link_libraries(sundog_scene PRIVATE system::draco system::meshoptimizer)
