// The handles in the picture that move, turn and scale the selection.
#pragma once

#include "app/viewer/interface/screen.h"
#include "app/viewer/viewer_state.h"

namespace sundog {

enum class Tool : uint8_t { Move, Turn, Scale };

/// A drag goes in these steps from where it began.
struct Snapping {
  bool is_on = false;
  float distance = 0;  ///< 0 follows the view.
  float degrees = 15, factor = 0.1f;

  double distance_for(const Camera& camera) const {
    return distance > 0 ? distance : std::pow(10, std::round(std::log10(view_size(camera) / 30)));
  }
};

class Handles {
 public:
  /// Returns whether the pointer is theirs.
  bool follow_input(ViewerState& session, const Screen& screen, bool is_over);
  void draw(const ViewerState& session, const Screen& screen) const;
  bool is_dragging() const { return drag_.has_value(); }

  Tool tool = Tool::Move;
  Snapping snapping;

 private:
  struct Handle {
    enum class Form : uint8_t { Arm, Plate, Ring, Hub };

    Form form;
    int axis;
    Vec3d way;  ///< Along an arm, and square to the others.
    std::vector<ImVec2> outline;

    float distance_to(ImVec2 pointer) const;
  };

  struct Drag {
    Handle handle;
    std::string part;
    std::optional<Placement> before;
    Placement start;
    Transform above;
    ImVec2 pointer;
    double last_angle = 0, angle = 0;  ///< Of the pointer about the hub, in radians.
    std::string readout;
  };

  std::vector<Handle> lay_out(const ViewerState& session, const Screen& screen) const;
  Placement dragged(Drag& drag, const Screen& screen) const;

  std::optional<Drag> drag_;
  std::optional<std::pair<Handle::Form, int>> hovered_;
};

}  // namespace sundog
