add_library(sundog_formats STATIC)
sundog_add_tree(sundog_formats .)
target_include_directories(sundog_formats SYSTEM PRIVATE ${nanovdb_INCLUDE_DIR})
target_link_libraries(sundog_formats
  PUBLIC sundog_scene nlohmann_json::nlohmann_json
  PRIVATE OpenEXR::OpenEXR ZLIB::ZLIB system::blosc system::draco system::meshoptimizer system::nifti system::openvdb
          system::stb system::teem system::webp)
