// A model that a library in the helper evaluates, one moment at a time.
//
// The job is sent the path, the variant, and whether to leave the axes as they are. Then, again and again, it is sent a
// Moment, and after its remarks it answers with JSON, a count, and so many arrays, which the JSON names by number:
//
//   animations, variants, frame_rate   what the file offers
//   images, materials, meshes          by name, and only those that are new or have changed
//   groups                             each with shapes, lights, volumes, cameras, and copies of earlier groups
//
// The last group is the whole model, in metres and with +y up. Matrices are 16 numbers, column by column.
#pragma once

#include <map>

#include "formats/json_node.h"
#include "formats/reader/isolation.h"
#include "formats/stage/moment.h"
#include "formats/stage/polygons.h"
#include "materials/texture_image.h"

namespace sundog::stage {

class Model {
 public:
  /// Reads it at rest.
  Model(const HelperTask& task, const std::string& variant, bool keeps_axes, std::optional<int> subdivisions,
        Warnings& warnings);

  void go_to(Moment moment, Warnings& warnings);

  const Path& path() const { return path_; }
  const JsonNode& frame() const { return frame_; }
  std::string_view array(const JsonNode& number) const { return arrays_.at(number.whole()); }

  struct Image {
    std::string name;
    std::optional<std::string> bytes;                              ///< Without them, the name is a file's.
    std::map<float, std::shared_ptr<const TextureImage>> decoded;  ///< By encoding.
  };

  std::map<std::string, Image, std::less<>> images;
  std::map<std::string, JsonNode, std::less<>> materials;
  /// One for each of a mesh's materials.
  std::map<std::string, std::vector<std::shared_ptr<const Mesh>>, std::less<>> meshes;
  std::optional<double> illuminance;  ///< At rest, once an import has measured it.

 private:
  void receive(Warnings& warnings);

  Path path_;
  std::shared_ptr<Pipe> pipe_;  ///< Null once it is known that nothing moves.
  Moment moment_;
  JsonNode frame_;
  std::vector<std::string> arrays_;
  std::optional<int> subdivisions_;
};

Transform matrix_of(const JsonNode& numbers);

}  // namespace sundog::stage
