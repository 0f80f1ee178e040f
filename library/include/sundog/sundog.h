// sundog as a library. It needs C++17 and no other headers. Failures are thrown as std::runtime_error, with a message
// for the user, and nothing is printed.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace sundog {

/// Of the library that is loaded, such as "0.1.0".
const char* version();

using Point = std::array<double, 3>;

struct Viewpoint {
  Point eye{0, 0, 1}, target{0, 0, 0}, up{0, 1, 0};
  double fov_degrees = 40;       ///< Across the image's shorter side.
  double orthographic_size = 0;  ///< If not 0, there is no perspective, and the shorter side spans so many units.
  double lens_radius = 0;
  double focus_distance = 0;  ///< 0 focuses on the target.
};

/// Names are those of the command line.
struct PhotoSettings {
  int width = 1280, height = 720;
  std::uint32_t samples = 256, max_depth = 64;
  std::uint64_t seed = 0;
  std::string mode = "path";
  std::vector<std::string> passes;  ///< Such as "depth" or "normal".
  bool transparent = false, ground = false, denoise = false;
  float exposure = 0;  ///< In stops. Like the tone map, it applies only to a saved PNG or JPEG.
  std::string tone_map = "agx";
};

/// A finished image. Rows run from the top, and a pixel's values lie together. Copies share the pixels.
class Photo {
 public:
  int width() const;
  int height() const;
  /// Linear Rec. 709, three values a pixel. Premultiplied if there is an alpha.
  const std::vector<float>& rgb() const;
  /// Empty unless the settings were transparent.
  const std::vector<float>& alpha() const;
  /// One or three values a pixel. Throws if the pass was not asked for.
  const std::vector<float>& pass(const std::string& name) const;

  /// Writes .png, .jpg, .exr, .pfm or .hdr, with the passes, as `sundog render` does. Returns the warnings.
  std::vector<std::string> save(const std::filesystem::path& path) const;

 private:
  friend class Tracer;
  struct Data;
  explicit Photo(std::shared_ptr<const Data> data);
  std::shared_ptr<const Data> data_;
};

struct TracerOptions {
  std::string device = "auto";  ///< Or "cpu", "cuda" or "cuda:N".
  std::string environment;      ///< As --env. Without one, a scene that has no light gets the default.
  /// The command line's flags for reading inputs, as in {"--grid", "smoke", "--up-axis", "z"}.
  std::vector<std::string> flags;
};

/// A scene on a device. One thread at a time may use it.
class Tracer {
 public:
  /// Each input is a file or "builtin:NAME", and together they make one scene.
  explicit Tracer(const std::vector<std::string>& inputs, const TracerOptions& options = {});
  Tracer(Tracer&& other) noexcept;
  Tracer& operator=(Tracer&& other) noexcept;
  ~Tracer();

  /// The scene's own, or one that frames it.
  Viewpoint viewpoint() const;
  PhotoSettings settings() const;
  /// What was substituted while loading.
  const std::vector<std::string>& warnings() const;
  std::string device_name() const;

  /// `on_progress` gets the fraction that is done, on any thread, and returns false to end the render early.
  Photo render(const Viewpoint& viewpoint, const PhotoSettings& settings,
               const std::function<bool(double)>& on_progress = {});

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

}  // namespace sundog
