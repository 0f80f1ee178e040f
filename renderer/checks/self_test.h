// Asks a processor questions whose answers are known, to catch a driver or a compiler that gets them wrong.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace sundog {

class Backend;

struct SelfTest {
  std::string name;
  /// Throws Error with what came out, and what should have. Returns why it was skipped, if it was.
  std::function<std::string(Backend&)> run;
};

enum class Thoroughness : unsigned char { Quick, Full };

/// Arithmetic, random numbers, queues and traversal. The quick ones take a few milliseconds together.
std::vector<SelfTest> processor_tests(Thoroughness thoroughness);

/// Runs the quick ones, and throws with advice if one fails.
void require_sound_processor(Backend& backend);

}  // namespace sundog
