// Hands properties to the code that reads flags and scene files, so that each name is defined once.
#pragma once

#include "core/image.h"
#include "formats/json_node.h"
#include "formats/json_output.h"
#include "scene/table/setting.h"
#include "sundog/properties.h"

namespace sundog {

/// As if each were typed as a flag.
void set_properties(const SettingTable& table, const Properties& properties);

/// A part of a scene file.
class Description {
 public:
  /// This one with more properties, or with them alone if they name a type.
  Description with(const Properties& properties) const;

  /// Throws if `reader`, which must read no file, leaves a key unread.
  void read(const std::function<void(const JsonNode&)>& reader) const;
  /// The array that a file's name in it stands for, or null.
  const Bitmap* find_image(const std::string& name) const;
  /// For a scene file in `folder`. `store` writes an array's image, and returns its file.
  JsonOutput stored(const Path& folder, const std::function<Path(const std::shared_ptr<const Bitmap>&)>& store) const;

 private:
  JsonOutput json_ = JsonOutput::object();
  std::map<std::string, std::shared_ptr<const Bitmap>> images_;
};

}  // namespace sundog
