// Applies a view of an OpenColorIO config to a list of colours.
#include <OpenColorIO/OpenColorIO.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "formats/reader/helper/job.h"

namespace sundog {
namespace {

namespace ocio = OCIO_NAMESPACE;

/// The first is the default.
std::string choose_listed(const std::string& wanted, int count, const std::function<const char*(int)>& name_at,
                          const std::string& file, std::string_view what) {
  std::vector<std::string> names(count);
  for (int i = 0; i < count; ++i) {
    names[i] = quote(name_at(i));
    if (wanted.empty() || lowercase(wanted) == lowercase(name_at(i))) return name_at(i);
  }
  fail("{}: there is no {} {}; the config has {}", file, what, quote(wanted), fmt::join(names, ", "));
}

void apply_color_view(Pipe& pipe) {
  const std::string file = pipe.receive_text(), wanted_display = pipe.receive_text(), wanted_view = pipe.receive_text();
  try {
    ocio::SetLoggingLevel(ocio::LOGGING_LEVEL_NONE);
    const ocio::ConstConfigRcPtr config = ocio::Config::CreateFromFile(file.c_str());
    const std::string display = choose_listed(
        wanted_display, config->getNumDisplays(), [&](int i) { return config->getDisplay(i); }, file, "display");
    const std::string view = choose_listed(
        wanted_view, config->getNumViews(display.c_str()), [&](int i) { return config->getView(display.c_str(), i); },
        file, "view");
    const bool is_aces = config->hasRole("aces_interchange");
    const ocio::ConstProcessorRcPtr processor =
        config->getProcessor(is_aces ? "aces_interchange" : ocio::ROLE_SCENE_LINEAR, display.c_str(), view.c_str(),
                             ocio::TRANSFORM_DIR_FORWARD);
    pipe.send(is_aces);
    std::vector<float> colors(3 * pipe.receive<size_t>());
    pipe.receive_bytes(colors.data(), colors.size() * sizeof(float));
    ocio::PackedImageDesc image(colors.data(), std::ssize(colors) / 3, 1, 3);
    processor->getDefaultCPUProcessor()->apply(image);
    pipe.send_bytes(colors.data(), colors.size() * sizeof(float));
  } catch (const ocio::Exception& error) {
    fail("{}: {}", file, error.what());
  }
}

const HelperJob color_view_job("OpenColorIO", apply_color_view);

}  // namespace

}  // namespace sundog
