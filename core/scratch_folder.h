// A new folder among the system's temporary files, which goes when this does.
#pragma once

#include <cstdlib>

#include "core/file.h"

namespace sundog {

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "sundog-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw WriteError(name, errno);
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace sundog
