// Finds the files that models name, on a machine that is not the author's.
#include <clocale>
#include <cwctype>

#include <algorithm>
#include <charconv>

#include "core/text.h"
#include "formats/context.h"

namespace sundog {
namespace {

/// How many of the last folders of a path are tried.
constexpr size_t max_kept_folders = 4;
constexpr std::string_view texture_folders[] = {"textures", "texture", "tex", "maps", "images", "../textures"};

/// Equal for names that differ in case, or where one is UTF-8 and the other Latin-1, as old Windows tools wrote.
std::wstring folded_name(std::string_view name) {
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const std::string text = lowercase(name);
  std::wstring folded;
  for (size_t i = 0; i < text.size(); ++i) {
    wint_t code = static_cast<unsigned char>(text[i]);
    // The alphabets that have case take two bytes.
    if (code >> 5 == 6 && static_cast<unsigned char>(text[i + 1]) >> 6 == 2) code = (code & 31) << 6 | (text[++i] & 63);
    folded += static_cast<wchar_t>(code > 127 && unicode != nullptr ? towlower_l(code, unicode) : code);
  }
  return folded;
}

/// By folded name. Of several that fold alike, the first by name, so that their order on disk does not matter.
using Listing = std::map<std::wstring, std::string>;

/// Kept while the folder is unchanged: thousands of textures, or of a batch's models, may look into one.
std::shared_ptr<const Listing> listing_of(const Path& folder) {
  using Clock = std::filesystem::file_time_type::clock;
  constexpr size_t max_kept_listings = 256;
  // A file system's clock moves in ticks, and a second change within one would go unseen.
  constexpr std::chrono::milliseconds tick(20);
  static std::mutex mutex;
  static std::map<Path, std::pair<Clock::time_point, std::shared_ptr<const Listing>>> kept;

  std::error_code error;
  const Path place = absolute(folder / ".", error);
  const Clock::time_point changed = last_write_time(place, error);
  const bool is_settled = !error && abs(Clock::now() - changed) > tick;
  const std::scoped_lock lock(mutex);
  if (const auto found = kept.find(place); found != kept.end() && found->second.first == changed)
    return found->second.second;

  const auto listing = std::make_shared<Listing>();
  for (std::filesystem::directory_iterator entry(place, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    std::string& known = (*listing)[folded_name(name)];
    if (known.empty() || name < known) known = name;
  }
  if (kept.size() == max_kept_listings) kept.clear();
  if (is_settled) kept[place] = {changed, listing};
  return listing;
}

std::optional<Path> follow(Path reached, const Path& relative) {
  std::error_code error;
  for (const Path& part : relative) {
    if (exists(reached / part, error)) {
      reached /= part;
      continue;
    }
    const std::shared_ptr<const Listing> entries = listing_of(reached);
    const auto entry = entries->find(folded_name(part.native()));
    if (entry == entries->end()) return std::nullopt;
    reached /= entry->second;
  }
  return is_regular_file(reached, error) ? std::optional(reached.lexically_normal()) : std::nullopt;
}

/// As written; then ever less of its end; then by its last part in the usual folders.
std::optional<Path> search(const Path& folder, const Path& path) {
  if (auto found = follow(folder, path)) return found;
  const Path relative = path.relative_path();
  const std::vector<Path> parts(relative.begin(), relative.end());
  for (size_t kept = std::min(parts.size(), max_kept_folders + 1); kept > 0; --kept) {
    Path tail;
    for (const Path& part : std::span(parts).last(kept)) tail /= part;
    if (auto found = tail == path ? std::nullopt : follow(folder, tail)) return found;
  }
  for (const std::string_view usual : texture_folders) {
    if (auto found = follow(folder, usual / path.filename())) return found;
  }
  return std::nullopt;
}

std::string without_percent_codes(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t code = 0;
    const char* digits = text.data() + i + 1;
    const bool is_code =
        text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    plain += is_code ? static_cast<char>(code) : text[i];
    i += is_code ? 2 : 0;
  }
  return plain;
}

}  // namespace

std::optional<Path> find_companion(const Path& folder, std::string_view name) {
  constexpr size_t longest_path = 4096;
  if (name.size() > 1 && name.front() == '"' && name.back() == '"') name = name.substr(1, name.size() - 2);
  if (name.empty() || name.size() > longest_path || is_network_address(name)) return std::nullopt;
  std::string text(name.starts_with("file://") ? name.substr(7) : name);
  std::ranges::replace(text, '\\', '/');
  if (auto found = search(folder, text)) return found;
  const std::string plain = without_percent_codes(text);
  return plain == text ? std::nullopt : search(folder, plain);
}

std::string why_not_found(std::string_view name) {
  return quote(name) +
         (is_network_address(name) ? " is a network address, and those are never followed" : " was not found");
}

}  // namespace sundog
