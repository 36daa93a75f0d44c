"""`exec`, `doctor`, the pytest plugin, and the habits that all commands share."""

import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import openvino as ov
import pytest

import models
import opennpu
from support import CLI, cli, cli_json, exported, python, run

LAUNCHER = Path(sys.executable).with_name("opennpu")
BENCHMARK_APP = LAUNCHER.with_name("benchmark_app")
COMMANDS = ["run", "compile", "inspect", "check", "cache", "properties", "profiles", "doctor", "exec"]
REPAIRED_BENCHMARK_APP = """
import pathlib, openvino
from openvino.tools.benchmark import main
parser, import_model = main.parse_args(), openvino.Core.import_model
parser.set_defaults(input_precision="", output_precision="", input_output_precision="")
main.parse_args = lambda: parser
openvino.Core.import_model = lambda core, path, *rest: import_model(core, pathlib.Path(path).read_bytes(), *rest)
main.main()
"""
WHO_IS_NPU = """
import os, openvino
os.chdir("/")
core = openvino.Core()
print(core.get_versions("NPU")["NPU"].description, core.get_property("NPU", "NPU_MAX_TILES"))
"""


@pytest.mark.parametrize("plugin", ["opennpu", "intel"])
def test_exec_holds_for_a_grandchild_and_writes_nothing_into_openvino(machine, plugin):
    def openvino_files():
        return {file: file.stat().st_ctime_ns for file in (Path(ov.__file__).parent / "libs").iterdir()}

    before, profile = openvino_files(), machine(tiles=5)
    under = [LAUNCHER, "exec", "--virtual", profile.name, "--plugin", plugin, "sh", "-c", '"$@"; exit $?', "sh"]
    description, tiles = python(WHO_IS_NPU, under=under, cwd=profile.parent).stdout.split()
    assert (description == "OpenNPU", tiles) == (plugin == "opennpu", "5")
    assert openvino_files() == before


def test_exec_passes_arguments_status_and_signals_through():
    words = ["--help", "--", "a b", "", "$HOME", "[1,2]"]
    assert run(LAUNCHER, "exec", "--", "printf", "%s\n", *words).stdout.splitlines() == words
    run(LAUNCHER, "exec", "--", "sh", "-c", "exit 42", status=42)
    run(LAUNCHER, "exec", "--", "sh", "-c", "kill -PIPE $$", status=-signal.SIGPIPE)
    with subprocess.Popen(
        [LAUNCHER, "exec", "--", "sh", "-c", "trap 'exit 7' TERM; echo; while :; do sleep 0.1; done"],
        stdout=subprocess.PIPE,
    ) as child:
        child.stdout.readline()
        child.terminate()
        assert child.wait(30) == 7
    assert "cannot be run" in cli("exec", "--", "no-such-program", status=127).stderr
    assert "no profile" in cli("exec", "--virtual", "nowhere", "--", "true", status=2).stderr


@pytest.mark.parametrize("plugin", ["opennpu", "intel"])
def test_exec_runs_benchmark_app(minilm_file, core, tmp_path, plugin):
    def benchmark(*flags, program=(BENCHMARK_APP,)):
        under = [CLI, "exec", "--virtual", "lunar-lake", "--plugin", plugin, "--"]
        output = run(*under, *program, "-d", "NPU", "-niter", 8, *flags, cwd=tmp_path).stdout
        assert "Throughput:" in output
        return output

    model = ["-m", minilm_file(), "-shape", "[1,128]"]
    assert "FullyConnected" in benchmark(
        *model, "-api", "sync", "-hint", "latency", "-pc", "-exec_graph_path", "graph.xml"
    )
    cached = [*model, "-api", "async", "-hint", "throughput", "-cdir", "cache"]
    assert "LOADED_FROM_CACHE: False" in benchmark(*cached)
    assert "LOADED_FROM_CACHE: True" in benchmark(*cached)
    (tmp_path / "model.blob").write_bytes(exported(core.compile_model(models.minilm(minilm_file()), "NPU")))
    # As shipped it takes no blob on any device. Should that change, drop the repairs.
    assert "Cannot set precision" in run(BENCHMARK_APP, "-m", "any.blob", "-d", "CPU", status=1).stdout
    benchmark("-m", "model.blob", program=(sys.executable, "-c", REPAIRED_BENCHMARK_APP))


LIBRARIES = "usr/lib/x86_64-linux-gnu"
HEALTHY = {
    "sys/bus/pci/devices/0000:00:0b.0/vendor": "0x8086\n",
    "sys/bus/pci/devices/0000:00:0b.0/device": "0x643e\n",
    "sys/module/intel_vpu/refcnt": "0",
    "lib/firmware/intel/vpu/vpu_40xx_v1.bin.zst": "",
    "dev/accel/accel0": "",
    f"{LIBRARIES}/libze_loader.so.1": Path("libze_loader.so.1.24.2"),
    f"{LIBRARIES}/libze_intel_npu.so.1": Path("libze_intel_npu.so.1.26.0"),
    f"{LIBRARIES}/libze_intel_vpu.so.1": Path("libze_intel_npu.so.1.26.0"),
    f"{LIBRARIES}/libnpu_driver_compiler.so": "",
    f"{LIBRARIES}/libopenvino.so.2641": "",
}
# Permission needs another user than root, and so is in tests/cpp/compat/compat_test.cpp.
BREAKAGES = {
    "PCI device": {"sys/bus/pci/devices/0000:00:0b.0/device": "0x1234\n"},
    "kernel module": {"sys/module/intel_vpu/refcnt": None, "dev/accel/accel0": None},
    "firmware": {
        "lib/firmware/intel/vpu/vpu_40xx_v1.bin.zst": None,
        "lib/firmware/intel/vpu/vpu_37xx_v1.bin": "",
        "dev/accel/accel0": None,
    },
    "device node": {"dev/accel/accel0": None},
    "loader": {f"{LIBRARIES}/libze_loader.so.1": None},
    "loader version": {f"{LIBRARIES}/libze_loader.so.1": Path("libze_loader.so.1.8.12")},
    "user-mode driver": {f"{LIBRARIES}/libze_intel_npu.so.1": None, f"{LIBRARIES}/libze_intel_vpu.so.1": None},
    "leftover driver": {f"{LIBRARIES}/libze_intel_vpu.so.1": Path("libze_intel_vpu.so.1.10.0")},
    "compiler": {f"{LIBRARIES}/libnpu_driver_compiler.so": None},
    "OpenVINO": {"usr/local/lib/libopenvino.so.2530": ""},
}


def examine(root, changes):
    for name, content in {**HEALTHY, **changes}.items():
        if content is not None:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                (root / name).symlink_to(content)
            (root / name).write_text("" if isinstance(content, Path) else content)
    return cli_json("doctor", "--root", root, status=1 if changes else 0)


def test_doctor_refuses_a_loader_that_cannot_find_the_driver(tmp_path):
    report = examine(tmp_path, {f"{LIBRARIES}/libze_loader.so.1": Path("libze_loader.so.1.16.1")})
    assert report["first_broken"] == "loader version"


def test_doctor_has_a_cause_and_a_fix_for_each_layer(tmp_path):
    assert {layer["name"] for layer in examine(tmp_path / "healthy", {})["layers"]} == {*BREAKAGES, "permission"}
    answers = []
    for name, changes in BREAKAGES.items():
        report = examine(tmp_path / name, changes)
        assert report["first_broken"] == name
        answers += [layer[part] for layer in report["layers"] for part in ("finding", "fix") if layer["name"] == name]
    assert len(set(filter(None, answers))) == 2 * len(BREAKAGES)


def test_doctor_sees_this_machines_bus():
    devices = {file.read_text().strip() for file in Path("/sys/bus/pci/devices").glob("*/device")}
    has_npu = bool(devices & {"0x7d1d", "0xad1d", "0x643e", "0xb03e", "0xfd3e", "0xd71d"})
    assert (cli_json("doctor", status=None)["first_broken"] != "PCI device") == has_npu


@pytest.mark.parametrize(
    ("flags", "runs"),
    [([], 3), (["--npu", "all", "-n", "2"], 7), (["--npu", "five.json,meteor-lake", "--npu=hardware"], 4)],
)
def test_the_fixture_runs_a_test_on_each_chosen_profile(pytester, flags, runs):
    pytester.makefile(".json", five='{"base": "lunar-lake", "tiles": 5}')
    pytester.makepyfile(
        """
        import pathlib, pytest

        def test_chosen(npu_core, npu_profile):
            assert pathlib.Path(npu_profile).stem in npu_core.get_property("NPU", "FULL_DEVICE_NAME")

        @pytest.mark.npu("meteor-lake", "arrow-lake@1.13.0")
        def test_marked(npu_core):
            assert npu_core.get_property("NPU", "DEVICE_ARCHITECTURE") == "3720"
        """
    )
    pytester.runpytest_subprocess(*flags).assert_outcomes(passed=runs, skipped=int("--npu=hardware" in flags))


def test_a_mark_with_no_profile_is_an_error(pytester):
    pytester.makepyfile("import pytest\n@pytest.mark.npu(profile='meteor-lake')\ndef test_it(npu_core): pass")
    pytester.runpytest_subprocess().assert_outcomes(errors=1)


def test_the_fixture_names_a_mistyped_profile(pytester):
    pytester.makeini("[pytest]\nnpu_profiles = meteor-lake lunar-lak")
    pytester.runpytest_subprocess().stderr.fnmatch_lines(["*did you mean lunar-lake*"])


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_a_wrong_flag_points_to_it(command):
    assert f"Examples:\n  opennpu {command}" in cli(command, "--help").stdout
    assert command in cli("--help").stdout
    assert f"opennpu {command} --help" in cli(command, "--nonsense", status=1 if command == "compile" else 2).stderr


def test_version_and_no_command():
    assert run(LAUNCHER, "--version").stdout.startswith(f"opennpu {opennpu.__version__} ")
    assert "Usage" in cli(status=2).stderr


def test_colour_is_for_terminals_that_want_it():
    def on_terminal(**variables):
        ours, theirs = pty.openpty()
        subprocess.run([CLI, "profiles"], stdout=theirs, env={"TERM": "xterm", **variables}, check=True)
        output = os.read(ours, 65536)
        os.close(ours)
        os.close(theirs)
        return output

    assert b"\x1b[" in on_terminal()
    assert b"\x1b[" not in on_terminal(NO_COLOR="1")
    assert "\x1b[" not in cli("profiles").stdout


def test_names_from_a_model_stay_text(core, saved, tmp_path):
    model = models.add_one()
    model.output().set_names({"../../\x1b[2Jout"})
    (tmp_path / "model.blob").write_bytes(exported(core.compile_model(model, "NPU")))
    for words in [["inspect"], ["inspect", "--json"], ["run", "--save", tmp_path / "out"]]:
        assert "\x1b" not in cli(*words, tmp_path / "model.blob").stdout
    assert len(list((tmp_path / "out").glob("*.npy"))) == 1
