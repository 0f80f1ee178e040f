// What importers share: the scene that they add to, and the files already read.
#pragma once

#include <map>

#include "formats/load.h"
#include "formats/outside_files.h"

namespace sundog {

constexpr size_t max_include_depth = 64, max_included_files = 1 << 18;

struct Format;

/// What a scene file says about one volume that it places.
struct VolumeRequest {
  GridRoles roles;
  VolumeStyle style;  ///< Only consulted: the caller applies it, once the volume is in place.
  std::optional<RawLayout> raw;
  bool has_extinction = false, gives_orientation = false;
  bool is_dressed = false;  ///< It has a medium or a material.
};

/// A texture as a mesh file names it.
struct WantedImage {
  std::string name;
  float encoding;
  std::string place;
};

class ImportContext {
 public:
  ImportContext(Scene& target, const LoadOptions& load_options, Warnings& all_warnings)
      : scene(target),
        options(load_options),
        warnings(all_warnings),
        common_animation{.name = load_options.model.animation},
        sequences_(options.sequences ? options.sequences : std::make_shared<Sequences>()) {}

  /// Imports what the user has named, and watches which files that reads.
  void import_input(const std::string& input, UpAxis default_up);
  /// Imports a file of any type, or a built-in scene. `place` is what named it, or empty if the user did.
  void import(const std::string& input, const std::string& place);

  /// Runs `add`, and treats what it adds as the options say. `input` names it unless they do.
  void as_object(ObjectOptions own, const std::string& input, const std::function<void()>& add);
  bool numbers_parts() const { return options.object.ids == IdLevel::Part; }

  /// Runs a step that reads files, unless an earlier frame's result will do. It must be the same in every frame.
  void once(const std::string& name, const std::function<void()>& step);
  Sequences& sequences() { return *sequences_; }

  /// Runs `read` with `path` marked as open; throws if it already is, or if files nest too deeply.
  void while_open(const Path& path, const std::string& place, const std::function<void()>& read);

  /// The index of a decoded image.
  uint32_t image(const Path& path, float encoding);
  /// The same, but the image is decoded by finish(), along with others.
  uint32_t image_later(const Path& path, float encoding, const std::string& place);
  /// A texture for a mesh file, whose author's paths may be sloppy. One that cannot be read is a warning.
  std::optional<uint32_t> find_image(const Path& folder, std::string_view name, float encoding,
                                     const std::string& place);
  /// The same for several, which are decoded in parallel.
  std::vector<std::optional<uint32_t>> find_images(const Path& folder, std::span<const WantedImage> wanted);

  /// The index of an image that is decoded already. It is added once, however often it is asked for.
  uint32_t shared_image(const std::shared_ptr<const TextureImage>& image);
  /// Whether an earlier call had this path.
  bool is_placed_again(const Path& path) { return !placed_.insert(path.lexically_normal()).second; }
  std::shared_ptr<const SparseGrid> grid(const Path& path, const std::string& name);
  /// Adds free volumes with an automatic look.
  void add_volume(const Path& input, const VolumeRequest& own);

  /// Queues independent work for finish(). Its errors are said to come from `place`.
  void later(std::string place, std::function<void()> work);
  void finish();

  Scene& scene;
  LoadOptions options;  ///< A scene file may change them for what it places.
  Warnings& warnings;
  OutsideFiles outside_files;
  bool keeps_signs = false;        ///< As in the options, but asked for by a scene file.
  UpAxis volume_up = UpAxis::Own;  ///< Unless the options say.
  size_t listed_volumes = 0;       ///< Among the inputs, or the objects of the scene file that is being read.
  /// The animation that is asked of all inputs. It is enough that one has it.
  struct {
    std::string name, first_error;
    bool is_found = false;
  } common_animation;

 private:
  std::shared_ptr<const TextureImage> decode(const Path& path, float encoding);

  /// Finds how a file moves that has been added since the mark, by reading it at other times.
  void add_file_motion(const Format& format, const Path& input, const Path& path, const Mark& mark);
  void import_mesh(const Format& format, const Path& path);
  GridRequest grid_request(const VolumeRequest& own) const;
  void read_volume(const Path& input, const VolumeRequest& own);
  /// The input itself, unless it is a pattern.
  Path frame_path(const Path& input);

  /// What a mesh file added, before it was placed.
  struct MeshFile {
    std::vector<Material> materials;
    std::vector<Object> objects;
    std::vector<Instance> instances;  ///< One for each object.
    uint32_t first_material;
  };

  std::shared_ptr<Sequences> sequences_;
  std::map<std::pair<Path, bool>, MeshFile> mesh_files_;
  std::set<Path> placed_, further_slices_;
  std::map<const TextureImage*, uint32_t> shared_images_;
  std::map<std::tuple<Path, GridRequest::Identity, int64_t>, VolumeGrids> volumes_;
  /// By grid, isovalue and transfer function.
  std::map<std::tuple<std::shared_ptr<const SparseGrid>, float, std::string>, std::shared_ptr<const Framing>> framings_;
  std::map<std::string, std::string> identities_;  ///< The canonical form of each path that was opened.
  std::vector<std::string_view> open_files_;
  std::map<std::string, size_t> steps_;
  bool is_moment_ = false;  ///< It reads one file for add_file_motion().
  size_t opened_ = 0, open_repeats_ = 0, deep_repeats_ = 0;
  std::map<std::pair<Path, float>, uint32_t> images_;
  std::map<std::pair<Path, std::string>, std::shared_ptr<const SparseGrid>> grids_;
  std::vector<std::pair<std::string, std::function<void()>>> pending_;
};

/// Runs `work`, and adds to any error the place that asked for it.
template <class Work>
auto named_at(const std::string& place, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (place.empty()) throw;
    fail("{}: {}", place, error.what());
  }
}

/// Finds a file that a mesh file names, despite backslashes, the wrong letter case or a path from another machine.
std::optional<Path> find_companion(const Path& folder, std::string_view name);
/// For a message: the name in quotes, and why it gave nothing.
std::string why_not_found(std::string_view name);

/// Gives every grid what the options say. `place` is named in warnings.
void apply_volume_options(const LoadOptions& options, const std::string& place, Scene& scene, Warnings& warnings,
                          size_t first_medium = 0);

/// Changes the visibility of the objects since the mark that the options name.
void apply_visibility_options(const LoadOptions& options, const std::string& place, Scene& scene, const Mark& mark,
                              Warnings& warnings);

/// Imports `inputs` as the objects of a scene file that has the keys of this JSON text.
void import_with(const std::string& text, std::span<const std::string> inputs, ImportContext& context);

/// For meshes that bring no material: grey plastic, or white if they have colours of their own.
Material default_material(bool has_colors);

}  // namespace sundog
