// A scene that is built from files and arrays, and edited through handles.
#pragma once

#include "sundog/properties.h"
#include "sundog/sundog.h"

namespace sundog {

/// It stays valid until its own part is removed, and is never given out again.
template <class Kind>
struct Handle {
  std::uint64_t key = 0;

  bool operator==(Handle other) const { return key == other.key; }
  bool operator!=(Handle other) const { return key != other.key; }
};

using MeshId = Handle<struct MeshKind>;
using MaterialId = Handle<struct SurfaceKind>;
using LightId = Handle<struct LampKind>;
/// Of anything that has a pose: a mesh's instance, a file or a volume.
using InstanceId = Handle<struct InstanceKind>;

/// From an object's space to the world's: a 4 x 4 matrix, row by row, whose last row is 0, 0, 0, 1.
using Pose = std::array<double, 16>;
constexpr Pose identity_pose{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

struct MeshArrays {
  ArrayView positions;     ///< [vertex, 3].
  ArrayView triangles;     ///< [triangle, 3], of an integer type, counter-clockwise from outside.
  ArrayView normals;       ///< [vertex, 3]. Without them the triangles are flat, unless `is_smooth`.
  ArrayView uvs;           ///< [vertex, 2], from the bottom left of a texture.
  ArrayView colors;        ///< [vertex, 3], linear. They multiply the material's.
  bool is_smooth = false;  ///< Normals that are not given are computed.
  /// Says that it will move or deform, which spares the first such edit a rebuild of all that stands still.
  bool is_dynamic = false;
};

struct View;

/// A call that throws names its argument, and leaves the world as it was. One thread at a time may use a world or
/// commit it. One that was moved from may only be assigned to or destroyed.
class World {
 public:
  World();
  /// As `sundog render` would: with the inputs' camera, settings and light, or ones that suit them. The options are
  /// flags.
  static World load(const std::vector<std::string>& inputs, const Properties& options = {});
  World(World&& other) noexcept;
  World& operator=(World&& other) noexcept;
  ~World();

  /// What load() read.
  InstanceId loaded() const;
  /// The loaded camera, or else one that frames what is there now.
  Viewpoint viewpoint() const;
  /// What has been substituted so far.
  std::vector<std::string> warnings() const;
  void clear_warnings();

  MeshId add_mesh(const MeshArrays& arrays);
  /// Moves its vertices. If it has normals and none are given, smooth ones are computed.
  void set_positions(MeshId mesh, const ArrayView& positions, const ArrayView& normals = {});
  /// [vertex, 3], on the host.
  ArrayView positions(MeshId mesh) const;

  /// With the keys of a scene file's material.
  MaterialId add_material(const Properties& properties);
  /// Changes the properties that it names. Naming the "type" starts afresh.
  void set_material(MaterialId material, const Properties& properties);

  /// Without a material it is grey plastic.
  InstanceId add_instance(MeshId mesh, MaterialId material = {}, const Pose& pose = identity_pose);
  /// The shapes, volumes and lights of any input, but not its camera or environment. The options are the flags for
  /// reading it.
  InstanceId add_file(const std::string& input, const Pose& pose = identity_pose, const Properties& options = {});
  /// As the command line takes one more input: its camera, environment and settings become the world's.
  InstanceId add_input(const std::string& input, const Pose& pose = identity_pose, const Properties& options = {});
  /// `density` is [z, y, x], and starts at the origin. The properties are "spacing" and the keys of a scene file's
  /// medium.
  InstanceId add_volume(const ArrayView& density, const Properties& properties = {}, const Pose& pose = identity_pose);
  /// For a volume from add_volume(). The shape may be another.
  void set_density(InstanceId instance, const ArrayView& density);
  /// The flags "name", "label", "visible", "casts-shadow", "is-holdout", "velocity" and "angular-velocity", and those
  /// for the look of a volume, such as "density-scale". A name or a label makes it one object, which keeps the first of
  /// its IDs.
  void set_options(InstanceId instance, const Properties& options);

  Pose pose(InstanceId instance) const;
  /// A volume, and a file's own fog, absorption and lights, are adjusted to look the same at any scale. A material from
  /// add_material() keeps the world's units.
  void set_pose(InstanceId instance, const Pose& pose);
  /// For all its shapes. With an empty handle they get their own back.
  void set_material(InstanceId instance, MaterialId material);
  /// How many materials a file has brought.
  std::size_t material_count(InstanceId instance) const;
  /// Changes one of those, with the keys of a scene file's material edit. Throws while another material covers them.
  void edit_material(InstanceId instance, std::size_t index, const Properties& properties);
  /// Changes all its media, with the keys of a scene file's medium.
  void edit_medium(InstanceId instance, const Properties& properties);
  /// The values that its surfaces and media have in the pass "object-id". Only set_options() changes them, and they are
  /// never given out again. The values of "material-id" may change with any commit.
  std::vector<std::uint32_t> object_ids(InstanceId instance) const;

  /// With the keys of a scene file's light.
  LightId add_light(const Properties& properties);
  /// Changes the properties that it names. Naming the "type" starts afresh.
  void set_light(LightId light, const Properties& properties);
  /// Replaces it, with the keys of a scene file's environment. Until then, a world without lights gets one that suits
  /// it.
  void set_environment(const Properties& properties);
  /// Changes the properties that it names. Turning or dimming it reads no file again.
  void edit_environment(const Properties& properties);
  void remove_environment();
  /// Replaces the flags "env", "env-rotate", "env-intensity", "look" and "light", which apply over all of that.
  void set_lighting(const Properties& options);

  /// Writes a scene file with these settings and perhaps a camera. What came from arrays goes into a folder beside it.
  void save(const std::filesystem::path& path, const Properties& settings = {}, const View* camera = nullptr) const;

  void remove(InstanceId instance);
  void remove(LightId light);
  // These throw while an instance uses it.
  void remove(MeshId mesh);
  void remove(MaterialId material);

 private:
  friend class Session;
  struct Data;
  std::shared_ptr<Data> data_;
};

}  // namespace sundog
