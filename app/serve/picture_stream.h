// The rendered picture, for a page: as JPEG while it changes, and once without loss when it is finished.
#pragma once

#include "app/serve/packet.h"
#include "app/viewer/viewer_state.h"

namespace sundog {

/// The viewer's latest frame in display colours. All clients share one.
class ShownPicture {
 public:
  void follow(ViewerState& session);
  /// Tone maps it, if that is still to do.
  const DisplayImage& image();

  uint64_t version = 0;  ///< Rises when any pixel changes; 0 is no picture.
  uint64_t change = 0;   ///< Rises when they change for another reason than more samples.
  uint64_t request = 0;
  bool is_finished = false;

 private:
  std::optional<Device> device_;
  RenderedFrame frame_;
  Block<uint8_t> codes_;
  DisplayImage image_;
  uint64_t image_version_ = 0;
};

class PictureStream {
 public:
  /// When it will have something to add; infinite if the client has it all.
  double next_time(const ShownPicture& picture) const;
  /// Adds whatever is due, in a size that suits a link of this rate. Frames that came in between are never sent.
  void add(ShownPicture& picture, double now, double bytes_per_second, Packet& packet);

 private:
  void add_lossy(const DisplayImage& image, double budget, Packet& packet);
  void add_lossless(const DisplayImage& image, double budget, Packet& packet);

  uint64_t version_ = 0, change_ = 0;
  double changed_at_ = 0, sent_at_ = 0;
  int rung_ = 0, lossless_rows_ = 0;
  bool is_complete_ = false;
};

}  // namespace sundog
