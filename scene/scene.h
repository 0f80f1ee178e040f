// The scene as importers build it: objects, their instances, lights, media and settings, with transforms in double.
#pragma once

#include <memory>
#include <optional>

#include "core/file.h"
#include "core/wavelength_tables.h"
#include "materials/material.h"
#include "materials/texture_image.h"
#include "scene/camera.h"
#include "scene/environment_map.h"
#include "scene/import_hints.h"
#include "scene/medium.h"
#include "scene/mesh.h"
#include "scene/model_info.h"
#include "scene/records.h"
#include "scene/settings.h"
#include "volume/grid_info.h"
#include "volume/medium.h"

namespace sundog {

struct Visibility {
  bool is_seen = true;  ///< By the camera itself. Mirrors show it either way.
  /// Without this, only the camera, mirrors and smooth glass see it, so it neither blocks light nor bounces any.
  bool casts_shadow = true;
  bool is_holdout = false;  ///< The camera sees a hole in the image in its place.

  auto operator<=>(const Visibility&) const = default;
};

struct VisibilityEdit {
  std::optional<bool> is_seen, casts_shadow, is_holdout;

  bool empty() const { return !is_seen && !casts_shadow && !is_holdout; }
  void apply(Visibility& own) const {
    own = {is_seen.value_or(own.is_seen), casts_shadow.value_or(own.casts_shadow), is_holdout.value_or(own.is_holdout)};
  }
};

/// One label of a label map. Its shape's colour and opacity are also those that it has in slices.
struct Segment {
  const SparseGrid* map = nullptr;  ///< Only for comparing.
  uint32_t number = 0;
};

/// The same mesh at other times, in the same space, with other positions and normals.
struct Deformation {
  struct Key {
    double frames;
    std::shared_ptr<const Mesh> mesh;
  };
  std::vector<Key> keys;  ///< At least two, in the order of time. It goes on in a straight line beyond them.
};

struct Shape {
  std::shared_ptr<const Mesh> mesh;  ///< Without one, the shape is a sphere around its origin.
  double radius = 1;
  Transform to_object;
  Appearance appearance;
  /// Swaps inside and outside. A mesh's outside is where its normals point, or else its counter-clockwise side.
  bool is_flipped = false;
  bool uses_vertex_colors = true;
  std::string source;  ///< The place to name in warnings.
  /// The camera sees through it from behind. So does light, through the same faces, if it is flat or hollow. Its
  /// outside is by the winding alone.
  bool is_one_sided = false;
  Visibility visibility;
  bool is_lamp =
      false;         ///< It lights the subject, and is no part of it: not of its bounds, nor of what a turntable spins.
  std::string name;  ///< What its file calls it, or its material. May be empty.
  Segment segment;
  std::shared_ptr<const Deformation> deformation;
};

struct Object {
  std::vector<Shape> shapes;
};

struct Instance {
  uint32_t object = 0;
  Transform to_world;
  /// It gets a tree of its own, which is slower to trace than the merged one, but can move or change at little cost.
  bool is_dynamic = false;
  uint32_t label = no_index;  ///< Its object ID, less 1. Without one, its place in the list.
  std::shared_ptr<const Tag> tag;
  bool joins_previous = false;  ///< It is one object with the instance before it, and has the same ID.
  std::shared_ptr<const Track> motion;
};

struct Texture {
  uint32_t image = 0;
  TextureMapping mapping;

  bool operator==(const Texture&) const = default;
};

/// A point light; it is a spot light if its cone is narrower than 180 degrees.
struct PointLight {
  Rgb intensity{};
  Vec3d position{}, direction{0, -1, 0};
  double full_degrees = 180, cutoff_degrees = 180;  ///< Half angles between which the light fades.
  SpotFade fade = SpotFade::Smooth;
  std::string name;
  uint32_t spectrum = no_index;
  std::shared_ptr<const Track> motion;

  Transform pose() const { return translation(position) * rotation_to(direction); }
  bool operator==(const PointLight&) const = default;
};

struct DistantLight {
  Rgb irradiance{};
  Vec3d towards_light{0, 1, 0};
  double diameter_degrees = 0;
  std::string name;
  uint32_t spectrum = no_index;
  std::shared_ptr<const Track> motion;

  Transform pose() const { return rotation_to(towards_light); }
  bool operator==(const DistantLight&) const = default;
};

struct Environment {
  Rgb scale{};
  std::shared_ptr<const EnvironmentMap> map;  ///< Without one, the radiance is `scale`.
  Transform to_world;
  std::optional<DistantLight> sun;
  uint32_t spectrum = no_index;

  void brighten(Rgb gain) {
    scale *= gain;
    if (sun) sun->irradiance *= gain;
  }
  void transform(const Transform& turn) {
    to_world = turn * to_world;
    if (sun) sun->towards_light = turn.vector(sun->towards_light);
  }
};

/// What a file asks to be done to an environment that it does not choose itself.
struct EnvironmentChange {
  Rgb gain{1, 1, 1};
  Transform turn;  ///< In the environment's own axes, where y is the pole.
};

struct Scene;

/// How long the scene's lists were before an input added to them.
struct Mark {
  size_t materials = 0, objects = 0, instances = 0, media = 0, point_lights = 0, distant_lights = 0, cameras = 0,
         placed_files = 0;

  Mark() = default;
  explicit Mark(const Scene& scene);
};

/// What one input added, or a file that an input places.
struct PlacedFile {
  std::string name;
  Mark begin, end;
};

struct Scene {
  std::vector<Object> objects;
  std::vector<Instance> instances;
  std::vector<Material> materials;
  std::vector<Texture> textures;
  std::vector<std::shared_ptr<const TextureImage>> images;
  std::vector<std::shared_ptr<const GivenSpectrum>> spectra;
  std::vector<Medium> media;
  std::vector<PointLight> point_lights;
  std::vector<DistantLight> distant_lights;
  std::optional<Environment> environment;
  std::optional<Camera> camera;
  Vec3d up{0, 1, 0};  ///< Where the pole of an environment that is added later belongs.
  RenderSettings settings;
  ImportHints hints;            ///< Those that all inputs agree on. A file that another one places gives none.
  std::vector<GridInfo> grids;  ///< All in the volume files that were read, used or not.
  std::optional<Orientation> orientation;  ///< How a volume file says that its subject stands, for framing.
  std::vector<std::pair<std::string, Camera>> cameras;  ///< Of each input that places one, by its name.
  std::vector<Path> files;                              ///< All that were read for it.
  std::vector<PlacedFile> placed_files;                 ///< Each after those that it places.
  std::vector<ModelInfo> models;                        ///< One for each time that a model was placed.

  /// It waits for an environment that is chosen later, such as by --env.
  std::optional<EnvironmentChange> environment_change;
  bool is_environment_from_with = false;  ///< --with has named its source.
  bool is_up_given = false;               ///< `up` is the world's, whatever the camera and the files suggest.
  bool is_arranged = false;               ///< Edits have changed its parts, as a viewer does.

  /// The times around its frame that its files were read for. None if that would change nothing.
  std::vector<double> sampled_frames;

  /// Adds an object with one instance.
  void add_shapes(std::vector<Shape> shapes);
  /// Under that name, with a number if it is taken.
  void add_camera(const std::string& name, const Camera& view);
  /// The surfaces of labels count as volumes.
  bool has_only_volumes() const;
  /// Fire does not count: the smoke around it still needs light.
  bool has_lights() const;
  /// Whether it has no lights, or only those of glTF models, which are made to be seen in an environment.
  bool needs_environment() const;
};

/// Appends and returns the new entry's index.
template <class T>
uint32_t append(std::vector<T>& list, std::type_identity_t<T> entry) {
  list.push_back(std::move(entry));
  return static_cast<uint32_t>(list.size() - 1);
}

/// A spectrum no longer counts once the colour that stood for it has been given another hue.
void keep_if_fitting(uint32_t& spectrum, Rgb color, const Scene& scene);

/// For an isosurface that has no other.
Material clay_material();

Shape mesh_shape(Mesh mesh, uint32_t material, const Transform& to_object = {});
Shape sphere_shape(Vec3d center, double radius, uint32_t material);

struct Plane {
  Vec3d point, normal;
};

/// Fills in what `slice` leaves open. The normal has unit length.
Plane place_slice(const SlicePlane& slice, std::span<const Medium> media, const Camera& camera);

struct SceneSummary {
  uint64_t triangles = 0, unique_triangles = 0, spheres = 0;  ///< All but the second count every instance.
  Boxd bounds;                                                ///< Of shapes and free volumes.
};

SceneSummary summarize(const Scene& scene);
/// Points whose hull is close to that of the shapes and free volumes, for framing. Large scenes are thinned.
std::vector<Vec3d> outline_points(const Scene& scene);

}  // namespace sundog
