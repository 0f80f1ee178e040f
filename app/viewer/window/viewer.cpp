#include "app/viewer/window/viewer.h"

#include <backends/imgui_impl_opengl3.h>

namespace sundog {
namespace {

// Seconds.
constexpr double answer_wait = 0.012;  ///< For the first sample after a change, so that both show in one frame.
constexpr double idle_wait = 0.5, busy_wait = 0.02;
/// ImGui needs a few frames after an event for its layout to settle.
constexpr int settling_frames = 4;

}  // namespace

Viewer::Viewer(const ViewOptions& options, ViewerState& session, Window& window, const Stopwatch& launch)
    : options_(options),
      session_(session),
      window_(window),
      launch_(launch),
      input_(window.handle()),
      display_(options.window.allows_interop),
      interface_(session, options.window.shows_panels),
      frames_to_settle_(settling_frames) {}

void Viewer::run(const std::function<bool()>& must_end) {
  while (!interface_.has_quit() && !must_end()) {
    wait_for_events();
    if (glfwWindowShouldClose(window_.handle()) != 0) {
      glfwSetWindowShouldClose(window_.handle(), GLFW_FALSE);
      glfwRestoreWindow(window_.handle());  // there may be a question to ask
      interface_.quit();
    }
    if (const std::vector<std::string> files = input_.take_dropped_files(); !files.empty()) interface_.open(files);
    draw_frame();
  }
  if (options_.stats.empty()) return;
  session_.require_spared_by(options_.stats);
  const RenderSettings& settings = session_.document.settings;
  write_file(options_.stats, log_.json(session_.device() != nullptr ? session_.device()->name() : "",
                                       display_.uses_interop(), settings.width, settings.height));
}

/// The render thread posts an event with each frame, so a finished image costs nothing.
void Viewer::wait_for_events() {
  if (input_.has_events() || interface_.viewport().is_flying) frames_to_settle_ = settling_frames;
  if (frames_to_settle_ > 0) {
    --frames_to_settle_;
    glfwPollEvents();
  } else {
    glfwWaitEventsTimeout(session_.is_loading() || session_.is_playing || ImGui::IsAnyMouseDown() ? busy_wait
                                                                                                  : idle_wait);
  }
  if (input_.has_events()) frames_to_settle_ = settling_frames;
}

void Viewer::draw_frame() {
  const Stopwatch frame_watch;
  input_.feed(launch_.seconds());
  const ImGuiIO& io = ImGui::GetIO();
  if (io.DisplaySize.x <= 0 || io.DisplaySize.y <= 0 || glfwGetWindowAttrib(window_.handle(), GLFW_ICONIFIED) != 0) {
    session_.update(0, 0, true);
    return;
  }
  const Camera before = session_.document.camera;
  window_.follow_scale(options_.window.ui_scale);
  ImGui_ImplOpenGL3_NewFrame();
  ImGui::NewFrame();
  interface_.draw(display_, log_);
  const bool is_editing = ImGui::IsAnyItemActive();
  ImGui::Render();

  const auto pixels = [density = io.DisplayFramebufferScale.x](float units) {
    return static_cast<int>(std::lround(units * density));
  };
  const Viewport& viewport = interface_.viewport();
  const int width = pixels(viewport.size.x), height = pixels(viewport.size.y);
  FrameRecord record{.is_moving = display_.serial() > 0 && !(before.eye == session_.document.camera.eye)};
  session_.update(width, height, is_editing);
  RenderThread* const renderer = session_.render_thread();
  if (renderer != nullptr && width > 0 && height > 0) renderer->await_answer(answer_wait);

  const Stopwatch present_watch;
  // OpenGL comes after CUDA, so that the GPU changes between the two only once.
  const auto draw = [&] {
    glClearColor(0.06f, 0.063f, 0.07f, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    display_.draw(pixels(viewport.corner.x), pixels(io.DisplaySize.y - viewport.corner.y) - height, width, height);
    if (ImGui::GetDrawData()->TotalVtxCount > 0) ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    glFlush();
  };
  const auto present = [&](const RenderedFrame& frame) {
    record.has_new_sample = frame.serial != display_.serial();
    record.scale = static_cast<float>(frame.image.width) / static_cast<float>(width);
    display_.take(frame, session_.document.settings, *session_.device());
    draw();
    display_.release();
    if (after_presenting) after_presenting(frame);
  };
  if (renderer == nullptr || width <= 0 || height <= 0 || has_failed_) {
    draw();
  } else {  // after a fault of the GPU the last picture stays, and the scene can still be saved
    has_failed_ = !session_.attempt([&] { present(renderer->frame()); });
  }
  if (!options_.stats.empty()) glFinish();  // so that the time includes the GPU's
  record.present_milliseconds = static_cast<float>(1e3 * present_watch.seconds());
  glfwSwapBuffers(window_.handle());
  if (renderer != nullptr) renderer->frame_was_shown();
  if (display_.serial() > 0 && !log_.first_frame_seconds) log_.first_frame_seconds = launch_.seconds();
  if (const std::string title = interface_.title(); title != std::exchange(title_, title))
    glfwSetWindowTitle(window_.handle(), title.c_str());
  record.milliseconds = static_cast<float>(1e3 * frame_watch.seconds());
  log_.add(record);
}

}  // namespace sundog
