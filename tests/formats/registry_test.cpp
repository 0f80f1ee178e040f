// The registry of formats, and the hints that inputs leave on a scene.
#include "formats/registry.h"

#include <set>

#include "tests/support/files.h"

namespace sundog {
namespace {

using Registry = FileTest;

TEST_F(Registry, GivesEachExtensionOneReaderAndNamesThemAllForAnUnknownFile) {
  const std::vector<std::string> extensions = input_extensions();
  EXPECT_EQ(std::set(extensions.begin(), extensions.end()).size(), extensions.size());
  const std::string error = load_error(write("a.txt", ""));
  for (const std::string& extension : extensions) {
    const Format* const format = find_format("a" + extension + ".GZ");
    ASSERT_NE(format, nullptr) << extension;
    EXPECT_EQ(format->read_volume != nullptr, format->kind == FormatKind::Volume) << extension;
    EXPECT_EQ(format->import != nullptr, format->kind != FormatKind::Volume) << extension;
    EXPECT_THAT(error, mentions("a.txt", extension));
  }
  EXPECT_EQ(list_extensions(writable_volume_extensions()), ".vdb, .nvdb or .nrrd");
}

TEST_F(Registry, LeavesOnlyTheHintsThatAllInputsAgreeOn) {
  using testing::ElementsAre;
  const auto hints = [](const std::vector<std::string>& inputs, const LoadOptions& options = {}) {
    Warnings ignored;
    const ImportHints found = load_scene(inputs, options, ignored).hints;
    return std::vector{found.is_fov_vertical, found.is_up_from_camera, found.may_glow_faintly};
  };
  const std::string obj = write("a.OBJ", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"), pbrt = write("a.pbrt", "WorldBegin"),
                    gltf = write("a.gltf", R"({"asset": {"version": "2.0"}})"),
                    placed = write("a.json", R"({"version": 1, "objects": [{"file": "a.OBJ"}]})");
  EXPECT_THAT(hints({gltf}), ElementsAre(true, false, false));
  EXPECT_THAT(hints({pbrt}), ElementsAre(false, true, false));
  EXPECT_THAT(hints({obj, obj}), ElementsAre(false, false, true));
  EXPECT_THAT(hints({obj, pbrt, obj}), testing::Each(false));
  EXPECT_THAT(hints({placed}), testing::Each(false));
  EXPECT_THAT(hints({obj}, {.with = "{}"}), testing::Each(false));
}

}  // namespace
}  // namespace sundog
