add_library(sundog_core STATIC)
sundog_add_tree(sundog_core .)
target_link_libraries(sundog_core PUBLIC sundog_options fmt::fmt PRIVATE TBB::tbb ZLIB::ZLIB)
