#include "app/serve/upload.h"

#include <utility>

#include "core/text.h"

namespace sundog {

Upload::Upload(const Path& home) {
  std::error_code error;
  const Path uploads = home / "sundog-uploads";
  std::filesystem::create_directory(uploads, error);
  for (int number = 1; !error && !std::filesystem::create_directory(folder_ = uploads / std::to_string(number), error);)
    ++number;
  if (error) throw WriteError(uploads, error.value());
}

Upload::~Upload() {
  std::error_code ignored;
  if (folder_.empty()) return;
  std::filesystem::remove_all(folder_, ignored);
  std::filesystem::remove(folder_.parent_path(), ignored);  // only if it is empty
}

void Upload::start_file(const UploadStart& file) {
  end_file();
  if (files_.size() == max_upload_files) fail("a drop may have at most {} files", max_upload_files);
  promised_bytes_ += file.bytes;
  if (promised_bytes_ > max_upload_bytes) fail("a drop may have at most {} GiB", max_upload_bytes >> 30);
  const Path path = folder_ / file.name;
  if (std::filesystem::exists(path)) fail("two files of a drop have the name {}", quote(file.name));
  out_.open(path, std::ios::binary);
  if (!out_) throw WriteError(path, errno);
  files_.push_back(path);
}

void Upload::append(std::string_view bytes) {
  received_bytes_ += bytes.size();
  if (!out_.is_open() || received_bytes_ > promised_bytes_) fail("an upload is longer than it was said to be");
  if (!(out_ << bytes)) throw WriteError(files_.back(), errno);
}

void Upload::end_file() {
  if (received_bytes_ < promised_bytes_) fail("an upload is shorter than it was said to be");
  if (!out_.is_open()) return;
  out_.close();
  if (!out_) throw WriteError(files_.back(), errno);
}

std::vector<std::string> Upload::finish() {
  end_file();
  folder_.clear();
  return std::exchange(files_, {});
}

}  // namespace sundog
