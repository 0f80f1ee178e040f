add_library(sundog_core STATIC
  distribution.cpp error.cpp exr.cpp file.cpp frame_pattern.cpp image_header.cpp image_png.cpp image_read.cpp
  image_write.cpp isolation.cpp parallel.cpp spectrum.cpp text.cpp transform.cpp)
target_link_libraries(sundog_core
  PUBLIC sundog_options fmt::fmt
  PRIVATE OpenEXR::OpenEXR TBB::tbb ZLIB::ZLIB system::stb system::webp)
