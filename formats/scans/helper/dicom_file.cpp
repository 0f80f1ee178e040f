#include "formats/scans/helper/dicom_file.h"

#include <gdcmImageReader.h>
#include <gdcmSequenceOfItems.h>

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <fstream>

#include "core/text.h"
#include "formats/limits.h"
#include "formats/scans/helper/open_scan.h"

namespace sundog {
namespace {

/// Group and element, from part 6 of the standard.
enum class DicomTag : uint32_t {
  ImageType = 0x00080008,
  InstanceUid = 0x00080018,
  Modality = 0x00080060,
  SeriesDescription = 0x0008103e,
  PatientName = 0x00100010,
  PatientId = 0x00100020,
  SliceThickness = 0x00180050,
  EchoNumber = 0x00180086,
  SpacingBetweenSlices = 0x00180088,
  TriggerTime = 0x00181060,
  FrameTime = 0x00181063,
  FrameTimeVector = 0x00181065,
  ImagerPixelSpacing = 0x00181164,
  SeriesUid = 0x0020000e,
  SeriesNumber = 0x00200011,
  AcquisitionNumber = 0x00200012,
  InstanceNumber = 0x00200013,
  Position = 0x00200032,
  Orientation = 0x00200037,
  TemporalPosition = 0x00200100,
  PlanePositionMacro = 0x00209113,
  PlaneOrientationMacro = 0x00209116,
  SamplesPerPixel = 0x00280002,
  Photometric = 0x00280004,
  Frames = 0x00280008,
  Rows = 0x00280010,
  Columns = 0x00280011,
  PixelSpacing = 0x00280030,
  BitsAllocated = 0x00280100,
  BitsStored = 0x00280101,
  PixelRepresentation = 0x00280103,
  WindowCenter = 0x00281050,
  WindowWidth = 0x00281051,
  RescaleIntercept = 0x00281052,
  RescaleSlope = 0x00281053,
  PixelMeasuresMacro = 0x00289110,
  WindowMacro = 0x00289132,
  RescaleMacro = 0x00289145,
  DetectorInformation = 0x00540022,
  FrameOffsets = 0x3004000c,
  DoseScaling = 0x3004000e,
  SharedGroups = 0x52009229,
  FrameGroups = 0x52009230,
  PixelData = 0x7fe00010,
};

/// Debian's GDCM aborts on many a damaged file, which must not cost the others in its folder. What it held leaks.
bool succeeds_without_abort(const std::function<bool()>& read) {
  thread_local sigjmp_buf* escape = nullptr;
  std::signal(SIGABRT, [](int) {
    if (escape != nullptr) siglongjmp(*escape, 1);
  });
  sigjmp_buf here;
  escape = &here;
  const bool succeeds = sigsetjmp(here, 1) == 0 && read();
  escape = nullptr;
  return succeeds;
}

/// A data set, which may be absent.
class Attributes {
 public:
  Attributes() = default;
  explicit Attributes(const gdcm::DataSet& set) : set_(&set) {}

  std::string_view bytes(DicomTag tag) const {
    const gdcm::ByteValue* const value = has(tag) ? element(tag).GetByteValue() : nullptr;
    return value != nullptr ? std::string_view(value->GetPointer(), value->GetLength()) : "";
  }
  std::string text(DicomTag tag) const { return std::string(trimmed(bytes(tag).substr(0, bytes(tag).find('\0')))); }
  int word(DicomTag tag) const { return bytes(tag).size() >= 2 ? bit_copy<uint16_t>(bytes(tag).data()) : 0; }

  std::vector<double> numbers(DicomTag tag) const {
    std::string words = text(tag);
    std::ranges::replace(words, '\\', ' ');
    std::ranges::replace(words, ',', '.');
    std::vector<double> values = numbers_in(words);
    if (!std::ranges::all_of(values, [](double value) { return std::abs(value) < 1e30; })) values.clear();
    return values;
  }
  double number(DicomTag tag, double absent = 0) const { return numbers(tag).empty() ? absent : numbers(tag)[0]; }

  std::vector<Attributes> items(DicomTag tag) const {
    const auto sequence = has(tag) ? element(tag).GetValueAsSQ() : nullptr;
    std::vector<Attributes> all;
    for (size_t i = 0; sequence != nullptr && i < sequence->GetNumberOfItems(); ++i)
      all.emplace_back(sequence->GetItem(i + 1).GetNestedDataSet()).owner_ = sequence;
    return all;
  }
  Attributes first_item(DicomTag tag) const { return items(tag).empty() ? Attributes() : items(tag)[0]; }
  bool has(DicomTag tag) const {
    return set_ != nullptr && set_->FindDataElement(gdcm::Tag(static_cast<uint32_t>(tag)));
  }

 private:
  const gdcm::DataElement& element(DicomTag tag) const {
    return set_->GetDataElement(gdcm::Tag(static_cast<uint32_t>(tag)));
  }

  const gdcm::DataSet* set_ = nullptr;
  gdcm::SmartPointer<gdcm::SequenceOfItems> owner_;
};

/// An enhanced file has a frame's facts in macros, its own or shared. Any other has them at its top.
struct FrameAttributes {
  Attributes top, shared, own;

  std::vector<double> numbers(DicomTag macro, DicomTag tag) const {
    for (const Attributes& set :
         {own.first_item(macro), shared.first_item(macro), top, top.first_item(DicomTag::DetectorInformation)}) {
      if (std::vector<double> values = set.numbers(tag); !values.empty()) return values;
    }
    return {};
  }
  double number(DicomTag macro, DicomTag tag, double absent) const {
    const std::vector<double> values = numbers(macro, tag);
    return values.empty() ? absent : values[0];
  }
};

DicomSlice describe_slice(const FrameAttributes& frame) {
  using enum DicomTag;
  const Attributes& top = frame.top;
  DicomSlice slice{.slope = frame.number(RescaleMacro, RescaleSlope, top.number(DoseScaling, 1)),
                   .intercept = frame.number(RescaleMacro, RescaleIntercept, 0),
                   .moment = {top.number(TemporalPosition), top.number(EchoNumber), top.number(TriggerTime),
                              top.number(AcquisitionNumber), top.number(InstanceNumber)}};
  if (slice.slope == 0) slice.slope = 1;
  const auto at = frame.numbers(PlanePositionMacro, Position), ways = frame.numbers(PlaneOrientationMacro, Orientation);
  if (at.size() == 3 && ways.size() == 6) {
    slice.position = {at[0], at[1], at[2]};
    slice.along_row = {ways[0], ways[1], ways[2]};
    slice.along_column = {ways[3], ways[4], ways[5]};
  }
  std::vector<double> pitch = frame.numbers(PixelMeasuresMacro, PixelSpacing);
  if (pitch.size() != 2) pitch = top.numbers(ImagerPixelSpacing);
  if (pitch.size() == 2) slice.spacing = {pitch[1], pitch[0], 0};  // the distance between rows comes first
  slice.spacing.z =
      frame.number(PixelMeasuresMacro, SpacingBetweenSlices, frame.number(PixelMeasuresMacro, SliceThickness, 0));
  return slice;
}

/// Empty if it holds any part of the patient's name or identifier, as typed ones sometimes do.
std::string anonymous_description(const Attributes& top) {
  std::string identity = lowercase(top.text(DicomTag::PatientName) + " " + top.text(DicomTag::PatientId));
  std::ranges::replace_if(identity, [](char c) { return c == '^' || c == '=' || c == ','; }, ' ');
  std::string description = top.text(DicomTag::SeriesDescription);
  for (std::string_view rest = identity, word = take_word(rest); !word.empty(); word = take_word(rest)) {
    if (word.size() > 1 && lowercase(description).find(word) != std::string::npos) return {};
  }
  return description;
}

std::string problem_of(const Attributes& top) {
  const int bits = top.word(DicomTag::BitsAllocated);
  if (top.text(DicomTag::Modality) == "SEG")
    return "DICOM segmentations are not read; dcmqi's segimage2itkimage converts them";
  if (top.text(DicomTag::ImageType).find("MOSAIC") != std::string::npos)
    return "Siemens mosaics are not read; dcm2niix converts them";
  return bits == 8 || bits == 16 || bits == 32
             ? ""
             : fmt::format("pixels of {} bits are not read; dcm2niix converts them", bits);
}

Vec3 ybr_to_rgb(Vec3 ybr) {
  const float blue = ybr.y - 128, red = ybr.z - 128;
  return splat(ybr.x) + Vec3{1.402f * red, -0.344136f * blue - 0.714136f * red, 1.772f * blue};
}

/// From the stored colours to RGB side by side.
std::string plain_colors(const gdcm::Image& image, const std::string& stored, size_t each) {
  using Meaning = gdcm::PhotometricInterpretation;
  const Meaning meaning = image.GetPhotometricInterpretation();
  std::string colors(stored.size() * (meaning == Meaning::PALETTE_COLOR ? 3 : 1), '\0');
  if (meaning == Meaning::PALETTE_COLOR) {
    image.GetLUT().Decode(colors.data(), colors.size(), stored.data(), stored.size());
    return colors;
  }
  const size_t pixels = size_t{image.GetColumns()} * image.GetRows();
  for (size_t i = 0; i < stored.size() / each; ++i) {
    const size_t from =
        image.GetPlanarConfiguration() == 0 ? i : (i / 3 / pixels * 3 + i % 3) * pixels + i / 3 % pixels;
    std::copy_n(&stored[from * each], each, &colors[i * each]);
  }
  for (size_t i = 0;
       each == 1 && i < colors.size() && (meaning == Meaning::YBR_FULL || meaning == Meaning::YBR_FULL_422); i += 3) {
    const Vec3 rgb = ybr_to_rgb(bit_copy<Vector3<uint8_t>>(&colors[i]).as<float>());
    for (int c = 0; c < 3; ++c) colors[i + c] = static_cast<char>(std::lround(clamp(rgb[c], 0.0f, 255.0f)));
  }
  return colors;
}

}  // namespace

DicomHeader read_dicom_header(const Path& path) {
  using enum DicomTag;
  gdcm::Reader reader;
  std::ifstream stream(path, std::ios::binary);
  reader.SetStream(stream);
  const gdcm::Tag pixels(static_cast<uint32_t>(PixelData));
  const bool is_whole = succeeds_without_abort([&] { return reader.ReadUpToTag(pixels, {pixels}); }) && !stream.eof();
  if (gdcm::MediaStorage kind; !is_whole) {  // a report or an index has no pixels to come to
    succeeds_without_abort([&] { return kind.SetFromHeader(reader.GetFile().GetHeader()); });
    if (!kind.IsUndefined() && !gdcm::MediaStorage::IsImage(kind)) return {.path = path};
    fail("{} is not a DICOM file, or its header is damaged or cut short", quote(path.filename().native()));
  }
  const Attributes top(reader.GetFile().GetDataSet());
  const std::string photometric = top.text(Photometric), modality = top.text(Modality);
  const int bits = top.word(BitsAllocated);
  DicomHeader header{.path = path,
                     .series_id = top.text(SeriesUid),
                     .instance_id = top.text(InstanceUid),
                     .modality = modality.size() <= 8 ? modality : "",
                     .description = anonymous_description(top),
                     .problem = problem_of(top),
                     .series_number = top.number(SeriesNumber),
                     .columns = top.word(Columns),
                     .rows = top.word(Rows),
                     .type = static_cast<SampleType>((bits == 8    ? 0
                                                      : bits == 16 ? 2
                                                                   : 4) +
                                                     (top.word(PixelRepresentation) == 0 ? 1 : 0)),
                     .is_color = top.word(SamplesPerPixel) == 3 || photometric == "PALETTE COLOR",
                     .is_cine = top.has(FrameTime) || top.has(FrameTimeVector)};
  header.pixels_start = reader.GetStreamCurrentPosition();
  if (header.columns == 0 || header.rows == 0) return header;

  const double frames = max(top.number(Frames, 1), 1.0);
  if (frames > static_cast<double>(std::min<uint64_t>(max_series_files, file_size(path))))
    fail("{} is too small for its {:.0f} frames", quote(path.filename().native()), frames);
  const std::vector<Attributes> own = top.items(FrameGroups);
  const std::vector<double> offsets = top.numbers(FrameOffsets);
  FrameAttributes frame{top, top.first_item(SharedGroups)};
  for (size_t i = 0; i < static_cast<size_t>(frames); ++i) {
    frame.own = i < own.size() ? own[i] : Attributes();
    DicomSlice& slice = header.slices.emplace_back(describe_slice(frame));
    slice.frame = i;
    if (!slice.position || frame.own.has(PlanePositionMacro) || header.is_cine) continue;
    const double step = slice.spacing.z != 0 ? slice.spacing.z : 1;
    *slice.position += slice.normal() * (i < offsets.size() ? offsets[i] - offsets[0] : step * static_cast<double>(i));
  }
  const auto center = static_cast<float>(frame.number(WindowMacro, WindowCenter, 0)),
             half = static_cast<float>(frame.number(WindowMacro, WindowWidth, 0) /
                                       (photometric == "MONOCHROME1" ? -2 : 2));
  if (center - half != center + half) header.window = {center - half, center + half};
  if (const DicomSlice& slice = header.slices[0]; !header.window && photometric == "MONOCHROME1") {  // white at 0
    const double top_value = std::exp2(min(top.word(BitsStored), 32)) - 1;
    header.window = {static_cast<float>(top_value * slice.slope + slice.intercept),
                     static_cast<float>(slice.intercept)};
  }
  return header;
}

std::string read_dicom_pixels(const DicomHeader& header, const std::string& place) {
  const size_t each = sample_bytes(header.type),
               bytes = each * (header.is_color ? 3 : 1) * header.columns * header.rows * header.slices.size();
  const auto reject = [&] {
    fail(
        "{}: the pixels of {} are damaged, cut short, or compressed in a way that GDCM does not read; dcm2niix may "
        "convert "
        "it",
        place, quote(header.path.filename().native()));
  };
  gdcm::ImageReader reader;
  std::ifstream stream(header.path, std::ios::binary);
  reader.SetStream(stream);
  if (!succeeds_without_abort([&] { return reader.Read(); })) reject();
  const gdcm::Image& image = reader.GetImage();
  const gdcm::ByteValue* const plain = image.GetDataElement().GetByteValue();
  const bool is_deflated = reader.GetFile().GetHeader().GetDataSetTransferSyntax().IsEncoded();
  // GDCM would fill in what is missing.
  if (plain != nullptr && !is_deflated && header.pixels_start + plain->GetLength() > file_size(header.path)) reject();
  std::string pixels(image.GetBufferLength(), '\0');
  if (!succeeds_without_abort([&] { return image.GetBuffer(pixels.data()); })) reject();
  if (header.is_color) pixels = plain_colors(image, pixels, each);
  if (pixels.size() != bytes) reject();
  return pixels;
}

}  // namespace sundog
