#include <nifti2_io.h>
#include <teem/nrrd.h>
#include <zlib.h>

#include "formats/registry.h"
#include "tests/formats/volume/volume_file_test.h"

namespace sundog {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// No side is a multiple of 8, and one spans two blocks.
constexpr Vec3i scan_size{10, 3, 4};
constexpr int scan_voxels = 120;

/// The test scans count up from 1 in the order of storage, so each value fits every type.
float scan_count(Vec3i at) {
  return min(max(at, splat(0)), scan_size - splat(1)) == at ? static_cast<float>(1 + at.x + 10 * at.y + 30 * at.z) : 0;
}

void expect_counting(const VoxelGrid& grid) {
  EXPECT_EQ(grid.info.name, "density");
  EXPECT_EQ(grid.info.active_voxels, 120U);
  EXPECT_TRUE(grid.dense_size == scan_size);
  EXPECT_EQ(worst_error(grid.channels.at(0), splat(-1), splat(16), scan_count), 0);
}

template <class T>
std::string counting_bytes(bool is_big_endian = false, int count = scan_voxels) {
  std::string bytes;
  for (int i = 1; i <= count; ++i) {
    auto sample = std::bit_cast<std::array<char, sizeof(T)>>(static_cast<T>(i));
    if (is_big_endian) std::ranges::reverse(sample);
    bytes.append(sample.data(), sample.size());
  }
  return bytes;
}

class ScanFiles : public VolumeFileTest {
 protected:
  std::string write_gzip(const std::string& name, std::string_view bytes) const {
    gzFile file = gzopen(path(name).c_str(), "wb");
    gzfwrite(bytes.data(), 1, bytes.size(), file);
    gzclose(file);
    return path(name);
  }

  std::string nrrd(const std::string& fields, const std::string& bytes = counting_bytes<uint8_t>()) const {
    return write("typed.nrrd", "NRRD0005\ntype: uint8\nencoding: raw\n" + fields + "\n\n" + bytes);
  }

  std::string save_with_teem(const std::string& name, int type, const NrrdEncoding* encoding) const {
    Nrrd* const scan = nrrdNew();
    const size_t sizes[] = {10, 3, 4};
    nrrdAlloc_nva(scan, type, 3, sizes);
    for (int i = 0; i < scan_voxels; ++i) nrrdDInsert[type](scan->data, i, i + 1);
    NrrdIoState* const state = nrrdIoStateNew();
    state->encoding = encoding;
    EXPECT_EQ(nrrdSave(path(name).c_str(), scan, state), 0);
    nrrdIoStateNix(state);
    nrrdNuke(scan);
    return path(name);
  }

  using NiftiImage = std::unique_ptr<nifti_image, void (*)(nifti_image*)>;

  static NiftiImage nifti(int type = NIFTI_TYPE_INT16, const std::string& bytes = counting_bytes<int16_t>(),
                          int volumes = 1) {
    const int64_t sizes[] = {volumes > 1 ? 4 : 3, 10, 3, 4, volumes, 1, 1, 1};
    NiftiImage image(nifti_make_new_nim(sizes, type, 1), nifti_image_free);
    bytes.copy(static_cast<char*>(image->data), bytes.size());
    return image;
  }

  std::string save(const NiftiImage& image, const std::string& name) const {
    nifti_set_filenames(image.get(), path(name).c_str(), 0, 1);
    nifti_image_write(image.get());
    return path(name);
  }
};

TEST_F(ScanFiles, FromTeemHaveEveryTypeAndEncoding) {
  for (int type = nrrdTypeChar; type <= nrrdTypeDouble; ++type)
    expect_counting(read_grid(save_with_teem("a.nrrd", type, nrrdEncodingRaw)));
  for (const NrrdEncoding* encoding :
       {nrrdEncodingRaw, nrrdEncodingAscii, nrrdEncodingHex, nrrdEncodingGzip, nrrdEncodingBzip2}) {
    SCOPED_TRACE(encoding->name);
    if (encoding->available() == 0) continue;
    for (const char* name : {"b.nrrd", "b.nhdr"})
      expect_counting(read_grid(save_with_teem(name, nrrdTypeShort, encoding)));
  }
}

TEST_F(ScanFiles, InNrrdMayBeDetachedSplitAndPadded) {
  const std::string bytes = counting_bytes<int16_t>(true);
  const std::string header = "NRRD0004\ntype: short\ndimension: 3\nsizes: 10 3 4\nendian: big\nencoding: raw\n";
  write("padded", "title\nabc" + bytes);
  for (size_t z = 0; z < 4; ++z) write(fmt::format("slices/{:02}", 7 - 2 * z), bytes.substr(z * 60, 60));
  for (const char* fields :
       {"line skip: 1\nbyte skip: 3\ndata file: padded\n", "byte skip: -1\ndata file: padded\n",
        "data file: slices/%02d 7 1 -2\n", "data file: LIST\nslices/07\nslices/05\nslices/03\nslices/01\n"})
    expect_counting(read_grid(write("a.nhdr", header + fields)));
  for (const std::string& text : text_variants(header + "byte skip: 9\ndata file: padded\n"))
    expect_counting(read_grid(write("b.nhdr", text)));
  EXPECT_THAT(refusal(write("c.nhdr", header + "data file: slices/%02d 1 4 1\n")), mentions("c.nhdr", "slices/02"));
  EXPECT_THAT(refusal(write("d.nhdr", header + "data file: %d%s%s%s%n 1 4 1\n")), mentions("d.nhdr"));
}

TEST_F(ScanFiles, InNrrdArePlacedByDirectionsSpacingsOrExtents) {
  const std::string shape = "dimension: 3\nsizes: 10 3 4\n";
  const VolumeContents oriented =
      read(nrrd(shape + "space: RAS\nspace directions: (0,2,0) (-3,0,0) (0,1,4)\nspace origin: (5,6,7)"));
  EXPECT_TRUE(places(oriented.chosen.at(0), {1, 2, 3}, {-1, 11, 19}));
  EXPECT_THAT(orientation_numbers(oriented.orientation), ElementsAre(0, 0, 1, 0, 1, 0));
  EXPECT_TRUE(places(read_grid(nrrd(shape + "spacings: 2 -3 4")), {1, 2, 3}, {2, -6, 12}));
  EXPECT_TRUE(places(read_grid(nrrd(shape + "spacings: 2 2 2\naxis mins: 10 10 10\ncenters: cell node ???")), {0, 0, 0},
                     {11, 10, 11}));
  EXPECT_TRUE(places(read_grid(nrrd(shape + "axis mins: 0 0 0\naxis maxs: 20 8 12\ncenters: cell node node")),
                     {9, 2, 3}, {19, 8, 12}));
  EXPECT_THAT(refusal(nrrd(shape + "space: RAS\nspace directions: (1,0,0) (2,0,0) (0,0,1)")),
              mentions("typed.nrrd", "parallel"));
}

TEST_F(ScanFiles, InNrrdMayHaveOtherAxes) {
  const VoxelGrid color = read_grid(nrrd("dimension: 4\nsizes: 3 10 2 2\nkinds: RGB-color space space space"), "color");
  EXPECT_EQ(value_at(color, {9, 0, 1}, 2), 3 * 29 + 3);
  const VoxelGrid planar =
      read_grid(nrrd("dimension: 4\nsizes: 10 2 2 3\nkinds: space space space 3-vector"), "vector");
  EXPECT_EQ(value_at(planar, {9, 0, 1}, 2), 80 + 30);
  EXPECT_EQ(value_at(read_grid(nrrd("dimension: 4\nsizes: 3 10 2 2"), "vector"), {1, 0, 0}, 1), 5);

  const VoxelGrid image = read_grid(nrrd("dimension: 2\nsizes: 10 12\nspacings: 2 8"));
  EXPECT_TRUE((image.dense_size == Vec3i{10, 12, 1}));
  EXPECT_TRUE(places(image, {1, 1, 1}, {2, 8, 4}));

  expect_counting(read_grid(nrrd("dimension: 4\nsizes: 10 3 4 2", counting_bytes<uint8_t>(false, 240))));
  load(path("typed.nrrd"));
  EXPECT_THAT(warnings(), ElementsAre(mentions("typed.nrrd", "first of 2 volumes")));
  EXPECT_EQ(value_at(read_grid(nrrd("dimension: 4\nsizes: 2 10 3 2\nkinds: list space space space")), {1, 1, 1}),
            2 * 41 + 1);
  EXPECT_THAT(refusal(nrrd("dimension: 1\nsizes: 120")), mentions("typed.nrrd", "spatial axes"));
}

TEST_F(ScanFiles, InNiftiHaveEveryForm) {
  for (const char* name : {"a.nii", "b.nii.gz", "c.hdr", "d.img", "e.img.gz"}) {
    SCOPED_TRACE(name);
    const VolumeContents contents = read(save(nifti(), name));
    EXPECT_TRUE(is_of_kind(path(name), FormatKind::Volume));
    expect_counting(contents.chosen.at(0));
    EXPECT_THAT(orientation_numbers(contents.orientation), ElementsAre(0, 0, 1, 0, 1, 0));
    EXPECT_THAT(warned, IsEmpty());
  }
  EXPECT_FALSE(find_format(write("sky.hdr", "#?RADIANCE\n")));
  std::filesystem::remove(path("c.img"));
  EXPECT_THAT(refusal(path("c.hdr")), mentions("c.hdr", "missing"));

  save(nifti(NIFTI_TYPE_INT16, ""), "b.nii");  // must not be taken for its gzipped namesake
  expect_counting(read_grid(path("b.nii.gz")));
  expect_counting(read_grid(save(nifti(NIFTI_TYPE_FLOAT64, counting_bytes<double>()), "f.nii")));
  expect_counting(read_grid(save(nifti(NIFTI_TYPE_UINT8, counting_bytes<uint8_t>(false, 240), 2), "g.nii")));
  load(path("g.nii"));
  EXPECT_THAT(warnings(), ElementsAre(mentions("g.nii", "first of 2 volumes")));
  const VoxelGrid color =
      read_grid(save(nifti(NIFTI_TYPE_RGB24, counting_bytes<uint8_t>(false, 360)), "h.nii"), "color");
  EXPECT_EQ(value_at(color, {9, 0, 1}, 1), 3 * 39 + 2);
  EXPECT_THAT(refusal(save(nifti(NIFTI_TYPE_COMPLEX64), "i.nii")), mentions("i.nii", "COMPLEX64"));
}

TEST_F(ScanFiles, InNifti2MayHaveEitherByteOrder) {
  for (const bool is_big_endian : {false, true}) {
    nifti_2_header header{};
    ASSERT_EQ(nifti_convert_nim2n2hdr(nifti().get(), &header), 0);
    std::memcpy(header.magic, "n+2\0\r\n\032\n", sizeof(header.magic));
    header.vox_offset = sizeof(header) + 4;
    if (is_big_endian) swap_nifti_header(&header, 2);
    const std::string start(reinterpret_cast<const char*>(&header), sizeof(header));
    expect_counting(read_grid(write("a.nii", start + std::string(4, '\0') + counting_bytes<int16_t>(is_big_endian))));
  }
}

TEST_F(ScanFiles, InNiftiAreScaledAndPlacedByTheBestForm) {
  const NiftiImage image = nifti();
  image->scl_slope = -2;
  image->scl_inter = 100;
  image->dx = 2, image->dy = 3, image->dz = 4;
  const VoxelGrid plain = read_grid(save(image, "a.nii"));
  EXPECT_EQ(value_at(plain, {9, 2, 3}), -140);
  EXPECT_EQ(value_at(plain, {10, 2, 3}), 0);
  EXPECT_TRUE(places(plain, {1, 1, 1}, {2, 3, 4}));

  image->qform_code = NIFTI_XFORM_SCANNER_ANAT;
  image->quatern_d = std::sqrt(0.5);  // a quarter turn about z
  image->qfac = -1;
  image->qoffset_x = 10;
  EXPECT_TRUE(places(read_grid(save(image, "a.nii")), {1, 1, 1}, {7, 2, -4}));

  image->sform_code = NIFTI_XFORM_MNI_152;
  image->sto_xyz = {{{0, 0, 5, 1}, {6, 0, 0, 2}, {0, 7, 0, 3}, {0, 0, 0, 1}}};
  EXPECT_TRUE(places(read_grid(save(image, "a.nii")), {1, 2, 3}, {16, 8, 17}));
}

TEST_F(ScanFiles, HaveValuesThatAreNotFiniteRepairedAndCounted) {
  const float values[] = {NAN, -INFINITY, 2e30f, -5};
  const VoxelGrid grid = read_grid(save(nifti(NIFTI_TYPE_FLOAT32, std::string(bytes_of<float>(values))), "a.nii"));
  EXPECT_EQ(grid.channels[0].total(), -5);
  EXPECT_THAT(warned, ElementsAre(mentions("a.nii", "3 NaN or infinite")));
}

TEST_F(ScanFiles, ThatAreRawAreDescribedByNameOrByFlags) {
  expect_counting(read_grid(write("head_10x3x4_int16.raw", counting_bytes<int16_t>())));
  expect_counting(read_grid(write("Float-Head10X3X4.RAW", counting_bytes<float>())));
  expect_counting(read_grid(write_gzip("head_10x3x4_uint64.raw.gz", counting_bytes<uint64_t>())));
  EXPECT_EQ(value_at(read_grid(write("1x1x1_float16.raw", "\x01\xc1")), {}), -2.501953125f);
  EXPECT_EQ(value_at(read_grid(write("1x1x1_int8.raw", "\xfe")), {}), -2);

  const RawLayout flags{.size = scan_size, .type = "int32", .spacing = {1, 2, 3}, .is_big_endian = true, .offset = 3};
  const VoxelGrid grid = read_grid(write("wrong_5x5x5_uint8.raw", "abc" + counting_bytes<int32_t>(true)), "", flags);
  expect_counting(grid);
  EXPECT_TRUE(places(grid, {2, 2, 2}, {2, 4, 6}));

  EXPECT_THAT(refusal(write("bare.raw", "a")), mentions("bare.raw", "--raw-size", "--raw-type"));
  EXPECT_THAT(refusal(path("bare.raw"), "", {.size = scan_size, .type = "int7"}), mentions("\"int7\"", "uint16"));
  EXPECT_THAT(refusal(write("0x1x1_uint8.raw", "")), mentions("0x1x1_uint8.raw", "out of range"));
  for (const size_t size : {239, 241}) {
    const std::string bytes(size, 'a');
    for (const std::string& file : {write("10x3x4_int16.raw", bytes), write_gzip("10x3x4_int16.raw.gz", bytes)})
      EXPECT_THAT(refusal(file), mentions(file, "240 bytes", fmt::format("has {}", size)));
  }
}

TEST_F(ScanFiles, ThatClaimMoreThanTheyHoldAreRefusedBeforeAllocating) {
  for (const std::string encoding : {"raw", "ascii", "hex", "gzip", "bzip2"}) {
    const std::string header = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 10000 10000 10000\nencoding: " + encoding;
    EXPECT_THAT(refusal(write("a.nrrd", header + "\n\n12")), mentions("a.nrrd", "1000000000000")) << encoding;
  }
  std::string bytes = read_file(save(nifti(), "a.nii"));
  const int16_t sizes[] = {10000, 10000, 10000};
  bytes.replace(offsetof(nifti_1_header, dim) + sizeof(int16_t), sizeof(sizes), bytes_of<int16_t>(sizes));
  for (const std::string& file :
       {write("b.nii", bytes), write_gzip("c.nii.gz", bytes), write_gzip("10000x10000x10000_int16.raw.gz", bytes)})
    EXPECT_THAT(refusal(file), mentions(file, "2000000000000 bytes"));
}

TEST_F(ScanFiles, ThatAreCutShortAreRefusedInSilence) {
  for (const std::string& file :
       {save(nifti(), "a.nii"), save(nifti(), "b.nii.gz"), save_with_teem("a.nrrd", nrrdTypeShort, nrrdEncodingRaw),
        save_with_teem("b.nrrd", nrrdTypeShort, nrrdEncodingGzip)}) {
    const uintmax_t whole = std::filesystem::file_size(file);
    for (const uintmax_t size : {whole - 12, whole / 2, uintmax_t{20}, uintmax_t{0}}) {
      std::filesystem::resize_file(file, size);
      testing::internal::CaptureStderr();
      const std::string message = refusal(file);
      EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
      EXPECT_THAT(message, mentions(file)) << size;
    }
  }
}

}  // namespace
}  // namespace sundog
