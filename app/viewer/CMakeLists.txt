# The viewer's state and its interface, which need no window.
add_library(sundog_viewer STATIC)
sundog_add_sources(sundog_viewer . interface)
target_compile_definitions(sundog_viewer PRIVATE SUNDOG_FONT="${SUNDOG_FONT}")
target_link_libraries(sundog_viewer PUBLIC sundog_app system::imgui)

if(NOT SUNDOG_VIEWER)
  return()
endif()

find_package(glfw3 3.3 QUIET)
set(OpenGL_GL_PREFERENCE GLVND)
find_package(OpenGL QUIET)
if(NOT (glfw3_FOUND AND TARGET OpenGL::OpenGL))
  set(level STATUS)
  if(SUNDOG_TESTS)
    set(level FATAL_ERROR)  # or its tests would go missing unseen
  endif()
  message(${level} "The viewer's window is left out: it needs GLFW and OpenGL.")
  return()
endif()

add_executable(sundog-view)
sundog_add_sources(sundog-view window)
set(shaders ${PROJECT_SOURCE_DIR}/shaders)
target_compile_definitions(sundog-view PRIVATE SUNDOG_HAS_CUDA=$<BOOL:${SUNDOG_CUDA}> SUNDOG_SHADERS="${shaders}")
sundog_embed(sundog-view window/display.cpp ${shaders}/display.vert ${shaders}/display.frag)
target_link_libraries(sundog-view PRIVATE sundog_viewer glfw OpenGL::OpenGL)
