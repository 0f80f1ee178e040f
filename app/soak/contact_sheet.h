// Small labelled pictures of frames from all through a soak, however long it turns out to be.
#pragma once

#include "app/soak/frame.h"
#include "core/image.h"

namespace sundog {

class ContactSheet {
 public:
  ContactSheet();

  bool wants(uint64_t frame) const { return frame % stride_ == 0; }
  void add(const SoakFrame& frame, const DisplayImage& image);
  DisplayImage picture() const;

 private:
  std::vector<DisplayImage> tiles_;  ///< All are allocated at once, so that they are not taken for a leak.
  size_t count_ = 0;
  uint64_t stride_ = 1;
};

}  // namespace sundog
