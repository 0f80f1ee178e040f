// The searchable tree of objects, lights, volumes and cameras.
#pragma once

#include "app/viewer/viewer_state.h"

namespace sundog {

class SceneTree {
 public:
  void draw(ViewerState& session, float height);
  void focus_search() { wants_focus_ = true; }

 private:
  struct Row {
    uint32_t part;
    int depth;
  };

  void list_rows(const ViewerState& session);
  void add_rows(const ViewerState& session, uint32_t index, int depth);
  void draw_part(ViewerState& session, const Row& row);
  bool is_open(const Part& part) const;

  std::string search_, revealed_;
  bool wants_focus_ = false;
  std::map<std::string, bool> opened_;
  // A million parts cannot be searched in every frame.
  std::vector<Row> rows_;
  std::vector<size_t> cameras_;
  std::string rows_key_;
};

}  // namespace sundog
