// One frame of a soak, and what can be wrong with it.
#pragma once

#include <functional>

#include "core/random.h"
#include "scene/camera.h"
#include "scene/settings.h"

namespace sundog {

struct SoakFrame {
  uint64_t number = 0;
  std::string scene;  ///< A hostile scene's input, or empty for the scene of the soak's inputs.
  std::string pose;   ///< The kind, for people.
  uint64_t edit = 0;  ///< Which of the seed's edits the scene has reached; 0 for the scene as it was loaded.
  Camera camera;
  RenderSettings settings;  ///< Its seed also chooses the probe rays.
};

enum class FaultKind : uint8_t {
  Index,
  Cell,
  Stack,
  Stall,
  NotFinite,
  Negative,
  Ray,
  Walk,
  Builds,
  Device,
  Crash,
  Hang,
  Launch,
  Screen,
  Memory,
  Repeat,
  Tree,
  Edit
};

/// The first six are the kernels' own checks, in the order of Check.
constexpr Named<FaultKind> fault_kinds[] = {
    {"index", FaultKind::Index},   {"cell", FaultKind::Cell},           {"stack", FaultKind::Stack},
    {"stall", FaultKind::Stall},   {"nonfinite", FaultKind::NotFinite}, {"negative", FaultKind::Negative},
    {"ray", FaultKind::Ray},       {"walk", FaultKind::Walk},           {"builds", FaultKind::Builds},
    {"device", FaultKind::Device}, {"crash", FaultKind::Crash},         {"hang", FaultKind::Hang},
    {"launch", FaultKind::Launch}, {"screen", FaultKind::Screen},       {"memory", FaultKind::Memory},
    {"repeat", FaultKind::Repeat}, {"tree", FaultKind::Tree},           {"edit", FaultKind::Edit}};

/// Whether it takes the frames before to show again.
inline bool needs_history(FaultKind kind) {
  return kind == FaultKind::Memory || kind == FaultKind::Repeat || kind == FaultKind::Screen || kind == FaultKind::Edit;
}

struct Fault {
  FaultKind kind;
  std::string message;
  std::optional<uint32_t> pixel;  ///< Row-major.
};

/// Called between the launches of long work. It may throw, to end that work.
using Heartbeat = std::function<void()>;

/// Numbers that are the same on every machine.
class Dice {
 public:
  Dice(uint64_t seed, uint64_t number, uint32_t purpose)
      : stream_(seed, static_cast<uint32_t>(number), static_cast<uint32_t>(number >> 32), purpose) {}

  uint32_t bits() { return stream_.next().a; }
  double unit() { return bits() * 0x1p-32; }
  int below(size_t count) { return static_cast<int>(unit() * static_cast<double>(count)); }
  bool one_in(size_t count) { return below(count) == 0; }
  double sign() { return one_in(2) ? -1 : 1; }
  /// Each decade is as likely.
  double between(double low, double high) { return low * std::pow(high / low, unit()); }
  Vec3d in(const Boxd& box) { return box.low + box.size() * Vec3d{unit(), unit(), unit()}; }
  Vec3d direction() { return sample_sphere({to_unit(bits()), to_unit(bits())}).as<double>(); }

  /// Plus or minus 1 along `count` of the axes, and plus or minus 0 along the others.
  Vec3d lattice_direction(int count) {
    const int first = below(3);
    Vec3d result{};
    for (int i = 0; i < 3; ++i) result.set((first + i) % 3, std::copysign(i < count ? 1.0 : 0.0, sign()));
    return result;
  }

 private:
  PhiloxStream stream_;
};

}  // namespace sundog
