"""The examples in the manual, and the stubs."""

import ast
import importlib.util
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sundog

ROOT = Path(__file__).parents[2]
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if "```python" in page.read_text()]


@pytest.fixture
def named_files(data):
    """Stand-ins for those that the manual names."""
    for folder in ("models", "hdris", "photos"):
        Path(folder).mkdir()
    for name in ("helmet.glb", "mug.glb", "chair.glb", "models/chair.glb", "models/table.glb"):
        shutil.copy(data / "gltf/Duck/glTF-Binary/Duck.glb", name)
    for name in ("sky.hdr", "hdris/a.hdr"):
        shutil.copy(data / "env/noon_grass_1k.hdr", name)
    for name in ("kitchen.jpg", "photos/a.jpg"):
        sundog.render("builtin:cornell", size=8, spp=1).save(name)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_examples_run(page, named_files):
    code = "\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
    code = re.sub(r"range\(1000\)", "range(2)", re.sub(r"spp=\d+", "spp=1", code))
    if not importlib.util.find_spec("torch"):  # NumPy has the few names that the examples use
        code = code.replace(" torch\n", " numpy as torch\n").replace(", device=scene.device", "")
    subprocess.run([sys.executable, "-W", "error", "-c", code], check=True)


@pytest.mark.parametrize("name", ["datasets.md", "product-shots.md"])
def test_commands_run(name, named_files, command):
    text = (ROOT / "docs/guides" / name).read_text().replace("\\\n", "")
    for file, lines in re.findall(r"`(\S+\.jsonl)`[^`]*```json\n(.*?)```", text, re.DOTALL):
        Path(file).write_text(lines)
    lines = re.findall(r"^    sundog (.*)", text, re.MULTILINE)
    assert len(lines) > 3
    for line in lines:
        line = re.sub(r"(--views|--turntable) \d+", r"\1 2", line)
        line = re.sub(r"dataset/chair-\w+", lambda _: str(next(Path("dataset").glob("chair-*"))), line)
        assert "warning" not in command("", *shlex.split(line, comments=True), "--size=16x16", "--spp=1")


def test_the_stub_has_just_what_the_module_has():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    stub = ast.parse(Path(sundog.__file__).with_name("_core.pyi").read_text())
    classes = {node.name: node for node in stub.body if isinstance(node, ast.ClassDef)}
    assert {*classes, "version"} == public(vars(sundog._core))
    for name, node in classes.items():
        members = [
            getattr(member, "name", None) or member.target.id
            for member in node.body
            if not isinstance(member, ast.Expr)
        ]
        assert public(members) == public(vars(getattr(sundog._core, name))), name
