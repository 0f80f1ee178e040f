// What the page says to the server: a JSON array whose first entry names the kind. docs/reference/serve.md lists them.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "app/viewer/interface/input_event.h"

namespace sundog {

constexpr size_t max_message_bytes = 1 << 20, max_typed_letters = 1024, max_file_name_bytes = 200;
constexpr int max_page_side = 8192, max_page_pixels = 7680 * 4320;
constexpr uint64_t max_upload_bytes = uint64_t{16} << 30;
constexpr size_t max_upload_files = 4096;

struct PageSize {
  int width = 0, height = 0;  ///< In pixels.
  float density = 1;          ///< Pixels in a CSS unit.
};

/// The oldest frame that was not yet acknowledged has been shown.
struct Acknowledgement {
  double held_seconds = 0;  ///< Since it reached the page, at most.
};

struct Paste {
  std::string text;
};

/// Binary messages with its contents follow.
struct UploadStart {
  std::string name;  ///< Without a folder.
  uint64_t bytes = 0;
};

/// The files that were uploaded since the last one belong together.
struct Drop {};

using ClientMessage = std::variant<std::vector<InputEvent>, PageSize, Acknowledgement, Paste, UploadStart, Drop>;

/// Throws Error, with the cause, for anything that the page would not send.
ClientMessage decode_message(std::string_view text);

}  // namespace sundog
