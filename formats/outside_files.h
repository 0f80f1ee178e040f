// A downloaded model can name any file on the disk. This keeps what such a file holds out of messages.
#pragma once

#include <set>

#include "core/read_log.h"

namespace sundog {

class OutsideFiles {
 public:
  /// Notes those of the log's files that lie neither in the folder of `input` nor in `home`, and returns them.
  std::vector<std::string> add(const ReadLog& log, const Path& input, const Path& home);
  /// Where `message` is about one of them, what it quotes is left out.
  std::string censored(const std::string& message) const;
  bool empty() const { return names_.empty(); }

 private:
  std::set<std::string, std::less<>> names_;
};

}  // namespace sundog
