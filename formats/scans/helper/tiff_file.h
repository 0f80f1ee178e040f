// The pages of a TIFF file, through libtiff.
#pragma once

#include <memory>

#include "core/file.h"
#include "core/image.h"
#include "formats/scans/sample_type.h"

struct tiff;  // NOLINT(readability-identifier-naming): libtiff's

namespace sundog {

struct TiffPage {
  uint32_t width = 0, height = 0;
  uint16_t samples = 1;
  SampleType type = SampleType::Uint8;  ///< Samples of other widths are widened to it.
  bool is_color = false;

  bool operator==(const TiffPage&) const = default;
};

class TiffFile {
 public:
  explicit TiffFile(const Path& path);
  /// Errors start with `name`.
  TiffFile(std::string_view bytes, const std::string& name);

  /// Where each page's directory lies.
  std::vector<uint64_t> list_pages();
  void turn_to(uint64_t page);

  // Of the present page.
  TiffPage page() const;
  std::string description() const;
  /// A thumbnail, or a level of a pyramid.
  bool is_reduced() const;
  /// Along x and y; 0 if it is not stated.
  Vec2 pixel_size() const;
  bool is_in_centimetres() const;
  /// Where its samples start, if they are stored as they are.
  std::optional<uint64_t> plain_offset() const;
  bool is_byte_swapped() const;
  /// Row after row, with each pixel's samples side by side.
  std::string read_samples();
  Bitmap read_bitmap();

 private:
  TiffFile(int descriptor, std::string name);
  [[noreturn]] void reject_as_damaged() const;
  template <class T>
  T field(uint32_t tag, T absent) const;
  /// Whether only libtiff's own conversion to RGBA makes sense of the samples.
  bool needs_conversion() const;

  std::string name_;
  std::shared_ptr<tiff> file_;
};

}  // namespace sundog
