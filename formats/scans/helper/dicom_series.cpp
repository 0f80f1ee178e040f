// Sorts DICOM files into series, and a series into frames of evenly spaced slices.
#include <algorithm>
#include <map>
#include <set>

#include "core/parallel.h"
#include "core/text.h"
#include "formats/limits.h"
#include "formats/scans/helper/dicom_file.h"
#include "formats/scans/helper/open_scan.h"
#include "formats/scans/signatures.h"

namespace sundog {
namespace {

/// Files that can be one volume.
using Series = std::vector<DicomHeader>;

std::vector<Path> dicom_files_in(const Path& folder, bool is_deep, Parent& parent) {
  namespace fs = std::filesystem;
  std::vector<Path> files;
  std::error_code error, ignored;
  size_t seen = 0;
  for (fs::recursive_directory_iterator entry(folder / ".", fs::directory_options::skip_permission_denied, error), end;
       !error && entry != end; entry.increment(error)) {
    const Path path = entry->path().lexically_normal();
    const bool is_hidden = path.filename().native().starts_with('.');
    if (!is_deep || is_hidden) entry.disable_recursion_pending();
    if (++seen > max_series_files) fail("{}: it holds more than {} files", folder.string(), max_series_files);
    if (is_hidden || !entry->is_regular_file(ignored)) continue;
    if (entry->is_symlink(ignored)) parent.require_readable(path, Remark::MayLookAt);
    if (looks_like_dicom(path)) files.push_back(path);
  }
  std::ranges::sort(files);
  return files;
}

/// Those that are damaged are warnings. They may be of no concern, and leave a gap if they are.
std::vector<DicomHeader> read_headers(const std::vector<Path>& files, Parent& parent) {
  std::vector<DicomHeader> headers(files.size());
  parallel_for(files.size(), [&](size_t i) {
    try {
      headers[i] = read_dicom_header(files[i]);
    } catch (const Error& error) {
      headers[i].problem = error.what();
    }
  });
  for (const DicomHeader& header : headers) {
    if (header.path.empty()) parent.warn("{}; it is left out", header.problem);
  }
  return headers;
}

bool can_stack(const DicomHeader& a, const DicomHeader& b) {
  const DicomSlice &one = a.slices[0], &other = b.slices[0];
  return a.columns == b.columns && a.rows == b.rows && a.is_color == b.is_color && !a.is_cine && !b.is_cine &&
         one.position.has_value() == other.position.has_value() &&
         (one.position || a.slices.size() + b.slices.size() == 2) &&
         length(one.along_row - other.along_row) + length(one.along_column - other.along_column) < 2e-3 &&
         std::abs(one.spacing.x - other.spacing.x) + std::abs(one.spacing.y - other.spacing.y) <= 1e-3 * one.spacing.x;
}

/// Of the copies of one image, the first counts.
std::vector<Series> sort_into_series(std::vector<DicomHeader> headers) {
  std::vector<Series> all;
  std::map<std::string, std::vector<size_t>> by_id;
  std::set<std::tuple<std::string, std::array<double, 5>, double>> seen;
  for (DicomHeader& header : headers) {
    if (header.slices.empty()) continue;
    const DicomSlice& first = header.slices[0];
    if (!header.instance_id.empty() && !seen.emplace(header.series_id + header.instance_id, first.moment,
                                                     dot(first.position.value_or(Vec3d{}), first.normal()))
                                            .second)
      continue;
    std::vector<size_t>& namesakes = by_id[header.series_id];
    const auto found = std::ranges::find_if(namesakes, [&](size_t index) { return can_stack(all[index][0], header); });
    (found != namesakes.end() ? all[*found] : (namesakes.push_back(all.size()), all.emplace_back()))
        .push_back(std::move(header));
  }
  return all;
}

size_t count_slices(const Series& series) {
  size_t count = 0;
  for (const DicomHeader& header : series) count += header.slices.size();
  return count;
}

/// Of a series that cannot be stacked as a whole.
Series first_part(const std::vector<Series>& parts, Parent& parent) {
  size_t others = 0;
  for (const Series& part : std::span(parts).subspan(1)) others += count_slices(part);
  if (others > 0)
    parent.warn("left out {} of the series' images, which lie in other planes or have other sizes", others);
  return parts[0];
}

Series choose_from_folder(const ScanFile& file) {
  std::vector<Series> all = sort_into_series(read_headers(dicom_files_in(file.path, true, file.parent), file.parent));
  if (all.empty())
    fail("{}: cannot read: it is a folder, and holds no DICOM images or TIFF slices", file.path.string());
  std::ranges::sort(all, {}, [](const Series& series) {
    return std::tuple(series[0].series_number, ~count_slices(series), series[0].path);
  });
  const auto is_localizer = [&](const Series& other) {
    return other[0].series_id == all[0][0].series_id && count_slices(other) == 1;
  };
  if (file.series.empty() && count_slices(all[0]) > 1 && std::all_of(all.begin() + 1, all.end(), is_localizer))
    return first_part(all, file.parent);
  std::vector<std::string> names, sizes;
  for (const Series& series : all) {
    names.push_back(series[0].description);
    sizes.push_back(
        fmt::format("{}, {} x {} x {}", series[0].modality, series[0].columns, series[0].rows, count_slices(series)));
  }
  return all[file.choose_series(names, sizes)];
}

Series series_around(const ScanFile& file) {
  require_unpacked(file.path);
  const DicomHeader own = read_dicom_header(file.path);
  if (own.slices.empty())
    fail("{}: it holds no image{}", file.path.string(),
         file.path.filename() == "DICOMDIR" ? "; name its folder" : ", or is cut short");
  std::vector<Path> others = dicom_files_in(file.path.parent_path(), false, file.parent);
  std::erase_if(others, [&](const Path& other) { return other.filename() == file.path.filename(); });
  std::vector<DicomHeader> headers = read_headers(others, file.parent);
  std::erase_if(headers,
                [&](const DicomHeader& other) { return other.series_id != own.series_id || own.series_id.empty(); });
  headers.insert(headers.begin(), own);
  return first_part(sort_into_series(std::move(headers)), file.parent);
}

class DicomVolume {
 public:
  DicomVolume(const ScanFile& file, Series series) : place_(file.path.string()), series_(std::move(series)) {
    const DicomHeader& first = series_[0];
    if (!first.problem.empty()) fail("{}: {}", file.path.string(), first.problem);
    for (const DicomHeader& header : series_) file.parent.require_readable(header.path);
    find_places(file);
    const DicomSlice &bottom = places_.front()[0], &top = places_.back()[0];
    const bool has_spacing = bottom.spacing.x > 0 && bottom.spacing.y > 0;
    const Vec3d spacing = has_spacing ? bottom.spacing : Vec3d{1, 1, 0};
    // A tilted gantry shears the stack, so this need not be along the normal.
    const Vec3d step = places_.size() > 1 && bottom.position && top.position
                           ? (*top.position - *bottom.position) / space_evenly(file)
                           : bottom.normal() * (spacing.z != 0 ? std::abs(spacing.z) : spacing.x);
    for (size_t z = 0; z < places_.size() && blends_.size() == z; ++z) blends_.push_back({z, 0});

    constexpr Named<Modality> modalities[] = {{"CT", Modality::Ct}, {"MR", Modality::Mri}};
    const DicomHeader& middle = series_[places_[places_.size() / 2][0].file];
    layout = {.facts = {.size = checked_scan_size(
                            file.path, {1.0 * first.columns, 1.0 * first.rows, static_cast<double>(blends_.size())}),
                        .index_to_world = {bottom.along_row * spacing.x, bottom.along_column * spacing.y, step,
                                           bottom.position.value_or(Vec3d{})},
                        .frames = std::ssize(places_[0]),
                        .modality = find_named(modalities, first.modality).value_or(Modality::Unstated),
                        .window = middle.window,
                        .is_image_stack = !bottom.position},
              .type = first.type,
              .kind = first.is_color ? ScanKind::Color : ScanKind::Scalar,
              .samples_per_voxel = first.is_color ? 3 : 1,
              .orientation = Orientation{{0, -1, 0}, {0, 0, -1}}};
    if (bottom.position) layout.facts.space.patient = PatientSpace::Lps;
    if (has_spacing) layout.facts.space.unit = millimetre;
    is_as_stored_ = std::ranges::all_of(blends_, [](const Blend& blend) { return blend.share == 0; });
    for (const DicomHeader& header : series_) {
      for (const DicomSlice& slice : header.slices)
        is_as_stored_ &=
            header.type == first.type && slice.slope == bottom.slope && slice.intercept == bottom.intercept;
    }
    if (!is_as_stored_ && !first.is_color) layout.type = SampleType::Float32;
    if (is_as_stored_ && !first.is_color)
      std::tie(layout.slope, layout.intercept) = std::pair(bottom.slope, bottom.intercept);
  }

  void read(int64_t frame, const TakeSlice& take) const {
    const size_t batch = 4 * thread_count();
    std::map<size_t, std::string> pixels;  // by file
    for (size_t first = 0; first < blends_.size(); first += batch) {
      const std::span<const Blend> blends = std::span(blends_).subspan(first, std::min(batch, blends_.size() - first));
      std::vector<size_t> files;
      for (const auto& [place, share] : blends)
        files.insert(files.end(), {places_[place][frame].file, places_[place + (share > 0 ? 1 : 0)][frame].file});
      pixels = kept_or_made(pixels, files, [this](size_t file) { return read_dicom_pixels(series_[file], place_); });
      for (const auto& [place, share] : blends) {
        const DicomSlice &below = places_[place][frame], &above = places_[place + (share > 0 ? 1 : 0)][frame];
        is_as_stored_ ? take(samples_of(below, pixels)) : take(blended(below, above, share, pixels));
      }
    }
  }

  ScanLayout layout;

 private:
  /// A slice of the volume: one place's, with a share of the next one's.
  struct Blend {
    size_t place;
    double share;
  };

  static double height_of(const DicomSlice& slice, Vec3d normal) {
    return dot(slice.position.value_or(Vec3d{}), normal);
  }

  void find_places(const ScanFile& file) {
    constexpr double same_place = 1e-3;  // millimetres
    std::vector<DicomSlice> slices;
    for (size_t index = 0; index < series_.size(); ++index) {
      for (const DicomSlice& slice : series_[index].slices) slices.emplace_back(slice).file = index;
    }
    const Vec3d normal = slices[0].normal();
    const bool is_placed = slices[0].position.has_value();
    if (std::ranges::any_of(slices, [&](const DicomSlice& slice) { return length(slice.normal() - normal) > 0.01; }))
      fail("{}: its frames are not parallel, so they make no volume", file.path.string());
    if (!is_placed && slices.size() > 1 && !series_[0].is_cine)
      file.parent.warn("the slices have no positions, and are stacked by their numbers");
    std::ranges::sort(slices, {}, [&](const DicomSlice& slice) {
      return std::tuple(is_placed ? height_of(slice, normal) : slice.moment.back(), slice.file, slice.frame);
    });
    for (const DicomSlice& slice : slices) {
      if (places_.empty() || (is_placed ? height_of(slice, normal) - height_of(places_.back()[0], normal) > same_place
                                        : !series_[0].is_cine))
        places_.emplace_back();
      places_.back().push_back(slice);
    }
    std::vector<size_t> counts(places_.size());
    std::ranges::transform(places_, counts.begin(), &std::vector<DicomSlice>::size);
    std::ranges::sort(counts);
    const size_t usual = counts[(counts.size() - 1) / 2];
    // Which moment a position lacks is not known, so it counts as missing in all.
    if (std::erase_if(places_, [usual](const auto& place) { return place.size() < usual; }) > 0)
      file.parent.warn("left out the positions that have fewer than the usual {} images", usual);
    if (counts.back() > usual)
      file.parent.warn("some positions have more images than the usual {}; using the first", usual);
    for (std::vector<DicomSlice>& place : places_) {
      std::ranges::sort(place, {},
                        [](const DicomSlice& slice) { return std::tuple(slice.moment, slice.frame, slice.file); });
      place.resize(usual);
    }
  }

  /// Returns the number of steps from the first slice to the last. If they are uneven, it plans to resample them.
  double space_evenly(const ScanFile& file) {
    constexpr double slack = 0.05, most_growth = 32;  // in steps, for positions that were rounded; and of their number
    const Vec3d normal = places_[0][0].normal();
    std::vector<double> heights, gaps;
    for (const auto& place : places_) heights.push_back(height_of(place[0], normal) - height_of(places_[0][0], normal));
    const auto stored_steps = static_cast<double>(heights.size() - 1), span = heights.back();
    const Vec3d start = places_.front()[0].position.value_or(Vec3d{}),
                way = places_.back()[0].position.value_or(start) - start;
    double stray = 0;
    for (size_t i = 0; i < heights.size(); ++i)
      stray = max(stray, length(places_[i][0].position.value_or(start) - start - way * (heights[i] / span)));
    if (stray > places_[0][0].spacing.x / 2 + 0.01)
      file.parent.warn("slices that lie up to {:.3g} mm to the side of the others were put in line", stray);
    bool is_even = true;
    for (size_t i = 1; i < heights.size(); ++i) {
      gaps.push_back(heights[i] - heights[i - 1]);
      is_even &= std::abs(heights[i] / span * stored_steps - static_cast<double>(i)) < slack;
    }
    if (is_even) return stored_steps;
    std::ranges::sort(gaps);
    const double steps = std::round(min(span / gaps[(gaps.size() - 1) / 4], most_growth * stored_steps));
    file.parent.warn(
        "slices are missing or unevenly spaced: {} lie from {:.4g} to {:.4g} mm apart, and were interpolated to {} "
        "that lie {:.4g} mm apart",
        heights.size(), gaps.front(), gaps.back(), steps + 1, span / steps);
    for (size_t z = 0, place = 0; z <= static_cast<size_t>(steps); ++z) {
      const double height = span * static_cast<double>(z) / steps, near = slack * span / steps;
      while (place + 1 < heights.size() && heights[place + 1] < height + near) ++place;
      blends_.push_back({place, height < heights[place] + near
                                    ? 0
                                    : (height - heights[place]) / (heights[place + 1] - heights[place])});
    }
    return steps;
  }

  std::string_view samples_of(const DicomSlice& slice, const std::map<size_t, std::string>& pixels) const {
    const size_t bytes = pixels.at(slice.file).size() / series_[slice.file].slices.size();
    return std::string_view(pixels.at(slice.file)).substr(slice.frame * bytes, bytes);
  }

  std::string blended(const DicomSlice& below, const DicomSlice& above, double share,
                      const std::map<size_t, std::string>& pixels) const {
    std::vector<double> values(layout.slice_bytes() / sample_bytes(layout.type));
    for (const auto& source : {std::pair(&below, 1 - share), std::pair(&above, share)}) {
      const DicomSlice& slice = *source.first;
      const char* const samples = samples_of(slice, pixels).data();
      with_sample_type(series_[slice.file].type, [&]<class Sample>(Sample) {
        for (size_t i = 0; i < values.size(); ++i)
          values[i] +=
              source.second *
              (static_cast<double>(bit_copy<Sample>(samples + i * sizeof(Sample))) * slice.slope + slice.intercept);
      });
    }
    return with_sample_type(layout.type, [&]<class Sample>(Sample) {
      const std::vector<Sample> samples(values.begin(), values.end());
      return std::string(bytes_of<Sample>(samples));
    });
  }

  std::string place_;
  Series series_;
  std::vector<std::vector<DicomSlice>> places_;  ///< From the bottom up, and each in the order of time.
  std::vector<Blend> blends_;
  bool is_as_stored_ = true;
};

OpenScan open_dicom(const ScanFile& file) {
  const DicomVolume volume(file, is_directory(file.path) ? choose_from_folder(file) : series_around(file));
  return {{{volume.layout}},
          [volume](const ScanRequest& request, const TakeSlice& take) { volume.read(request.frame, take); }};
}

/// Sends one file of each series in a folder.
void serve_series_list(Pipe& pipe) {
  Parent parent(pipe);
  const std::vector<Series> all =
      sort_into_series(read_headers(dicom_files_in(pipe.receive_text(), false, parent), parent));
  pipe.send(Remark::Done);
  pipe.send(all.size());
  for (const Series& series : all) pipe.send(series[0].path.filename().native());
}

const HelperJob dicom_jobs[] = {{"GDCM", serve_scan<open_dicom>}, {"GDCM's search", serve_series_list}};

}  // namespace
}  // namespace sundog
