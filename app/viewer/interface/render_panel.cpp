// The page for the render settings.
#include <algorithm>

#include "app/viewer/interface/panels.h"
#include "app/viewer/interface/widgets.h"
#include "scene/patient_axes.h"
#include "volume/raymarch.h"

namespace sundog {
namespace {

void draw_slice_controls(ViewerState& session) {
  Document& document = session.document;
  SlicePlane& slice = document.settings.slice;
  auto [point, normal] = place_slice(slice, session.scene()->scene.media, document.camera);
  const std::vector<std::string> axes{"facing the view", "x", "y", "z"};
  const bool is_axis = slice.normal && max_component(abs(normal)) == 1;
  if (const auto axis = ui::choose("Slice",
                                   is_axis        ? axes[1 + largest_axis(abs(normal))]
                                   : slice.normal ? "oblique"
                                                  : axes[0],
                                   axes))
    slice.normal = *axis == 0 ? std::nullopt : std::optional(unit_vector(static_cast<int>(*axis) - 1).as<double>());
  if (slice.normal) slice.anatomy.reset();
  if (ui::vector("Normal", normal, 2) && length(normal) > 0) slice.normal = normal;
  if (ui::vector("Through", point, session.scene()->size / 2)) slice.point = point;
}

/// Gives what the option is to become, if the user chose. It is empty for the file's own choice.
std::optional<std::string> choose_from_model(const char* title, const std::string& current,
                                             const std::vector<std::string>& names) {
  std::vector<std::string> labels{"the file's own"};
  labels.reserve(names.size() + 1);
  for (size_t i = 0; i < names.size(); ++i) labels.push_back(choice_label(names, i));
  const std::optional<size_t> chosen = ui::choose(title, current.empty() ? labels[0] : current, labels);
  if (!chosen) return std::nullopt;
  if (*chosen == 0) return "";
  const std::string& name = names[*chosen - 1];
  return !name.empty() && std::ranges::count(names, name) == 1 ? name : std::to_string(*chosen - 1);
}

void draw_model_choices(ViewerState& session) {
  ModelOptions& options = session.document.load.model;
  const auto longest = [&session](std::vector<std::string> ModelInfo::* list) {
    std::vector<std::string> names;
    for (const ModelInfo& model : session.scene()->scene.models) {
      if ((model.*list).size() > names.size()) names = model.*list;
    }
    return names;
  };
  const auto scenes = longest(&ModelInfo::scenes), variants = longest(&ModelInfo::variants),
             animations = longest(&ModelInfo::animations);
  if (scenes.size() < 2 && variants.empty() && animations.size() < 2) return;
  ui::heading("Model");
  if (const auto chosen = scenes.size() > 1 ? choose_from_model("Scene", options.scene, scenes) : std::nullopt)
    session.choose_content(options.scene, *chosen);
  if (const auto chosen = variants.empty() ? std::nullopt : choose_from_model("Variant", options.variant, variants))
    session.choose_content(options.variant, *chosen);
  if (animations.size() > 1)
    options.animation = choose_from_model("Animation", options.animation, animations).value_or(options.animation);
}

void draw_light_transport(RenderSettings& settings) {
  ui::checkbox("Spectral", settings.is_spectral);
  if (bool fixes = settings.fixes(SurfaceFix::Terminator); ui::checkbox("Surface fixes", fixes))
    settings.surface_fixes = fixes ? std::vector{SurfaceFix::Terminator, SurfaceFix::NormalMaps, SurfaceFix::Panes}
                                   : std::vector<SurfaceFix>();
  if (double open = settings.shutter.close - settings.shutter.open;
      ui::slider("Shutter, frames", open, 0, 2, "%.2f", false))
    settings.shutter = {-open / 2, open / 2};
}

}  // namespace

void draw_render_panel(ViewerState& session) {
  RenderSettings& settings = session.document.settings;
  draw_model_choices(session);
  ui::heading("Mode");
  ui::choose("Mode", settings.mode, render_modes);
  if (settings.mode == RenderMode::March || (is_flat(settings.mode) && settings.mode != RenderMode::Slice))
    ui::slider("Step, voxels", settings.step, 0.05, 16, "%.2f", true);
  if (settings.mode == RenderMode::Slice) draw_slice_controls(session);
  if (settings.mode == RenderMode::Bricks) ui::choose("Show", settings.bricks, brick_views);

  ui::heading("Quality");
  ui::slider("Samples", settings.samples, 1, 65536, "%.0f", true);
  ImGui::BeginDisabled(is_flat(settings.mode));
  ui::slider("Max depth", settings.max_depth, 0, 1024, "%.0f", true);
  if (bool clamps = settings.clamp < 1e12f; ui::checkbox("Clamp fireflies", clamps))
    settings.clamp = clamps ? 24 : infinity;
  if (settings.clamp < 1e12f) ui::slider("At radiance", settings.clamp, 0.1, 1000, "%.1f", true);
  ImGui::EndDisabled();
  const std::string_view filter = name_of(pixel_filters, settings.filter);
  ui::choose("Pixel filter", filter.empty() ? "the file's own" : filter, settings.filter, pixel_filters);
  ui::choose("Sampler", settings.sampler, samplers);
  ui::choose("Guiding", settings.guiding, guiding_choices);

  if (settings.mode == RenderMode::PathTrace) draw_light_transport(settings);

  ui::heading("Display");
  ui::slider("Exposure", settings.exposure, -10, 10, "%+.1f stops");
  ImGui::BeginDisabled(is_flat(settings.mode));
  ui::choose("Tone map", settings.tone_map, tone_maps);
  for (const auto& [name, flag] : {std::pair{"Denoise motion", &session.document.denoises_motion},
                                   {"Denoise at rest", &session.document.denoises}}) {
    if (bool is_on = *flag; ui::checkbox(name, is_on)) session.switch_denoiser(*flag, is_on);
  }
  ImGui::EndDisabled();
  if (patient_axes(session.scene()->scene.media)) ui::choose("Slices", settings.slice.convention, conventions);
  if (!session.scene()->scene.grids.empty()) ui::checkbox("Key in saved PNG", settings.has_color_bar);
}

}  // namespace sundog
