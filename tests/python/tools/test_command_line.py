"""`exec`, the pytest plugin, and the habits that all commands share."""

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
from support import CLI, cli, exported, python, run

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
