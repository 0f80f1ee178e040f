#include "app/jobs/film_file.h"

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <fstream>

#include "formats/image/image_file.h"
#include "formats/scene_file/table_json.h"
#include "session/output/object_table.h"

namespace sundog {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view film_signature = "SUNDOGFM";
constexpr size_t film_preamble_bytes = 16, max_film_header_bytes = 1 << 28;

uint32_t checksum(std::string_view bytes) {
  return static_cast<uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::string word_bytes(uint32_t word) { return {reinterpret_cast<const char*>(&word), sizeof(word)}; }

struct BarColor {
  float value;
  Rgb code;
};

/// Exactly the colours that drawing the bar at this size asks for.
std::vector<BarColor> sample_color_bar(const ColorBar& bar, int width, int height) {
  std::vector<BarColor> colors;
  const auto noting = [&](float value) { return colors.emplace_back(BarColor{value, bar.code_at(value)}).code; };
  DisplayImage scratch(width, height);
  draw_color_bar({bar.title, bar.range, noting}, {}, Canvas(scratch));
  std::ranges::sort(colors, {}, &BarColor::value);
  return colors;
}

/// File names need not be UTF-8, as JSON must, so the texts are stored as an array, each with a zero after it.
std::string pack_metadata(const Metadata& metadata) {
  std::string packed;
  for (const auto& [name, value] : metadata) packed.append(name).append(1, '\0').append(value).append(1, '\0');
  return packed;
}

Metadata unpack_metadata(std::string_view packed) {
  const auto take = [&packed] {
    const std::string text(packed.substr(0, packed.find('\0')));
    packed.remove_prefix(min(text.size() + 1, packed.size()));
    return text;
  };
  Metadata metadata;
  while (!packed.empty()) metadata.push_back({take(), take()});
  return metadata;
}

/// The settings that finishing an image goes by, under their keys in a film's header.
SettingTable finishing_rows(RenderSettings& settings) {
  SettingTable table = settings_of(settings);
  std::erase_if(table, [](const Setting& row) {
    const bool is_display = row.invalidates == Invalidates::Display && row.name != "spp";
    return !is_display && row.name != "mode" && row.name != "transparent" && row.name != "background" &&
           row.name != "light-groups";
  });
  std::ranges::find(table, "color-bar", &Setting::name)->key = "wants_color_bar";
  std::ranges::find(table, "aov", &Setting::name)->key = "passes";
  return table;
}

JsonOutput describe_finishing(const Finishing& finishing) {
  RenderSettings settings = finishing.settings;
  if (std::string& config = settings.color_view.config; !config.empty())
    config = as_utf8(std::filesystem::absolute(config));
  JsonOutput json = table_json(finishing_rows(settings));
  if (const auto& plate = settings.background.plate) json["plate_width"] = plate->width;
  if (!settings.background.file.empty()) json["background"] = as_utf8(settings.background.file);
  json["pass_files"] = finishing.has_pass_files;
  if (const auto& bar = finishing.color_bar)
    json["color_bar"] = {{"title", bar->title}, {"low", bar->range.low}, {"high", bar->range.high}};
  return json;
}

class FilmReader {
 public:
  explicit FilmReader(const Path& path) : path_(path) {
    require_readable(path);
    file_.open(path, std::ios::binary);
    size_ = std::filesystem::file_size(path);
  }

  Film read(bool takes_arrays) {
    try {
      read_header();
      Film film = film_of_header();
      if (takes_arrays) read_arrays(film);
      return film;
    } catch (const JsonOutput::exception& error) {
      damaged(error.what());
    }
  }

 private:
  [[noreturn]] void damaged(std::string_view what) const { fail("{}: the film is damaged: {}", path_.string(), what); }

  void require_bytes(uint64_t start, uint64_t count) const {
    if (start > size_ || count > size_ - start) fail("{}: the film is cut short, at {} bytes", path_.string(), size_);
  }

  void read_at(uint64_t start, void* bytes, size_t count) {
    require_bytes(start, count);
    if (!file_.seekg(static_cast<std::streamoff>(start))
             .read(static_cast<char*>(bytes), static_cast<std::streamsize>(count)))
      fail("{}: cannot read: {}", path_.string(), std::generic_category().message(errno));
  }

  uint32_t word_at(uint64_t start) {
    uint32_t word = 0;
    read_at(start, &word, sizeof(word));
    return word;
  }

  void read_header() {
    std::string bytes(min<uint64_t>(size_, film_signature.size()), '\0');
    read_at(0, bytes.data(), bytes.size());
    if (!film_signature.starts_with(bytes)) fail("{}: not a checkpoint or a part of an image", path_.string());
    if (const uint32_t version = word_at(8); version != film_file_version)
      fail("{}: the film has version {}, and this sundog reads version {}", path_.string(), version, film_file_version);
    const size_t length = word_at(12);
    if (length > max_film_header_bytes) damaged("the header is too long");
    const uint32_t sum = word_at(film_preamble_bytes + length);
    bytes.resize(film_preamble_bytes + length);
    read_at(0, bytes.data(), bytes.size());
    if (checksum(bytes) != sum) damaged("the header's checksum is wrong");
    header_ = parse_stored_json(std::string_view(bytes).substr(film_preamble_bytes));
    uint64_t end = bytes.size() + sizeof(sum);
    for (const JsonOutput& array : header_.at("arrays")) {
      const Place place{end, array.at("bytes"), array.at("crc32")};
      require_bytes(place.start, place.bytes);
      end += (places_[array.at("name")] = place).bytes;
    }
    if (end != size_) damaged("it goes on past its end");
  }

  Film film_of_header() const {
    const JsonOutput& finishing = header_.at("finishing");
    Film film{.identity = header_.at("identity").get<Identity>(),
              .shard = {header_.at("shard"), header_.at("shards")},
              .samples = header_.at("samples"),
              .state = {.width = header_.at("width"),
                        .height = header_.at("height"),
                        .first_path = header_.at("first_path"),
                        .end_path = header_.at("end_path"),
                        .rays = header_.at("rays"),
                        .nonfinite_samples = header_.at("nonfinite_samples"),
                        .sensitivity = header_.at("sensitivity"),
                        .is_cut_out = header_.value("is_cut_out", false)},
              .finishing = {.has_pass_files = finishing.at("pass_files")}};
    read_table(JsonNode::parse_text(finishing.dump(), fmt::format("{}: the film is damaged", path_.string())),
               finishing_rows(film.finishing.settings));
    if (const auto layers = header_.find("layers"); layers != header_.end())
      film.state.layers = {layers->at("passes"), layers->at("groups"), layers->at("background_group")};
    if (const LayerPlan& plan = film.state.layers;
        plan.groups > max_light_groups + 1 ||
        (!header_.contains("frames") && plan.count() != film.finishing.settings.light_layers().size()))
      damaged("its layers of light are not those of its settings");
    if (const auto frames = header_.find("frames"); frames != header_.end())
      film.frames = {frames->at("finished").get<std::set<int64_t>>(), frames->at("current"),
                     frames->at("content").get<Identity>()};
    if (film.shard.index >= film.shard.count || film.samples > max_samples) damaged("its share is out of range");
    if (!film.frames || film.state.width != 0) require_image_size(film.state.width, film.state.height, path_.string());
    return film;
  }

  /// Empty if it is not there.
  template <class T>
  std::vector<T> array(std::string_view name) {
    const auto found = places_.find(name);
    if (found == places_.end()) return {};
    const auto [start, bytes, sum] = found->second;
    std::vector<T> values(bytes / sizeof(T));
    read_at(start, values.data(), values.size() * sizeof(T));
    if (checksum(bytes_of(std::span<const T>(values))) != sum)
      damaged(fmt::format("the checksum of '{}' is wrong", name));
    return values;
  }

  Image guide(std::string_view name, const FilmState& state) {
    Image image(state.width, state.height);
    image.pixels = array<Rgb>(name);
    if (image.pixels.size() != state.pixels()) damaged("a guide has the wrong size");
    return image;
  }

  void read_arrays(Film& film) {
    FilmState& state = film.state;
    const std::vector<char> metadata = array<char>("metadata");
    film.finishing.metadata = unpack_metadata({metadata.data(), metadata.size()});
    if (state.width == 0) return;
    for (const auto& [name, plane] : film_planes) state.plane(plane) = array<int64_t>(name);
    validate_film(state, path_.string());
    if (const auto colors = array<BarColor>("color-bar"); !colors.empty()) {
      const JsonOutput& bar = header_.at("finishing").at("color_bar");
      film.finishing.color_bar = {
          bar.at("title"), {bar.at("low"), bar.at("high")}, [colors](float value) {
            return std::ranges::lower_bound(colors.begin(), colors.end() - 1, value, {}, &BarColor::value)->code;
          }};
    }
    if (std::vector<Rgb> pixels = array<Rgb>("plate"); !pixels.empty()) {
      const size_t width = header_.at("finishing").at("plate_width");
      if (width == 0 || pixels.size() % width != 0) damaged("the background has the wrong size");
      const auto plate = std::make_shared<Image>(static_cast<int>(width), static_cast<int>(pixels.size() / width));
      plate->pixels = std::move(pixels);
      film.finishing.settings.background.plate = plate;
    }
    if (const std::vector<char> text = array<char>("objects"); !text.empty())
      film.finishing.objects = read_records(JsonNode::of_exported(nlohmann::json::parse(text), path_.string()));
    if (!header_.at("has_passes").get<bool>()) return;
    PassResult& passes = film.passes.emplace();
    for (const Pass pass : film.finishing.settings.passes) {
      if (pass != Pass::Alpha && !is_light(pass))
        passes.images.push_back({pass, array<float>(name_of(pass_names, pass))});
    }
    if (!places_.contains("guide-albedo")) return;
    passes.guide_albedo = guide("guide-albedo", state);
    passes.guide_normal = guide("guide-normal", state);
  }

  struct Place {
    uint64_t start, bytes;
    uint32_t sum;
  };

  Path path_;
  std::ifstream file_;
  uint64_t size_ = 0;
  JsonOutput header_;
  std::map<std::string, Place, std::less<>> places_;
};

}  // namespace

void write_film(const Path& path, const Film& film) {
  const FilmState& state = film.state;
  JsonOutput header{{"width", state.width},
                    {"height", state.height},
                    {"samples", film.samples},
                    {"shard", film.shard.index},
                    {"shards", film.shard.count},
                    {"first_path", state.first_path},
                    {"end_path", state.end_path},
                    {"rays", state.rays},
                    {"nonfinite_samples", state.nonfinite_samples},
                    {"sensitivity", state.sensitivity},
                    {"is_cut_out", state.is_cut_out},
                    {"has_passes", film.passes.has_value()},
                    {"identity", film.identity},
                    {"finishing", describe_finishing(film.finishing)},
                    {"arrays", JsonOutput::array()}};
  if (const LayerPlan& plan = state.layers; plan.count() > 0)
    header["layers"] = {
        {"passes", plan.light_passes}, {"groups", plan.groups}, {"background_group", plan.background_group}};
  if (const auto& frames = film.frames)
    header["frames"] = {{"finished", frames->finished}, {"current", frames->current}, {"content", frames->content}};

  std::vector<std::string_view> arrays;
  const auto add = [&](std::string_view name, const auto& values) {
    if (values.empty()) return;
    const std::string_view bytes = arrays.emplace_back(bytes_of(std::span(values)));
    header["arrays"].push_back({{"name", name}, {"bytes", bytes.size()}, {"crc32", checksum(bytes)}});
  };
  const std::string metadata = pack_metadata(film.finishing.metadata);
  const auto& bar = film.finishing.color_bar;
  const std::vector<BarColor> colors =
      bar ? sample_color_bar(*bar, state.width, state.height) : std::vector<BarColor>();
  add("metadata", metadata);
  add("color-bar", colors);
  if (const auto& plate = film.finishing.settings.background.plate) add("plate", plate->pixels);
  JsonOutput records;
  if (const ObjectList& listed = film.finishing.objects)
    std::ranges::transform(*listed, std::back_inserter(records), record_json);
  const std::string objects = records.is_null() ? "" : json_text(records);
  add("objects", objects);
  for (const auto& [name, plane] : film_planes) add(name, state.plane(plane));
  if (film.passes) {
    for (const auto& [pass, values, group] : film.passes->images) add(name_of(pass_names, pass), values);
    add("guide-albedo", film.passes->guide_albedo.pixels);
    add("guide-normal", film.passes->guide_normal.pixels);
  }

  const std::string text = json_text(header);
  const std::string start = fmt::format("{}{}{}{}", film_signature, word_bytes(film_file_version),
                                        word_bytes(static_cast<uint32_t>(text.size())), text);
  write_file_with(path, [&](std::ostream& out) {
    out << start << word_bytes(checksum(start));
    for (const std::string_view bytes : arrays) out << bytes;
  });
}

Film read_film(const Path& path) { return FilmReader(path).read(true); }
bool has_film_signature(const Path& path) {
  std::string start(film_signature.size(), '\0');
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored)) std::ifstream(path).read(start.data(), std::ssize(start));
  return start == film_signature;
}

Film read_film_header(const Path& path) { return FilmReader(path).read(false); }

}  // namespace sundog
