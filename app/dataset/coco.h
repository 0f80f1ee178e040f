// Instance masks and boxes in the COCO format: https://cocodataset.org/#format-data
#pragma once

#include "core/file.h"
#include "formats/json_output.h"
#include "scene/tag.h"

namespace sundog {

constexpr const char* coco_name = "coco.json";

/// One for each object that is seen. Each has its "label" in place of its numbers, which CocoFile gives.
JsonOutput coco_annotations(const ObjectList& objects, std::span<const float> ids, int width, int height);

class CocoFile {
 public:
  void add_image(const std::string& file_name, int width, int height, JsonOutput annotations);
  /// All of another file, which lies in that folder below this one.
  void add_file(const JsonOutput& other, const Path& folder);
  /// A label that is a number is its category's. The names follow the highest of those, in alphabetical order.
  std::string text();

  static bool is_one_of_these(const JsonOutput& json);

 private:
  JsonOutput images_ = JsonOutput::array(), annotations_ = JsonOutput::array();
};

}  // namespace sundog
