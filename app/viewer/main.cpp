// sundog-view, which `sundog view` starts: the window and its loop.
#include <backends/imgui_impl_opengl3.h>

#include <csignal>

#include "app/viewer/input.h"
#include "app/viewer/interface.h"
#include "app/viewer/widgets.h"
#include "core/parallel.h"
#include "core/text.h"

namespace sundog {
namespace {

// Seconds.
constexpr double answer_wait = 0.012;  ///< For the first sample after a change, so that both show in one frame.
constexpr double idle_wait = 0.5, busy_wait = 0.02;
/// ImGui needs a few frames after an event for its layout to settle.
constexpr int settling_frames = 4;

volatile std::sig_atomic_t is_asked_to_end = 0;

std::string last_glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "no reason was given";
}

/// A window with a current OpenGL 3.3 context, and Dear ImGui in it.
class Window {
 public:
  Window(std::optional<std::pair<int, int>> size, bool is_visible) {
    const auto refuse = [](std::string_view problem) {
      const std::string reason = last_glfw_error();
      glfwTerminate();
      fail("{}: {}. `sundog render INPUT -o out.png` needs no display", problem, reason);
    };
    if (glfwInit() == 0) refuse("cannot open the display");
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, size ? GLFW_FALSE : GLFW_TRUE);
    glfwWindowHint(GLFW_VISIBLE, is_visible ? GLFW_TRUE : GLFW_FALSE);
    const auto [width, height] = size.value_or(default_size());
    handle_ = glfwCreateWindow(width, height, "sundog", nullptr, nullptr);
    if (handle_ == nullptr) refuse("cannot open a window with OpenGL 3.3");
    glfwMakeContextCurrent(handle_);
    // A hidden Wayland window never gets its turn, and waiting for it would stall all else. The compositor does not
    // tear.
    glfwSwapInterval(std::getenv("WAYLAND_DISPLAY") != nullptr ? 0 : 1);
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplOpenGL3_Init("#version 330 core");
  }
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  ~Window() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui::DestroyContext();
    glfwTerminate();
  }

  GLFWwindow* handle() const { return handle_; }

  /// Where the framebuffer is denser than the window, that covers part of the display's scale.
  void follow_scale(std::optional<float> wanted) {
    float scale = 1;
    glfwGetWindowContentScale(handle_, &scale, nullptr);
    const float density = ImGui::GetIO().DisplayFramebufferScale.x;
    const std::pair look{wanted.value_or(max(scale / density, 1.0f)), density};
    if (look == std::exchange(look_, look)) return;
    ui::set_look(look.first, density);
    ImGui_ImplOpenGL3_DestroyDeviceObjects();  // the next frame makes them again, with the new font
  }

 private:
  static std::pair<int, int> default_size() {
    GLFWmonitor* const monitor = glfwGetPrimaryMonitor();
    int width = 1600, height = 900;
    float scale = 1;
    if (monitor != nullptr) {
      glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &width, &height);
      glfwGetMonitorContentScale(monitor, &scale, nullptr);
    }
    const auto fitted = [scale](int side, int most) {
      return clamp(static_cast<int>(0.9f * static_cast<float>(side) / scale), 320, most);
    };
    return {fitted(width, 1600), fitted(height, 900)};
  }

  GLFWwindow* handle_ = nullptr;
  std::pair<float, float> look_{};
};

class Viewer {
 public:
  Viewer(const Options& options, Session& session, Window& window, const Stopwatch& launch)
      : options_(options),
        session_(session),
        window_(window),
        launch_(launch),
        input_(window.handle()),
        display_(options.allows_interop),
        interface_(session, options.shows_panels) {}

  bool has_failed() const { return has_failed_ || (session_.scene() == nullptr && !session_.is_loading()); }

  void run() {
    while (!interface_.has_quit() && is_asked_to_end == 0) {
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
    const RenderSettings& settings = session_.document.settings;
    write_file(options_.stats, log_.json(session_.device() != nullptr ? session_.device()->name() : "",
                                         display_.uses_interop(), settings.width, settings.height));
  }

 private:
  /// The render thread posts an event with each frame, so a finished image costs nothing.
  void wait_for_events() {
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

  void draw_frame() {
    const Stopwatch frame_watch;
    input_.feed(launch_.seconds());
    const ImGuiIO& io = ImGui::GetIO();
    if (io.DisplaySize.x <= 0 || io.DisplaySize.y <= 0 || glfwGetWindowAttrib(window_.handle(), GLFW_ICONIFIED) != 0) {
      session_.update(0, 0, true);
      return;
    }
    const Camera before = session_.document.camera;
    window_.follow_scale(options_.ui_scale);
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
      record.scale = static_cast<float>(frame.width) / static_cast<float>(width);
      display_.take(frame, session_.document.settings, *session_.device());
      draw();
      display_.release();
    };
    if (renderer == nullptr || width <= 0 || height <= 0 || has_failed_) {
      draw();
    } else {  // after a fault of the GPU the last picture stays, and the scene can still be saved
      has_failed_ = !session_.attempt([&] { renderer->with_frame(present); });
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

  const Options& options_;
  Session& session_;
  Window& window_;
  const Stopwatch& launch_;
  WindowInput input_;
  Display display_;
  Interface interface_;
  FrameLog log_;
  std::string title_;
  bool has_failed_ = false;
  int frames_to_settle_ = settling_frames;
};

ExitStatus view(const Options& options, const Stopwatch& launch) {
  const std::shared_ptr<void> thread_limit = options.threads ? limit_threads(*options.threads) : nullptr;
  if (!options.stats.empty()) require_writable(options.stats);
  Window window(options.size, true);
  Session session(options, glfwPostEmptyEvent);
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int /*signal*/) { is_asked_to_end = 1; });
  Viewer viewer(options, session, window, launch);
  viewer.run();
  const ExitStatus status = is_asked_to_end != 0  ? ExitStatus::Interrupted
                            : viewer.has_failed() ? ExitStatus::Failed
                                                  : ExitStatus::Done;
  if (session.is_loading())
    std::_Exit(static_cast<int>(status));  // a load cannot be cut short, and leaves nothing behind
  return status;
}

}  // namespace
}  // namespace sundog

int main(int argc, char** argv) {
  using namespace sundog;
  const Stopwatch launch;
  return run_program([&] {
    if (argc == 2 && std::string_view(argv[1]) == "--probe") {
      const Window window(std::pair(1, 1), false);
      return ExitStatus::Done;
    }
    const auto parsed = parse_command_line(argc, argv);
    return std::holds_alternative<Options>(parsed) ? view(std::get<Options>(parsed), launch)
                                                   : std::get<ExitStatus>(parsed);
  });
}
