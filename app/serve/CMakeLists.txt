add_library(sundog_serve STATIC)
sundog_add_sources(sundog_serve .)
set(page ${CMAKE_CURRENT_SOURCE_DIR}/page)
file(GLOB page_files CONFIGURE_DEPENDS ${page}/*.html ${page}/*.js)
target_compile_definitions(sundog_serve PRIVATE SUNDOG_PAGE="${page}")
sundog_embed(sundog_serve serve.cpp ${page_files})
# Beast's templates take long to compile, and seldom need to be compiled again.
set_source_files_properties(web_server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(sundog_serve PUBLIC sundog_viewer PRIVATE system::deflate system::turbojpeg)
