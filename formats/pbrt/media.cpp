#include <algorithm>

#include "core/text.h"
#include "formats/pbrt/entities.h"
#include "formats/pbrt/measured_media.h"
#include "volume/phase.h"

namespace sundog::pbrt {
namespace {

VoxelSet dense_voxels(const std::vector<double>& values, Vec3i size) {
  VoxelSet voxels;
  for (Vec3i corner{}; corner.z < size.z; corner.z += 8) {
    for (corner.y = 0; corner.y < size.y; corner.y += 8) {
      for (corner.x = 0; corner.x < size.x; corner.x += 8) {
        VoxelSet::Block block{};
        for (int i = 0; i < 512; ++i) {
          const Vec3i at = corner + VoxelSet::position(i);
          if (min_component(size - at) <= 0) continue;
          const double value = values[(static_cast<size_t>(at.z) * size.y + at.y) * size.x + at.x];
          block[i] = static_cast<float>(clamp<double>(value, 0, max_voxel_value));
        }
        voxels.add_block(corner, block);
      }
    }
  }
  return voxels;
}

/// As in pbrt, samples are at the centres of cells, fade towards zero beyond the last ones, and are cut off at the box.
void read_uniform_grid(Parameters& parameters, Medium& medium) {
  const auto side = [&](std::string_view name) {
    return static_cast<int>(parameters.number(name, 1, 1, max_grid_side));
  };
  const Vec3i size{side("nx"), side("ny"), side("nz")};
  if (!parameters.has("density")) parameters.reject("density", "is missing");
  const std::vector<double>& values = parameters.numbers("density", 1);
  if (values.size() != static_cast<size_t>(size.x) * size.y * size.z)
    parameters.reject("density",
                      fmt::format("has {} values for a grid of {}x{}x{}", values.size(), size.x, size.y, size.z));
  if (!std::ranges::all_of(values, [](double value) { return value >= 0 && value <= max_voxel_value; }))
    parameters.warn("densities that are negative, NaN or infinite were clipped");

  const Vec3d first = parameters.point("p0", {}), second = parameters.point("p1", splat(1.0));
  const Transform box = box_transform({min(first, second), max(first, second)});
  if (!is_invertible(box)) parameters.reject("p1", R"(must differ from "p0" along each axis)");
  const Transform index_to_medium = box * scaling(splat(1.0) / size.as<double>()) * translation(splat(0.5));
  medium.grid = std::make_shared<SparseGrid>(dense_voxels(values, size), index_to_medium, parameters.place());
  medium.clip = box;
}

}  // namespace

Medium make_medium(Parameters& parameters, const Transform& to_world, SpectrumTable& spectra, ImportContext& context) {
  const std::string type = parameters.string("type");
  if (type.empty()) parameters.reject("type", "is missing");
  const float scale = parameters.real("scale", 1, 0, 1e15);
  const std::string name = type == "homogeneous" ? parameters.string("preset") : "";
  const std::optional<MeasuredMedium> preset = find_named(measured_media, name);
  if (!preset && !name.empty())
    parameters.warn(fmt::format("there is no preset {}; using sigma_a and sigma_s", quote(name)));
  const auto given = [&](std::string_view key) { return min(parameters.color(key, gray(1)), gray(1e15f)); };
  const Rgb scattering = (preset ? preset->scattering.as<float>() : given("sigma_s")) * scale;
  const Rgb extinction = (preset ? preset->absorption.as<float>() : given("sigma_a")) * scale + scattering;
  Medium medium{.properties = {.extinction = extinction,
                               .albedo = saturate(scattering / max(extinction, gray(1e-36f))),
                               .anisotropy = clamp(parameters.real("g", 0, -1, 1), -max_anisotropy, max_anisotropy)},
                .to_world = to_world};
  if (!preset) {
    medium.properties.scattering_spectrum = spectra.of(parameters, "sigma_s");
    medium.properties.absorption_spectrum = spectra.of(parameters, "sigma_a");
  }
  if (type == "nanovdb") {
    const Path path = parameters.file("filename");
    medium.grid = named_at(parameters.place(), [&] { return context.grid(path, ""); });
  } else if (type == "uniformgrid") {
    read_uniform_grid(parameters, medium);
  } else if (type == "homogeneous") {
    medium.properties.emission =
        parameters.color("Le", gray(0), SpectrumUse::Emission) * parameters.real("Lescale", 1, 0);
    medium.properties.emission_spectrum = spectra.of(parameters, "Le", SpectrumUse::Emission);
  } else {
    parameters.substitute("the medium " + quote(type), "using a homogeneous one");
  }
  if (medium.grid && !is_invertible(to_world)) fail("{}: the medium's transform is singular", parameters.place());
  return medium;
}

}  // namespace sundog::pbrt
