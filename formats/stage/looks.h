// The materials of a model from the helper, which are described as UsdPreviewSurface's are.
#pragma once

#include "formats/context.h"
#include "formats/stage/model.h"

namespace sundog::stage {

class Looks {
 public:
  /// Decodes the images, in parallel.
  Looks(Model& model, ImportContext& context);

  /// For a mesh with that material, or with none. `shape` may have a colour and an opacity of its own.
  void dress(Shape& dressed, std::string_view material, const JsonNode& shape);

 private:
  uint32_t texture(const JsonNode& input, bool is_color);
  Textured<Rgb> color(const JsonNode& input, Rgb absent);
  Textured<float> amount(const JsonNode& input, float absent);
  Appearance add(const JsonNode& description, Rgb tint, float opacity);

  Model& model_;
  ImportContext& context_;
  std::map<std::pair<std::string, float>, uint32_t> images_;  ///< Those that could be read, by name and encoding.
  std::map<std::pair<std::string, std::array<float, 4>>, Appearance> appearances_;
};

}  // namespace sundog::stage
