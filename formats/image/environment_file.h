// Image files as the light around a scene.
#pragma once

#include "core/file.h"
#include "scene/scene.h"

namespace sundog {

/// Unless the file says what it is, a square image is taken as equal-area, any other as latitude-longitude.
std::shared_ptr<const EnvironmentMap> read_environment_map(const Path& path, Warnings& warnings);

/// An image with its pole along +y.
Environment environment_from_file(const Path& path, Warnings& warnings);
Environment environment_from_image(Image image, const std::string& place, Warnings& warnings);

}  // namespace sundog
