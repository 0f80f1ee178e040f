// Turns the directives of a pbrt-v4 file into parts of a Scene. Each function warns of what it substitutes.
#pragma once

#include "formats/context.h"
#include "formats/pbrt/parameters.h"
#include "formats/pbrt/spectra.h"
#include "formats/pbrt/texture_sum.h"

namespace sundog::pbrt {

/// The textures of one file, by name.
class TextureTable {
 public:
  explicit TextureTable(ImportContext& context) : context_(context), chains_(context.scene) {}

  /// One that names a texture which is still to come waits for define_waiting().
  void define(const std::string& name, bool is_float, const std::string& type, Parameters parameters);
  void define_waiting();
  bool names_unknown_texture(Parameters& parameters, std::string_view name) const;

  /// A parameter that is a constant or names a texture.
  Textured<Rgb> color(Parameters& parameters, std::string_view name, Rgb fallback);
  Textured<float> scalar(Parameters& parameters, std::string_view name, float fallback);
  /// The same, raised to a power; 0 if it is absent.
  Textured<float> scalar_power(Parameters& parameters, std::string_view name, float power);
  /// A texture with the constant folded in, for where there is no room for one. no_index if there is no image.
  uint32_t baked(Parameters& parameters, std::string_view name);

  uint32_t image_texture(const Path& path, float encoding, const TextureMapping& mapping,
                         const std::string& place) const;

  /// Call once the images are decoded.
  void finish() { chains_.finish(); }

 private:
  struct Definition {
    std::string name;
    bool is_float;
    std::string type;
    Parameters parameters;
  };

  void add(Definition& definition);
  TextureSum input(Parameters& parameters, std::string_view name, bool is_float, Rgb fallback) const;
  Textured<Rgb> written(Parameters& parameters, std::string_view name, bool is_float, Rgb fallback);
  TextureSum make(const std::string& type, bool is_float, Parameters& parameters);
  TextureSum image_map(bool is_float, Parameters& parameters);
  TextureSum checkerboard(const TextureSum& first, const TextureSum& second, Parameters& parameters);

  ImportContext& context_;
  TextureChains chains_;
  std::vector<Definition> waiting_;
  std::map<std::pair<std::string, bool>, TextureSum> textures_;
  /// So that the shapes and materials that name one texture share its chain.
  std::map<std::pair<std::string, bool>, Textured<Rgb>> written_;
};

Material make_material(const std::string& type, Parameters& parameters, TextureTable& textures, SpectrumTable& spectra,
                       bool is_spectral);

struct PendingMix {
  uint32_t first, second;
  Textured<float> amount;
  std::string place;
};

/// Makes the mixes, given by the index of their material, once all other materials are made. `objects` use them.
void add_mixes(const std::map<uint32_t, PendingMix>& mixes, std::span<Object> objects, ImportContext& context);

/// How a mesh divides into what pbrt calls shapes. An area light gives its whole power to each.
struct PbrtShapes {
  std::vector<uint32_t> triangles;  ///< Of each in turn. If this is empty, each triangle is one.
  bool is_quadric = false;          ///< It is all one, and pbrt measures its area before its transform.
};

/// Without an appearance or a transform. Empty if the shape is left out. `subdivided` counts the triangles that
/// subdivision has been asked for so far. `parts` may be null; it is complete once the context has finished.
std::optional<Shape> make_shape(const std::string& type, Parameters& parameters, uint64_t& subdivided,
                                PbrtShapes* parts, ImportContext& context);

/// The shape with its radiance scaled to that power, in several pieces if their radiances differ.
std::vector<Shape> with_power(Shape shape, double power, const PbrtShapes& parts, const Scene& scene);

struct AreaLight {
  Emission emission;
  double power = 0;  ///< If not zero, the radiance is scaled so that each shape emits this.
};

AreaLight make_area_light(const std::string& type, Parameters& parameters, const TextureTable& textures,
                          SpectrumTable& spectra);
/// `environment` gathers the file's infinite lights.
void add_light(const std::string& type, Parameters& parameters, const Transform& to_world,
               std::optional<Environment>& environment, SpectrumTable& spectra, ImportContext& context);
Medium make_medium(Parameters& parameters, const Transform& to_world, SpectrumTable& spectra, ImportContext& context);

/// What pbrt renders with when a file does not say.
RenderSettings default_settings();
/// In the file's own unit of time.
Shutter read_shutter(Parameters& parameters);
Camera make_camera(const std::string& type, Parameters& parameters, const Transform& to_world);
/// Film, Sampler, PixelFilter, Integrator or Accelerator.
void apply_option(std::string_view directive, const std::string& type, Parameters& parameters,
                  RenderSettings& settings);

}  // namespace sundog::pbrt
