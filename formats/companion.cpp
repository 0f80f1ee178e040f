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

/// One search, which lists no folder twice.
class CompanionSearch {
 public:
  explicit CompanionSearch(const Path& folder) : folder_(folder) {}

  /// As written; then ever less of its end; then by its last part in the usual folders.
  std::optional<Path> find(const Path& path) {
    if (auto found = follow(path)) return found;
    const Path relative = path.relative_path();
    const std::vector<Path> parts(relative.begin(), relative.end());
    for (size_t kept = std::min(parts.size(), max_kept_folders + 1); kept > 0; --kept) {
      Path tail;
      for (const Path& part : std::span(parts).last(kept)) tail /= part;
      if (auto found = tail == path ? std::nullopt : follow(tail)) return found;
    }
    for (const std::string_view usual : texture_folders) {
      if (auto found = follow(usual / path.filename())) return found;
    }
    return std::nullopt;
  }

 private:
  using Listing = std::map<std::wstring, std::string>;

  /// By folded name. Of several that fold alike, the first by name, so that their order on disk does not matter.
  const Listing& listing(const Path& folder) {
    const auto [found, is_new] = listings_.try_emplace(folder.native());
    if (!is_new) return found->second;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder.empty() ? "." : folder, error), end; entry != end;
         entry.increment(error)) {
      const std::string name = entry->path().filename();
      std::string& known = found->second[folded_name(name)];
      if (known.empty() || name < known) known = name;
    }
    return found->second;
  }

  std::optional<Path> follow(const Path& relative) {
    std::error_code error;
    Path reached = folder_;
    for (const Path& part : relative) {
      if (std::filesystem::exists(reached / part, error)) {
        reached /= part;
        continue;
      }
      const Listing& entries = listing(reached);
      const auto entry = entries.find(folded_name(part.native()));
      if (entry == entries.end()) return std::nullopt;
      reached /= entry->second;
    }
    return std::filesystem::is_regular_file(reached, error) ? std::optional(reached.lexically_normal()) : std::nullopt;
  }

  const Path& folder_;
  std::map<std::string, Listing> listings_;
};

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
  CompanionSearch search(folder);
  if (auto found = search.find(text)) return found;
  const std::string plain = without_percent_codes(text);
  return plain == text ? std::nullopt : search.find(plain);
}

std::string why_not_found(std::string_view name) {
  return quote(name) +
         (is_network_address(name) ? " is a network address, and those are never followed" : " was not found");
}

}  // namespace sundog
