// Renders a World, from many cameras at once, into the memory of a device.
#pragma once

#include "sundog/view.h"

namespace sundog {

/// What a value of the pass "object-id" stands for.
struct ObjectInfo {
  std::uint32_t id = 0;
  std::string name, label;
  Pose pose{};
};

/// Finished images. Unless they say otherwise, their arrays are float32 [camera, y, x, channel], with rows from the
/// top, on the session's device. Each array keeps its memory alive, and no later render writes to it.
class Frames {
 public:
  std::size_t size() const;
  /// The samples that each pixel of that image got, or could have got if it is adaptive. A render that was ended early
  /// gave some images fewer, and left those with 0 incomplete or black.
  std::uint32_t samples(std::size_t index) const;
  /// Linear, in the setting "color-space". Premultiplied by the alpha if the background is transparent.
  ArrayView rgb() const;
  /// The same with the alpha, which must be among the passes.
  ArrayView rgba() const;
  /// uint8, as a PNG has them: tone mapped, and with a straight alpha as a fourth channel if they are transparent.
  ArrayView srgb() const;
  /// One that the setting "aov" named, or "alpha" of a transparent image. The setting "keep" names more, which
  /// save() leaves out. A light group is "light-NAME". The IDs in "cryptomatte" are those of objects().
  ArrayView pass(const std::string& name) const;
  /// The pass "object-id" or "material-id", as int32.
  ArrayView ids(const std::string& name) const;
  /// In the order of their IDs. This and boxes() need the pass "object-id".
  std::vector<ObjectInfo> objects() const;
  /// int32 [camera, object, 5] on the host: the left, top, right and bottom edges of the pixels that show each of
  /// those, and their number.
  ArrayView boxes() const;
  /// The camera of that image.
  View view(std::size_t index) const;
  /// Writes one image with its passes, as `sundog render` does. Returns the warnings.
  std::vector<std::string> save(std::size_t index, const std::filesystem::path& path) const;
  /// Writes all as an .mp4, .webm or .gif, through the program ffmpeg. Returns the warnings.
  std::vector<std::string> save_video(const std::filesystem::path& path, double frames_per_second) const;

 private:
  friend class Session;
  struct Data;
  explicit Frames(std::shared_ptr<const Data> data);
  std::shared_ptr<const Data> data_;
};

/// A world on a device. One thread at a time may use it. One that was moved from may only be assigned to or destroyed.
class Session {
 public:
  /// It gets the fraction that is done, on any thread, and returns false to end the work early.
  using OnProgress = std::function<bool(double)>;

  /// Commits the world, and keeps it alive. The options are the flags "device", "bvh" and "threads".
  explicit Session(World& world, const Properties& options = {});
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;
  ~Session();

  /// Takes the world as it is now, and uploads only what has changed. If it throws, the last commit can still be
  /// rendered.
  void commit();

  /// Renders the last commit. The settings are flags, such as {{"size", "512x512"}, {"spp", 64}, {"aov",
  /// "depth,normal"}}, and replace the world's own. "eye-velocity" and "target-velocity" move all the cameras. Each
  /// image has the bits that it would have by itself.
  Frames render(const std::vector<Viewpoint>& cameras, const Properties& settings = {},
                const OnProgress& on_progress = {});
  /// The same for any lens. A "background" may also be an image as an array.
  Frames render_views(const std::vector<View>& cameras, const Properties& settings = {},
                      const OnProgress& on_progress = {});
  /// One image, from the world's own camera or one that frames it. The settings include the camera's flags.
  Frames render_framed(const Properties& settings = {}, const OnProgress& on_progress = {});

  /// For a viewer: starts an empty image, which lasts until the next commit or render.
  void restart(const Viewpoint& camera, const Properties& settings = {});
  /// Goes on until that image has so many samples a pixel, and returns it.
  Frames refine(std::uint32_t samples, const OnProgress& on_progress = {});

  std::string device_name() const;
  /// Of the scene, the queues and the film, without any Frames.
  std::size_t device_bytes() const;

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

}  // namespace sundog
