// The page for what surrounds the scene: its look, the environment, the background and the ground.
#include "app/viewer/interface/panels.h"
#include "app/viewer/interface/widgets.h"
#include "app/viewer/navigation.h"
#include "assets/presets.h"

namespace sundog {
namespace {

/// Studio lights face the camera, as they do in a render.
void choose_environment(ViewerState& session, EnvironmentEdit chosen) {
  using enum LightSource;
  const Camera& camera = session.document.camera;
  const Transform& world = session.scene()->axes;
  const bool is_studio = chosen.source == Softbox || chosen.source == Tent || chosen.source == Studio;
  chosen.axes = is_studio ? view_axes(world.y, camera.eye - camera.target) : world;
  session.document.edits.environment = chosen;
}

void draw_look(ViewerState& session) {
  RenderSettings& settings = session.document.settings;
  Look look = settings.look;
  if (!ui::choose("Look", look, looks) || look == settings.look) return;
  if (const RenderSettings plain; settings.look == Look::Product) {
    settings.background = plain.background;
    settings.wants_ground = plain.wants_ground;
    settings.shadow_reach = plain.shadow_reach;
    settings.clamp = plain.clamp;
  }
  settings.choose_look(look);
  if (look == Look::Auto) settings.tone_map = session.scene()->scene.settings.tone_map;
  if (look != Look::Auto)
    choose_environment(session, {look == Look::Product ? LightSource::Tent : LightSource::Softbox});
}

/// Returns whether a map is wanted.
bool draw_environment(ViewerState& session, Theme& theme) {
  EnvironmentEdit& light = session.document.edits.environment;
  const Scene& scene = session.scene()->scene;
  if (const auto preset = theme.choose_environment()) choose_environment(session, environment_presets()[*preset].value);
  bool wants_map = false;
  if (EnvironmentEdit chosen = light; ui::choose("Source", chosen.source, light_sources)) {
    wants_map = chosen.source == LightSource::File && light.file.empty();
    // A scene without light of its own would get the default one when it is rendered.
    const bool has_own =
        scene.environment || (!scene.needs_environment() && session.document.settings.look == Look::Auto);
    if (!wants_map && (chosen.source != LightSource::Scene || has_own)) choose_environment(session, chosen);
  }
  if (light.source == LightSource::Scene && !scene.environment) {
    ui::wrapped("The scene has no environment of its own.", true);
    return wants_map;
  }
  if (light.source == LightSource::Color) ui::color("Colour", light.color);
  if (light.source == LightSource::File) wants_map |= ui::file_button("Map", light.file.filename().string());
  ui::slider("Intensity", light.intensity, 0, 100, "%.2f", true);
  if (light.source != LightSource::Color) ui::slider("Turn", light.turn_degrees, -180, 180, "%.0f\u00b0");
  if (light.source != LightSource::Sky) return wants_map;
  ui::slider("Sun elevation", light.sky.elevation_degrees, -10, 90, "%.0f\u00b0");
  ui::slider("Sun azimuth", light.sky.azimuth_degrees, -180, 180, "%.0f\u00b0");
  ui::slider("Sun diameter", light.sky.sun_diameter_degrees, 0, 45, "%.1f\u00b0", true);
  ui::slider("Haze", light.sky.haze, 0, 20, "%.1f", true);
  return wants_map;
}

/// Returns whether an image is wanted.
bool draw_background(Background& background) {
  using enum Background::Kind;
  constexpr Named<Background::Kind> kinds[] = {
      {"the environment", Environment}, {"blurred", Blurred}, {"a colour", Color}, {"an image", File}};
  if (Background::Kind kind{}; ui::choose("Background", name_of(kinds, background.kind), kind, kinds)) {
    if (kind == File) return true;
    background = {.kind = kind, .color = gray(1)};
  }
  if (background.kind == Blurred) ui::slider("Blur", background.blur_degrees, 1, 60, "%.0f\u00b0");
  if (background.kind == Color) ui::color("Its colour", background.color);
  return background.kind == File && ui::file_button("Image", Path(background.file).filename().string());
}

void draw_ground(Document& document) {
  RenderSettings& settings = document.settings;
  ui::checkbox("Ground", settings.wants_ground);
  if (!settings.wants_ground) return;
  ImGui::SameLine();
  if (ImGui::Button("To the lowest point")) settings.ground_level.reset();
  if (auto level = static_cast<float>(settings.ground_level.value_or(0));
      ui::number("Level", level, static_cast<float>(view_size(document.camera) / 4)))
    settings.ground_level = level;
  ui::slider("Shadow reach", settings.shadow_reach, 0, 4, settings.shadow_reach > 0 ? "%.2f" : "endless");
}

}  // namespace

WantedFile draw_world_panel(ViewerState& session, Theme& theme) {
  ui::heading("Stage");
  draw_look(session);
  const bool wants_background = draw_background(session.document.settings.background);
  draw_ground(session.document);
  ui::heading("Environment");
  const bool wants_map = draw_environment(session, theme);
  return wants_map ? WantedFile::Map : wants_background ? WantedFile::Background : WantedFile::Nothing;
}

}  // namespace sundog
