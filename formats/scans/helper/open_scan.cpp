#include "formats/scans/helper/open_scan.h"

#include <algorithm>

#include "core/text.h"
#include "formats/limits.h"

namespace sundog {
namespace {

void send_caption(Pipe& pipe, const Caption& caption) {
  pipe.send(caption.value);
  pipe.send(caption.name);
  pipe.send(caption.color);
}

}  // namespace

size_t ScanFile::choose_series(const std::vector<std::string>& names,
                               const std::vector<std::string>& descriptions) const {
  constexpr size_t most_listed = 40;
  if (series.empty() && names.size() == 1) return 0;
  if (!series.empty() && std::ranges::count(names, series) == 1)
    return std::ranges::find(names, series) - names.begin();
  if (const int64_t number = parse_integer(series).value_or(-1); number >= 0 && number < std::ssize(names))
    return number;
  std::string list;
  for (size_t i = 0; i < std::min(names.size(), most_listed); ++i)
    list += fmt::format("{}{}{} ({})", i > 0 ? ", " : "", i, names[i].empty() ? "" : " " + quote(names[i]),
                        descriptions[i]);
  fail("{}: {}; choose with --series from {}{}", path.string(),
       series.empty() ? fmt::format("it holds {} series", names.size()) : quote(series) + " names no single series",
       list, names.size() > most_listed ? " and more" : "");
}

std::vector<ScanPart> channel_parts(const Path& path, ScanLayout layout, double channels) {
  if (!(channels >= 1 && channels <= max_channels))
    fail("{}: it has {:.0f} channels, and may have 1 to {}", path.string(), channels, max_channels);
  layout.facts.is_channel = channels > 1;
  std::vector<ScanPart> parts(static_cast<size_t>(channels), {layout});
  for (size_t i = 0; i < parts.size() && channels > 1; ++i) parts[i].caption.name = fmt::format("channel{}", i);
  return parts;
}

std::vector<double> numbers_in(std::string_view text) {
  std::vector<double> numbers;
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
    const std::optional<double> number = parse_number(word);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

void serve_open_scan(Pipe& pipe, OpenScan (*open)(const ScanFile&)) {
  Parent parent(pipe);
  const ScanFile file{pipe.receive_text(), pipe.receive_text(), parent};
  const OpenScan scan = open(file);
  pipe.send(Remark::Done);
  pipe.send(scan.parts.size());
  for (const auto& [layout, caption, labels] : scan.parts) {
    pipe.send(layout);
    send_caption(pipe, caption);
    pipe.send(labels.size());
    for (const Caption& label : labels) send_caption(pipe, label);
  }
  for (;;) {
    scan.read(pipe.receive<ScanRequest>(),
              [&](std::string_view slice) { pipe.send_bytes(slice.data(), slice.size()); });
    pipe.send(Remark::Done);
  }
}

}  // namespace sundog
