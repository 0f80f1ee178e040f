// What a user calls an object.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/transform.h"

namespace sundog {

struct Tag {
  std::string name;
  std::string class_label;  ///< Such as "chair" or "3"; may be empty.
  Transform to_instance;    ///< From the space whose pose is reported, such as that of a whole file.
};

inline std::shared_ptr<const Tag> tag_named(std::string name) { return std::make_shared<Tag>(Tag{std::move(name)}); }

/// A row of the table that comes with the pass of object IDs.
struct ObjectRecord {
  uint32_t id;
  std::shared_ptr<const Tag> tag;
  Transform pose;
};

/// In the order of the IDs.
using ObjectList = std::shared_ptr<const std::vector<ObjectRecord>>;

}  // namespace sundog
