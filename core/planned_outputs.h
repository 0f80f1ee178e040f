// No output may replace an input.
#pragma once

#include <sys/types.h>

#include <map>

#include "core/file.h"

namespace sundog {

/// Writing would destroy a file that the user needs. Whoever catches it writes nothing more.
class FileAtRisk : public Error {
 public:
  using Error::Error;
};

class PlannedOutputs {
 public:
  PlannedOutputs(std::initializer_list<Path> outputs = {}) {
    for (const Path& output : outputs) add(output);
  }

  void add(const Path& output);

  /// Throws FileAtRisk if `input` is one of them, under any name.
  void require_spared(const Path& input) const;
  template <class Paths>
  void require_all_spared(const Paths& inputs) const {
    for (const auto& input : inputs) require_spared(input);
  }

 private:
  std::map<std::pair<dev_t, ino_t>, Path> present_;
};

}  // namespace sundog
