#include "app/serve/message.h"

#include <imgui.h>
#include <imgui_internal.h>

#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/names.h"
#include "core/text.h"

namespace sundog {
namespace {

/// As browsers name them.
constexpr Named<int> browser_keys[] = {
    {"Escape", keys::escape}, {"Enter", keys::enter},      {"Tab", keys::tab},        {"Backspace", keys::backspace},
    {"Delete", keys::erase},  {"ArrowRight", keys::right}, {"ArrowLeft", keys::left}, {"ArrowDown", keys::down},
    {"ArrowUp", keys::up},    {"Home", keys::home},        {"End", keys::end},        {"F1", keys::f1},
    {"Shift", keys::shift},   {"Control", keys::control},  {"Alt", keys::alt}};

class MessageFields {
 public:
  explicit MessageFields(std::string_view text) {
    const auto is_flat = [](int depth, nlohmann::json::parse_event_t /*event*/, nlohmann::json& /*value*/) {
      if (depth > 1) fail("a message must be a flat array");
      return true;
    };
    fields_ = nlohmann::json::parse(text, is_flat, false);
    if (!fields_.is_array()) fail("a message must be a JSON array");
  }

  std::string text() { return next(&nlohmann::json::is_string, "a string").get<std::string>(); }
  bool flag() { return next(&nlohmann::json::is_boolean, "true or false").get<bool>(); }

  template <class T>
  T number(double low, double high) {
    const auto value = next(&nlohmann::json::is_number, "a number").get<double>();
    if (!(value >= low && value <= high)) fail("entry {} of a message must be from {:g} to {:g}", used_, low, high);
    if (std::is_integral_v<T> && value != std::floor(value)) fail("entry {} of a message must be whole", used_);
    return static_cast<T>(value);
  }

  void finish() const {
    if (used_ < fields_.size()) fail("a message has too many entries");
  }

 private:
  const nlohmann::json& next(bool (nlohmann::json::*is_right)() const, std::string_view expected) {
    ++used_;
    if (used_ > fields_.size() || !(fields_[used_ - 1].*is_right)())
      fail("entry {} of a message must be {}", used_, expected);
    return fields_[used_ - 1];
  }

  nlohmann::json fields_;
  size_t used_ = 0;
};

int key_code(const std::string& name) {
  const bool is_plain =
      name.size() == 1 && (name == " " || (name >= "0" && name <= "9") || (name >= "A" && name <= "Z"));
  const std::optional<int> code = is_plain ? name.front() : find_named(browser_keys, name);
  if (!code) fail("there is no key {}", quote(name));
  return *code;
}

/// JSON's parser has checked that it is UTF-8.
std::vector<InputEvent> letters_of(const std::string& text) {
  std::vector<ImWchar> letters(max_typed_letters + 2);
  letters.resize(ImTextStrFromUtf8(letters.data(), static_cast<int>(letters.size()), text.c_str(), nullptr));
  if (letters.size() > max_typed_letters) fail("more than {} letters were typed at once", max_typed_letters);
  std::vector<InputEvent> events(letters.size());
  std::ranges::transform(letters, events.begin(),
                         [](ImWchar letter) { return InputEvent{InputEvent::Kind::Letter, letter}; });
  return events;
}

std::string plain_file_name(std::string name) {
  if (name.empty() || name.size() > max_file_name_bytes || name.starts_with('.') ||
      name.find_first_of("/\\") != name.npos || printable(name) != name)
    fail("{} is no plain name for a file", quote(name));
  return name;
}

ClientMessage decode_fields(MessageFields& fields) {
  using enum InputEvent::Kind;
  constexpr double far = 1e6;
  const std::string kind = fields.text();
  const auto one = [](InputEvent event) { return std::vector{event}; };
  if (kind == "move")
    return one({.kind = Move, .x = fields.number<float>(-far, far), .y = fields.number<float>(-far, far)});
  if (kind == "button") return one({Button, fields.number<int>(0, 2), fields.flag()});
  if (kind == "wheel") return one({.kind = Wheel, .y = fields.number<float>(-100, 100)});
  if (kind == "key") return one({Key, key_code(fields.text()), fields.flag()});
  if (kind == "blur") return one({Blur});
  if (kind == "text") return letters_of(fields.text());
  if (kind == "paste") return Paste{fields.text()};
  if (kind == "shown") return Acknowledgement{fields.number<double>(0, 60)};
  if (kind == "upload")
    return UploadStart{plain_file_name(fields.text()), fields.number<uint64_t>(0, max_upload_bytes)};
  if (kind == "drop") return Drop{};
  if (kind != "size") fail("there is no message {}", quote(kind));
  const PageSize size{fields.number<int>(1, max_page_side), fields.number<int>(1, max_page_side),
                      fields.number<float>(0.5, 4)};
  if (size.width * size.height > max_page_pixels) fail("a page may have at most {} pixels", max_page_pixels);
  return size;
}

}  // namespace

ClientMessage decode_message(std::string_view text) {
  MessageFields fields(text);
  ClientMessage message = decode_fields(fields);
  fields.finish();
  return message;
}

}  // namespace sundog
