#include "app/viewer/assembly.h"

#include <atomic>

#include "scene/arrangement.h"
#include "session/framing.h"

namespace sundog {
namespace {

std::atomic<uint64_t> last_serial = 0;

std::vector<std::string> placed_parts(const SceneEdits& edits) {
  std::vector<std::string> names;
  for (const auto& [name, edit] : edits.parts) {
    if (edit.placement) names.push_back(name);
  }
  return names;
}

}  // namespace

Assembly::Assembly(Scene loaded, const SceneEdits& edits, const std::string& place, Warnings& warnings)
    : scene(std::move(loaded)),
      parts(assemble_parts(edits, scene, {}, place, warnings)),
      serial(++last_serial),
      additions_(edits.additions),
      placed_(placed_parts(edits)) {
  for (Instance& instance : scene.instances) instance.label = no_index;
  for (uint32_t index = 0; index < parts.all().size(); ++index) {
    if (is_lamp(parts[index])) lamps.push_back(index);
    if (parts[index].kind == Part::Kind::Volume) volumes.push_back(index);
  }
}

bool Assembly::suits(const SceneEdits& edits) const {
  return edits.additions == additions_ && placed_parts(edits) == placed_;
}

bool Assembly::is_lamp(const Part& part) const {
  const Shape* const shape = only_shape(scene, part);
  return part.is_light() || (shape != nullptr && shape->is_lamp);
}

void Assembly::pin_ground(Document& document) const {
  if (!document.settings.wants_ground || document.settings.ground_level) return;
  Scene arranged = scene;
  Warnings repeated;
  arrange_parts(document.edits, parts, arranged, "", repeated);
  document.settings.ground_level = ground_under(arranged, document.world_up()).level();
}

}  // namespace sundog
