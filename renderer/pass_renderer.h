// Renders what an image holds beside its light: albedo, normals, depth, position and IDs.
#pragma once

#include <span>

#include "renderer/render_view.h"
#include "renderer/renderer.h"

namespace sundog {

/// Its buffers are kept from one image to the next, as long as they are large enough. The result depends on neither the
/// settings' samples nor their noise.
class PassRenderer {
 public:
  explicit PassRenderer(Backend& backend) : backend_(backend), views_(backend) {}

  /// `view` is that of `scene` on this back end. Pass::Alpha is passed over: it comes with the colours.
  PassResult render(const FlatScene& scene, const SceneView& view, const Camera& camera, const RenderSettings& settings,
                    std::span<const Pass> passes, bool wants_guides = false);

  size_t device_bytes() const { return (memory_ ? memory_->bytes() : 0) + views_.device_bytes(); }

 private:
  /// Runs the stage over the image, and reads its records back into `host_records_`.
  void survey(RenderView view, PassGroup kind);

  Backend& backend_;
  ViewMaker views_;
  std::unique_ptr<Memory> memory_;
  Span<PassRecord> records_;
  std::vector<PassRecord> host_records_;
};

}  // namespace sundog
