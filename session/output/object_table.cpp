#include "session/output/object_table.h"

#include <algorithm>

#include "formats/cameras/transforms_json.h"

namespace sundog {

std::map<uint32_t, Footprint> find_footprints(std::span<const float> ids, int width) {
  std::map<uint32_t, Footprint> footprints;
  for (int y = 0; !ids.empty(); ++y, ids = ids.subspan(width)) {
    for (int x = 0, end = 0; x < width; x = end) {
      while (end < width && ids[end] == ids[x]) ++end;
      if (ids[x] == 0) continue;
      Footprint& own = footprints[static_cast<uint32_t>(ids[x])];
      own = {min(own.left, x), min(own.top, y), max(own.right, end), y + 1, own.pixels + (end - x)};
    }
  }
  return footprints;
}

ObjectRecord record_of(const ObjectList& objects, uint32_t id) {
  const auto found = std::ranges::lower_bound(*objects, id, {}, &ObjectRecord::id);
  return found != objects->end() && found->id == id ? *found : ObjectRecord{id, tag_named("")};
}

JsonOutput label_json(const std::string& class_label) {
  const auto number = parse_integer(class_label);
  if (number && std::to_string(*number) == class_label) return *number;
  return class_label.empty() ? JsonOutput() : JsonOutput(class_label);
}

JsonOutput record_json(const ObjectRecord& record) {
  return {{"id", record.id},
          {"name", record.tag->name},
          {"label", label_json(record.tag->class_label)},
          {"pose", matrix_rows(record.pose)}};
}

ObjectList read_records(const JsonNode& records) {
  const auto objects = std::make_shared<std::vector<ObjectRecord>>();
  for (const JsonNode& record : records.items()) {
    const JsonNode label = record["label"];
    const Tag tag{record.get("name").string(),
                  label && label.is_number() ? fmt::format("{:.0f}", label.number()) : label.string()};
    objects->push_back({static_cast<uint32_t>(record.get("id").integer(1, UINT32_MAX)), std::make_shared<Tag>(tag),
                        read_matrix_rows(record.get("pose"))});
  }
  return objects;
}

JsonOutput object_table_json(const ObjectList& objects, std::span<const float> ids, int width, int height) {
  JsonOutput table{{"version", 1}, {"width", width}, {"height", height}, {"objects", JsonOutput::array()}};
  for (const auto& [id, seen] : find_footprints(ids, width)) {
    JsonOutput row = record_json(record_of(objects, id));
    row["box"] = {seen.left, seen.top, seen.right, seen.bottom};
    row["pixels"] = seen.pixels;
    table["objects"].push_back(std::move(row));
  }
  return table;
}

}  // namespace sundog
