"""The wheel itself, a git URL, ONNX Runtime's OpenVINO, and a release that is not served."""

import json
import re
import subprocess
import sys
import zipfile

import pytest

from environments import ROOT, WHOLE_MATRIX, Environment, wheel

INSIDE = ROOT / "tests/releases/inside"
SERVED = "2025.4, 2026.0, 2026.1, 2026.2, 2026.3, 2026.4, 2026.5" if WHOLE_MATRIX else "2025.4, 2026.4, 2026.5"
SAMPLE = ROOT / "tests/formats/block-1-payload-1.blob"


@pytest.mark.whole_matrix
@pytest.mark.xdist_group("git")
def test_an_install_from_a_git_url_works_on_the_release_that_is_there():
    environment = Environment("openvino==2026.3.0")
    as_the_wheel = "-Cbuild-dir=build/wheel"  # Inside pip's own clone. The compiler cache then has most of it.
    environment.install_opennpu(as_the_wheel, f"git+{ROOT.as_uri()}")
    assert environment.versions()["openvino"] == "2026.3.0"
    assert SERVED in environment.run("opennpu", "--version").stdout
    environment.pytest(ROOT / "tests/python/formats/test_formats.py")


@pytest.mark.xdist_group("unserved")
def test_a_release_that_is_not_served():
    environment = Environment("openvino==2025.3.0")
    environment.install_opennpu("--no-deps", wheel())
    compile_model = "import openvino, models; openvino.Core().compile_model(models.add_one(), 'NPU')"
    for words, status in [
        (["python", "-c", "import opennpu; opennpu.core()"], 1),
        (["python", "-c", "import opennpu; opennpu.core('lunar-lake', 'intel')"], 1),
        (["opennpu", "exec", "--virtual", "lunar-lake", "--", "python", "-c", compile_model], 1),
        (["opennpu", "run", SAMPLE], 2),
    ]:
        error = environment.run(*words, status=status, env={"PYTHONPATH": ROOT / "tests/python"}).stderr
        assert SERVED in error
        assert "2025.3.0" in error
    environment.run("opennpu", "check", SAMPLE, "--verify", "--profile", "lunar-lake")
    environment.run("python", "-c", "import opennpu, sys; opennpu.inspect(sys.argv[1])", SAMPLE)


def test_the_wheel_is_manylinux_and_carries_nothing_of_openvino():
    shown = subprocess.check_output([sys.executable, "-m", "auditwheel", "show", wheel()], text=True)
    assert int(re.search(r'platform\s+tag:\s+"manylinux_2_(\d+)_x86_64"', shown)[1]) <= 35
    names = zipfile.ZipFile(wheel()).namelist()
    assert not [name for name in names if "libopenvino" in name or ".libs" in name or name.endswith(".dll")]
    assert "opennpu/lib/opennpu-compiler.exe" in names


@pytest.mark.xdist_group("onnxruntime")
@pytest.mark.parametrize("environment", [["onnxruntime-openvino==1.24.1", "onnx"]], indirect=True, ids=["1.24.1"])
class TestOnnxRuntimesOpenVino:
    def test_onnx_runtime_computes_on_the_virtual_npu_under_intels_plugin(self, environment, tmp_path):
        under = ["opennpu", "exec", "--virtual", "lunar-lake", "--plugin", "intel", "--"]
        environment.run(*under, "python", INSIDE / "onnx_runtime.py", env={"OPENNPU_VIRTUAL_TRACE": tmp_path / "trace"})
        assert "execute" in [json.loads(line)["event"] for line in (tmp_path / "trace").read_text().splitlines()]

    def test_a_program_that_links_it_has_both_plugins(self, environment, tmp_path):
        libraries, program = environment.site / "onnxruntime/capi", tmp_path / "whole_path"
        source, headers = (
            ROOT / "tests/releases/programs/whole_path.cpp",
            ROOT / "build/wheel/openvino-headers/2025.4.1",
        )
        environment.run(
            "c++", source, f"-I{headers}", libraries / "libopenvino.so.2541", f"-Wl,-rpath,{libraries}", "-o", program
        )
        for plugin in ["opennpu", "intel"]:
            under = ["opennpu", "exec", "--virtual", "lunar-lake", "--plugin", plugin, "--"]
            assert (environment.run(*under, program, tmp_path / plugin).stdout == "OpenNPU\n") == (plugin == "opennpu")

    def test_two_releases_have_our_plugin_in_one_process(self, environment):
        names = environment.run("python", INSIDE / "two_openvinos.py", env={"OPENNPU_VIRTUAL": "lunar-lake"}).stdout
        assert names == "OpenNPU virtual NPU (lunar-lake) OpenNPU virtual NPU (meteor-lake)\n" * 2
