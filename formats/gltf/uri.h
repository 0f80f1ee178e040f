// The URIs of buffers and images. Only data and local files are ever read.
#pragma once

#include "core/file.h"

namespace sundog::gltf {

bool is_data_uri(std::string_view uri);
/// Throws if it is malformed.
std::string decode_data_uri(std::string_view uri);
/// Throws if there is no such file, or if the URI names another host.
Path find_uri(const Path& folder, std::string_view uri);

}  // namespace sundog::gltf
