#include "app/dataset/coco.h"

#include "session/output/metadata.h"
#include "session/output/object_table.h"

namespace sundog {

/// COCO's runs go down the columns, and begin with pixels that are not the object's.
JsonOutput coco_annotations(const ObjectList& objects, std::span<const float> ids, int width, int height) {
  struct Runs {
    std::vector<size_t> lengths;
    size_t end = 0;
  };
  std::map<uint32_t, Runs> runs;
  const auto id_at = [&](size_t place) { return ids[place % height * width + place / height]; };
  for (size_t start = 0, end = 0; start < ids.size(); start = end) {
    while (end < ids.size() && id_at(end) == id_at(start)) ++end;
    if (id_at(start) == 0) continue;
    Runs& own = runs[static_cast<uint32_t>(id_at(start))];
    own.lengths.insert(own.lengths.end(), {start - own.end, end - start});
    own.end = end;
  }
  JsonOutput annotations = JsonOutput::array();
  for (const auto& [id, seen] : find_footprints(ids, width)) {
    Runs& own = runs[id];
    if (own.end < ids.size()) own.lengths.push_back(ids.size() - own.end);
    const std::shared_ptr<const Tag> tag = record_of(objects, id).tag;
    annotations.push_back({{"object_id", id},
                           {"name", tag->name},
                           {"label", label_json(tag->class_label.empty() ? "object" : tag->class_label)},
                           {"bbox", {seen.left, seen.top, seen.right - seen.left, seen.bottom - seen.top}},
                           {"area", seen.pixels},
                           {"iscrowd", 0},
                           {"segmentation", {{"size", {height, width}}, {"counts", own.lengths}}}});
  }
  return annotations;
}

void CocoFile::add_image(const std::string& file_name, int width, int height, JsonOutput annotations) {
  images_.push_back({{"id", images_.size() + 1}, {"file_name", file_name}, {"width", width}, {"height", height}});
  for (JsonOutput& annotation : annotations) {
    annotation["id"] = annotations_.size() + 1;
    annotation["image_id"] = images_.size();
    annotations_.push_back(std::move(annotation));
  }
}

void CocoFile::add_file(const JsonOutput& other, const Path& folder) {
  std::map<size_t, JsonOutput> by_image;
  for (const JsonOutput& annotation : other.at("annotations"))
    by_image[annotation.at("image_id")].push_back(annotation);
  for (const JsonOutput& image : other.at("images"))
    add_image(folder / image.at("file_name").get<std::string>(), image.at("width"), image.at("height"),
              std::move(by_image[image.at("id")]));
}

std::string CocoFile::text() {
  std::map<JsonOutput, int64_t> ids;  // numbers sort before text
  for (const JsonOutput& annotation : annotations_) ids[annotation.at("label")] = 0;
  JsonOutput categories = JsonOutput::array();
  int64_t last = 0;
  for (auto& [label, id] : ids) {
    id = last = label.is_number() ? label.get<int64_t>() : max<int64_t>(last, 0) + 1;
    categories.push_back({{"id", id}, {"name", label.is_number() ? label.dump() : label.get<std::string>()}});
  }
  for (JsonOutput& annotation : annotations_) annotation["category_id"] = ids[annotation.at("label")];
  const JsonOutput file{{"info", {{"description", software_name()}, {"version", 1}}},
                        {"licenses", JsonOutput::array()},
                        {"categories", categories},
                        {"images", std::move(images_)},
                        {"annotations", std::move(annotations_)}};
  return file.dump(-1, ' ', false, JsonOutput::error_handler_t::replace) + '\n';
}

bool CocoFile::is_one_of_these(const JsonOutput& json) {
  const JsonOutput::json_pointer maker("/info/description");
  return json.contains(maker) && json.at(maker).dump().starts_with("\"sundog ");
}

}  // namespace sundog
