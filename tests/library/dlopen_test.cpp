// Every registered format, through dlopen() of the library.
#include <nifti1.h>

#include "core/text.h"
#include "formats/registry.h"
#include "tests/support/files.h"

namespace sundog {
namespace {

class Dlopen : public FileTest {
 protected:
  std::vector<std::string> write_samples() const {
    const std::string voxels = "01234567", corners = "0 0 0\n1 0 0\n0 1 0\n";
    const nifti_1_header nifti{.sizeof_hdr = sizeof(nifti),
                               .dim = {3, 2, 2, 2, 1, 1, 1, 1},
                               .datatype = NIFTI_TYPE_UINT8,
                               .bitpix = 8,
                               .pixdim = {1, 1, 1, 1},
                               .vox_offset = 352,
                               .magic = "n+1"};
    const auto fixture = [](const std::string& name) { return read_file(SUNDOG_VOLUME_FIXTURES "/" + name + ".gz"); };
    const auto copy = [&](const std::string& name) {
      return write(name, read_file(SUNDOG_VOLUME_FIXTURES "/" + name));
    };
    return {
        copy("cube.dcm"),
        copy("cube.tif"),
        copy("cube.mrc"),
        copy("cube.npy"),
        copy("vtk_zlib.vti"),
        copy("triangle.3mf"),
        write("a.mha", "NDims = 3\nDimSize = 2 2 2\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n" + voxels),
        write("a.dae",
              R"(<COLLADA><library_visual_scenes><visual_scene id="s"><node/></visual_scene></library_visual_scenes>)"
              R"(<scene><instance_visual_scene url="#s"/></scene></COLLADA>)"),
        write("a.off", "OFF\n3 1 0\n" + corners + "3 0 1 2\n"),
        write("a.glb", read_file(SUNDOG_GLTF_FIXTURES "/meshopt.glb")),
        write("a.pbrt", "WorldBegin\nShape \"sphere\"\n"),
        write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
        write("a.ply",
              "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float "
              "z\nend_header\n" +
                  corners),
        write("a.stl",
              "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 "
              "0\nendloop\nendfacet\nendsolid\n"),
        write("a.vdb", fixture("zip.vdb")),
        write("a.nvdb", fixture("blosc.nvdb")),
        write("a.nrrd", "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2 2 2\nencoding: raw\n\n" + voxels),
        write("a.nii", std::string(bytes_of(std::span(&nifti, 1))) + std::string(4, '\0') + voxels),
        write("a_2x2x2_uint8.raw", voxels),
        write("a.json", R"({"version": 1, "objects": [{"file": "a.obj"}, {"file": "a.vdb"}]})")};
  }

  /// The host's line for each file. It is given the library by a relative name.
  std::vector<std::string> outcomes(const Path& library_folder, const std::vector<std::string>& files) const {
    std::string command = fmt::format("cd {} && {} ./libsundog.so >{}", shell_word(library_folder),
                                      shell_word(SUNDOG_PROGRAMS "/dlopen_host"), shell_word(path("outcomes")));
    for (const std::string& file : files) command.append(" ").append(shell_word(file));
    EXPECT_EQ(std::system(command.c_str()), 0);  // NOLINT(bugprone-command-processor)
    const std::string text = read_file(path("outcomes"));
    std::vector<std::string> lines;
    for (std::string_view rest = text; !rest.empty();) lines.emplace_back(take_line(rest));
    return lines;
  }
};

TEST_F(Dlopen, LoadsEveryFormatWhileADamagedFileFailsAlone) {
  std::vector<std::string> files = write_samples();
  for (const Format& format : all_formats()) {
    if (&format == find_format("a.usd")) continue;  // it is optional, and the Python tests load it through the library
    EXPECT_TRUE(std::ranges::any_of(files, [&](const std::string& file) { return find_format(file) == &format; }))
        << "there is no sample of " << format.extensions.front().name;
  }
  files.push_back(write("cut.vdb", read_file(path("a.vdb")).substr(0, 200)));
  const std::vector<std::string> lines = outcomes(SUNDOG_PROGRAMS, files);
  ASSERT_EQ(lines.size(), files.size());
  for (size_t i = 0; i + 1 < files.size(); ++i) EXPECT_EQ(lines[i], files[i] + " loaded");
  EXPECT_THAT(lines.back(), mentions("cut.vdb: ", "cut short"));
}

TEST_F(Dlopen, LooksForTheHelperBesideTheLibraryAndNotTheHost) {
  write_samples();
  std::filesystem::copy_file(SUNDOG_PROGRAMS "/libsundog.so", path("libsundog.so"));
  EXPECT_THAT(outcomes(path(""), {path("a.vdb"), path("a.obj")}),
              testing::ElementsAre(mentions("a.vdb: ", "sundog-read", "is missing"), mentions("a.obj loaded")));
}

}  // namespace
}  // namespace sundog
