// What an image shows, object by object.
#pragma once

#include <map>
#include <span>

#include "formats/json_node.h"
#include "formats/json_output.h"
#include "scene/tag.h"

namespace sundog {

/// The pixels in whose centres an object is seen.
struct Footprint {
  int left = INT32_MAX, top = INT32_MAX, right = 0, bottom = 0;  ///< The last two are one past the end.
  uint64_t pixels = 0;
};

/// By ID, from a pass of object IDs.
std::map<uint32_t, Footprint> find_footprints(std::span<const float> ids, int width);
/// One without a name if the list has none.
ObjectRecord record_of(const ObjectList& objects, uint32_t id);

/// A whole number as such, any other label as text, and none as null.
JsonOutput label_json(const std::string& class_label);
JsonOutput record_json(const ObjectRecord& record);
/// From an array of those.
ObjectList read_records(const JsonNode& records);
/// A whole file, with the objects that are seen.
JsonOutput object_table_json(const ObjectList& objects, std::span<const float> ids, int width, int height);

}  // namespace sundog
