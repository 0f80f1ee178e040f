#include "formats/gltf/uri.h"

#include <algorithm>
#include <charconv>

#include "core/text.h"
#include "formats/context.h"

namespace sundog::gltf {
namespace {

/// A percent sign that starts no escape stands for itself.
std::string percent_decoded(std::string_view text) {
  std::string decoded;
  decoded.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t code = 0;
    const char* const digits = text.data() + i + 1;
    const bool is_escape =
        text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    decoded += is_escape ? static_cast<char>(code) : text[i];
    if (is_escape) i += 2;
  }
  return decoded;
}

/// In lower case, or empty. One letter is a Windows drive.
std::string scheme_of(std::string_view uri) {
  const size_t colon = uri.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-.");
  return colon != std::string::npos && colon > 1 && uri[colon] == ':' ? lowercase(uri.substr(0, colon)) : "";
}

}  // namespace

bool is_data_uri(std::string_view uri) { return scheme_of(uri) == "data"; }

std::string decode_data_uri(std::string_view uri) {
  const size_t comma = uri.find(',');
  if (comma == std::string::npos) fail("the data URI has no comma");
  std::string payload = percent_decoded(uri.substr(comma + 1));
  if (!lowercase(uri.substr(0, comma)).ends_with(";base64")) return payload;
  std::optional<std::string> bytes = decode_base64(payload);
  if (!bytes) fail("the data URI is not valid base64");
  return std::move(*bytes);
}

Path find_uri(const Path& folder, std::string_view uri) {
  std::string_view name = uri;
  if (scheme_of(name) == "file") name.remove_prefix(name.substr(5).starts_with("///") ? 7 : 5);
  if (!scheme_of(name).empty() || name.starts_with("//"))
    fail("{} is not a local file, and network addresses are never followed", quote(uri));
  // Some exporters do not escape, so a name may hold what only looks like an escape.
  for (const std::string& spelling : {percent_decoded(name), std::string(name)}) {
    if (const std::optional<Path> found = find_companion(folder, spelling)) return *found;
  }
  fail("{} was not found", quote(uri));
}

}  // namespace sundog::gltf
