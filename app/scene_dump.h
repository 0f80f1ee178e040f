// A scene as plain files that other ray tracers and renderers can be given. docs/performance.md has the formats.
#pragma once

#include "session/setup.h"

namespace sundog {

/// Every instance's triangles in world space, sorted by their primitive numbers.
class WorldTriangles {
 public:
  /// `view` is in host memory.
  WorldTriangles(const Bvh& bvh, const BvhView& view);

  /// Of the triangle with this primitive number, or no_index - 1 if it is not a triangle's.
  uint32_t index_of(uint32_t number) const;
  /// Writes triangles.bin and surfaces.bin.
  void dump(const Path& folder, const SceneView& scene) const;

 private:
  struct Entry {
    uint32_t number, shape;
    Vec3 corners[3];
    bool is_flipped;
  };

  std::vector<Entry> entries_;
};

/// Writes view.json and environment.pfm.
void dump_view(const Path& folder, const Shot& shot, const SceneView& scene);

template <class T>
void dump_records(const Path& path, const std::vector<T>& records) {
  write_file(path, bytes_of(std::span(records)));
}

}  // namespace sundog
