"""The one wheel, beside each minor release of OpenVINO."""

import json
import sys

import pytest

from environments import ROOT, WHOLE_MATRIX

RELEASES = ["2025.4.1", "2026.0.0", "2026.1.0", "2026.2.0", "2026.3.1", "2026.4.1", "2026.5.0", "2026.5.1"]
if not WHOLE_MATRIX:
    RELEASES = [RELEASES[0], RELEASES[-1]]
INSIDE = ROOT / "tests/releases/inside"
PLUGINS = ["opennpu", "intel"]
# Intel's plugin can crash there as it is unloaded, with any driver: see docs/differences.md.
UNSAFE_TO_UNLOAD = ["2026.0.0", "2026.1.0", "2026.2.0"]

# One worker takes all tests of an environment.
pytestmark = pytest.mark.parametrize(
    "environment",
    [pytest.param([f"openvino=={each}"], id=each, marks=pytest.mark.xdist_group(each)) for each in RELEASES],
    indirect=True,
)


def release_of(environment):
    return environment.folder.name.removeprefix("openvino-")


def under_exec(environment, plugin, *preloaded):
    if plugin == "intel" and release_of(environment) in UNSAFE_TO_UNLOAD:
        preloaded += ("keep_intels_plugin",)
    libraries = ":".join(f"{environment.build_programs()}/lib{name}.so" for name in preloaded)
    preload = ["env", f"LD_PRELOAD={libraries}"] if preloaded else []
    return ["opennpu", "exec", "--virtual", "lunar-lake+f32", "--plugin", plugin, "--", *preload]


def test_the_release_was_left_in_place(environment):
    assert environment.versions()["openvino"] == release_of(environment)
    environment.pip("check")
    layers = json.loads(environment.run("opennpu", "doctor", "--json", status=1).stdout)["layers"]
    (layer,) = [each for each in layers if each["name"] == "OpenVINO"]
    assert layer["healthy"]
    assert layer["finding"].startswith(release_of(environment))


@pytest.mark.parametrize("plugin", PLUGINS)
def test_the_whole_path_from_python(environment, plugin, tmp_path):
    env = {"OPENNPU_VIRTUAL_TRACE": tmp_path / "trace.jsonl"}
    environment.pytest(INSIDE / "whole_path.py", under=under_exec(environment, plugin), env=env)


def test_the_whole_path_from_cpp(environment, tmp_path):
    program = environment.build_programs() / "whole_path"
    for plugin in PLUGINS:
        name = environment.run(*under_exec(environment, plugin), program, tmp_path / plugin).stdout
        assert (name == "OpenNPU\n") == (plugin == "opennpu")
    listed = [program, tmp_path / "listed", environment.site / "opennpu/lib/opennpu_plugins.xml"]
    assert environment.run(*listed, env={"OPENNPU_VIRTUAL": "lunar-lake"}).stdout == "OpenNPU\n"


def test_a_core_of_intels_plugin_may_go_while_its_threads_are_late(environment):
    """Otherwise the tests here would crash now and then. A release that fails belongs in UNSAFE_TO_UNLOAD."""
    words = [*under_exec(environment, "intel", "late_threads"), "python", INSIDE / "short_lived_core.py"]
    assert environment.run(*words, env={"PYTHONPATH": ROOT / "tests/python"}).stdout == "[[2.0, 2.0]]\n"


@pytest.mark.parametrize("plugin", PLUGINS)
def test_the_commands_that_need_openvino(environment, plugin, tmp_path):
    save = "import sys, openvino, models; openvino.save_model(models.dense([-1, 16]), sys.argv[1])"
    model, blob = tmp_path / "model.xml", tmp_path / "model.blob"
    environment.run("python", "-c", save, model, env={"PYTHONPATH": ROOT / "tests/python"})
    chosen = ["--virtual", "lunar-lake", "--plugin", plugin, "--compare-cpu"]
    assert "matches the CPU" in environment.run("opennpu", "run", model, "--shape", "2x16", *chosen).stdout
    environment.run(
        *under_exec(environment, plugin), "benchmark_app", "-m", model, "-shape", "[1,16]", "-d", "NPU", "-niter", 4
    )
    if plugin == "opennpu":
        environment.run("opennpu", "compile", "-m", model, "-ip", "FP16", "--virtual", "lunar-lake", "-o", blob)
        assert "f16 [1,16]" in environment.run("opennpu", "run", blob, "--reference", model, *chosen).stdout
        assert "NPU_TILES" in environment.run("opennpu", "properties", "--virtual", "lunar-lake").stdout


def test_a_release_passes_with_each_of_its_steps(environment, tmp_path):
    make = "import sys, pathlib, releases; releases.Project(pathlib.Path(sys.argv[1]))"
    environment.run("python", "-c", make, tmp_path, env={"PYTHONPATH": ROOT / "tests/python"})
    printed = environment.run("opennpu", "release", tmp_path / "opennpu.toml", "--virtual", "lunar-lake", "--json")
    for model in json.loads(printed.stdout)["models"]:
        assert [model[step]["error"] for step in ("build", "accuracy", "layers")] == [None] * 3
        assert all(member["error"] is None for member in model["build"]["members"])


def test_every_stored_format_opens(environment):
    environment.pytest(ROOT / "tests/python/formats/test_formats.py")


def test_our_keys_and_answers_are_those_of_the_developers_release(environment):
    ours, theirs = (
        json.loads(
            environment.run(python, INSIDE / "same_answers.py", env={"PYTHONPATH": ROOT / "tests/python"}).stdout
        )
        for python in (sys.executable, environment.python)
    )
    assert theirs == ours


@pytest.mark.whole_matrix
def test_the_differences_from_intels_plugin(environment):
    if release_of(environment) != "2026.5.0":
        pytest.skip("docs/differences.md is about 2026.5, and `make test` has its newest patch release")
    environment.pytest(
        ROOT / "tests/python/plugin/properties/test_differential.py",
        env={"OPENNPU_TEST_PROGRAMS": environment.build_programs()},
    )
