// What a person does with a pointer or a keyboard, in a window or in a browser.
#pragma once

#include <cstdint>

namespace sundog {

/// The numbers are GLFW's. A letter is its capital in ASCII, and a digit or the space bar is itself.
namespace keys {
constexpr int escape = 256, enter = 257, tab = 258, backspace = 259, erase = 261;
constexpr int right = 262, left = 263, down = 264, up = 265, home = 268, end = 269, f1 = 290;
constexpr int keypad_0 = 320, keypad_enter = 335;
constexpr int shift = 340, control = 341, alt = 342, right_shift = 344, right_control = 345, last = 348;
}  // namespace keys

struct InputEvent {
  /// Blur lets go of every key and button.
  enum class Kind : uint8_t { Move, Button, Wheel, Key, Letter, Blur };

  Kind kind;
  int code = 0;  ///< The button, the key or the code point.
  bool is_down = false;
  float x = 0, y = 0;  ///< In window units, or for the wheel in steps.
};

}  // namespace sundog
