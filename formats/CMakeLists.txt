# Each folder called helper/ goes into the program sundog-read, and all others into the library.
sundog_find_folders(folders .)
set(helper_folders ${folders})
list(FILTER folders EXCLUDE REGEX "/helper$")
list(FILTER helper_folders INCLUDE REGEX "/helper$")
list(FILTER helper_folders EXCLUDE REGEX "/reader/helper$")
set_source_files_properties(reader/pipe.cpp PROPERTIES COMPILE_DEFINITIONS SUNDOG_VERSION="${PROJECT_VERSION}")

# These folders loop over vertices, voxels or pixels.
set(hot_folders ${folders})
set(hot "/(image|nanovdb|obj|ply|scans|stl|volume)$")
list(FILTER hot_folders INCLUDE REGEX ${hot})
list(FILTER folders EXCLUDE REGEX ${hot})
add_library(sundog_format_loops OBJECT)
sundog_add_sources(sundog_format_loops ${hot_folders})
sundog_optimise(sundog_format_loops 2)
add_library(sundog_formats STATIC $<TARGET_OBJECTS:sundog_format_loops>)
sundog_add_sources(sundog_formats ${folders})
sundog_optimise(sundog_formats 1)
foreach(target sundog_formats sundog_format_loops)
  target_include_directories(${target} SYSTEM PRIVATE ${nanovdb_INCLUDE_DIR})
  target_link_libraries(${target}
    PUBLIC sundog_scene nlohmann_json::nlohmann_json
    PRIVATE OpenEXR::OpenEXR PNG::PNG ZLIB::ZLIB system::blosc system::deflate system::meshoptimizer system::stb system::webp
            system::opensubdiv             ${CMAKE_DL_LIBS})
endforeach()
add_dependencies(sundog_formats sundog-read)

# Without any job, so that tests can make a helper with their own.
add_library(sundog_helper_main STATIC reader/helper/main.cpp reader/pipe.cpp)
target_link_libraries(sundog_helper_main PUBLIC sundog_core)

add_executable(sundog-read)
sundog_add_sources(sundog-read ${helper_folders})
sundog_optimise(sundog-read 1)
set(usd_reader ${CMAKE_CURRENT_SOURCE_DIR}/stage/helper/usd)
file(GLOB usd_modules CONFIGURE_DEPENDS ${usd_reader}/*.py)
target_compile_definitions(sundog-read PRIVATE SUNDOG_USD_READER="${usd_reader}")
sundog_embed(sundog-read stage/helper/usd.cpp ${usd_modules})
target_link_libraries(sundog-read PRIVATE sundog_helper_main sundog_volume nlohmann_json::nlohmann_json BZip2::BZip2
  LibLZMA::LibLZMA TIFF::TIFF ZLIB::ZLIB pugixml::pugixml system::assimp system::draco system::gdcm system::isal
  system::lz4 system::minizip system::nifti system::ocio system::openvdb system::teem)
