# The viewer's state, which needs no window.
add_library(sundog_viewer_state STATIC
  document.cpp frame_log.cpp live_denoiser.cpp loader.cpp navigation.cpp picking.cpp render_thread.cpp viewer_state.cpp)
target_link_libraries(sundog_viewer_state PUBLIC sundog_app)

if(NOT SUNDOG_VIEWER)
  return()
endif()

find_package(glfw3 3.3 QUIET)
set(OpenGL_GL_PREFERENCE GLVND)
find_package(OpenGL QUIET)
find_library(imgui_LIBRARY imgui)
find_file(SUNDOG_FONT DejaVuSans.ttf PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF)
if(NOT (glfw3_FOUND AND TARGET OpenGL::OpenGL AND imgui_LIBRARY AND SUNDOG_FONT))
  set(level STATUS)
  if(SUNDOG_TESTS)
    set(level FATAL_ERROR)  # or its tests would go missing unseen
  endif()
  message(${level} "The viewer is left out: it needs GLFW, OpenGL, Dear ImGui and the DejaVu Sans font.")
  return()
endif()
sundog_find_library(imgui imgui imgui.h imgui)
target_link_libraries(system::imgui INTERFACE system::stb ${CMAKE_DL_LIBS})

add_executable(sundog-view
  window/display.cpp interface/embedded.cpp interface/file_dialog.cpp window/gpu_presenter.cpp interface/imgui_input.cpp interface/info_panel.cpp window/input.cpp interface/interface.cpp
  window/main.cpp interface/objects_panel.cpp interface/scene_panels.cpp window/soak_window.cpp interface/transfer_editor.cpp window/viewer.cpp interface/viewport.cpp
  interface/volume_panel.cpp interface/widgets.cpp window/window.cpp)
set(shaders ${PROJECT_SOURCE_DIR}/shaders)
target_compile_definitions(sundog-view PRIVATE
  SUNDOG_HAS_CUDA=$<BOOL:${SUNDOG_CUDA}> SUNDOG_SHADERS="${shaders}" SUNDOG_FONT="${SUNDOG_FONT}")
set_source_files_properties(interface/embedded.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON OBJECT_DEPENDS "${shaders}/display.vert;${shaders}/display.frag")
set_target_properties(sundog-view PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(sundog-view PRIVATE sundog_viewer_state system::imgui glfw OpenGL::OpenGL)
