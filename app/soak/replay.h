// The file that brings a fault back.
#pragma once

#include "app/options.h"
#include "app/soak/frame.h"
#include "formats/json_node.h"
#include "formats/json_output.h"

namespace sundog {

/// Version 2 has "edit". A file without one is written as version 1.
constexpr uint64_t replay_version = 2;

/// The fault, and where it happened.
JsonOutput fault_json(const SoakFrame& frame, const Fault& fault);
/// That, and all that it takes to render the frame again. Reals are in hexadecimal, which keeps every bit.
JsonOutput replay_json(const SoakOptions& options, const std::string& device, const SoakFrame& frame,
                       const Fault& fault);

class Replay {
 public:
  explicit Replay(const Path& path);

  /// The options of the soak that found the fault, with the device and outputs of `present`. It changes to that soak's
  /// folder if the inputs are still there.
  SoakOptions enter(const SoakOptions& present) const;
  /// Fills in a frame that has the scene's own camera and settings.
  SoakFrame frame(SoakFrame plain) const;

  std::string scene;
  uint64_t number;
  FaultKind kind;

 private:
  JsonNode root_;
};

}  // namespace sundog
