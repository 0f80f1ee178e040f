"""USD, FBX, COLLADA, 3MF and OFF, against their twins in other formats, closed forms and OpenUSD's own bounds."""

import json
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from pxr import Usd, UsdGeom, UsdUtils

import sundog

QUAD = """int[] faceVertexCounts = [4]
int[] faceVertexIndices = [0, 1, 2, 3]
point3f[] points = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "vertex")
uniform token subdivisionScheme = "none"
"""
CUBE = """int[] faceVertexCounts = [4, 4, 4, 4, 4, 4]
int[] faceVertexIndices = [0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5]
point3f[] points = [(-1,-1,-1), (1,-1,-1), (-1,1,-1), (1,1,-1), (-1,-1,1), (1,-1,1), (-1,1,1), (1,1,1)]
"""
FACING = ["--eye=0,0,5", "--target=0,0,0", "--ortho=2"]


@pytest.fixture
def render(run):
    def render(*words, aov=None, size=16, spp=1):
        passes = ["--aov", aov] if aov else []
        run(
            "render",
            *words,
            *passes,
            f"--size={size}x{size}",
            f"--spp={spp}",
            "--filter=box",
            "--device=cpu",
            "-o",
            "o.pfm",
        )
        image = cv2.imread(f"o.{aov}.pfm" if aov else "o.pfm", cv2.IMREAD_UNCHANGED)
        return image[..., ::-1] if image.ndim == 3 else image

    return render


def stage(body, name="a.usda", facts="metersPerUnit = 1"):
    Path(name).write_text(f"#usda 1.0\n(\n{facts}\n)\n{body}\n")
    return name


def textured(file, extra=""):
    return f"""def Mesh "quad" (prepend apiSchemas = ["MaterialBindingAPI"]) {{
{QUAD}
rel material:binding = </paint>
}}
def Material "paint" {{
token outputs:surface.connect = </paint/surface.outputs:surface>
def Shader "surface" {{
uniform token info:id = "UsdPreviewSurface"
color3f inputs:diffuseColor.connect = </paint/map.outputs:rgb>
token outputs:surface
}}
def Shader "map" {{
uniform token info:id = "UsdUVTexture"
asset inputs:file = @{file}@
{extra}
float3 outputs:rgb
}}
}}"""


def assert_same_shape(render, first, second):
    """By their depths from two sides, once each has unit size."""
    for eye in ["2,1,3", "-3,1,-1"]:
        view = ["--normalize", "--camera=none", f"--eye={eye}", "--target=0,0,0", "--ortho=1.5"]
        one, other = (np.minimum(render(*words, *view, aov="depth", size=48), 9) for words in (first, second))
        assert len(np.unique(one)) > 9 and np.mean(np.abs(one - other) > 0.01) < 0.005


def test_each_fbx_matches_its_obj(render, info, data):
    fbx = data / "fbx"
    suzanne = [fbx / "blender_282_suzanne_7400_binary.fbx"], [fbx / "blender_282_suzanne.obj"]
    assert_same_shape(render, *suzanne)
    np.testing.assert_allclose(info(*suzanne[0])["bounds"], info(*suzanne[1])["bounds"], atol=1e-4)
    for frame in [10, 18]:  # of a take that starts at Maya's frame 1
        pair = (
            [fbx / "maya_game_sausage_7500_binary_wiggle.fbx", f"--at={(frame - 1) / 24}"],
            [fbx / f"maya_game_sausage_wiggle_{frame}.obj"],
        )
        assert_same_shape(render, *pair)
        np.testing.assert_allclose(np.multiply(info(*pair[0])["bounds"], 100), info(*pair[1])["bounds"], atol=1e-3)


@pytest.mark.parametrize("name", ["RiggedSimple", "InterpolationTest"])
def test_usd_matches_its_gltf_in_motion(render, data, name):
    [usd], [gltf] = data.glob(f"usd/test_assets/USDZ/{name}/*.usdz"), data.glob(f"gltf/{name}/glTF-Binary/*.glb")
    for seconds in [0.417, 1.2501]:  # at keys, between which the USD file's cubic rotation was baked wrongly
        assert_same_shape(render, [usd, f"--at={seconds}"], [gltf, f"--at={seconds}"])


def test_bounds_equal_openusds(info, data):
    files = [
        *data.glob("usd/test_assets/schemaTests/usdGeom/primitives/all*.usda"),
        *data.glob("usd/pixar/*/pi_pi*.usda"),
    ]
    for file in [*files[:6], stage('def Cone "a" {\ntoken axis = "X"\ndouble height = 6\n}', facts='upAxis = "Z"')]:
        opened = Usd.Stage.Open(str(file))
        for prim in opened.Traverse():
            prim.RemoveProperty("extent")  # which may be out of date
        cache = UsdGeom.BBoxCache(opened.GetStartTimeCode(), ["default"])
        box = cache.ComputeWorldBound(opened.GetPseudoRoot()).ComputeAlignedRange()
        wanted = np.array([box.min, box.max]) * UsdGeom.GetStageMetersPerUnit(opened)
        if UsdGeom.GetStageUpAxis(opened) == "Z":
            wanted = np.sort(wanted[:, [0, 2, 1]] * [1, 1, -1], axis=0)
        np.testing.assert_allclose(
            info(file, "--subdivide=0")["bounds"], wanted, atol=1e-4 * np.ptp(wanted), err_msg=str(file)
        )


def test_subdivision_reaches_the_limit_surface_and_keeps_creases(info):
    # The middle of a cube's face has the limit 68/81.
    assert info(stage(f'def Mesh "a" {{\n{CUBE}}}'))["bounds"][1] == pytest.approx([68 / 81] * 3)
    crease = "int[] creaseIndices = [4, 5, 7, 6, 4]\nint[] creaseLengths = [5]\nfloat[] creaseSharpnesses = [10]\n"
    assert info(stage(f'def Mesh "a" {{\n{CUBE}{crease}}}'))["bounds"][1][2] == pytest.approx(1)


def test_variants_purpose_visibility_and_time(run, info):
    file = stage(
        """def "a" (variants = {string size = "small"}; prepend variantSets = "size") {
variantSet "size" = {
"small" {\ndef Cube "c" {}\n}
"big" {\ndef Cube "c" {\ndouble size = 10\n}\n}
}
def Cube "proxy" {\nuniform token purpose = "proxy"\ndouble size = 99\n}
def Cube "late" {\ntoken visibility.timeSamples = {0: "invisible", 24: "inherited"}\ndouble size = 4\n}
}""",
        facts="metersPerUnit = 1\nendTimeCode = 48",
    )
    assert [info(file, *flags)["bounds"][1][0] for flags in [[], ["--variant=size=big"], ["--at=1"]]] == [1, 5, 2]
    assert "size=big, size=small" in run("info", file, "--variant=huge", status=1)
    run("render", file, "--frames=23-24", *FACING, "--size=8x8", "--spp=1", "--aov=depth", "-o", "f.##.pfm")
    near = [cv2.imread(f"f.{frame}.depth.pfm", cv2.IMREAD_UNCHANGED)[4, 4] for frame in (23, 24)]
    assert near[0] == pytest.approx(near[1] + 1)


def test_textures_keep_their_place_scale_and_bias_in_any_container(render):
    pixels = np.uint8([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]]).repeat(8, 0).repeat(8, 1)
    cv2.imwrite("t.png", pixels[..., ::-1])
    cv2.imwrite("t.1001.png", pixels[..., ::-1])
    tifffile.imwrite("8.tif", pixels, compression="zlib")
    tifffile.imwrite("16.tif", np.moveaxis(pixels, 2, 0) * np.uint16(257), photometric="rgb", planarconfig="separate")
    tifffile.imwrite("32.tif", np.float32(pixels / 255), photometric="rgb")
    scaled = "float4 inputs:scale = (0.5, 0.5, 0.5, 1)\nfloat4 inputs:bias = (0.25, 0.25, 0.25, 0)"
    files = [
        stage(textured(file, scaled), f"{i}.usda")
        for i, file in enumerate(["t.png", "t.<UDIM>.png", "8.tif", "16.tif", "32.tif"])
    ]
    assert UsdUtils.CreateNewUsdzPackage(files[0], "a.usdz")
    for file in [*files, "a.usdz"]:
        np.testing.assert_allclose(
            render(file, *FACING, aov="albedo")[4::8, 4::8], pixels[::8, ::8] / 510 + 0.25, atol=0.01
        )


@pytest.mark.parametrize(
    ("light", "irradiance"),
    [
        ('def DistantLight "l" {\nfloat inputs:intensity = 50000', 50000 * np.pi * np.sin(np.radians(0.265)) ** 2),
        ('def SphereLight "l" {\nfloat inputs:intensity = 8', 8 * np.pi * 0.5**2 / 4),
        ('def DiskLight "l" {\nfloat inputs:exposure = 3', 8 * np.pi * 0.25 / 4.25),
        ('def RectLight "l" {\nbool inputs:normalize = 1\nfloat inputs:width = 0.1\nfloat inputs:height = 0.1', 1 / 4),
        ('def DomeLight "l" {\nfloat inputs:intensity = 2', 2 * np.pi),
    ],
)
def test_lights_give_their_irradiance(render, light, irradiance):
    place = 'double3 xformOp:translate = (0, 0, 2)\nuniform token[] xformOpOrder = ["xformOp:translate"]'
    file = stage(f"{light}\n{place}\n}}")
    Path("paper.json").write_text(
        json.dumps(
            {
                "version": 2,
                "objects": [{"shape": "quad", "rotate": [90, 0, 0], "material": {"type": "diffuse", "color": 1}}],
            }
        )
    )
    shown = render(
        "paper.json", file, "--light-scale=1", "--eye=0,0,1", "--target=0,0,0", "--ortho=0.01", size=4, spp=256
    )
    assert shown.mean() == pytest.approx(irradiance / np.pi, rel=0.015)


def test_instances_share_their_meshes_and_keep_their_colours(info, render):
    file = stage(
        f"""def PointInstancer "points" {{
int[] protoIndices = [0, 0, 0]
point3f[] positions = [(-1, 0, 0), (1, 0, 0), (0, 0, 1)]
int64[] invisibleIds = [2]
color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0), (0, 0, 1)] (interpolation = "vertex")
rel prototypes = </points/one>
def Mesh "one" {{\n{QUAD}}}
}}"""
    )
    assert info(file)["instances"] == 2
    assert render(file, *FACING, aov="albedo")[8, [2, 13]].round(3).tolist() == [[1, 0, 0], [0, 1, 0]]
    copies = "".join(f'def "c{i}" (instanceable = true; references = </one>) {{}}\n' for i in range(50))
    facts = info(stage(f'class "one" {{\ndef Mesh "m" {{\n{QUAD}}}\n}}\n{copies}'))
    assert (facts["triangles"], facts["unique_triangles"]) == (100, 2)


def test_bad_stages_say_what_is_wrong(run, info, monkeypatch):
    assert "a.usda: not a USD file, or a damaged one" in run("info", stage('def Mesh "a" {'), status=1)
    broken = QUAD.replace("[0, 1, 2, 3]", "[0, 1, 2, 9]")
    body = (
        f'def Mesh "a" {{\n{broken}}}\ndef "b" (references = @http://localhost/b.usd@) {{}}\ndef BasisCurves "c" {{}}'
    )
    warnings = " ".join(info(stage(body))["warnings"])
    assert all(words in warnings for words in ["do not fit its points", "b.usd", "BasisCurves"])
    points = "int[] protoIndices = [0]\npoint3f[] positions = [(0,0,0)]\nrel prototypes = </a>"
    assert "copies itself" in run("info", stage(f'def PointInstancer "a" {{\n{points}\n}}'), status=1)
    Path("home").mkdir()
    stage('def Cube "secret" {}', "outside.usda")
    assert "outside --confine" in run(
        "info", stage("", "home/a.usda", "subLayers = [@../outside.usda@]"), "--confine=home", status=1
    )
    monkeypatch.setenv("SUNDOG_PYTHON", "/nowhere/python")
    assert "pip install usd-core" in run("info", "outside.usda", status=1)


def test_3mf_has_its_units_colours_and_parts(render, info):
    corners = "".join(f'<vertex x="{x}" y="0" z="{z}"/>' for x, z in [(-1, -1), (1, -1), (1, 1), (-1, 1)])
    part = f"""<model><resources><m:colorgroup id="1">
    <m:color color="#FF0000"/><m:color color="#0000FFFF"/></m:colorgroup>
    <object id="2" pid="1" pindex="0"><mesh><vertices>{corners}</vertices><triangles>
    <triangle v1="0" v2="1" v3="2"/><triangle v1="0" v2="2" v3="3" p1="1"/></triangles>
    </mesh></object></resources></model>"""
    root = """<model unit="centimeter"><resources><object id="1"><components>
    <component objectid="2" p:path="/3D/part.model" transform="100 0 0 0 100 0 0 0 100 0 0 0"/></components></object>
    </resources><build><item objectid="1"/></build></model>"""
    with zipfile.ZipFile("a.3mf", "w") as archive:
        for name, text in {"_rels/.rels": "<Relationships/>", "3D/3dmodel.model": root, "3D/part.model": part}.items():
            archive.writestr(name, text)
    np.testing.assert_allclose(info("a.3mf")["bounds"], [[-1, -1, 0], [1, 1, 0]])
    assert render("a.3mf", *FACING, aov="albedo")[[13, 2], [13, 2]].round(3).tolist() == [[1, 0, 0], [0, 0, 1]]


def test_the_public_models_load_and_are_refused_when_cut_short(run, info, data):
    for file in [*data.glob("fbx/*.fbx"), *data.glob("dae/*.[dD][aA][eE]"), *data.glob("3mf/*.3mf")]:
        facts = info(file)
        assert facts["triangles"] > 0 or facts["has_camera"], file
        Path(file.name).write_bytes(file.read_bytes()[: file.stat().st_size // 2])
        assert file.name in run("info", file.name, status=1)


def test_python_and_batch_read_them_too(run):
    Path("models").mkdir()
    Path("models/a.off").write_text("OFF\n4 1 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3\n")
    stage('def Sphere "a" {}', "models/b.usda")
    scene = sundog.Scene("cpu")
    for file in Path("models").iterdir():
        scene.add(file)
    run("batch", "models", "-o", "set", "--views=1", "--size=8x8", "--spp=1")
    assert len(list(Path("set").glob("*/transforms.json"))) == 2


def test_off_has_its_colours_and_large_faces(render, info, run):
    ring = "".join(f"{2 * np.cos(i * np.pi / 6)} {2 * np.sin(i * np.pi / 6)} 0 COLOR\n" for i in range(12))
    face = "# the face\n12 " + " ".join(map(str, range(12)))
    for text in [
        f"COFF\n12 1 0\n{ring.replace('COLOR', '255 0 0 255')}{face}",
        f"OFF12 1 0\n{ring.replace('COLOR', '')}{face} 1.0 0 0",
    ]:
        Path("a.off").write_text(text)
        assert info("a.off")["triangles"] == 10 and render("a.off", *FACING, aov="albedo")[8, 8].round(3).tolist() == [
            1,
            0,
            0,
        ]
    for end, cause in [("3 0 1 9", "9 is no count or index"), ("3 0 1", "expected 4 numbers"), ("", "cut short")]:
        Path("a.off").write_text("OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n" + end)
        assert cause in run("info", "a.off", status=1)


@pytest.mark.parametrize(
    "lens",
    [
        "<perspective><yfov>90</yfov></perspective>",
        "<perspective><xfov>90</xfov><aspect_ratio>1</aspect_ratio></perspective>",
        "<orthographic><xmag>200</xmag><ymag>200</ymag></orthographic>",
    ],
)
def test_collada_cameras_see_what_they_state(render, lens):
    Path("a.dae").write_text(f"""<COLLADA><asset><unit meter="0.01"/></asset><library_cameras><camera id="c"><optics>
    <technique_common>{lens}</technique_common></optics></camera></library_cameras><library_visual_scenes>
    <visual_scene id="s"><node><translate> 0 0 200</translate><instance_camera url="#c"/></node></visual_scene>
    </library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>""")
    assert np.count_nonzero(render(stage(f'def Mesh "a" {{\n{QUAD}}}'), "a.dae", aov="depth")) == 8 * 8


def test_points_of_other_types_are_converted_or_left_out(info):
    assert info(stage(f'def Mesh "a" {{\n{QUAD.replace("point3f", "point3d")}}}'))["triangles"] == 2
    facts = info(
        stage('def Mesh "a" {\nint[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\nint points = 7\n}')
    )
    assert facts["triangles"] == 0 and "do not fit its points" in facts["warnings"][0]


def test_instances_keep_the_strength_of_their_bindings(render, data):
    [file] = data.glob("usd/pixar/*/ni_ni_material_binding_resolution.usda")
    shown = render(file, "--azimuth=0", "--elevation=0", aov="albedo", size=64)
    red, green, cyan = (np.all((shown > 0.3) == color, axis=2).sum() for color in [(1, 0, 0), (0, 1, 0), (0, 1, 1)])
    assert np.round(9 * np.array([red, green, cyan]) / (red + green + cyan)).tolist() == [2, 4, 3]  # as OpenUSD binds


def test_a_field_is_placed_by_each_volume_that_names_it(run, info):
    np.save("a.npy", np.ones((2, 2, 2)))
    run("convert", "a.npy", "a.vdb")
    moved = 'double3 xformOp:translate = (10, 0, 0)\nuniform token[] xformOpOrder = ["xformOp:translate"]'
    field = 'def OpenVDBAsset "f" {\nasset filePath = @a.vdb@\ntoken fieldName = "density"\n'
    beside = f'{field}}}\ndef Volume "v" {{\nrel field:density = </f>\n{moved}\n}}'
    within = f'def Volume "v" {{\nrel field:density = </v/f>\n{moved}\n{field}{moved}\n}}\n}}'
    assert [info(stage(body))["bounds"][0][0] for body in (beside, within)] == [9.5, 19.5]


def test_a_variant_is_chosen_inside_an_instance(info):
    stage(
        'def "r" {\ndef Cube "c" (prepend variantSets = "s") {\nvariantSet "s" = {\n"b" {\ndouble size = 8\n}\n}\n}\n}',
        "b.usda",
    )
    file = stage('def "i" (instanceable = true; references = @b.usda@</r>) {}')
    assert [info(file, *flags)["bounds"][1][0] for flags in [[], ["--variant=s=b"]]] == [1, 4]
