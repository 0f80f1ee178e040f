#include "app/viewer/window/soak_window.h"

#include "app/viewer/window/gl.h"
#include "app/viewer/window/viewer.h"

namespace sundog {
namespace {

constexpr std::pair usual_window{960, 600};
constexpr uint32_t window_samples = 4;
/// One frame in so many gets a new window size, and one in so many has its pixels read back.
constexpr size_t frames_per_resize = 6, frames_per_reading = 4;

class SoakWindow final : public SoakScreen {
 public:
  explicit SoakWindow(const SoakOptions& options) : options_{options, options.window}, window_(usual_window, true) {
    options_.is_quiet = true;  // the soak has said which device it uses
    options_.request.render.set("size", fmt::format("{}x{}", usual_window.first, usual_window.second));
    glfwSwapInterval(0);
  }

  bool load(const std::string& scene) override {
    if (!session_) {
      if (!scene.empty()) options_.request.inputs = {scene};
      session_ = std::make_unique<ViewerState>(options_, ViewerSetup{.wake = glfwPostEmptyEvent});
      viewer_ = std::make_unique<Viewer>(options_, *session_, window_, launch_);
      viewer_->after_presenting = [this](const RenderedFrame& frame) { inspect_shown(frame); };
    } else if (scene != scene_) {
      session_->open({scene});
    }
    scene_ = scene;
    if (!session_->is_opening()) return true;
    glfwWaitEventsTimeout(0.002);
    viewer_->draw_frame();
    if (session_->scene() == nullptr && !session_->is_loading()) throw Error(session_->error);
    return false;
  }

  std::optional<Fault> show(const SoakFrame& frame, bool resizes) override {
    if (is_closed() || session_->is_opening()) return std::nullopt;
    Dice dice(frame.settings.seed, 0, 3);
    if (!resizes) {
      glfwSetWindowSize(window_.handle(), usual_window.first, usual_window.second);
    } else if (dice.one_in(frames_per_resize)) {  // mostly large enough to leave the image some room beside the panels
      const auto side = [&dice](int most) {
        return dice.one_in(12) ? static_cast<int>(dice.between(1, most)) : most - dice.below(most / 2);
      };
      const int width = side(usual_window.first);
      glfwSetWindowSize(window_.handle(), width, side(usual_window.second));
    }
    Document& document = session_->document;
    document.camera = frame.camera;
    document.settings = frame.settings;
    document.settings.passes.clear();  // as the viewer does when it loads a scene
    document.settings.light_groups.clear();
    document.followed_camera.clear();
    document.settings.samples = window_samples;
    document.settings.seed = ++shown_;  // so that even the same pose gets a new image
    reads_pixels_ = dice.one_in(frames_per_reading);
    do {
      glfwPollEvents();
      viewer_->draw_frame();
    } while (has_room() && session_->error.empty() && !is_closed() && presented_request_ != session_->request());
    if (const GLenum error = glGetError(); error != GL_NO_ERROR)
      fault_ = {FaultKind::Screen, fmt::format("OpenGL reports error {:#x}", error)};
    if (!session_->error.empty())
      fault_ = {FaultKind::Screen, "the viewer reports: " + std::exchange(session_->error, {})};
    return std::exchange(fault_, std::nullopt);
  }

  bool is_closed() const override {
    return glfwWindowShouldClose(window_.handle()) != 0 || (viewer_ && viewer_->interface().commands.has_quit());
  }
  bool uses_interop() const override { return viewer_ && viewer_->display().uses_interop(); }

 private:
  bool has_room() const { return viewer_->is_visible() && !viewer_->interface().picture_area().empty(); }

  /// The texture must hold what the host makes of the same image, up to the rounding of a code value.
  void inspect_shown(const RenderedFrame& frame) {
    presented_request_ = frame.request;
    if (frame.nonfinite_samples > 0)
      fault_ = {FaultKind::Screen,
                fmt::format("{} of the viewer's samples are NaN or infinite", frame.nonfinite_samples)};
    if (frame.request != session_->request() || !std::exchange(reads_pixels_, false)) return;
    const std::vector<Rgb> means = frame.image.read_film().image.pixels;
    const RenderSettings& settings = session_->document.settings;
    const DisplaySource source{
        .means = {means.data(), means.size()}, .exposure = settings.exposure, .curve = settings.display_curve()};
    const std::vector<uint32_t> shown = viewer_->display().read_back();
    const auto codes = [](uint32_t rgba) {
      return Vector3<uint32_t>{rgba & 0xff, rgba >> 8 & 0xff, rgba >> 16 & 0xff}.as<int32_t>();
    };
    for (size_t pixel = 0; pixel < means.size() && !fault_; pixel += 7) {
      if (max_component(abs(codes(shown[pixel]) - codes(source.rgba(pixel)))) <= 1) continue;
      fault_ = {FaultKind::Screen,
                fmt::format("pixel {} of the viewer's {}x{} image shows as {:08x}, not {:08x}", pixel,
                            frame.image.width, frame.image.height, shown[pixel], source.rgba(pixel))};
    }
  }

  ViewOptions options_;
  Stopwatch launch_;
  Window window_;
  std::unique_ptr<ViewerState> session_;
  std::unique_ptr<Viewer> viewer_;
  std::string scene_;
  uint64_t shown_ = 0, presented_request_ = 0;
  bool reads_pixels_ = false;
  std::optional<Fault> fault_;
};

}  // namespace

std::unique_ptr<SoakScreen> make_soak_window(const SoakOptions& options) {
  return std::make_unique<SoakWindow>(options);
}

}  // namespace sundog
