"""Every command and program in the README and the guides is run, in order, in a folder with the files it names."""

import re
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper

import opennpu
from support import ROOT, cli, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
APP = """
import openvino, openvino.opset13 as op
core, x = openvino.Core(), op.parameter([1], openvino.Type.f32)
assert "virtual" in core.get_property("NPU", "FULL_DEVICE_NAME")
core.compile_model(openvino.Model([op.relu(x)], [x]), "NPU").create_infer_request().infer()
"""


@pytest.fixture
def folder(tmp_path):
    ports = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", "length"]) for name in "xy"]
    graph = helper.make_graph([helper.make_node("Tanh", ["x"], ["y"])], "model", ports[:1], ports[1:])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), tmp_path / "model.onnx")
    np.save(tmp_path / "x.npy", np.ones((1, 128), np.float32))
    (tmp_path / "app.py").write_text(APP)
    return tmp_path


def run_line(line, folder):
    if line.startswith("make "):  # These build the project, so CI runs them itself.
        assert line.partition("#")[0].strip() in (ROOT / ".ci/run").read_text()
    elif line != "pip install .":  # That one is in tests/releases.
        command = f'PATH="{Path(sys.executable).parent}:$PATH"\n{line}'
        status = None if "if there is no NPU" in line else int("# exits with 1" in line)
        assert run("bash", "-c", command, cwd=folder, status=status).returncode in (0, 1)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_work_and_its_links_lead_somewhere(page, folder):
    text = page.read_text()
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language == "sh":
            for line in block.splitlines():
                run_line(line, folder)
        elif language == "python" and block.startswith("# test_"):
            (folder / block.split()[1]).write_text(block)
        elif language == "python":
            run(sys.executable, "-c", block, cwd=folder)
        elif language == "json":
            (folder / "example.json").write_text(block)
            opennpu.profile(folder / "example.json")
        elif language in ("toml", "csv"):
            (folder / {"toml": "opennpu.toml", "csv": "laptops.csv"}[language]).write_text(block)
        elif language == "ini":
            (folder / "example.conf").write_text(block)
            cli("properties", "-c", folder / "example.conf", "--virtual", "lunar-lake")
    for target, anchor in re.findall(r"\]\(([^)# ]*)#?([^) ]*)\)", re.sub(r"(?s)```.*?```", "", text)):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        assert not anchor or anchor in anchors_of(linked), f"{target}#{anchor}"


def test_the_architecture_names_every_folder_and_no_missing_file():
    source = ROOT / "src"
    named = set(re.findall(r"`([\w/.]+)`", (ROOT / "docs/architecture.md").read_text()))
    paths = {name for name in named if (source / name.split("/")[0]).is_dir()}
    assert [name for name in paths if not (source / name).exists()] == []
    assert [name for name in named if name.startswith(("tests/", "scripts/")) and not (ROOT / name).exists()] == []
    folders = {"/".join(file.parent.relative_to(source).parts[:2]) for file in source.rglob("*pp")}
    assert folders - paths == set()
