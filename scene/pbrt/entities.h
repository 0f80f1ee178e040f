// Turns the directives of a pbrt-v4 file into parts of a Scene. Each function warns of what it substitutes.
#pragma once

#include "scene/import/context.h"
#include "scene/pbrt/parameters.h"

namespace sundog::pbrt {

/// The textures of one file, by name.
class TextureTable {
 public:
  explicit TextureTable(ImportContext& context) : context_(context) {}

  void define(const std::string& name, bool is_float, const std::string& type, Parameters& parameters);

  /// A parameter that is a constant or names a texture.
  Textured<Rgb> color(Parameters& parameters, std::string_view name, Rgb fallback) const;
  Textured<float> scalar(Parameters& parameters, std::string_view name, float fallback) const;

  /// A texture with the constant folded in, for where there is no room for one. no_index if there is no image.
  uint32_t baked(Textured<float> input) const;
  uint32_t image_texture(const Path& path, float encoding, const TextureMapping& mapping,
                         const std::string& place) const;

 private:
  Textured<Rgb> lookup(Parameters& parameters, std::string_view name, bool is_float) const;
  Textured<Rgb> image_map(bool is_float, Parameters& parameters) const;

  ImportContext& context_;
  std::map<std::pair<std::string, bool>, Textured<Rgb>> textures_;
};

Material make_material(const std::string& type, Parameters& parameters, const TextureTable& textures);

/// Without an appearance or a transform. Empty if the shape is left out.
std::optional<Shape> make_shape(const std::string& type, Parameters& parameters, ImportContext& context);

struct AreaLight {
  Emission emission;
  double power = 0;  ///< If not zero, the radiance is scaled so that each shape emits this.
};

AreaLight make_area_light(const std::string& type, Parameters& parameters, const TextureTable& textures);
/// `environment` gathers the file's infinite lights.
void add_light(const std::string& type, Parameters& parameters, const Transform& to_world,
               std::optional<Environment>& environment, ImportContext& context);
Medium make_medium(Parameters& parameters, const Transform& to_world, ImportContext& context);

/// What pbrt renders with when a file does not say.
RenderSettings default_settings();
Camera make_camera(const std::string& type, Parameters& parameters, const Transform& to_world);
/// Film, Sampler, PixelFilter, Integrator or Accelerator.
void apply_option(std::string_view directive, const std::string& type, Parameters& parameters,
                  RenderSettings& settings);

}  // namespace sundog::pbrt
