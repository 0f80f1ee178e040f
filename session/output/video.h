// Videos, through the program ffmpeg.
#pragma once

#include "core/file.h"

namespace sundog {

/// .mp4, .webm or .gif.
bool is_video_name(const Path& path);
/// Throws unless write_video() may be expected to succeed.
void require_video_writer(const Path& path);
/// A folder for a video's frames, which a later run finds again.
Path frame_folder_of(const Path& video);
/// From PNG files of one size, whole or not at all. Alpha is kept where the format has one.
void write_video(const Path& path, std::span<const Path> frames, double frames_per_second, Warnings& warnings);

}  // namespace sundog
