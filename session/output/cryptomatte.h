// The pass of object coverage as version 1.2 of the Cryptomatte specification has it.
#pragma once

#include "formats/image/image_file.h"
#include "scene/tag.h"

namespace sundog {

struct Cryptomatte {
  /// From the pass, whose IDs become the hashes of names. Objects that share a name get .2, .3 and so on after it.
  Cryptomatte(std::vector<float> ranks, const ObjectList& objects);

  /// They point into this.
  std::vector<FloatChannel> channels() const;

  std::vector<float> values;
  Metadata metadata;
};

}  // namespace sundog
