# The tests and benchmarks link these directly, also in builds that have no shared library.
add_library(sundog_interface OBJECT)
sundog_add_sources(sundog_interface .)
sundog_optimise(sundog_interface 2)
target_include_directories(sundog_interface PUBLIC include)
target_compile_definitions(sundog_interface PRIVATE SUNDOG_VERSION="${PROJECT_VERSION}")
target_link_libraries(sundog_interface PUBLIC sundog_session PRIVATE Imath::Imath)
if(NOT SUNDOG_LIBRARY)
  return()
endif()

add_library(sundog_library SHARED)
add_library(sundog::sundog ALIAS sundog_library)
# Later releases only add to the interface, so the soname stays.
set_target_properties(sundog_library PROPERTIES
  OUTPUT_NAME sundog EXPORT_NAME sundog LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  VERSION ${PROJECT_VERSION} SOVERSION 0.1
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
file(GLOB headers CONFIGURE_DEPENDS include/sundog/*.h)
target_sources(sundog_library PUBLIC FILE_SET HEADERS BASE_DIRS include FILES ${headers})
target_compile_features(sundog_library INTERFACE cxx_std_17)
target_link_libraries(sundog_library PRIVATE sundog_interface)
target_link_options(sundog_library PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined)
