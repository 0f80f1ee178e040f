// Which kernel runs each stage, for each kind of view. Tracing, flights and grouping are launched in other shapes:
// see stage_launch.h.
#pragma once

#include "renderer/cuda/kernels.h"

namespace sundog {

/// Bits for what a kernel may assume of a view.
struct Assumes {
  static constexpr uint32_t nothing = 0;
  // Each of these leaves code out of a fuller kernel.
  static constexpr uint32_t classic = 1, metal_rough = 2, plain_media = 4, no_media = 8, plain_tree = 16,
                            mesh_centres = 32, no_surfaces = 2048, no_exposure = 4096, no_notes = 16384,
                            no_lift = 32768, simple_leaves = 65536, no_effects = no_exposure | no_notes;
  static constexpr uint32_t less_code = classic | metal_rough | plain_media | no_media | plain_tree | mesh_centres |
                                        no_surfaces | no_effects | no_lift | simple_leaves;
  static constexpr uint32_t lean = plain_media | no_effects, exposed = plain_media | no_notes;
  // Each of these selects code of its own.
  static constexpr uint32_t lone_march = 64, lone_opacity = 128, guided = 256, training = 512, light_paths = 1024,
                            mattes = 8192;
};

inline uint32_t true_of(Stage stage, const RenderView& view) {
  const ShadingTier tier = view.scene.materials.tier;
  const bool is_rich = stage == Stage::Shade ? view.shades_rich_media() : view.needs_rich_media();
  return (tier == ShadingTier::Classic ? Assumes::classic : 0) |
         (tier == ShadingTier::MetalRough ? Assumes::metal_rough : 0) |
         (view.scene.lifts_terminator ? 0 : Assumes::no_lift) |
         (view.scene.has_simple_leaves ? Assumes::simple_leaves : 0) | (is_rich ? 0 : Assumes::plain_media) |
         (view.scene.has_media() ? 0 : Assumes::no_media) |
         (!view.traces_surfaces() && view.scene.lights.primitive_lights.empty() ? Assumes::no_surfaces : 0) |
         (view.scene.surfaces.is_plain ? Assumes::plain_tree : 0) |
         (view.pass_group == PassGroup::Centre && has_only_meshes(view) ? Assumes::mesh_centres : 0) |
         (is_lone_march(view) ? Assumes::lone_march : 0) | (is_lone_opacity(view) ? Assumes::lone_opacity : 0) |
         (view.guide.is_in_use() ? Assumes::guided : 0) | (view.training.paths > 0 ? Assumes::training : 0) |
         (view.light_paths.is_tracing ? Assumes::light_paths : 0) |
         (view.has_motion() || view.needs_exposure() ? 0 : Assumes::no_exposure) |
         (view.needs_notes() || view.scene.has_holdouts ? 0 : Assumes::no_notes) |
         (view.pass_group == PassGroup::Mattes ? Assumes::mattes : 0);
}

/// The others are the same with any effects, or set each sample's exposure themselves.
SUNDOG_HD constexpr bool takes_effects(Stage stage) {
  return stage == Stage::Generate || stage == Stage::Camera || stage == Stage::Collide || stage == Stage::Shade ||
         stage == Stage::Deliver || stage == Stage::Finish || stage == Stage::Coverage || stage == Stage::Interior ||
         stage == Stage::Panes;
}

/// Lets the compiler see what is assumed, in a kernel's own copies. Those must not be copied again: nvcc 13.0 then
/// takes the parameters as they came.
template <uint32_t Assumed>
SUNDOG_HD void assume(RenderView& view, Wavefront& wave) {
  if constexpr (Assumed & Assumes::no_exposure) view.drop_exposure();
  if constexpr (Assumed & Assumes::no_notes) {
    view.drop_notes();
    wave.drop_notes();
  }
  if constexpr (Assumed & Assumes::classic) {
    view.scene.materials.textures.are_plain = true;
    view.scene.lights.tree_bin = no_index;
  }
  if constexpr (Assumed & Assumes::no_lift) view.scene.lifts_terminator = false;
  if constexpr (Assumed & Assumes::simple_leaves) view.scene.surfaces.heeded_flags = LeafFlag::simple;
  if constexpr (Assumed & Assumes::no_surfaces) view.scene.lights.primitive_lights = {};
}

/// For Assumes::mesh_centres.
SUNDOG_HD void render_mesh_centre(RenderView& view, uint32_t pixel) {
  view.pass_group = PassGroup::Centre;
  view.mode = RenderMode::PathTrace;
  view.scene.media = {};
  view.scene.has_isosurfaces = false;
  view.drop_exposure();
  view.drop_notes();
  render_pass_pixel(view, pixel);
}

/// For Assumes::no_surfaces, where all that a path can hit is a medium.
SUNDOG_HD void shade_in_volumes_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  const Hit hit = wave.hits[i];
  shade_queued_path<Media::Plain, ShadingTier::Classic>(
      view, wave, i, {hit.t, hit.found() ? medium_collision : no_index, hit.instance});
}

/// `MinBlocks` resident blocks a multiprocessor cap the registers.
template <Stage Of, uint32_t Assumed, KernelFile File, int MinBlocks, auto Entry>
struct KernelRow {
  /// The checked build has the fuller kernels alone, and a soak compares their images with the others'.
  static constexpr bool is_built = !is_checked_build || ((Assumed & Assumes::less_code) == 0 && Of != Stage::Passes);

  template <class Table>
  static StageKernel if_suitable([[maybe_unused]] Stage stage, [[maybe_unused]] uint32_t facts,
                                 [[maybe_unused]] size_t row) {
    if constexpr (is_built) {
      if (stage == Of && (Assumed & ~facts) == 0) return compiled_kernel<Table, File>(row);
    }
    return nullptr;
  }
};

template <class... Rows>
struct KernelRows {
  /// Null if no row suits.
  static StageKernel choose(Stage stage, const RenderView& view) {
    const uint32_t facts = true_of(stage, view);
    size_t row = 0;
    StageKernel kernel = nullptr;
    ((kernel = kernel != nullptr ? kernel : Rows::template if_suitable<KernelRows>(stage, facts, row++)), ...);
    return kernel;
  }
};

/// A view gets the first row of its stage whose assumptions hold.
// clang-format off
using KernelTable = KernelRows<
  KernelRow<Stage::Generate,          Assumes::no_effects,   KernelFile::Path,       1, generate_entry>,
  KernelRow<Stage::Generate,          Assumes::nothing,      KernelFile::Effects,    1, generate_entry>,
  KernelRow<Stage::Camera,            Assumes::plain_tree | Assumes::no_effects, KernelFile::Path, 7, camera_entry<true>>,
  KernelRow<Stage::Camera,            Assumes::no_effects,   KernelFile::Path,       5, camera_entry<false>>,
  KernelRow<Stage::Camera,            Assumes::plain_tree | Assumes::no_notes, KernelFile::Effects, 7, camera_entry<true>>,
  KernelRow<Stage::Camera,            Assumes::no_notes | Assumes::simple_leaves, KernelFile::Effects, 6, camera_entry<false>>,
  KernelRow<Stage::Camera,            Assumes::no_notes,     KernelFile::Effects,    5, camera_entry<false>>,
  KernelRow<Stage::Camera,            Assumes::nothing,      KernelFile::Effects,    5, camera_entry<false>>,
  KernelRow<Stage::Collide,           Assumes::lean,         KernelFile::Path,       5, collide_entry<Media::Plain>>,
  KernelRow<Stage::Collide,           Assumes::no_effects,   KernelFile::Volume,     4, collide_entry<>>,
  KernelRow<Stage::Collide,           Assumes::nothing,      KernelFile::Effects,    4, collide_entry<>>,
  KernelRow<Stage::Shade,             Assumes::lean | Assumes::classic | Assumes::no_surfaces, KernelFile::Path, 8,
            shade_in_volumes_entry>,
  KernelRow<Stage::Shade,             Assumes::exposed | Assumes::classic | Assumes::no_surfaces, KernelFile::Effects, 7,
            shade_in_volumes_entry>,
  KernelRow<Stage::Shade,             Assumes::lean | Assumes::classic | Assumes::no_lift, KernelFile::Path, 5,
            shade_entry<Media::Plain, ShadingTier::Classic>>,
  KernelRow<Stage::Shade,             Assumes::lean | Assumes::classic, KernelFile::Path, 5,
            shade_entry<Media::Plain, ShadingTier::Classic>>,
  KernelRow<Stage::Shade,             Assumes::exposed | Assumes::classic, KernelFile::Effects, 5,
            shade_entry<Media::Plain, ShadingTier::Classic>>,
  KernelRow<Stage::Shade,             Assumes::plain_media | Assumes::classic, KernelFile::Effects, 4,
            shade_entry<Media::Plain, ShadingTier::Classic>>,
  KernelRow<Stage::Shade,             Assumes::classic | Assumes::no_effects, KernelFile::Volume, 4,
            shade_entry<Media::Rich, ShadingTier::Classic>>,
  KernelRow<Stage::Shade,             Assumes::classic | Assumes::no_notes, KernelFile::Effects, 4,
            shade_entry<Media::Rich, ShadingTier::Classic>>,
  KernelRow<Stage::Shade,             Assumes::lean | Assumes::metal_rough, KernelFile::Principled, 4,
            shade_entry<Media::Plain, ShadingTier::MetalRough>>,
  KernelRow<Stage::Shade,             Assumes::exposed | Assumes::metal_rough, KernelFile::Effects, 4,
            shade_entry<Media::Plain, ShadingTier::MetalRough>>,
  KernelRow<Stage::Shade,             Assumes::no_effects,   KernelFile::Principled, 3, shade_entry<>>,
  KernelRow<Stage::Shade,             Assumes::nothing,      KernelFile::Effects,    3, shade_entry<>>,
  KernelRow<Stage::Deliver,           Assumes::lean | Assumes::no_media, KernelFile::Path, 5,
            deliver_entry<false, Media::Plain>>,
  KernelRow<Stage::Deliver,           Assumes::plain_media | Assumes::no_media, KernelFile::Effects, 5,
            deliver_entry<false, Media::Plain>>,
  KernelRow<Stage::Deliver,           Assumes::lean,         KernelFile::Path,       5, deliver_entry<true, Media::Plain>>,
  KernelRow<Stage::Deliver,           Assumes::no_effects,   KernelFile::Volume,     4, deliver_entry<true>>,
  KernelRow<Stage::Deliver,           Assumes::nothing,      KernelFile::Effects,    4, deliver_entry<true>>,
  KernelRow<Stage::Finish,            Assumes::lean | Assumes::classic, KernelFile::Path, 1,
            finish_entry<ShadingTier::Classic>>,
  KernelRow<Stage::Finish,            Assumes::lean | Assumes::metal_rough, KernelFile::Principled, 1,
            finish_entry<ShadingTier::MetalRough>>,
  KernelRow<Stage::Finish,            Assumes::exposed | Assumes::metal_rough, KernelFile::Effects, 1,
            finish_entry<ShadingTier::MetalRough>>,
  KernelRow<Stage::Interior,          Assumes::nothing,      KernelFile::Effects,    4, interior_entry>,
  KernelRow<Stage::Panes,             Assumes::nothing,      KernelFile::Effects,    4, pane_entry>,
  KernelRow<Stage::TraceIsosurfaces,  Assumes::nothing,      KernelFile::Volume,     4, isosurface_entry>,
  KernelRow<Stage::ShadowIsosurfaces, Assumes::nothing,      KernelFile::Volume,     4, isosurface_shadow_entry>,
  KernelRow<Stage::March,             Assumes::lone_march,   KernelFile::Volume,     6, march_entry<true>>,
  KernelRow<Stage::March,             Assumes::nothing,      KernelFile::Volume,     4, march_entry<false>>,
  KernelRow<Stage::DeliverMarched,    Assumes::nothing,      KernelFile::Volume,     5, deliver_marched_entry>,
  KernelRow<Stage::Inspect,           Assumes::lone_opacity, KernelFile::Volume,     6, inspect_entry<true>>,
  KernelRow<Stage::Inspect,           Assumes::nothing,      KernelFile::Volume,     4, inspect_entry<false>>,
  KernelRow<Stage::Coverage,          Assumes::nothing,      KernelFile::Path,       4, coverage_entry>,
  KernelRow<Stage::EstimateNoise,     Assumes::nothing,      KernelFile::Path,       1, noise_entry>,
  KernelRow<Stage::Passes,            Assumes::mattes,       KernelFile::Pass,       3, pass_entry<render_matte_pixel>>,
  KernelRow<Stage::Passes,            Assumes::mesh_centres, KernelFile::Pass,       5, pass_entry<render_mesh_centre>>,
  KernelRow<Stage::Passes,            Assumes::nothing,      KernelFile::Pass,       3, pass_entry<>>>;
// clang-format on

}  // namespace sundog
