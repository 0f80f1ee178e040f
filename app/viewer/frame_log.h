// How long the viewer's frames take.
#pragma once

#include <deque>
#include <optional>
#include <string>

namespace sundog {

struct FrameRecord {
  float milliseconds = 0;          ///< From the start of the frame to the end of its swap.
  float present_milliseconds = 0;  ///< Tone mapping and drawing the image, before the swap.
  float scale = 1;                 ///< Of the image's width, against the viewport's.
  bool is_moving = false, has_new_sample = false, is_denoised = false;
};

struct FrameLog {
  void add(const FrameRecord& record);
  /// For --stats.
  std::string json(const std::string& device, bool uses_interop, int width, int height) const;

  std::deque<FrameRecord> records;  ///< The latest ones.
  std::optional<double> first_frame_seconds;
};

}  // namespace sundog
