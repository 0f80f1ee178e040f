// One image of a scene, in host memory.
#pragma once

#include "session/render_session.h"

namespace sundog {

struct RenderResult : DevelopedFilm, RenderFigures {};

inline Camera camera_or_default(const Scene& scene) { return scene.camera.value_or(Camera{}); }

inline RenderSession session_of(const Scene& scene, Warnings& warnings,
                                const Device& device = Device({DeviceRequest::Kind::Cpu}), uint32_t batch_size = 0) {
  RenderSession session(device, batch_size);
  session.commit(scene, warnings, {BvhChoice::Auto});
  return session;
}

inline RenderResult render_one(RenderSession& session, const Camera& camera, const RenderSettings& settings,
                               const Progress& progress = {}) {
  return {session.render({&camera, 1}, settings, progress).read_film(), session.figures()};
}

}  // namespace sundog
