"""A compile ends, and shows that it is alive. A stand-in plays a compiler that hangs."""

import json
import os
import signal
import subprocess
import sys
import uuid

import openvino as ov
import openvino.opset13 as op
import pytest

import models
import opennpu
from support import CLI, cli, cli_json, eventually, exported, processes_with

JUDGED = "lunar-lake+real-compiler"
STOPPED = "Intel's compiler was stopped"
APPLICATION = "import sys, openvino; openvino.Core().compile_model(sys.argv[1], 'NPU', {'NPU_PLATFORM': '4000'})"


def chain(*names):
    x = node = models.parameter([1, 8])
    for name in names:
        node = op.cos(node, name=name)
    return ov.Model([node], [x], "chain")


def has_ended(folder):
    return not os.path.exists(f"/proc/{(folder / 'compiling').read_text()}")


def test_the_variable_stops_a_compile_and_the_next_one_works(stand_in, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENNPU_COMPILE_TIMEOUT", "2")
    core = opennpu.core(virtual="")
    with pytest.raises(RuntimeError, match=r"time limit of 2 s\.\nHint: .*opennpu reduce.*\nKind: timed-out"):
        core.compile_model(chain("endless"), "NPU", {"NPU_PLATFORM": "4000"})
    assert has_ended(tmp_path)
    core.compile_model(chain("fine"), "NPU", {"NPU_PLATFORM": "4000"})


@pytest.mark.parametrize("profile", ["", JUDGED])
def test_the_property_wins_over_the_variable(stand_in, monkeypatch, profile):
    monkeypatch.setenv("OPENNPU_COMPILE_TIMEOUT", "20")
    options = {"NPU_PLATFORM": "4000", "OPENNPU_COMPILE_TIMEOUT": 1}
    with pytest.raises(RuntimeError, match="time limit of 1 s"):
        opennpu.core(virtual=profile).compile_model(chain("endless"), "NPU", options)


def test_check_calls_a_model_that_ran_out_of_time_not_judged(stand_in, saved):
    cli("compile", "-m", saved(chain("endless")), "--virtual", "meteor-lake", "--portable", "-o", "bundle")
    done = cli("check", "bundle", "--profile", JUDGED, "--timeout", "3", "--json", status=1)
    (result,) = json.loads(done.stdout)["blobs"][0]["results"]
    assert result["verdict"] == "NOT_APPLICABLE" and STOPPED in result["reasons"][0]["message"]
    assert "checking... 2 s" in done.stderr


def test_the_limit_changes_no_blob_and_no_cache_key(core, tmp_path):
    model, limits = models.dense(), [{}, {"OPENNPU_COMPILE_TIMEOUT": 0}, {"OPENNPU_COMPILE_TIMEOUT": 77}]
    assert len({exported(core.compile_model(model, "NPU", limit)) for limit in limits}) == 1
    cached = [core.compile_model(model, "NPU", {"CACHE_DIR": str(tmp_path), **limit}) for limit in limits]
    assert [each.get_property("LOADED_FROM_CACHE") for each in cached] == [False, True, True]


@pytest.mark.parametrize("plugin", ["opennpu", "intel"])
def test_the_flag_reaches_either_plugin_and_no_timeout_is_remembered(stand_in, saved, tmp_path, plugin):
    model, chosen = saved(chain("endless")), ["--virtual", JUDGED, "--plugin", plugin, "--timeout", "2"]
    assert STOPPED in cli("run", model, *chosen, status=2).stderr
    assert STOPPED in cli("exec", *chosen, sys.executable, "-c", APPLICATION, model, status=1).stderr
    assert not list(tmp_path.glob("home/answers/*"))


@pytest.mark.parametrize("text", ["-1", "1.5", "5s", "", "4294967296"])
def test_a_flag_that_is_no_number_of_seconds_is_refused(text):
    assert "whole number of seconds" in cli("exec", "--timeout", text, "--", "true", status=2).stderr


def test_a_compile_shows_progress_under_exec_and_nowhere_else(stand_in, saved):
    """All compile at once, since each takes until the limit."""
    program = [sys.executable, "-c", APPLICATION, saved(chain("endless"))]
    under_exec = [CLI, "exec", "--virtual", JUDGED]
    plain = [sys.executable, "-c", APPLICATION.replace("openvino.Core()", "__import__('opennpu').core()"), program[-1]]
    runs = [
        ([*under_exec, *program], 1),
        ([*under_exec, "--plugin", "intel", *program], 1),
        (["env", "OPENNPU_PROGRESS=NO", *under_exec, *program], 0),
        (plain, 0),
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    started = [subprocess.Popen(["env", "OPENNPU_COMPILE_TIMEOUT=6", *words], **pipes) for words, _ in runs]
    for process, (_, lines) in zip(started, runs, strict=True):
        out, errors = process.communicate(timeout=120)
        assert (out, STOPPED in errors, errors.count("still compiling a model, after 5 s\n")) == ("", True, lines)


def test_reduce_finds_the_node_on_which_the_compiler_hangs(stand_in, saved):
    found = cli_json("reduce", saved(chain("a", "endless")), "--platform", "4000", "--timeout", "2")
    assert [node["name"] for node in found["nodes"]] == ["endless"]
    assert STOPPED in found["reason"] and not found["stopped_early"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_reduce_keeps_its_best_when_it_is_interrupted_in_a_compile(stand_in, saved, tmp_path, number):
    """The second half is still refused for its wide node. The last quarter, which comes next, hangs."""
    model, mark = saved(chain("a", "b", "c", "d", "wide", "e", "f", "endless")), uuid.uuid4().hex
    words = [CLI, "reduce", model, "--platform", "4000", "-o", "small.xml", "--json"]
    with subprocess.Popen(["env", "--default-signal", f"MARK={mark}", *words], stdout=subprocess.PIPE) as search:
        eventually((tmp_path / "compiling").exists)
        search.send_signal(number)
        found = json.loads(search.communicate(timeout=60)[0])
    assert (search.returncode, found["stopped_early"]) == (0, True) and "too wide" in found["reason"]
    kept = [node.get_friendly_name() for node in ov.Core().read_model("small.xml").get_ordered_ops()[1:-1]]
    assert kept == [node["name"] for node in found["nodes"]] == ["wide", "e", "f", "endless"]
    eventually(lambda: not processes_with(mark))


def test_reduce_writes_nothing_if_its_time_ends_before_the_model_has_failed(stand_in, saved, tmp_path):
    words = [saved(chain("endless")), "--platform", "4000", "-o", "small.xml", "--stop-after", "1"]
    assert "stopped with no result" in cli("reduce", *words, status=2).stderr
    assert not list(tmp_path.glob("small.*"))
