// A message to the page: the length of a JSON header, that header, and the bytes that it points into.
#pragma once

#include "core/file.h"
#include "formats/json_output.h"

namespace sundog {

struct Packet {
  JsonOutput header = JsonOutput::object();
  std::string body;

  /// Returns their start and length, for the header.
  JsonOutput attach(std::string_view bytes) {
    body += bytes;
    return {body.size() - bytes.size(), bytes.size()};
  }

  std::string bytes() const {
    const std::string text = header.dump(-1, ' ', false, JsonOutput::error_handler_t::replace);
    const auto length = static_cast<uint32_t>(text.size());
    return std::string(bytes_of<uint32_t>({&length, 1})) + text + body;
  }
};

}  // namespace sundog
