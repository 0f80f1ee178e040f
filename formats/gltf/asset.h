// A .gltf or .glb file: its JSON, and its binary data, which is read and decompressed when it is first asked for.
#pragma once

#include <atomic>
#include <optional>

#include "core/file.h"
#include "core/image.h"
#include "formats/gltf/accessor.h"
#include "formats/gltf/json.h"

namespace sundog::gltf {

/// A value that the first thread to want it makes.
template <class T>
class Lazy {
 public:
  template <class Make>
  const T& get(const Make& make) {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_ = make();
    return *value_;
  }

 private:
  std::mutex mutex_;
  std::optional<T> value_;
};

/// Thread-safe.
class Asset {
 public:
  /// Throws if the file is not glTF 2, or requires an extension that is not supported.
  explicit Asset(const Path& path);

  const std::string& name() const { return name_; }
  JsonNode operator[](std::string_view key) const { return json_[key]; }
  /// The entry of a top-level array that `index` names. Absent if the index is.
  JsonNode entry(std::string_view list, const JsonNode& index) const;
  /// Of unknown extensions, and of slips in the JSON.
  void warn_of_ignored(Warnings& warnings) const;

  std::string_view view(const JsonNode& index);
  /// An accessor's count, width and type, without its data.
  Accessor layout(const JsonNode& index) const;
  /// Empty if the index is absent. Throws if elements have fewer than `width` components.
  Accessor accessor(const JsonNode& index, size_t width);
  Bitmap image(uint32_t index);

  /// How many vertices, corners or instances the file's size can account for, even when it is well compressed.
  uint64_t plausible_count() const { return (uint64_t{1} << 21) + 256 * stored_bytes_; }
  /// Throws if the file cannot account for this much more decoded data.
  void reserve(uint64_t bytes, const JsonNode& reason);

 private:
  /// Returns the JSON chunk.
  std::string_view split_glb();
  std::string_view buffer(const JsonNode& index);
  /// Of a buffer view, or of its compressed form.
  std::string_view stored_bytes(const JsonNode& view);
  Accessor read_accessor(const JsonNode& index);

  std::string name_;
  Path folder_;
  std::string file_;
  std::string_view binary_chunk_;
  JsonNode json_;
  std::set<std::string> slips_;
  uint64_t stored_bytes_ = 0;
  std::atomic<uint64_t> reserved_bytes_ = 0;
  std::vector<Lazy<std::string>> buffers_, views_;
  std::vector<Lazy<Accessor>> accessors_;
};

}  // namespace sundog::gltf
