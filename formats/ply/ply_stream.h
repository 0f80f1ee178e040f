// The numbers that follow a PLY file's header.
#pragma once

#include <functional>

#include "core/error.h"
#include "formats/ply/ply_header.h"

namespace sundog {

/// A position in the file. Copies read on independently.
class PlyStream {
 public:
  /// `bytes` and `name` must outlive it.
  PlyStream(std::string_view bytes, const PlyHeader& header, std::string_view name)
      : whole_(bytes), rest_(bytes.substr(header.bytes)), name_(name), format_(header.format) {}

  double read(PlyType type);
  void read_list(const PlyProperty& property, std::vector<double>& values);

  /// An element is read in blocks of this many rows.
  static constexpr uint64_t block_rows = 1 << 14;
  static size_t blocks_of(const PlyElement& element) { return (element.count + block_rows - 1) / block_rows; }
  using BlockReader = std::function<void(PlyStream& stream, size_t block, uint64_t first_row, uint64_t end_row)>;
  /// Reads the blocks in parallel where it can find their starts. A block may be read twice; the last reading counts.
  void read_blocks(const PlyElement& element, const BlockReader& read_block);

  /// Call after the last element.
  void add_warnings(Warnings& warnings) const;

  /// Throws, naming the line or byte that was reached.
  [[noreturn]] void reject(std::string_view problem) const;

 private:
  size_t list_length(const PlyProperty& property);
  void skip_block(const PlyElement& element);
  bool read_in_parallel(const PlyElement& element, const std::function<void(PlyStream&, size_t)>& read_block);
  std::string place(const char* at) const;
  template <class T>
  double read_binary();

  std::string_view whole_, rest_, name_;
  PlyFormat format_;
  const char* first_comma_ = nullptr;
};

}  // namespace sundog
