#include "formats/image/color_view.h"

#include <mutex>

#include "formats/image/primaries.h"
#include "formats/reader/isolation.h"
#include "scene/view_table.h"

namespace sundog {
namespace {

std::vector<Rgb> baked_view(const ColorView& view, OutputSpace space) {
  std::vector<Rgb> table;
  run_in_helper({"OpenColorIO", view.config}, [&](Pipe& pipe) {
    for (const std::string& text : {view.config, view.display, view.view}) pipe.send(text);
    // Only a config with the role aces_interchange says what its spaces are.
    const Affine to_source = conversion_from_rec709(pipe.receive<bool>() ? aces2065_primaries : primaries_of(space));
    constexpr int side = ViewTable::side;
    for (int node = 0; node < side * side * side; ++node)
      table.push_back(to_source.vector({ViewTable::radiance_at(node % side), ViewTable::radiance_at(node / side % side),
                                        ViewTable::radiance_at(node / side / side)}));
    pipe.send(table.size());
    pipe.send_bytes(table.data(), table.size() * sizeof(Rgb));
    pipe.receive_bytes(table.data(), table.size() * sizeof(Rgb));
  });
  for (Rgb& code : table) code = is_finite(code) ? code : gray(0);
  return table;
}

}  // namespace

void load_color_view(RenderSettings& settings) {
  ColorView& view = settings.color_view;
  view.table = nullptr;
  if (view.config.empty()) return;
  require_readable(view.config);
  const std::tuple key(view.config, view.display, view.view, settings.color_space,
                       std::filesystem::last_write_time(view.config));
  static std::mutex mutex;
  static std::pair<std::remove_const_t<decltype(key)>, decltype(view.table)> last;
  const std::scoped_lock lock(mutex);
  if (last.first != key) last = {key, std::make_shared<std::vector<Rgb>>(baked_view(view, settings.color_space))};
  view.table = last.second;
}

}  // namespace sundog
