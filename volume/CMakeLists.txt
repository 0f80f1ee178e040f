add_library(sundog_volume STATIC grid_reader.cpp nanovdb_reader.cpp openvdb_reader.cpp sparse_grid.cpp voxel_set.cpp)
target_include_directories(sundog_volume SYSTEM PRIVATE ${nanovdb_INCLUDE_DIR})
target_link_libraries(sundog_volume PUBLIC sundog_core PRIVATE system::blosc system::openvdb ZLIB::ZLIB)
target_sources(sundog_volume PRIVATE statistics.cpp transfer_function.cpp)
