// The helper's side of read_scan_in_helper(). Each format has a function that opens a file, and a job that serves it.
#pragma once

#include "formats/reader/helper/job.h"
#include "formats/scans/scan.h"
#include "formats/volume/readers.h"

namespace sundog {

struct ScanFile {
  Path path;
  std::string series;
  Parent& parent;

  /// Which of these `series` names. With several, and no choice, it throws and lists them.
  size_t choose_series(const std::vector<std::string>& names, const std::vector<std::string>& descriptions) const;
};

using TakeSlice = std::function<void(std::string_view)>;

struct OpenScan {
  std::vector<ScanPart> parts;
  /// Gives every slice in turn. It may warn only once it has given the last.
  std::function<void(const ScanRequest&, const TakeSlice&)> read;
};

/// As many parts as there are channels, each with a name.
std::vector<ScanPart> channel_parts(const Path& path, ScanLayout layout, double channels);

/// The numbers between blanks, or none if any word is something else.
std::vector<double> numbers_in(std::string_view text);

void serve_open_scan(Pipe& pipe, OpenScan (*open)(const ScanFile&));

template <OpenScan (*Open)(const ScanFile&)>
void serve_scan(Pipe& pipe) {
  serve_open_scan(pipe, Open);
}

}  // namespace sundog
