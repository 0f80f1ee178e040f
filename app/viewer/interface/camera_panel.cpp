// The page for the camera and its lens.
#include "app/viewer/interface/panels.h"
#include "app/viewer/interface/widgets.h"
#include "app/viewer/navigation.h"

namespace sundog {

void draw_camera_panel(ViewerState& session, bool& picks_focus) {
  Camera& camera = session.document.camera;
  const LoadedScene& loaded = *session.scene();
  ui::heading("View");
  const auto& cameras = loaded.scene.cameras;
  std::vector<std::string> names{"As opened"};
  for (const auto& [name, known] : cameras) names.push_back(name);
  const std::string& followed = session.document.followed_camera;
  if (const auto chosen =
          ui::choose(followed.empty() ? "Go to" : "Following", followed.empty() ? "a camera" : followed, names))
    *chosen == 0 ? session.choose_camera(loaded.first_camera)
                 : session.choose_camera(cameras[*chosen - 1].second, names[*chosen]);
  const double distance = length(camera.target - camera.eye);
  if (Vec3d eye = camera.eye; ui::vector("Eye", eye, distance) && !(eye == camera.target)) camera.eye = eye;
  if (Vec3d pivot = camera.target; ui::vector("Pivot", pivot, distance) && !(pivot == camera.eye))
    camera.target = pivot;
  ui::label("");
  if (ImGui::Button("Frame selection")) session.frame_selection();

  ui::heading("Lens");
  if (bool is_on = camera.orthographic_size > 0; ui::checkbox("Orthographic", is_on)) set_orthographic(camera, is_on);
  if (camera.orthographic_size == 0) ui::slider("Field of view", camera.fov_degrees, 1, 170, "%.1f\u00b0", true);
  const double focus = camera.focus_distance > 0 ? camera.focus_distance : distance;
  if (auto radius = static_cast<float>(camera.lens_radius);
      ui::number("Lens radius", radius, static_cast<float>(focus / 20), 0))
    camera.lens_radius = radius;
  if (auto value = static_cast<float>(focus); ui::number("Focus distance", value, value, 1e-20f))
    camera.focus_distance = value;
  ui::label("");
  if (ImGui::Button(picks_focus ? "Click the image" : "Pick focus")) picks_focus = !picks_focus;
  ImGui::SameLine();
  if (ImGui::Button("At pivot")) camera.focus_distance = 0;
}

}  // namespace sundog
