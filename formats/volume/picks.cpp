#include "formats/volume/picks.h"

#include "scene/table/parsers.h"

namespace sundog {

std::vector<CaptionPick> parse_picks(const std::string& text, bool allows_opacity) {
  constexpr Named<Rgb> colors[] = {{"red", {1, 0, 0}},  {"green", {0, 1, 0}},   {"blue", {0, 0, 1}},
                                   {"cyan", {0, 1, 1}}, {"magenta", {1, 0, 1}}, {"yellow", {1, 1, 0}},
                                   {"white", {1, 1, 1}}};
  std::vector<CaptionPick> picks;
  for (const std::string& entry : text.empty() ? std::vector<std::string>() : split_list(text)) {
    const std::vector<std::string> words = split_list(entry, ':');
    if (words.empty() || words[0].empty()) fail("expected a name or a number in each entry of {}", quote(text));
    CaptionPick& pick = picks.emplace_back(CaptionPick{words[0]});
    for (const std::string& word : std::span(words).subspan(1)) {
      const std::optional<Rgb> color = word.starts_with('#') ? parse_hex_color(word) : find_named(colors, word);
      if (color) {
        pick.color = color;
      } else if (const double opacity = parse_number(word).value_or(-1);
                 allows_opacity && opacity >= 0 && opacity <= 1) {
        pick.opacity = static_cast<float>(opacity);
      } else {
        fail("expected {}#RRGGBB or one of {}, not {}", allows_opacity ? "an opacity from 0 to 1, " : "",
             list_names(colors), quote(word));
      }
    }
  }
  return picks;
}

}  // namespace sundog
