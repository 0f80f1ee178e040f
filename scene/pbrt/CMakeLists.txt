target_sources(sundog_scene PRIVATE
  importer.cpp lights.cpp materials.cpp options.cpp parameters.cpp shapes.cpp textures.cpp tokens.cpp transforms.cpp)
