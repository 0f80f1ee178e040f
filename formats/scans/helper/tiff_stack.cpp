// TIFF stacks: plain pages, a folder of slices, ImageJ's hyperstacks and OME-TIFF.
#include <cstring>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "core/parallel.h"
#include "core/text.h"
#include "formats/limits.h"
#include "formats/scans/helper/stored_array.h"
#include "formats/scans/helper/tiff_file.h"
#include "formats/scans/signatures.h"

namespace sundog {
namespace {

class TiffStack {
 public:
  explicit TiffStack(const ScanFile& file) : file_(file) {}

  OpenScan open() {
    require_unpacked(file_.path);
    const bool is_folder = is_directory(file_.path);
    if (is_folder) list_folder();
    const Path first = is_folder ? planes_.front().file : file_.path;
    TiffFile tiff(first);
    page_ = tiff.page();
    const std::string description = tiff.description();
    pugi::xml_document xml;
    if (xml.load_string(description.c_str()) && xml.child("OME").child("Image")) {
      const std::vector<Plane> files = planes_;
      read_ome(xml.child("OME"), first);
      if (is_folder && planes_.size() == 1) {  // each describes only itself
        planes_ = files;
        extent('Z') = static_cast<double>(files.size());
        check_file_numbers();
      }
    } else {
      read_plain(tiff, description, is_folder);
    }
    if (!(spacing_.z > 0) && extent('Z') > 1 && unit_)
      file_.parent.warn("the distance between the slices is not stated, and is taken to be a pixel's width");
    if (!(spacing_.z > 0)) spacing_.z = spacing_.x;
    return run_offset_ ? open_run() : open_planes();
  }

 private:
  struct Plane {
    Path file;
    uint64_t page = 0;  ///< 0 for a file's only one.
  };

  double& extent(char axis) { return extents_[std::string_view("ZCT").find(axis)]; }

  size_t plane_count() const {
    const double count = extents_[0] * extents_[1] * extents_[2];
    if (!(count <= max_series_files) ||
        !std::ranges::all_of(extents_, [](double size) { return size >= 1 && size == std::floor(size); }))
      fail("{}: its description asks for {:g} pages; a stack may have 1 to {}", file_.path.string(), count,
           max_series_files);
    return static_cast<size_t>(count);
  }

  size_t plane_index(size_t z, size_t channel, size_t frame) const {
    size_t index = 0;
    for (const char axis : std::string(order_.rbegin(), order_.rend())) {
      const size_t place = std::string_view("ZCT").find(axis);
      index = index * static_cast<size_t>(extents_[place]) + std::array{z, channel, frame}[place];
    }
    return index;
  }

  void list_folder() {
    for (const auto& entry : std::filesystem::directory_iterator(file_.path)) {
      if (is_tiff_name(entry.path()) && planes_.size() <= max_series_files) planes_.push_back({entry.path()});
    }
    std::ranges::sort(planes_,
                      [](const Plane& a, const Plane& b) { return strverscmp(a.file.c_str(), b.file.c_str()) < 0; });
    for (const Plane& plane : planes_) file_.parent.require_readable(plane.file);
    if (planes_.empty()) fail("{}: it holds no TIFF file", file_.path.string());
  }

  /// One number in the names must vary, and rise in even steps.
  void check_file_numbers() const {
    std::vector<std::vector<double>> numbers;
    for (const Plane& plane : planes_) {
      std::string stem = plane.file.stem();
      std::ranges::replace_if(stem, [](char c) { return c < '0' || c > '9'; }, ' ');
      numbers.push_back(numbers_in(stem));
    }
    std::optional<size_t> counter;
    for (size_t k = 0; k < std::ranges::min(numbers, {}, &std::vector<double>::size).size(); ++k) {
      if (std::ranges::all_of(numbers, [&](const auto& own) { return own[k] == numbers[0][k]; })) continue;
      if (std::exchange(counter, k))
        fail(
            "{}: two numbers vary in its files' names, as for channels or times; put each stack in a folder of its own",
            file_.path.string());
    }
    const auto step = [&](size_t i) { return counter ? numbers[i][*counter] - numbers[i - 1][*counter] : 0; };
    for (size_t i = 2; i < planes_.size(); ++i) {
      if (step(i) == step(1)) continue;
      return file_.parent.warn("the files' numbers do not rise evenly up to {}, so slices may be missing",
                               quote(planes_[i].file.filename().native()));
    }
  }

  /// tifffile notes an array's shape, and perhaps its axes.
  void read_array_shape(std::string_view description) {
    const auto notes = nlohmann::json::parse(description, nullptr, false);
    if (!notes.is_object() || !notes.contains("shape") || !notes["shape"].is_array()) return;
    const size_t count = notes["shape"].size() - (page_.samples > 1 ? 3 : 2);
    std::string axes = count == 2 ? "TZ" : count == 3 ? "TZC" : "";
    if (const auto stated = notes.find("axes"); stated != notes.end() && stated->is_string()) {
      const std::string own = stated->get<std::string>().substr(0, count);
      if (own.size() == count && own.find_first_not_of("ZCT") == std::string::npos) axes = own;
    }
    for (size_t i = 0; i < axes.size() && notes["shape"][i].is_number(); ++i) {
      extent(axes[i]) = notes["shape"][i].get<double>();
      order_.erase(order_.find(axes[i]), 1).insert(0, 1, axes[i]);
    }
  }

  void list_pages(TiffFile& tiff) {
    size_t others = 0;
    for (const uint64_t page : tiff.list_pages()) {
      tiff.turn_to(page);
      if (tiff.page() == page_) planes_.push_back({file_.path, page});
      others += tiff.page() == page_ || tiff.is_reduced() ? 0 : 1;
    }
    if (others > 0) file_.parent.warn("left out {} of its pages, which differ from the first in size or type", others);
  }

  void read_plain(TiffFile& tiff, std::string_view description, bool is_folder) {
    std::map<std::string_view, std::string_view> imagej;
    for (std::string_view rest = description.starts_with("ImageJ=") ? description : ""; !rest.empty();) {
      const std::string_view line = take_line(rest);
      imagej[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
    }
    const auto number = [&](std::string_view key, double absent) { return parse_number(imagej[key]).value_or(absent); };
    if (const Vec2 size = tiff.pixel_size(); size.x > 0 && (!imagej.empty() || tiff.is_in_centimetres())) {
      unit_ = tiff.is_in_centimetres() ? millimetre : length_unit(imagej["unit"]);
      spacing_ = Vec3d{size.x, size.y, number("spacing", 0)} * (tiff.is_in_centimetres() ? 10.0 : 1.0);
      spacing_.z *= ScanSpace{.unit = length_unit(imagej["zunit"])}.to({.unit = unit_}).x.x;
    }
    const std::optional<uint64_t> offset = tiff.plain_offset();
    if (is_folder && tiff.list_pages().size() > 1)
      fail("{}: it is a folder of TIFF stacks, and not of slices; name one of them", file_.path.string());
    is_folder ? check_file_numbers() : list_pages(tiff);
    const auto pages = static_cast<double>(planes_.size()), images = is_folder ? pages : number("images", pages);
    if (!is_folder) extents_ = {1, number("channels", 1), number("frames", 1)};
    if (!is_folder) read_array_shape(description);
    extent('Z') = images / extent('C') / extent('T');
    // Beyond 4 GB, ImageJ describes only the first page, and the others' samples follow it.
    if (plane_count() > planes_.size() && planes_.size() == 1 && offset) run_offset_ = offset;
    is_run_swapped_ = tiff.is_byte_swapped();
    if (!run_offset_) planes_.resize(plane_count());
  }

  void read_ome_planes(pugi::xml_node pixels, const Path& own_file, std::string_view own_id) {
    std::map<Path, std::vector<uint64_t>> pages;
    planes_.assign(plane_count(), {});
    const auto place = [&](pugi::xml_node data) {
      const pugi::xml_node id = data.child("UUID");
      const bool is_own = !id.attribute("FileName") || id.text().get() == own_id;  // it may have been renamed
      const Path file = is_own ? own_file : own_file.parent_path() / id.attribute("FileName").value();
      const auto [found, is_new] = pages.try_emplace(file);
      if (is_new) file_.parent.require_readable(file);
      if (is_new) found->second = TiffFile(file).list_pages();
      const auto whole = [&](const char* name, size_t absent = 0) {
        return size_t{data.attribute(name).as_uint(absent)};
      };
      const size_t first = plane_index(whole("FirstZ"), whole("FirstC"), whole("FirstT")), page = whole("IFD");
      const size_t count = whole("PlaneCount", data.attribute("IFD") ? 1 : found->second.size());
      for (size_t i = 0; i < count && first + i < planes_.size() && page + i < found->second.size(); ++i)
        planes_[first + i] = {file, found->second[page + i]};
    };
    for (const pugi::xml_node data : pixels.children("TiffData")) place(data);
    if (!pixels.child("TiffData")) place({});
  }

  void read_ome(pugi::xml_node root, const Path& own_file) {
    const std::vector<pugi::xml_node> images(root.children("Image").begin(), root.children("Image").end());
    std::vector<std::string> sizes;
    for (const pugi::xml_node image : images) {
      const auto side = [&](const char* name) { return image.child("Pixels").attribute(name).as_uint(); };
      sizes.push_back(fmt::format("{} x {} x {}", side("SizeX"), side("SizeY"), side("SizeZ")));
    }
    const pugi::xml_node pixels =
        images[file_.choose_series(std::vector<std::string>(images.size()), sizes)].child("Pixels");
    const auto number = [&](const std::string& name, double absent) {
      return pixels.attribute(name.c_str()).as_double(absent);
    };
    const double together = pixels.child("Channel").attribute("SamplesPerPixel").as_double(1);
    extents_ = {number("SizeZ", 1), number("SizeC", 1) / together, number("SizeT", 1)};
    const std::string stated = pixels.attribute("DimensionOrder").value();
    if (!std::ranges::is_permutation(stated, std::string_view("XYZCT")) || !stated.starts_with("XY"))
      fail("{}: {} is no DimensionOrder", file_.path.string(), quote(stated));
    order_ = stated.substr(2);
    read_ome_planes(pixels, own_file, root.attribute("UUID").value());
    if (!planes_[0].file.empty()) {
      TiffFile tiff(planes_[0].file);
      tiff.turn_to(planes_[0].page);
      page_ = tiff.page();
    }
    const auto unit_of = [&](const std::string& name) {
      return length_unit(pixels.attribute((name + "Unit").c_str()).as_string("um"));
    };
    if (number("PhysicalSizeX", 0) > 0) unit_ = unit_of("PhysicalSizeX");
    for (int axis = 0; axis < 3 && number("PhysicalSizeX", 0) > 0; ++axis) {
      const std::string name = fmt::format("PhysicalSize{}", "XYZ"[axis]);
      spacing_.set(axis,
                   number(name, axis == 1 ? spacing_.x : 0) * ScanSpace{.unit = unit_of(name)}.to({.unit = unit_}).x.x);
    }
    for (const pugi::xml_node channel : pixels.children("Channel")) {
      Caption& caption = channels_.emplace_back(Caption{.name = channel.attribute("Name").value()});
      if (const auto code = static_cast<uint32_t>(channel.attribute("Color").as_llong(-1)) >> 8;
          code != 0xffffff && code != 0)
        caption.color = Vector3<uint32_t>{code >> 16, code >> 8 & 255, code & 255}.as<float>() / 255;
    }
    // Writers that are given an array without its axes call the first one channels.
    constexpr double most_unnamed_channels = 8;
    if (extent('Z') > 1 || extent('C') <= most_unnamed_channels || (!channels_.empty() && !channels_[0].name.empty()))
      return;
    file_.parent.warn("its {} unnamed channels of one slice each are taken to be slices", extent('C'));
    std::swap(extent('Z'), extent('C'));
    std::swap(order_[order_.find('Z')], order_[order_.find('C')]);
    channels_.clear();
  }

  ScanLayout layout() {
    return {.facts = {.size = checked_scan_size(file_.path, {1.0 * page_.width, 1.0 * page_.height, extent('Z')}),
                      .index_to_world = scaling(spacing_),
                      .space = {.unit = unit_},
                      .frames = static_cast<int64_t>(extent('T')),
                      .is_image_stack = true},
            .type = page_.type,
            .kind = page_.is_color ? ScanKind::Color : ScanKind::Scalar,
            .samples_per_voxel = page_.is_color ? page_.samples : 1,
            .orientation = Orientation{{0, -1, 0}, {0, 0, -1}}};
  }

  OpenScan open_run() {
    StoredArray array{layout(),
                      {{Axis::Component, 1.0 * page_.samples},
                       {Axis::X, 1.0 * page_.width},
                       {Axis::Y, 1.0 * page_.height},
                       {Axis::Channel, extent('C')},
                       {Axis::Z, extent('Z')},
                       {Axis::Time, extent('T')}}};
    array.layout.is_byte_swapped = is_run_swapped_;
    return open_array(file_, array, {.files = {file_.path}, .start = run_offset_.value_or(0), .has_tail = true});
  }

  /// A pixel's samples are channels too, unless they are a colour.
  size_t channels_in_page() const { return page_.is_color ? 1 : page_.samples; }

  std::string read_slice(const ScanRequest& request, size_t z) const {
    const Plane& plane = planes_[plane_index(z, request.part / channels_in_page(), request.frame)];
    thread_local std::pair<Path, std::unique_ptr<TiffFile>> last;
    if (!last.second || last.first != plane.file) last = {plane.file, std::make_unique<TiffFile>(plane.file)};
    TiffFile& tiff = *last.second;
    if (plane.page != 0) tiff.turn_to(plane.page);
    if (tiff.page() != page_) fail("{}: a slice differs from the first in size or type", plane.file.string());
    std::string samples = tiff.read_samples();
    const size_t each = sample_bytes(page_.type), step = channels_in_page(), count = samples.size() / each / step;
    for (size_t i = 0; i < count && step > 1; ++i)
      std::memmove(&samples[i * each], &samples[(i * step + request.part % step) * each], each);
    samples.resize(count * each);
    return samples;
  }

  OpenScan open_planes() {
    if (const auto missing = std::ranges::count(planes_, Path(), &Plane::file); missing > 0)
      fail("{}: {} of the {} pages that it describes are missing", file_.path.string(), missing, planes_.size());
    OpenScan scan{channel_parts(file_.path, layout(), extent('C') * static_cast<double>(channels_in_page()))};
    for (size_t i = 0; i < channels_.size() && channels_.size() == scan.parts.size() && channels_.size() > 1; ++i) {
      if (!channels_[i].name.empty()) scan.parts[i].caption.name = channels_[i].name;
      scan.parts[i].caption.color = channels_[i].color;
    }
    scan.read = [stack = *this, depth = static_cast<size_t>(extent('Z'))](const ScanRequest& request,
                                                                          const TakeSlice& take) {
      for (size_t first = 0; first < depth; first += thread_count()) {
        std::vector<std::string> slices(std::min(thread_count(), depth - first));
        parallel_with_first_error(slices.size(), [&](size_t i) { slices[i] = stack.read_slice(request, first + i); });
        for (const std::string& slice : slices) take(slice);
      }
    };
    return scan;
  }

  const ScanFile& file_;
  TiffPage page_;
  std::vector<Plane> planes_;
  std::string order_ = "CZT";               ///< The fastest first.
  std::array<double, 3> extents_{1, 1, 1};  ///< Of Z, C and T.
  Vec3d spacing_{1, 1, 0};
  std::optional<double> unit_;
  std::vector<Caption> channels_;
  std::optional<uint64_t> run_offset_;
  bool is_run_swapped_ = false;
};

OpenScan open_tiff(const ScanFile& file) { return TiffStack(file).open(); }

const HelperJob tiff_job("libtiff", serve_scan<open_tiff>);

}  // namespace
}  // namespace sundog
