target_sources(sundog_scene PRIVATE
  importer.cpp lights.cpp materials.cpp media.cpp mixes.cpp options.cpp parameters.cpp shapes.cpp subdivision.cpp
  texture_sum.cpp textures.cpp tokens.cpp transforms.cpp)
