"""The main job, across processes, plugins and loaders."""

import sys

import numpy as np
import pytest

import models
import opennpu
from support import BUILD, CLI, ROOT, cli, cli_json, on_cpu, python, run

ROUND_TRIP = """
import sys, models, openvino
from support import *
core, blob = openvino.Core(sys.argv[1]), Path(sys.argv[2])
assert "virtual" in core.get_property("NPU", "FULL_DEVICE_NAME")
for model in [models.convolutional(2), models.stateful()]:
    inputs = random_inputs(model)
    for compiler in COMPILER_TYPES:
        compiled = core.compile_model(model, "NPU", {"NPU_COMPILER_TYPE": compiler, "PERF_COUNT": True})
        assert "npu=4000" in compiled.get_property("RUNTIME_REQUIREMENTS")
        assert_same_outputs(compiled(inputs), on_cpu(model)(inputs))
        assert_same_outputs(core.import_model(exported(compiled), "NPU")(inputs), on_cpu(model)(inputs))
request = core.compile_model(models.add_one([1024]), "NPU").create_infer_request()
for _ in range(2):
    assert (request.infer(page_aligned([1024]), share_inputs=True)[0] == 1).all()
if blob.exists():
    assert_same_outputs(core.import_model(blob.read_bytes(), "NPU")(inputs), on_cpu(model)(inputs))
blob.write_bytes(exported(compiled))
print(open("/proc/self/maps").read())
"""


def test_the_demo(minilm_file):
    minilm_file()
    output = run(sys.executable, ROOT / "examples/demo.py").stdout
    assert "COMPATIBILITY_CHECK says SUPPORTED" in output
    assert "difference from the CPU" in output


def test_both_plugins_and_each_others_blobs_under_the_real_loader(real_loader, tmp_path):
    virtual = CLI.parents[1] / "lib/libopennpu_virtual.so"
    environment = {
        "LD_LIBRARY_PATH": real_loader,
        "ZE_ENABLE_ALT_DRIVERS": virtual,
        "ZE_ENABLE_VALIDATION_LAYER": 1,
        "ZE_ENABLE_PARAMETER_VALIDATION": 1,
        "OPENNPU_COMPILER_LIBRARY": virtual,
    }
    # Intel's plugin finds a compiler library only beside itself, so that one name is redirected, and the loader is not.
    intel = {**environment, "LD_AUDIT": virtual.with_name("libopennpu_redirect.so"), "OPENNPU_REDIRECT": "compiler"}
    ours = virtual.with_name("opennpu_plugins.xml")
    for xml, variables, plugin in [
        ("", intel, "intel_npu_plugin"),
        (ours, environment, "opennpu_plugin"),
        ("", intel, "intel_npu_plugin"),
    ]:
        libraries = python(ROUND_TRIP, xml, tmp_path / "passed.blob", env=variables).stdout
        assert all(name in libraries for name in ["libze_loader.so", "libze_validation_layer.so", plugin])
    assert cli_json("doctor", env=environment, status=None)["layers"][-1]["healthy"]
    assert cli_json("profiles", "capture", env=environment)["tiles"] == 6


@pytest.mark.parametrize("profile", ["lunar-lake", "meteor-lake@1.2.0"])
def test_the_driver_conforms_under_the_real_loader(real_loader, profile):
    environment = {
        "LD_LIBRARY_PATH": real_loader,
        "ZE_ENABLE_ALT_DRIVERS": CLI.parents[1] / "lib/libopennpu_virtual.so",
        "ZE_ENABLE_VALIDATION_LAYER": 1,
        "ZE_ENABLE_PARAMETER_VALIDATION": 1,
        "OPENNPU_VIRTUAL": profile,
    }
    assert "PASSED" in run(BUILD / "bin/opennpu_conformance", real_loader / "libze_loader.so.1", env=environment).stdout


def test_intels_plugin_with_our_library_in_place_of_the_loader(tmp_path):
    under = [CLI, "exec", "--virtual", "lunar-lake", "--plugin", "intel", "--"]
    libraries = python(ROUND_TRIP, "", tmp_path / "passed.blob", under=under).stdout
    assert "intel_npu_plugin" in libraries
    assert "libze_loader" not in libraries


def test_two_cores_have_two_machines():
    cores = [opennpu.core(virtual=name) for name in opennpu.profiles()]
    assert [core.get_property("NPU", "DEVICE_ARCHITECTURE") for core in cores] == [
        "3720",
        "3720",
        "4000",
        "5010",
        "5020",
    ]


def test_intels_plugin_refuses_a_second_machine(intel):
    with pytest.raises(opennpu.Error, match="one driver for each process"):
        opennpu.core(virtual="meteor-lake", plugin="intel")


def test_with_no_driver_the_plugin_loads_and_says_what_is_missing(intel):
    core = opennpu.core()  # Not even Intel's virtual NPU, which is in this process, is taken for hardware.
    assert not any(name.startswith("NPU") for name in core.available_devices)
    finding = next(layer for layer in cli_json("doctor", status=1)["layers"] if not layer["healthy"])
    with pytest.raises(RuntimeError) as refusal:
        core.compile_model(models.add_one(), "NPU")
    assert finding["finding"] in str(refusal.value)
    assert finding["fix"] in str(refusal.value)


def test_run_says_when_it_falls_back_to_a_virtual_npu(saved, blob_file):
    model = saved(models.dense())
    assert "virtual NPU lunar-lake" in cli("run", model).stderr
    assert cli("run", model, "--virtual", "meteor-lake").stderr == ""
    assert "virtual NPU panther-lake" in cli("run", blob_file("panther-lake")).stderr


def test_run_reads_and_writes_npy_files(saved, tmp_path):
    model, x = models.dense([-1, 16]), np.random.default_rng(0).random((3, 16))
    np.save(tmp_path / "x.npy", x)
    flags = ["--save", tmp_path / "out", "--compare-cpu", "--virtual", "lunar-lake+f32"]
    report = cli_json("run", saved(model), "-i", f"x={tmp_path}/x.npy", *flags)
    assert report["matches_cpu"]
    np.testing.assert_allclose(np.load(report["outputs"][0]["file"]), on_cpu(model)(x.astype(np.float32))[0], atol=1e-5)


def test_runs_inputs_follow_the_seed(saved, tmp_path):
    def output(seed):
        cli("run", saved(models.add_one()), "--seed", seed, "--save", tmp_path)
        return np.load(tmp_path / "y.npy").tolist()

    assert output(1) == output(1) != output(2)


@pytest.mark.parametrize("plugin", ["opennpu", "intel"])
def test_run_compares_a_blob_with_its_model(saved, blob_file, plugin):
    words = ["run", blob_file(), "--virtual", "lunar-lake", "--plugin", plugin, "--compare-cpu"]
    assert "--reference" in cli(*words, status=2).stderr
    assert cli_json(*words, "--reference", saved(models.dense()))["matches_cpu"]


def test_run_shows_progress_on_a_long_step(machine, saved):
    # Weights load through the queue on this driver, and a slow queue makes that long.
    profile = machine("meteor-lake@1.2.0", faults={"latency_ms": 2200})
    assert "compiling... 2 s" in cli("run", saved(models.add_one()), "--virtual", profile).stderr


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("absent.onnx", None, "no such file"),
        ("text.onnx", b"hello", "not a model"),
        ("empty.xml", b"", "not a model"),
        ("text.blob", b"hello", "not a whole NPU blob"),
    ],
)
def test_run_refuses_what_is_no_model(tmp_path, name, content, expected):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    error = cli("run", tmp_path / name, status=2).stderr
    assert expected in error
    assert "Hint: " in error


def test_unbounded_dimensions_are_named_with_the_remedy(saved):
    model = saved(models.dense([-1, -1, 16]))
    error = cli("run", model, status=2).stderr
    assert all(words in error for words in ['input "x"', "axes 0, 1", "--shape"])
    assert cli_json("run", model, "--shape", "2x3x16")["outputs"][0]["shape"] == [2, 3, 8]
