"""Scans of each format, against SimpleITK and the formats' own readers."""

import json
import shutil
from pathlib import Path

import cv2
import mrcfile
import nibabel
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
import tifffile
from pydicom import uid

import sundog

FIXTURES = Path(__file__).parent.parent / "formats/volume/fixtures"
RANDOM = np.random.default_rng(7)
VOXELS = RANDOM.integers(-1000, 3000, (6, 7, 9)).astype(np.int16)
TURN = np.linalg.qr(RANDOM.normal(size=(3, 3)))[0]
TURN *= np.linalg.det(TURN)
DIRECTIONS = {"plain": np.eye(3), "flipped": np.diag([-1.0, 1, -1]), "oblique": TURN}


@pytest.fixture
def read(run):
    """The voxels as [z, y, x], the matrix from indices to the world, and the warnings."""

    def read(*words):
        warnings = run("convert", "--quiet", *words, "read.nrrd")
        return *arrays_of(sitk.ReadImage("read.nrrd")), warnings

    return read


@pytest.fixture
def picture(run):
    def render(*words, size="96x96", output="out.png"):
        run("render", *words, "--size", size, "--spp=1", "--filter=box", "--device=cpu", "-o", output)
        return cv2.imread(output, cv2.IMREAD_UNCHANGED)[..., ::-1]

    return render


def arrays_of(image):
    axes = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    return sitk.GetArrayFromImage(image), np.c_[axes, image.GetOrigin()]


def image_of(voxels, direction=TURN):
    image = sitk.GetImageFromArray(voxels)
    image.SetSpacing([0.5, 0.75, 2])
    image.SetOrigin([-20, 31, 7])
    image.SetDirection(direction.ravel().tolist())
    return image


def assert_same(got, wanted):
    np.testing.assert_array_equal(got[0], wanted[0])
    np.testing.assert_allclose(got[1], wanted[1], atol=2e-4)


def dicom(voxels, series="1.2.3", **more):
    made = pydicom.Dataset()
    made.file_meta = pydicom.dataset.FileMetaDataset()
    made.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    made.SOPClassUID, made.Modality, made.SeriesInstanceUID = uid.CTImageStorage, "CT", series
    made.PatientName, made.PatientID = "Quixote^Zebedee", "X4711"
    made.set_pixel_data(voxels, "RGB" if voxels.dtype == np.uint8 else "MONOCHROME2", 8 * voxels.itemsize)
    for key, value in more.items():
        setattr(made, key, value)
    return made


def write_series(folder, voxels=VOXELS, direction=TURN, heights=None, tilt=0, slopes=None, **more):
    """With names and numbers in no order. Returns the matrix."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    step = 2 * direction[:, 2] + tilt * direction[:, 1]
    for z, number in enumerate(RANDOM.permutation(len(voxels))):
        position = [-20, 31, 7] + step * (z if heights is None else heights[z])
        made = dicom(voxels[z], InstanceNumber=int(number), PixelSpacing=[0.75, 0.5], RescaleIntercept=-24, **more)
        made.ImagePositionPatient = position.round(6).tolist()
        made.ImageOrientationPatient = direction.T.ravel()[:6].round(8).tolist()
        made.RescaleSlope = 2 if slopes is None else slopes[z]
        made.save_as(Path(folder, f"IM{len(list(Path(folder).iterdir()))}-{number}"), enforce_file_format=True)
    return np.c_[direction[:, 0] * 0.5, direction[:, 1] * 0.75, step, [-20, 31, 7]]


def simple_itk_series(folder):
    return arrays_of(sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder))))


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_generated_files_equal_simple_itks(read, direction):
    write_series("series", direction=DIRECTIONS[direction])
    assert_same(read("series"), simple_itk_series("series"))
    assert_same(read(next(Path("series").iterdir())), simple_itk_series("series"))
    image = image_of(VOXELS, DIRECTIONS[direction])
    for name, is_packed in [("a.mha", False), ("b.mha", True), ("c.mhd", False), ("d.mhd", True), ("e.nii.gz", True)]:
        sitk.WriteImage(image, name, is_packed)
        assert_same(read(name), arrays_of(image))


def test_the_public_files_equal_their_readers(read, data):
    scans = data / "scans"
    for folder in ["CT5N", "phantom"]:
        assert_same(read(scans / "dicom" / folder), simple_itk_series(scans / "dicom" / folder))
    for file in scans.glob("dicom/*.dcm"):
        voxels, matrix = arrays_of(sitk.ReadImage(file))
        matrix[:, 2] *= pydicom.dcmread(file).SliceThickness  # SimpleITK gives one slice a thickness of 1
        assert_same(read(file), (voxels, matrix))
    for file in [*scans.glob("metaimage/Head*.mhd"), *scans.glob("vtk/*"), scans / "nifti/aorta.nii.gz"]:
        assert_same(read(file), arrays_of(sitk.ReadImage(file)))
    for file in scans.glob("mrc/*.map*"):
        with mrcfile.open(file) as truth:
            voxels, matrix, _ = read(file)
            np.testing.assert_array_equal(voxels, truth.data)
            order = [truth.header[name] - 1 for name in ("mapc", "mapr", "maps")]
            np.testing.assert_allclose(
                np.linalg.norm(matrix[:, :3], axis=0), np.take(truth.voxel_size.item(), order), 1e-5
            )
            assert np.abs(matrix[:, :3]).argmax(axis=0).tolist() == order
    np.testing.assert_array_equal(
        read(scans / "tiff/4D-series.ome.tif", "--frame=3")[0], tifffile.imread(scans / "tiff/4D-series.ome.tif")[3]
    )
    tiled = scans / "tiff/shapes_tiled_multi.tif"
    np.testing.assert_array_equal(read(tiled)[0], sitk.GetArrayFromImage(sitk.ReadImage(tiled))[..., :3])


def test_a_rendered_slice_has_each_voxel_at_its_place(picture):
    matrix = write_series("series")
    for index in [(0, 0, 0), (8, 2, 5), (3, 6, 1)]:
        point = matrix @ [*index, 1]
        place = ",".join(map(str, point))
        flags = ["--mode=slice", "--flat", f"--slice-point={place}", f"--target={place}", "--ortho=1e-5"]
        shown = picture("series", *flags, "--range=-2100,6000", size="1x1", output="out.pfm")
        assert shown[0, 0, 0] * 8100 - 2100 == pytest.approx(2 * VOXELS[index[::-1]] - 24, abs=2)


def test_tilt_and_each_slices_scale_are_kept(read):
    slopes = [1, 0.5, 3, 1, 1, 2]
    matrix = write_series("series", tilt=0.7, slopes=slopes)
    assert_same(read("series"), (VOXELS * np.reshape(slopes, (-1, 1, 1)) - 24, matrix))


def test_a_missing_slice_is_reported_and_leaves_the_others_in_place(read):
    matrix = write_series("series", heights=[0, 1, 2, 4, 5, 6])
    voxels, got, warnings = read("series")
    assert "missing or unevenly spaced" in warnings
    assert_same((np.delete(voxels, 3, axis=0), got), (2 * VOXELS - 24, matrix))
    np.testing.assert_allclose(voxels[3], VOXELS[2] + VOXELS[3] - 24, atol=0.01)


def test_frames_in_one_file_are_sorted_and_repeats_are_time(read, info):
    def item(**values):
        made = pydicom.Dataset()
        made.update(values)
        return [made]

    order = RANDOM.permutation(6)
    made = dicom(VOXELS[order], SOPClassUID=uid.EnhancedCTImageStorage)
    made.SharedFunctionalGroupsSequence = item(
        PlaneOrientationSequence=item(ImageOrientationPatient=[0, 1, 0, 0, 0, -1]),
        PixelMeasuresSequence=item(PixelSpacing=[3, 2]),
        PixelValueTransformationSequence=item(RescaleSlope=1, RescaleIntercept=5),
    )
    made.PerFrameFunctionalGroupsSequence = [
        item(PlanePositionSequence=item(ImagePositionPatient=[-4 * int(z), 0, 9]))[0] for z in order
    ]
    made.compress(uid.RLELossless)
    made.save_as("one.dcm", enforce_file_format=True)
    assert_same(read("one.dcm"), (VOXELS + 5, [[0, 0, -4, 0], [2, 0, 0, 0], [0, -3, 0, 9]]))

    for moment in [2, 0, 1]:
        write_series("beats", VOXELS + moment, TemporalPositionIdentifier=moment)
    assert info("beats")["grids"][0]["frames"] == 3
    np.testing.assert_array_equal(read("beats", "--frame=2")[0], 2 * (VOXELS + 2) - 24)


def test_several_series_are_listed_and_no_patient_is_named(run, read, info):
    write_series("Quixote/a", series="1.2.3", SeriesNumber=2, SeriesDescription="arterial")
    write_series("Quixote/b", VOXELS[:4], series="1.2.4", SeriesNumber=5, SeriesDescription="for Zebedee")
    message = run("info", "Quixote", status=1)
    assert '--series from 0 "arterial" (CT, 9 x 7 x 6), 1 (CT, 9 x 7 x 4)' in message
    assert len(read("Quixote", "--series=1")[0]) == 4 and len(read("Quixote", "--series=arterial")[0]) == 6
    run("render", "Quixote", "--series=1", "--size=8x8", "--spp=1", "--aov=object-id", "-o", "a.exr")
    written = b"".join(file.read_bytes() for file in Path().glob("a.*"))
    assert b'"objects"' in written and not any(word in written for word in [b"Quixote", b"Zebedee", b"X4711"])
    assert info(*Path("Quixote/a").iterdir())["media"] == 1
    run("batch", "Quixote", "-o", "set", "--views=1", "--size=8x8", "--spp=1")
    assert len(list(Path("set").glob("*/transforms.json"))) == 2


def test_tiff_stacks_equal_tifffiles(read, info):
    cube = RANDOM.integers(0, 60000, (2, 5, 3, 20, 35)).astype(np.uint16)
    sizes = {"PhysicalSizeX": 0.2, "PhysicalSizeY": 0.3, "PhysicalSizeZ": 1500, "PhysicalSizeZUnit": "nm"}
    names = {"Channel": {"Name": ["DAPI", "GFP", "RFP"]}}
    tifffile.imwrite("a.ome.tif", cube, metadata={"axes": "TZCYX", **sizes, **names}, tile=(16, 16), compression="zlib")
    tifffile.imwrite(
        "b.ome.tif", cube.transpose(2, 0, 1, 3, 4), metadata={"axes": "CTZYX", **sizes}, bigtiff=True, byteorder=">"
    )
    hyperstack = {
        "imagej": True,
        "resolution": (5, 1 / 0.3),
        "metadata": {"axes": "TZCYX", "spacing": 1.5, "unit": "um"},
    }
    tifffile.imwrite("c.tif", cube, **hyperstack)
    tifffile.imwrite("d.tif", cube, truncate=True, **hyperstack)
    for name, channel in [
        ("a.ome.tif", "GFP"),
        ("b.ome.tif", "channel1"),
        ("c.tif", "channel1"),
        ("d.tif", "channel1"),
    ]:
        assert_same(read(name, "--grid", channel, "--frame=1"), (cube[1, :, 1], np.diag([0.2, 0.3, 1.5, 0])[:3]))
        assert info(name)["grids"][0]["units"] == "um"
    Path("slices").mkdir()
    for z in range(12):
        tifffile.imwrite(f"slices/z{z}.tif", np.float32(VOXELS[z % 6] + z))
    np.testing.assert_array_equal(read("slices")[0][10], VOXELS[4] + 10)
    Path("slices/z7.tif").unlink()
    assert "may be missing" in read("slices")[2]


def test_arrays_and_maps_equal_their_writers(read):
    for name, array in [("c.npy", VOXELS), ("f.npy", np.asfortranarray(VOXELS)), ("b.npy", VOXELS.astype(">f8"))]:
        np.save(name, array)
        np.testing.assert_array_equal(read(name)[0], VOXELS)
    np.save("t.npy", np.asfortranarray([VOXELS, VOXELS + 1]))
    np.testing.assert_array_equal(read("t.npy", "--frame=1")[0], VOXELS + 1)
    with mrcfile.new("a.mrc", VOXELS.astype(">i2")) as made:
        made.voxel_size, made.header.origin = (2, 3, 4), (5, 6, 7)
    assert_same(read("a.mrc"), (VOXELS, np.c_[np.diag([2, 3, 4]), [5, 6, 7]]))
    sitk.WriteImage(image_of(VOXELS, np.eye(3)), "a.vtk")
    assert_same(read("a.vtk"), arrays_of(image_of(VOXELS, np.eye(3))))


@pytest.mark.parametrize("file", sorted(path.name for path in FIXTURES.glob("vtk_*")))
def test_what_vtk_wrote_has_its_values(read, file):
    """The fixtures' README says what they hold."""
    axes = np.diag([0.5, 2, 3]) if file.endswith(".vtk") else np.array([[0, -2, 0], [0.5, 0, 0], [0, 0, 3]])
    origin = [1, 2, 3] + axes @ [2, 0, 0]
    assert_same(read(FIXTURES / file, "--grid=heat"), (np.arange(24).reshape(2, 3, 4) - 5, np.c_[axes, origin]))
    cells = np.arange(18).reshape(1, 2, 3, 3) / 4, np.c_[axes, origin + axes @ [0.5, 0.5, 0.5]]
    assert_same(read(FIXTURES / file, "--grid=flow"), cells)


def test_a_file_that_is_cut_short_is_refused(run):
    np.save("a.npy", VOXELS)
    mrcfile.write("a.mrc", VOXELS)
    tifffile.imwrite("a.tif", VOXELS)
    dicom(np.tile(VOXELS[0], (4, 4))).save_as("a.dcm", enforce_file_format=True)
    for name in ["a.mha", "a.vtk"]:
        sitk.WriteImage(image_of(VOXELS, np.eye(3)), name, True)
    shutil.copy(FIXTURES / "vtk_zlib.vti", "a.vti")
    for file in list(Path().glob("a.*")):
        whole = file.read_bytes()
        for share in [0, 0.1, 0.5, 0.85]:
            file.write_bytes(whole[: int(share * len(whole))])
            assert file.name in run("convert", file, "out.vdb", status=1), share


def test_confinement_holds_for_slices_and_data_files(run):
    write_series("home/series")
    sitk.WriteImage(image_of(VOXELS), "a.mhd")
    Path("home/a.mhd").write_text(Path("a.mhd").read_text().replace("a.raw", "../a.raw"))
    run("info", "home/series", "--confine=home")
    Path("home/series/link").symlink_to(Path("a.raw").resolve())
    for name in ["home/series", "home/a.mhd"]:
        assert "outside --confine" in run("info", name, "--confine=home", status=1)


def test_time_is_a_sequence_with_one_look(run, picture):
    nibabel.save(nibabel.Nifti1Image(np.ones((4, 4, 4, 1), np.float32) * [1.5, 2.5, 4.5], np.eye(4)), "t.nii.gz")
    run("render", "t.nii.gz", "--frames=0-2", "--mode=slice", "--flat", "--size=4x4", "-o", "f.#.pfm")
    shown = [cv2.imread(f"f.{frame}.pfm", cv2.IMREAD_UNCHANGED)[2, 2, 0] for frame in range(3)]
    assert shown == pytest.approx([0, 1 / 3, 1], abs=1e-3)
    assert "no frame 3" in run("render", "t.nii.gz", "--frames=3", "-o", "f.#.png", status=1)


def test_channels_add_up_in_their_colours(picture):
    cube = np.zeros((3, 2, 4, 8), np.uint8)
    cube[:, 0, :, :5], cube[:, 1, :2, 3:] = 200, 90
    tifffile.imwrite("a.tif", cube, imagej=True, metadata={"axes": "ZCYX"})
    shown = picture("a.tif", "--mode=slice", "--flat", "--slice=z", "--channels=0:red,1:blue", size="64x32")
    assert [shown[y, x].tolist() for y, x in [(4, 4), (4, 32), (4, 60), (28, 60)]] == [
        [255, 0, 0],
        [255, 0, 255],
        [0, 0, 255],
        [0, 0, 0],
    ]


def test_left_is_on_the_stated_side_in_every_file(picture, data):
    flags = ["--mode=slice", "--flat"]
    for plane in ["z", "axial", "coronal", "0,-1,0"]:
        first, *others = (
            picture(file, *flags, f"--slice={plane}") for file in sorted(data.glob("../cases/inputs/left_*"))
        )
        assert len(others) == 2 and all(np.abs(first.astype(int) - other).max() <= 1 for other in others)
    file = data / "../cases/inputs/left_ras.nii.gz"
    bare = picture(file, *flags, "--slice=axial", "--no-marks")
    assert bare[:, 48:].sum() > 1.5 * bare[:, :48].sum() and b"LARP" in Path("out.png").read_bytes()
    mirrored = picture(file, *flags, "--slice=axial", "--no-marks", "--convention=neurological")
    assert mirrored[:, :48].sum() > 1.5 * mirrored[:, 48:].sum() and b"RALP" in Path("out.png").read_bytes()


def test_the_scale_bar_has_its_length(picture):
    sitk.WriteImage(image_of(np.zeros((2, 200, 300), np.int16), np.eye(3)), "a.nrrd")  # 150 mm wide, so the bar is 20
    shown = picture("a.nrrd", "--mode=slice", "--flat", "--slice=axial", size="300x300")
    assert (shown[294, :100, 0] == 255).sum() == 40


def test_the_colour_bar_matches_the_picture_and_lies_beside_it(picture):
    np.save("a.npy", np.broadcast_to(np.linspace(0, 1, 32, dtype=np.float32)[:, None], (2, 32, 64)))
    shown = picture(
        "a.npy",
        "--mode=slice",
        "--flat",
        "--slice=z",
        "--color-bar",
        "--exposure=-1",
        "--colormap=viridis",
        size="240x120",
    )
    width = np.argmax((shown[60] == 19).all(axis=1))  # the legend's grey
    assert 150 < width < 220 and shown[60 - width // 4 + 1 : 60 + width // 4 - 1, :width].any(axis=2).all()
    rows = np.nonzero(shown[:, 5].any(axis=1))[0]
    bar = shown[24:96, width + 10]
    np.testing.assert_allclose([bar[0], bar[-1]], [shown[rows[1], 5], shown[rows[-2], 5]], atol=3)


def test_every_label_has_its_own_colour(info, picture, data):
    seg, ct = data / "scans/nifti/example_seg.nii.gz", data / "scans/nifti/example_ct.nii.gz"
    image = nibabel.load(seg)
    voxels = np.asarray(image.dataobj)
    [volume] = info(seg)["volumes"]
    colors = {label["value"]: list(bytes.fromhex(label["color"][1:])) for label in volume["labels"]}
    assert list(colors) == np.unique(voxels)[1:].tolist() and len(set(map(tuple, colors.values()))) == len(colors)
    palette = np.zeros((256, 3))
    palette[list(colors)] = list(colors.values())
    unseen = set(colors)
    while unseen:
        z = max(range(voxels.shape[2]), key=lambda z: len(unseen & set(voxels[..., z].flat)))
        unseen -= set(voxels[..., z].flat)
        flags = ["--mode=slice", "--flat", "--no-marks", f"--slice=z={(image.affine @ [0, 0, z, 1])[2]}"]
        wanted = palette[voxels[::-1, ::-1, z].T]
        np.testing.assert_allclose(picture(seg, *flags, size="122x101"), wanted, atol=1)
    under, over = picture(ct, *flags, size="122x101"), picture(ct, seg, *flags, size="122x101")
    np.testing.assert_allclose(over, np.where(wanted.any(axis=2, keepdims=True), (under + wanted) / 2, under), atol=2)


def test_labels_are_recognised_chosen_and_never_interpolated(info, picture, data):
    file = data / "../cases/inputs/labels_1_9.nii.gz"
    assert [label["value"] for label in info(file)["volumes"][0]["labels"]] == [1, 9]
    shown = picture(file, "--mode=slice", "--flat", "--no-marks", "--labels=1:red,9:blue:0.4")
    assert {tuple(color) for color in shown.reshape(-1, 3)} == {(0, 0, 0), (255, 0, 0), (0, 0, 102)}
    assert info(file, "--labels=all,9:0")["instances"] == 1 and info(file, "--as=fog")["instances"] == 0
    for name in [
        "nifti/example_mr_sm.nii.gz",
        "vtk/ironProt.vtk",
        "metaimage/HeadMRVolume.mhd",
        "nifti/example_ct.nii.gz",
    ]:
        assert "labels" not in info(data / "scans" / name)["volumes"][0]


def test_scans_share_a_space_and_stand_upright_beside_a_model(info, picture):
    voxels = np.resize(VOXELS, (40, 8, 4))
    for name in ["a.nii", "a.nrrd"]:
        sitk.WriteImage(image_of(voxels, np.eye(3)), name)
    alone = np.array(info("a.nii")["bounds"])
    np.testing.assert_allclose(info("a.nii", "a.nrrd")["bounds"], alone)
    scene = sundog.Scene("cpu")
    for name in ["a.nii", "a.nrrd"]:
        scene.add(name)
    scene.save("world.json")
    np.testing.assert_allclose(info("world.json")["bounds"], alone)

    upright = np.sort(alone[:, [0, 2, 1]] * [-1, 1, 1], axis=0)
    Path("dot.obj").write_text("v -19 50 -33\nv -19.1 50 -33\nv -19 50.1 -33\nf 1 2 3\n")
    np.testing.assert_allclose(info("a.nrrd", "dot.obj")["bounds"], upright)
    for version, wanted in [(1, alone), (2, upright)]:
        Path("scene.json").write_text(json.dumps({"version": version, "objects": [{"file": "a.nii"}]}))
        np.testing.assert_allclose(info("scene.json")["bounds"], wanted)
    facts = info("a.nrrd")["grids"][0]
    assert [facts[key] for key in ["dimensions", "spacing", "units", "orientation"]] == [
        [4, 8, 40],
        [0.5, 0.75, 2],
        "mm",
        "LPS",
    ]


def test_a_damaged_header_costs_only_its_own_slice(read):
    write_series("series")
    whole = next(Path("series").iterdir()).read_bytes()
    for length in range(140, len(whole) - VOXELS[0].nbytes - 12, 17):
        Path("series/cut").write_bytes(whole[:length])
        voxels, _, warnings = read("series")
        assert len(voxels) == 6 and '"cut" is not a DICOM file, or its header is damaged' in warnings, length


def test_a_missing_slice_does_not_mix_moments(read):
    for moment in range(3):
        heights = [0, 1, 2, 3, 4, 5] if moment else [0, 1, 3, 4, 5]
        write_series(
            "beats", np.full((len(heights), 2, 2), 100 * moment, np.int16), heights=heights, TriggerTime=moment
        )
    for moment in range(3):
        voxels, _, warnings = read("beats", f"--frame={moment}")
        assert "missing" in warnings and len(voxels) == 6 and np.allclose(voxels, 200 * moment - 24)


def test_tiff_axes_and_folders_are_what_their_writers_mean(read, run):
    cube = RANDOM.integers(0, 60000, (2, 5, 6, 7)).astype(np.uint16)
    tifffile.imwrite("cz.tif", cube, photometric="minisblack", metadata={"axes": "CZYX"})
    tifffile.imwrite("zc.tif", cube.swapaxes(0, 1), photometric="minisblack", metadata={"axes": "ZCYX"})
    Path("slices").mkdir()
    for z in range(5):
        tifffile.imwrite(f"slices/s_z{z}_ch00.ome.tif", cube[1, z])
    for words in [["cz.tif", "--grid=channel1"], ["zc.tif", "--grid=channel1"], ["slices"]]:
        np.testing.assert_array_equal(read(*words)[0], cube[1])
    Path("slices/s_z3_ch00.ome.tif").unlink()
    assert "may be missing" in read("slices")[2]
    tifffile.imwrite("slices/s_z0_ch01.ome.tif", cube[0, 0])
    assert "two numbers vary" in run("info", "slices", status=1)


def test_a_label_map_may_start_empty(run):
    voxels = np.zeros((8, 8, 8, 2), np.uint8)
    voxels[1:7, 1:7, 1:7, 1] = 3
    nibabel.save(nibabel.Nifti1Image(voxels, np.eye(4)), "a.nii")
    flags = ["--mode=slice", "--flat", "--no-marks", "--labels=3:red", "--size=8x8"]
    run("render", "a.nii", "--frames=0-1", *flags, "-o", "f#.png")
    assert [cv2.imread(f"f{frame}.png")[4, 4].tolist() for frame in range(2)] == [[0, 0, 0], [0, 0, 255]]
