#include "app/viewer/window/viewer.h"

#include <backends/imgui_impl_opengl3.h>

#include "app/viewer/window/input.h"

namespace sundog {

Viewer::Viewer(const ViewOptions& options, ViewerState& session, Window& window, const Stopwatch& launch)
    : options_(options),
      session_(session),
      window_(window),
      launch_(launch),
      display_(options.window.allows_interop),
      interface_(session, options.window.shows_panels, glfwPostEmptyEvent) {
  connect_input(window.handle(), interface_);
  glGenTextures(1, &planes_texture_);
  interface_.planes.texture = std::bit_cast<ImTextureID>(uintptr_t{planes_texture_});
}

void Viewer::run(const std::function<bool()>& must_end) {
  while (!interface_.commands.has_quit() && !must_end()) {
    // The render thread posts an event with each frame, so a finished image costs nothing.
    interface_.is_restless() && is_visible() ? glfwPollEvents() : glfwWaitEventsTimeout(interface_.patience());
    if (glfwWindowShouldClose(window_.handle()) != 0) {
      glfwSetWindowShouldClose(window_.handle(), GLFW_FALSE);
      glfwRestoreWindow(window_.handle());  // there may be a question to ask
      interface_.commands.quit();
    }
    draw_frame();
  }
  if (options_.stats.empty()) return;
  session_.require_spared_by(options_.stats);
  const RenderSettings& settings = session_.document.settings;
  write_file(options_.stats, interface_.log.json(session_.device() != nullptr ? session_.device()->name() : "",
                                                 display_.uses_interop(), settings.width, settings.height));
}

bool Viewer::is_visible() const {
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  return size.x > 0 && size.y > 0 && glfwGetWindowAttrib(window_.handle(), GLFW_ICONIFIED) == 0;
}

void Viewer::upload_planes() {
  const ScanPlanes& planes = interface_.planes;
  if (std::exchange(planes_serial_, planes.serial()) == planes.serial()) return;
  glBindTexture(GL_TEXTURE_2D, planes_texture_);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, planes.image().width, planes.image().height, 0, GL_RGB, GL_UNSIGNED_BYTE,
               planes.image().pixels.data());
}

void Viewer::draw_frame() {
  const Stopwatch frame_watch;
  window_.measure();
  if (!is_visible()) return session_.update(0, 0, true);
  const ImGuiIO& io = ImGui::GetIO();
  if (interface_.theme.refresh(options_.window.ui_scale.value_or(window_.scale()), io.DisplayFramebufferScale.x)) {
    // The texture alone: ImGui 1.86 would take new vertex buffers for as large as the old ones.
    ImGui_ImplOpenGL3_DestroyFontsTexture();
    ImGui_ImplOpenGL3_CreateFontsTexture();
  }
  ImGui_ImplOpenGL3_NewFrame();
  interface_.run_frame(display_.route());
  upload_planes();
  const PictureArea area = interface_.picture_area();
  FrameRecord record{.is_moving = interface_.is_moving()};
  RenderThread* const renderer = session_.render_thread();

  const Stopwatch present_watch;
  // OpenGL comes after CUDA, so that the GPU changes between the two only once.
  const auto draw = [&] {
    glClearColor(0.06f, 0.063f, 0.07f, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    const auto rows = static_cast<int>(std::lround(io.DisplaySize.y * io.DisplayFramebufferScale.x));
    display_.draw(area.x, rows - area.y - area.height, area.width, area.height);
    if (ImGui::GetDrawData()->TotalVtxCount > 0) ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    glFlush();
  };
  const auto present = [&](const RenderedFrame& frame) {
    record.has_new_sample = frame.serial != display_.serial();
    record.scale = static_cast<float>(frame.image.width) / static_cast<float>(area.width);
    record.is_denoised = frame.is_denoised;
    display_.take(frame, session_.document.settings, *session_.device());
    draw();
    display_.release();
    if (after_presenting) after_presenting(frame);
  };
  if (renderer == nullptr || area.empty() || has_failed_) {
    draw();
  } else {  // after a fault of the GPU the last picture stays, and the scene can still be saved
    has_failed_ = !session_.attempt([&] { present(renderer->frame()); });
  }
  if (!options_.stats.empty()) glFinish();  // so that the time includes the GPU's
  record.present_milliseconds = static_cast<float>(1e3 * present_watch.seconds());
  glfwSwapBuffers(window_.handle());
  if (renderer != nullptr) renderer->frame_was_shown();
  if (display_.serial() > 0 && !interface_.log.first_frame_seconds)
    interface_.log.first_frame_seconds = launch_.seconds();
  if (const std::string title = interface_.title(); title != std::exchange(title_, title))
    glfwSetWindowTitle(window_.handle(), title.c_str());
  record.milliseconds = static_cast<float>(1e3 * frame_watch.seconds());
  interface_.log.add(record);
}

}  // namespace sundog
