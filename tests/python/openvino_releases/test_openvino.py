"""Finding OpenVINO, doing without it, and refusing one that is not known. tests/releases has the real releases."""

import json
import shutil
import sys

import pytest

import models
from support import BUILD, CLI, PACKAGE, RELEASE, ROOT, cli, cli_json, python, run

SAMPLE = ROOT / "tests/formats/block-1-payload-1.blob"
SERVED = f"was built for OpenVINO {RELEASE.rpartition('.')[0]}"


@pytest.fixture
def future(tmp_path):
    """The folder of a release that no OpenNPU knows."""
    (tmp_path / "libs").mkdir()
    shutil.copy(BUILD / "lib/libopennpu_unknown_release.so", tmp_path / "libs/libopenvino.so.3120")
    return tmp_path / "libs"


def test_only_the_families_use_openvino_and_nothing_names_a_release():
    binaries = [file for file in PACKAGE.rglob("*") if file.is_file() and file.read_bytes().startswith(b"\x7fELF")]
    assert len(binaries) == 12
    for file in binaries:
        assert "libopenvino" not in run("readelf", "--dynamic", file).stdout
        assert (" U _ZN2ov" in run("nm", "--dynamic", file).stdout) == (file.parent.name == "families"), file


@pytest.mark.parametrize("installed", ["unknown", "none"])
def test_what_needs_no_openvino_works_with_any_and_the_rest_says_why_not(future, tmp_path, installed):
    env = {"OPENNPU_OPENVINO": future if installed == "unknown" else tmp_path}
    shutil.copy(SAMPLE.with_name("cache-entry-1.blob"), tmp_path)
    assert cli_json("inspect", SAMPLE, env=env)["model_name"] == "add_one"
    assert cli_json("check", SAMPLE, "--profile", "lunar-lake", env=env)["ok"]
    assert len(cli_json("cache", tmp_path, "--profile", "lunar-lake", env=env)["entries"]) == 1
    assert cli_json("profiles", "capture", "--virtual", "lunar-lake", env=env)["tiles"] == 6
    assert cli("exec", "--virtual", "lunar-lake", "--", "echo", "ran", env=env).stdout == "ran\n"
    layer = next(each for each in cli_json("doctor", status=1, env=env)["layers"] if each["name"] == "OpenVINO")
    assert not layer["healthy"]
    assert ("2031.2.0" if installed == "unknown" else "not found") in layer["finding"]

    without = "import sys; sys.modules['openvino'] = None; import opennpu; opennpu.profiles();"
    python(
        without + "assert opennpu.check(sys.argv[1], 'lunar-lake') and opennpu.inspect(sys.argv[1])", SAMPLE, env=env
    )

    for words, status in [(["run", SAMPLE], 2), (["properties"], 2), (["compile", "-m", SAMPLE], 1)]:
        error = cli(*words, env=env, status=status).stderr
        assert all(text in error for text in ([SERVED, "2031.2.0"] if installed == "unknown" else ["is missing"]))


def test_the_plugin_refuses_an_unknown_release_by_name(future):
    code = "import ctypes, sys; ctypes.CDLL(sys.argv[1]).load_plugin(b'libopenvino_intel_npu_plugin.so')"
    refusal = python(code, future / "libopenvino.so.3120", under=[CLI, "exec", "--"]).stdout
    assert all(text in refusal for text in [SERVED, "the program uses OpenVINO 2031.2.0", "pip install"])


def test_the_engine_refuses_an_unknown_release_by_name(future):
    words = [
        BUILD / "bin/opennpu_conformance",
        PACKAGE / "lib/libopennpu_virtual_loader.so",
        "--gtest_filter=*NoOpenV*",
    ]
    assert SERVED in run(*words, env={"OPENNPU_OPENVINO": future}, status=None).stdout


def test_the_command_finds_an_openvino_that_is_not_beside_it(saved, tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "site/opennpu")
    words = ["run", saved(models.dense()), "--compare-cpu", "--json"]
    assert json.loads(run(sys.executable, "-m", "opennpu", *words, cwd=tmp_path / "site").stdout)["matches_cpu"]


def test_the_plugin_is_shipped_with_the_file_of_its_family(tmp_path):
    for name in ["libopennpu_plugin.so", "opennpu_plugins.xml"]:
        shutil.copy(PACKAGE / "lib" / name, tmp_path)
    code = """
import sys, models, openvino
core = openvino.Core(sys.argv[1])
compiled = core.compile_model(models.add_one(), "NPU", {"NPU_PLATFORM": "4000"})
print(core.get_versions("NPU")["NPU"].description, compiled.export_model().getvalue()[1:4].decode())
"""
    env = {"OPENNPU_COMPILER_LIBRARY": BUILD / "lib/libopennpu_elf_compiler.so"}
    assert 'the folder "families"' in python(code, tmp_path / "opennpu_plugins.xml", env=env, status=1).stderr
    shutil.copytree(
        PACKAGE / "lib/families", tmp_path / "families", ignore=shutil.ignore_patterns("*_commands-*", "*_engine-*")
    )
    assert python(code, tmp_path / "opennpu_plugins.xml", env=env).stdout == "OpenNPU ELF\n"
