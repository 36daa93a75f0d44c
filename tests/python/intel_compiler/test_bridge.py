"""The bridge, with a stand-in for Intel's Linux library. tests/compiler has Intel's own, under Wine."""

import concurrent.futures
import os
import signal
import subprocess
import sys
import uuid
import zipfile

import numpy as np
import openvino as ov
import openvino.opset13 as op
import pytest

import models
import opennpu
from support import BUILD, CLI, ELF_COMPILER, PACKAGE, cli, cli_json, eventually, processes_with, python, run

FOR_4000 = {"NPU_PLATFORM": "4000"}


def named(name):
    model = models.add_one()
    model.set_friendly_name(name)
    return model


def compiles(core, name="fine"):
    return "npu=4000" in core.compile_model(named(name), "NPU", FOR_4000).get_property("RUNTIME_REQUIREMENTS")


def test_a_folder_that_only_looks_like_an_installation_is_left_alone(tmp_path):
    (tmp_path / "home/compiler/prefix").mkdir(parents=True)
    assert "was left alone" in cli("compiler", "remove", status=2).stderr
    assert (tmp_path / "home/compiler/prefix").exists()


def test_the_bridge_is_not_taken_for_intels_library(tmp_path):
    (tmp_path / "libopenvino_intel_npu_compiler_loader.so").symlink_to(PACKAGE / "lib/libopennpu_bridge.so")
    assert "OpenNPU's bridge" in cli("compiler", env={"LD_LIBRARY_PATH": tmp_path}, status=1).stdout


def test_a_linux_library_is_found_and_stays_out_of_this_process(stand_in, tmp_path):
    found = cli_json("compiler")
    assert (found["system"], found["version"], found["path"].startswith(str(tmp_path))) == ("linux", "8.1", True)
    code = "import models, opennpu; opennpu.core('').compile_model(models.add_one(), 'NPU', {'NPU_PLATFORM': '4000'})"
    maps = python(code + "; print(open('/proc/self/maps').read())").stdout
    assert "libopennpu_bridge" in maps and ELF_COMPILER.name not in maps


@pytest.mark.parametrize(
    ("name", "how"), [("refused", "0x78000004: It is too wide"), ("aborts", "SIGABRT.*It is too wide")]
)
def test_a_failure_has_its_reason_without_the_noise_and_the_next_compile_works(stand_in, name, how, capfd):
    core = opennpu.core(virtual="")
    with pytest.raises(RuntimeError, match=how + "\nHint: `opennpu reduce`"):
        compiles(core, name)
    assert compiles(core) and capfd.readouterr() == ("", "")


def test_a_compiler_that_is_killed_fails_its_own_compile_alone(stand_in, tmp_path):
    core = opennpu.core(virtual="")
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        hanging = pool.submit(compiles, core, "hangs")
        compiler = int(eventually(lambda: (tmp_path / "compiling").exists() and (tmp_path / "compiling").read_text()))
        assert compiles(core)
        os.kill(compiler, signal.SIGKILL)
        with pytest.raises(RuntimeError, match="SIGKILL"):
            hanging.result()
    assert compiles(core)


def test_it_ends_with_its_host_and_holds_none_of_its_pipes(stand_in, saved, tmp_path):
    mark = uuid.uuid4().hex
    words = ["env", f"MARK={mark}", CLI, "compile", "-m", saved(named("hangs")), "--platform", "4000"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as host:
        assert eventually((tmp_path / "compiling").exists)
        host.kill()
        host.communicate(timeout=60)
    assert eventually(lambda: not processes_with(mark))


def test_without_a_compiler_everything_points_to_the_installation(saved):
    advice = "opennpu compiler install"
    assert advice in cli("compiler", status=1).stdout
    assert advice in cli("compile", "-m", saved(models.add_one()), "--platform", "4000", status=1).stderr
    assert advice in cli("run", saved(models.add_one()), "--virtual", "lunar-lake+real-compiler", status=2).stderr
    assert advice in str(cli_json("doctor", status=1))
    with pytest.raises(RuntimeError, match=advice):
        compiles(opennpu.core(virtual=""))


def test_an_installation_says_what_is_missing_and_changes_nothing(tmp_path):
    has_program = (PACKAGE / "lib/opennpu-compiler.exe").exists()
    assert ("apt install" if has_program else "without MinGW") in cli(
        "compiler", "install", env={"PATH": tmp_path}, status=2
    ).stderr
    assert not (tmp_path / "home").exists()


def test_a_wheel_without_the_compiler_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "w.whl", "w") as wheel:
        wheel.writestr("openvino-1.0.dist-info/METADATA", "")
    run(sys.executable, PACKAGE / "lib/unpack_compiler.py", tmp_path, tmp_path / "w.whl", status=1)
    assert "not a wheel of OpenVINO for Windows" in (tmp_path / "error").read_text()


def test_removing_leaves_a_folder_that_is_not_ours(tmp_path):
    (tmp_path / "home/compiler").mkdir(parents=True)
    (tmp_path / "home/compiler/mine.c").touch()
    assert "did not make it" in cli("compiler", "remove", status=2).stderr
    assert (tmp_path / "home/compiler/mine.c").exists()


def test_reduce_keeps_the_node_that_is_refused(machine, saved, tmp_path):
    x = node = models.parameter([1, 8])
    for index in range(40):
        node = op.add(
            node,
            op.cos(node, name="here") if index == 27 else op.matmul(node, np.eye(8, dtype=np.float32), False, False),
        )
    model, profile = saved(ov.Model([node], [x], "deep")), machine(faults={"refused_operations": ["Cos"]})
    found = cli_json("reduce", model, "--virtual", profile, "-o", tmp_path / "small.xml")
    assert [node["name"] for node in found["nodes"]] == ["here"] and found["compiles"] < 20
    small = ov.Core().read_model(tmp_path / "small.xml")
    assert [node.get_type_name() for node in small.get_ordered_ops()] == ["Parameter", "Cos", "Result"]
    assert "nothing to reduce" in cli("reduce", model, "--virtual", "lunar-lake", status=1).stdout
    assert "would be overwritten" in cli("reduce", model, "--virtual", profile, "-o", model, status=2).stderr
    assert "always" in cli("reduce", model, "--virtual", machine(faults={"compile_error": "always"}), status=2).stderr


@pytest.mark.parametrize("command", [["reduce"], ["compile", "-m"]])
def test_an_output_that_cannot_be_written_is_refused_before_any_compile(stand_in, saved, tmp_path, command):
    words = [*command, saved(named("hangs")), "--platform", "4000", "-o", tmp_path / "absent/part.xml"]
    assert "was not written" in cli(*words, status=2 if command == ["reduce"] else 1, timeout=60).stderr


def test_reduce_prefers_it_to_a_drivers_compiler(stand_in, saved, tmp_path):
    """The loader that passes calls on makes the virtual driver look like the machine's own."""
    (tmp_path / "libze_loader.so.1").symlink_to(BUILD / "lib/libopennpu_broken_driver.so")
    profile = tmp_path / "laptop.json"
    profile.write_text('{"base": "lunar-lake", "faults": {"compile_error": "the driver was asked"}}')
    laptop = {"BROKEN_DRIVER_OF": PACKAGE / "lib/libopennpu_virtual.so", "OPENNPU_VIRTUAL": profile}
    words = [saved(named("aborts")), "--platform", "4000"]
    assert "the driver was asked" in cli("compile", "-m", *words, env=laptop, status=1).stderr
    assert "SIGABRT" in cli_json("reduce", *words, env=laptop)["reason"]


def test_a_death_during_a_question_is_no_answer(stand_in, tmp_path):
    core, asked = opennpu.core(virtual=""), {**FOR_4000, "OWN_OPTION": "1"}
    (tmp_path / "OWN_OPTION").touch()
    with pytest.raises(RuntimeError, match="SIGABRT"):
        core.compile_model(named("fine"), "NPU", asked)
    core.compile_model(named("fine"), "NPU", asked)


def test_no_refusal_is_remembered_since_it_may_be_a_lack_of_memory(stand_in, tmp_path):
    core = opennpu.core(virtual="lunar-lake+real-compiler")
    for name, reason in [("starved", "bad_alloc"), ("refused", "too wide")]:
        with pytest.raises(RuntimeError, match=reason):
            core.compile_model(named(name), "NPU")
        assert not list(tmp_path.glob("home/answers/*"))
