add_library(sundog_volume STATIC roles.cpp sparse_grid.cpp statistics.cpp transfer_function.cpp volume_grids.cpp voxel_set.cpp)
target_link_libraries(sundog_volume PUBLIC sundog_core)

target_sources(sundog_volume PRIVATE
  density_file.cpp volume_file.cpp
  files/openvdb_reader.cpp files/openvdb_writer.cpp # side by side, so that one unity batch compiles OpenVDB
  files/grid_nodes.cpp files/nanovdb_reader.cpp files/nanovdb_writer.cpp files/node_collector.cpp
  files/nifti_reader.cpp files/nrrd_reader.cpp files/raw_reader.cpp files/scan.cpp)
target_include_directories(sundog_volume SYSTEM PRIVATE ${nanovdb_INCLUDE_DIR})
target_link_libraries(sundog_volume PRIVATE system::blosc system::nifti system::openvdb system::teem ZLIB::ZLIB)
