// OpenUSD comes as Pixar's Python package, so this job becomes a Python that runs the modules of usd/.
#include <unistd.h>

#include <algorithm>

#include "core/embedded.h"
#include "formats/reader/helper/job.h"

SUNDOG_EMBED(usd_link, SUNDOG_USD_READER "/usd_link.py")
SUNDOG_EMBED(usd_shapes, SUNDOG_USD_READER "/usd_shapes.py")
SUNDOG_EMBED(usd_shading, SUNDOG_USD_READER "/usd_shading.py")
SUNDOG_EMBED(usd_meshes, SUNDOG_USD_READER "/usd_meshes.py")
SUNDOG_EMBED(usd_fixtures, SUNDOG_USD_READER "/usd_fixtures.py")
SUNDOG_EMBED(usd_stage, SUNDOG_USD_READER "/usd_stage.py")

namespace sundog::stage {
namespace {

/// Nothing may be imported from the working folder, which may be a download's.
constexpr const char* usd_starter = R"(
import sys
sys.path[:1] = sys.argv[1:2]
import types
def load(name, source):
    sys.modules[name] = module = types.ModuleType(name)
    exec(compile(source, name, "exec"), module.__dict__)
    return module
def start():
    return [load(name, source) for name, source in zip(sys.argv[5::2], sys.argv[6::2])][-1].serve
load(*sys.argv[3:5]).run(int(sys.argv[2]), start)
)";

void serve_usd(Pipe& pipe) {
  const char* const named = std::getenv("SUNDOG_PYTHON");
  // ./run puts the package beside the build folder.
  const Path fetched = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / ".usd";
  std::vector<std::string> words{named != nullptr && *named != '\0' ? named : "python3", "-c", usd_starter, fetched,
                                 std::to_string(pipe.socket())};
  // Each after those that it imports.
  for (const auto& [name, source] : {std::pair{"usd_link", usd_link()},
                                     {"usd_shapes", usd_shapes()},
                                     {"usd_shading", usd_shading()},
                                     {"usd_meshes", usd_meshes()},
                                     {"usd_fixtures", usd_fixtures()},
                                     {"usd_stage", usd_stage()}})
    words.insert(words.end(), {name, std::string(source)});
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  outlive_thread();
  execvp(arguments[0], arguments.data());
  fail(
      "{}: USD needs Python with OpenUSD, and {} does not start. Install Python and `pip install usd-core`, or set "
      "SUNDOG_PYTHON",
      pipe.receive_text(), words[0]);
}

const HelperJob usd_job("OpenUSD", serve_usd);

}  // namespace
}  // namespace sundog::stage
