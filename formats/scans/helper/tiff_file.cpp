#include "formats/scans/helper/tiff_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <tiffio.h>
#include <unistd.h>

#include <algorithm>
#include <limits>

#include "formats/limits.h"
#include "formats/reader/helper/job.h"
#include "formats/volume/readers.h"

namespace sundog {
namespace {

/// The first since the last file was opened.
thread_local std::string tiff_complaint;

void note_tiff_error(const char* /*function*/, const char* format, va_list values) {
  char text[200]{};
  std::vsnprintf(text, sizeof(text), format, values);
  if (tiff_complaint.empty()) tiff_complaint = text;
}

int file_in_memory(std::string_view bytes) {
  const int descriptor = memfd_create("tiff", 0);
  for (ssize_t count = 0; !bytes.empty() && (count = write(descriptor, bytes.data(), bytes.size())) > 0;)
    bytes.remove_prefix(count);
  lseek(descriptor, 0, SEEK_SET);
  return descriptor;
}

/// Samples of an odd width are packed from the highest bit on.
uint64_t packed_sample(const uint8_t* row, size_t index, int bits) {
  uint64_t value = 0;
  for (size_t bit = index * bits; bit < (index + 1) * bits; ++bit)
    value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
  return value;
}

void serve_tiff_image(Pipe& pipe) {
  const std::string name = pipe.receive_text();
  const Bitmap bitmap = TiffFile(pipe.receive_text(), name).read_bitmap();
  pipe.send(bitmap.width);
  pipe.send(bitmap.height);
  pipe.send(bitmap.is_linear);
  pipe.send(bitmap.bytes.size());
  pipe.send_bytes(bitmap.bytes.data(), bitmap.bytes.size() * sizeof(uint32_t));
  pipe.send(bitmap.floats.size());
  pipe.send_bytes(bitmap.floats.data(), bitmap.floats.size() * sizeof(Rgba));
}

const HelperJob tiff_image_job("libtiff's image reader", serve_tiff_image);

}  // namespace

TiffFile::TiffFile(const Path& path) : TiffFile(open(path.c_str(), O_RDONLY), path.string()) {}
TiffFile::TiffFile(std::string_view bytes, const std::string& name) : TiffFile(file_in_memory(bytes), name) {}

TiffFile::TiffFile(int descriptor, std::string name) : name_(std::move(name)) {
  [[maybe_unused]] static const TIFFErrorHandler printer = TIFFSetErrorHandler(note_tiff_error);
  tiff_complaint.clear();
  TIFF* const file = TIFFFdOpen(descriptor, "TIFF", "rm");
  if (file == nullptr) reject_as_damaged();
  file_ = {file, TIFFClose};
}

void TiffFile::reject_as_damaged() const {
  fail("{}: not a TIFF file that can be read, or a damaged one: {}", name_,
       tiff_complaint.empty() ? "it is cut short" : tiff_complaint);
}

template <class T>
T TiffFile::field(uint32_t tag, T absent) const {
  TIFFGetField(file_.get(), tag, &absent);
  return absent;
}

std::vector<uint64_t> TiffFile::list_pages() {
  std::vector<uint64_t> pages{TIFFCurrentDirOffset(file_.get())};
  while (TIFFLastDirectory(file_.get()) == 0) {
    if (pages.size() == max_series_files) fail("{}: it has more than {} pages", name_, max_series_files);
    if (TIFFReadDirectory(file_.get()) == 0) reject_as_damaged();
    pages.push_back(TIFFCurrentDirOffset(file_.get()));
  }
  return pages;
}

void TiffFile::turn_to(uint64_t page) {
  if (TIFFSetSubDirectory(file_.get(), page) == 0) reject_as_damaged();
}

bool TiffFile::needs_conversion() const {
  const auto meaning = field<uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  return meaning > PHOTOMETRIC_MASK;
}

TiffPage TiffFile::page() const {
  using enum SampleType;
  TiffPage page{field<uint32_t>(TIFFTAG_IMAGEWIDTH, 0), field<uint32_t>(TIFFTAG_IMAGELENGTH, 0), 3, Uint8, true};
  require_image_size(page.width, page.height, name_);
  if (needs_conversion()) return page;
  const auto bits = field<uint16_t>(TIFFTAG_BITSPERSAMPLE, 1),
             format = field<uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  const size_t width = bits <= 8 ? 0 : bits <= 16 ? 1 : bits <= 32 ? 2 : 3;
  const bool is_whole = bits == 8 << width, is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
  if (!(is_unsigned ? is_whole || bits <= 16
                    : is_whole && (format == SAMPLEFORMAT_INT || (format == SAMPLEFORMAT_IEEEFP && width > 0))))
    fail("{}: samples of {} bits in format {} are not read; save them as 16-bit integers or 32-bit floats", name_, bits,
         format);
  page.type = format == SAMPLEFORMAT_IEEEFP ? std::array{Float16, Float32, Float64}[width - 1]
              : is_unsigned                 ? std::array{Uint8, Uint16, Uint32, Uint64}[width]
                                            : std::array{Int8, Int16, Int32, Int64}[width];
  page.samples = field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
  page.is_color = page.samples >= 3 && field<uint16_t>(TIFFTAG_PHOTOMETRIC, 0) == PHOTOMETRIC_RGB;
  return page;
}

std::string TiffFile::description() const { return field<const char*>(TIFFTAG_IMAGEDESCRIPTION, ""); }
bool TiffFile::is_reduced() const { return (field<uint32_t>(TIFFTAG_SUBFILETYPE, 0) & FILETYPE_REDUCEDIMAGE) != 0; }
bool TiffFile::is_in_centimetres() const { return field<uint16_t>(TIFFTAG_RESOLUTIONUNIT, 0) == RESUNIT_CENTIMETER; }
bool TiffFile::is_byte_swapped() const { return TIFFIsByteSwapped(file_.get()) != 0; }

Vec2 TiffFile::pixel_size() const {
  const float x = field(TIFFTAG_XRESOLUTION, 0.0f), y = field(TIFFTAG_YRESOLUTION, x);
  return x > 0 && y > 0 ? Vec2{1 / x, 1 / y} : Vec2{};
}

std::optional<uint64_t> TiffFile::plain_offset() const {
  if (field<uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE) != COMPRESSION_NONE) return std::nullopt;
  return TIFFGetStrileOffset(file_.get(), 0);
}

std::string TiffFile::read_samples() {
  TIFF* const file = file_.get();
  const auto [width, height, samples, type, is_color] = page();
  const size_t each = sample_bytes(type);
  std::string pixels;
  if (needs_conversion()) {
    for (const uint32_t pixel : read_bitmap().bytes) pixels.append(bytes_of<uint32_t>({&pixel, 1}), 0, 3);
    return pixels;
  }
  const bool is_tiled = TIFFIsTiled(file) != 0,
             is_planar = field<uint16_t>(TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
  const uint32_t across = is_tiled ? field<uint32_t>(TIFFTAG_TILEWIDTH, 0) : width,
                 down = is_tiled ? field<uint32_t>(TIFFTAG_TILELENGTH, 0)
                                 : std::min(field(TIFFTAG_ROWSPERSTRIP, height), height);
  require_image_size(across, down, name_);
  const auto bits = field<uint16_t>(TIFFTAG_BITSPERSAMPLE, 1);
  const size_t together = is_planar ? 1 : samples, row_bytes = (across * together * bits + 7) / 8;
  const auto piece = std::make_unique_for_overwrite<uint8_t[]>(row_bytes * down);
  for (uint32_t top = 0; top < height; top += down) {
    for (int plane = 0; plane < (is_planar ? samples : 1); ++plane) {
      for (uint32_t left = 0; left < width; left += across) {
        const size_t rows = std::min(down, height - top), count = std::min(across, width - left) * together;
        const auto wanted = static_cast<tmsize_t>(row_bytes * rows);
        if ((is_tiled ? TIFFReadEncodedTile(file, TIFFComputeTile(file, left, top, 0, plane), piece.get(), wanted)
                      : TIFFReadEncodedStrip(file, TIFFComputeStrip(file, top, plane), piece.get(), wanted)) < wanted)
          reject_as_damaged();
        pixels.resize((top + rows) * width * samples * each);
        for (size_t y = 0; y < rows; ++y) {
          const uint8_t* const from = &piece[y * row_bytes];
          char* const to = &pixels[(((top + y) * width + left) * samples + plane) * each];
          const bool is_whole = bits == 8 * each;
          if (is_whole && together == samples) std::memcpy(to, from, count * each);
          for (size_t i = 0; i < count && !(is_whole && together == samples); ++i) {
            // Colours of fewer bits are stretched, so that white stays white.
            uint64_t value = is_whole ? 0 : packed_sample(from, i, bits);
            if (is_color && !is_whole) value = value * ((1U << 8 * each) - 1) / ((1U << bits) - 1);
            std::memcpy(to + i * (samples / together) * each,
                        is_whole ? static_cast<const void*>(from + i * each) : &value, each);
          }
        }
      }
    }
  }
  return pixels;
}

Bitmap TiffFile::read_bitmap() {
  const auto [width, height, samples, type, is_color] = page();
  Bitmap bitmap{
      .width = static_cast<int>(width), .height = static_cast<int>(height), .is_linear = type >= SampleType::Float16};
  const size_t count = size_t{width} * height;
  const auto meaning = field<uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const bool is_plain =
      is_color || (meaning == PHOTOMETRIC_MINISBLACK && field<uint16_t>(TIFFTAG_BITSPERSAMPLE, 1) >= 8);
  if (needs_conversion() || (!is_plain && !bitmap.is_linear)) {
    bitmap.bytes.resize(count);
    if (TIFFReadRGBAImageOriented(file_.get(), width, height, bitmap.bytes.data(), ORIENTATION_TOPLEFT, 1) == 0)
      reject_as_damaged();
    return bitmap;
  }
  const std::string pixels = read_samples();
  uint16_t extras = 0;
  const uint16_t* kinds = nullptr;
  TIFFGetField(file_.get(), TIFFTAG_EXTRASAMPLES, &extras, &kinds);
  const size_t colors = is_color ? 3 : 1, stride = samples;
  const bool has_alpha = extras > 0 && stride > colors && kinds[0] != EXTRASAMPLE_UNSPECIFIED;
  const bool is_premultiplied = has_alpha && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
  const bool is_upside_down = field<uint16_t>(TIFFTAG_ORIENTATION, 0) == ORIENTATION_BOTLEFT;
  with_sample_type(type, [&]<class Sample>(Sample) {
    const float white = bitmap.is_linear ? 1
                        : colors == 3    ? static_cast<float>(std::numeric_limits<Sample>::max())
                                         : std::exp2(static_cast<float>(field<uint16_t>(TIFFTAG_BITSPERSAMPLE, 1))) - 1;
    for (size_t i = 0; i < count; ++i) {
      const size_t at = is_upside_down ? (bitmap.height - 1 - i / bitmap.width) * bitmap.width + i % bitmap.width : i;
      const auto value = [&](size_t channel) {
        return static_cast<float>(bit_copy<Sample>(&pixels[(at * stride + channel) * sizeof(Sample)])) / white;
      };
      Rgba pixel{{value(0), value(1 % colors), value(2 % colors)}, has_alpha ? value(colors) : 1};
      if (is_premultiplied && pixel.alpha > 0) pixel.color = pixel.color / pixel.alpha;
      const auto byte = [](float share) { return static_cast<uint32_t>(std::lrint(clamp(share, 0.0f, 1.0f) * 255)); };
      if (sizeof(Sample) > 1) {
        bitmap.floats.push_back(pixel);
      } else {
        bitmap.bytes.push_back(byte(pixel.color.x) | byte(pixel.color.y) << 8 | byte(pixel.color.z) << 16 |
                               byte(pixel.alpha) << 24);
      }
    }
  });
  return bitmap;
}

}  // namespace sundog
