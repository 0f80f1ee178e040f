// Instrumented: app/serve/message.cpp app/serve/access.cpp core/text.cpp
#include "app/serve/access.h"
#include "app/serve/message.h"
#include "tests/formats/fuzz/fuzz.h"

namespace sundog {
namespace {

/// What the viewer relies on.
bool is_safe(const ClientMessage& message) {
  if (const auto* const events = std::get_if<std::vector<InputEvent>>(&message)) {
    return events->size() <= max_typed_letters && std::ranges::all_of(*events, [](const InputEvent& event) {
             const int last = event.kind == InputEvent::Kind::Button ? 2
                              : event.kind == InputEvent::Kind::Key  ? keys::last
                                                                     : 0x10ffff;
             return event.code >= 0 && event.code <= last && is_finite(event.x) && is_finite(event.y);
           });
  }
  if (const auto* const size = std::get_if<PageSize>(&message))
    return min(size->width, size->height) > 0 && size->width * size->height <= max_page_pixels && size->density > 0;
  const auto* const file = std::get_if<UploadStart>(&message);
  return file == nullptr || ((Path("/a") / file->name.c_str()).lexically_normal().parent_path() == "/a" &&
                             file->name.find('\0') == std::string::npos && file->bytes <= max_upload_bytes);
}

}  // namespace
}  // namespace sundog

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace sundog;
  const std::string_view bytes = fuzz_bytes(data, size);
  static const Access access({});
  if (access.refusal({bytes, "localhost", "", ""}).empty() || access.refusal({"/", bytes, bytes, ""}).empty())
    std::abort();
  try {
    if (!is_safe(decode_message(bytes))) std::abort();
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
