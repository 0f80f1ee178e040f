add_library(sundog_library SHARED sundog.cpp)
add_library(sundog::sundog ALIAS sundog_library)
# Before 1.0, a new minor version may change the interface.
set_target_properties(sundog_library PROPERTIES
  OUTPUT_NAME sundog EXPORT_NAME sundog LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_sources(sundog_library PUBLIC FILE_SET HEADERS BASE_DIRS include FILES include/sundog/sundog.h)
target_compile_features(sundog_library INTERFACE cxx_std_17)
target_compile_definitions(sundog_library PRIVATE SUNDOG_VERSION="${PROJECT_VERSION}")
target_compile_options(sundog_library PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(sundog_library PRIVATE sundog_session)
target_link_options(sundog_library PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined)
