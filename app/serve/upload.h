// Files that were dropped on the page, on their way into a new folder under sundog-uploads.
#pragma once

#include <fstream>

#include "app/serve/message.h"
#include "core/file.h"

namespace sundog {

/// Each call throws if the client breaks a rule or a limit, or the disk fails. Nothing that was there is overwritten.
class Upload {
 public:
  /// sundog-uploads is made in `home`.
  explicit Upload(const Path& home);
  Upload(const Upload&) = delete;
  Upload& operator=(const Upload&) = delete;
  /// Removes the folder, unless it was finished. A saved scene may then name its files.
  ~Upload();

  void start_file(const UploadStart& file);
  void append(std::string_view bytes);
  std::vector<std::string> finish();

 private:
  void end_file();

  Path folder_;
  std::vector<std::string> files_;
  std::ofstream out_;
  uint64_t promised_bytes_ = 0, received_bytes_ = 0;
};

}  // namespace sundog
