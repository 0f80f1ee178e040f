// Renders a World, from many cameras at once, into the memory of a device.
#pragma once

#include "sundog/world.h"

namespace sundog {

/// Finished images. Their arrays are float32 [camera, y, x, channel], with rows from the top, on the session's device.
/// Each array keeps its memory alive, and no later render writes to it.
class Frames {
 public:
  std::size_t size() const;
  /// The samples that each pixel of that image got, or could have got if it is adaptive. A render that was ended early
  /// gave some images fewer, and left those with 0 incomplete or black.
  std::uint32_t samples(std::size_t index) const;
  /// Linear Rec. 709. Premultiplied by the alpha if the background is transparent.
  ArrayView rgb() const;
  /// One that the setting "aov" named, or "alpha" of a transparent image.
  ArrayView pass(const std::string& name) const;
  /// Writes one image with its passes, as `sundog render` does. Returns the warnings.
  std::vector<std::string> save(std::size_t index, const std::filesystem::path& path) const;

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
  /// "depth,normal"}}, and replace the world's own. Each image has the bits that it would have by itself.
  Frames render(const std::vector<Viewpoint>& cameras, const Properties& settings = {},
                const OnProgress& on_progress = {});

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
