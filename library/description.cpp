#include "library/description.h"

#include <fmt/ranges.h>

#include <atomic>

#include "formats/scene_file/scene_file_output.h"
#include "library/arguments.h"
#include "library/arrays.h"

namespace sundog {

void set_properties(const SettingTable& table, const Properties& properties) {
  for (const Property& property : properties) {
    const auto text = [&]<class T>(const T& value) -> std::string {
      if constexpr (std::is_same_v<T, ArrayView>) {
        refuse("{}: this cannot be an array", property.name);
      } else if constexpr (std::is_same_v<T, std::vector<double>>) {
        return fmt::format("{}", fmt::join(value, property.name.ends_with("size") ? "x" : ","));
      } else {
        return fmt::format("{}", value);
      }
    };
    on_arguments([&] { find_setting(table, property.name).set(std::visit(text, property.value)); });
  }
}

Description Description::with(const Properties& properties) const {
  Description next = std::ranges::count(properties, "type", &Property::name) > 0 ? Description() : *this;
  for (const Property& property : properties) {
    JsonOutput* place = &next.json_;
    for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
      end = property.name.find('.', start);
      // A texture that was given by itself now gets options.
      if (!place->is_object()) *place = place->is_string() ? JsonOutput{{"file", *place}} : JsonOutput::object();
      place = &(*place)[property.name.substr(start, end - start)];
    }
    const auto store = [&]<class T>(const T& value) {
      if constexpr (std::is_same_v<T, ArrayView>) {
        static std::atomic<uint64_t> count = 0;  // an image is known by its name
        const std::string name = fmt::format("array {}", ++count);
        next.images_[name] = std::make_shared<Bitmap>(on_arguments([&] { return bitmap_from(value, property.name); }));
        (place->is_object() ? (*place)["file"] : *place) = name;  // its options stay
      } else if constexpr (std::is_same_v<T, std::string>) {
        (place->is_object() ? (*place)["file"] : *place) = value;
      } else {
        *place = value;
      }
    };
    std::visit(store, property.value);
  }
  const std::string text = json_text(next.json_);
  std::erase_if(next.images_,
                [&](const auto& image) { return text.find('"' + image.first + '"') == std::string::npos; });
  return next;
}

void Description::read(const std::function<void(const JsonNode&)>& reader) const {
  const JsonNode node = JsonNode::of_arguments(json_, "properties");
  on_arguments([&] {
    reader(node);
    if (const auto unread = node.unread_members(); !unread.empty()) unread.front().second.reject("means nothing here");
  });
}

JsonOutput Description::stored(const Path& folder,
                               const std::function<Path(const std::shared_ptr<const Bitmap>&)>& store) const {
  constexpr std::string_view keys_of_names[] = {"type", "metal", "ior", "name"};
  JsonOutput json = json_;
  for (auto entry = json.begin(); entry != json.end(); ++entry) {
    JsonOutput& value = entry->contains("file") ? entry->at("file") : *entry;
    if (!value.is_string() || std::ranges::count(keys_of_names, entry.key()) > 0) continue;
    const std::string name = value;
    value = path_from(folder, images_.contains(name) ? store(images_.at(name)).string() : name);
  }
  return json;
}

const Bitmap* Description::find_image(const std::string& name) const {
  const auto found = images_.find(name);
  return found == images_.end() ? nullptr : found->second.get();
}

}  // namespace sundog
