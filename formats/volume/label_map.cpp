#include "formats/volume/label_map.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/text.h"
#include "scene/label_surfaces.h"

namespace sundog {
namespace {

bool can_be_label(float value) { return value >= 0 && value == std::floor(value); }

bool is_picked(const CaptionPick& pick, const Caption& label) {
  return pick.name == "all" || pick.name == label.name || parse_number(pick.name) == label.value;
}

/// By the value alone, so that a label has one colour in every file. Each next one turns by the golden angle.
Rgb label_color(double value) {
  const auto cycle = [value](double step) { return static_cast<float>(std::fmod((value - 1) * step, 1.0)); };
  const float hue = cycle(0.6180339887), saturation = mix(0.75f, 0.45f, cycle(0.7548776662)),
              brightness = mix(0.95f, 0.7f, cycle(0.5698402910));
  const auto channel = [&](float turn) { return clamp(std::abs(6 * std::fmod(hue + turn, 1.0f) - 3) - 1, 0.0f, 1.0f); };
  return mix(gray(1), Rgb{channel(0), channel(2.0f / 3), channel(1.0f / 3)}, saturation) * brightness;
}

/// A header's colours count only if they tell the labels apart.
std::vector<Caption> captions_for(const std::set<float>& values, const std::vector<Caption>& stated) {
  std::map<float, Caption> by_value;
  for (const Caption& caption : stated) by_value[caption.value] = caption;
  std::vector<Caption> captions;
  std::set<std::array<float, 3>> colors;
  for (const float value : values) {
    Caption& caption = captions.emplace_back(by_value[value]);
    caption.value = value;
    if (caption.name.empty()) caption.name = fmt::format("label {:.0f}", value);
    const Rgb color = caption.color.value_or(label_color(value));
    colors.insert({color.x, color.y, color.z});
  }
  for (Caption& caption : captions) {
    if (!caption.color || colors.size() < captions.size()) caption.color = label_color(caption.value);
  }
  return captions;
}

}  // namespace

bool looks_like_labels(const VoxelGrid& scan) {
  constexpr size_t sampled_blocks = 2048, few_labels = 16;
  const VoxelSet& voxels = scan.channels[0];
  if (voxels.nonzero_count() >= static_cast<double>(scan.info.active_voxels)) return false;
  std::set<float> values;
  double runs = 0, steps = 0, jumps = 0;  // between neighbours that are not 0
  size_t seen = 0;
  voxels.for_each_cube([&](Vec3i /*corner*/, int /*side*/, VoxelSet::Cube cube) {
    if (seen++ % (1 + voxels.block_count() / sampled_blocks) != 0 || (!values.empty() && *values.begin() < 0)) return;
    const VoxelSet::Block block = voxels.block(cube);
    for (size_t i = 0; i < block.size(); ++i) {
      if (block[i] == 0) continue;
      if (i == 0 || block[i] != block[i - 1]) values.insert(can_be_label(block[i]) ? block[i] : -1);
      if (i % 8 == 0 || block[i - 1] == 0) continue;
      ++(block[i] == block[i - 1] ? runs : std::abs(block[i] - block[i - 1]) <= 2 ? steps : jumps);
    }
  });
  // A smooth field that was rounded has runs too, but goes from one to the next by small steps.
  return !values.empty() && *values.begin() > 0 && runs > 2 * (steps + jumps) &&
         (values.size() <= few_labels || jumps >= steps);
}

std::optional<std::vector<Caption>> number_labels(VoxelGrid& scan) {
  VoxelSet& voxels = scan.channels[0];
  std::set<float> values;
  bool is_possible = true;
  voxels.for_each_cube([&](Vec3i /*corner*/, int /*side*/, VoxelSet::Cube cube) {
    if (!is_possible) return;
    float last = 0;
    for (const float value : voxels.block(cube)) {
      if (std::exchange(last, value) == value || value == 0) continue;
      values.insert(value);
      is_possible &= can_be_label(value) && values.size() <= max_labels;
    }
  });
  if (!is_possible) return std::nullopt;
  const std::vector<float> sorted(values.begin(), values.end());
  voxels = changed(voxels, [&](float value) {
    return value == 0 ? 0 : static_cast<float>(std::ranges::upper_bound(sorted, value) - sorted.begin());
  });
  return captions_for(values, scan.info.labels);
}

void warn_of_absent_labels(std::span<const CaptionPick> picks, std::span<const Medium> media, const std::string& place,
                           Warnings& warnings) {
  for (const CaptionPick& pick : picks) {
    const auto has_it = [&](const Medium& map) {
      return map.labels && std::ranges::any_of(*map.labels, std::bind_front(is_picked, pick));
    };
    if (std::ranges::none_of(media, has_it))
      warnings.add(place, "there is no label {}; sundog info lists them", quote(pick.name));
  }
}

void add_label_surfaces(const Medium& map, std::span<const CaptionPick> picks, const std::string& place, Scene& scene) {
  const std::vector<Caption>& labels = *map.labels;
  std::vector<Mesh> meshes =
      label_surfaces(*map.grid, labels.size(), map.clip ? std::optional(inverse(*map.clip)) : std::nullopt, place);
  for (uint32_t i = 0; i < labels.size(); ++i) {
    Rgb color = labels[i].color.value_or(gray(1));
    std::optional<float> opacity = picks.empty() ? std::optional(1.0f) : std::nullopt;
    for (const CaptionPick& pick : picks) {
      if (!is_picked(pick, labels[i])) continue;
      color = pick.color.value_or(color);
      opacity = pick.opacity.value_or(1);
    }
    if (opacity.value_or(0) == 0 || meshes[i].triangles.empty()) continue;
    Shape shape =
        mesh_shape(std::move(meshes[i]),
                   append(scene.materials, coated_material(constant(srgb_to_linear(color)), ggx_alpha(0.12f))));
    shape.appearance.alpha = constant(opacity.value_or(1));
    shape.source = place;
    shape.segment = {map.grid.get(), i + 1};
    scene.add_shapes({shape});
    scene.instances.back().to_world = map.to_world;
    scene.instances.back().tag = std::make_shared<Tag>(Tag{labels[i].name, fmt::format("{:.0f}", labels[i].value)});
  }
}

}  // namespace sundog
