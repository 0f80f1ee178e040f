# All libraries come from the system; cmake/packages.txt names their Debian and Ubuntu packages.

find_package(CUDAToolkit 12.0 REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
find_package(BZip2 REQUIRED)
find_package(PNG 1.6 REQUIRED)
find_package(OpenEXR 3 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 2 REQUIRED)

# For libraries without a usable CMake package. OpenVDB's own module would also demand Boost's build of iostreams.
function(sundog_find_library target library header)
  find_library(${target}_LIBRARY ${library} REQUIRED)
  find_path(${target}_INCLUDE_DIR ${header} PATH_SUFFIXES ${ARGN} REQUIRED)
  add_library(system::${target} UNKNOWN IMPORTED)
  set_target_properties(system::${target} PROPERTIES
    IMPORTED_LOCATION ${${target}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${target}_INCLUDE_DIR})
endfunction()

sundog_find_library(stb stb stb_image.h stb)
sundog_find_library(deflate deflate libdeflate.h)
sundog_find_library(isal isal isa-l/igzip_lib.h)
sundog_find_library(webp webp webp/decode.h)
sundog_find_library(draco draco draco/compression/decode.h)
sundog_find_library(meshoptimizer meshoptimizer meshoptimizer.h)
sundog_find_library(blosc blosc blosc.h)
sundog_find_library(openvdb openvdb openvdb/openvdb.h)
target_link_libraries(system::openvdb INTERFACE TBB::tbb Imath::Imath)
find_path(nanovdb_INCLUDE_DIR nanovdb/NanoVDB.h REQUIRED)
sundog_find_library(teem teem teem/nrrd.h)
sundog_find_library(nifti nifti2 nifti2_io.h nifti)
sundog_find_library(turbojpeg turbojpeg turbojpeg.h)
sundog_find_library(imgui imgui imgui.h imgui)
target_link_libraries(system::imgui INTERFACE system::stb ${CMAKE_DL_LIBS})
find_file(SUNDOG_FONT DejaVuSans.ttf PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF REQUIRED)

# cuRAND's Philox runs on the host too, so all code sees the toolkit's headers.
find_path(cccl_INCLUDE_DIR nv/target HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl REQUIRED)
target_include_directories(sundog_options SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS} ${cccl_INCLUDE_DIR})
