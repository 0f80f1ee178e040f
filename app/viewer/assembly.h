// A loaded scene with the parts that a document adds to it, before anything is moved or restyled.
#pragma once

#include "app/viewer/document.h"

namespace sundog {

/// It never changes, so the interface and the renderer share it.
struct Assembly {
  Assembly(Scene loaded, const SceneEdits& edits, const std::string& place, Warnings& warnings);

  /// Whether it is what those edits would give too.
  bool suits(const SceneEdits& edits) const;
  /// A light, or a shape that is nothing but one.
  bool is_lamp(const Part& part) const;
  /// Gives a ground without a level that of the lowest point, so that it stays there while parts move.
  void pin_ground(Document& document) const;

  Scene scene;  ///< Its instances have no labels, so a hit tells its instance's place.
  PartTree parts;
  std::vector<uint32_t> lamps, volumes;  ///< Among the parts.
  uint64_t serial;                       ///< No other has the same.

 private:
  std::vector<Addition> additions_;
  std::vector<std::string> placed_;
};

}  // namespace sundog
