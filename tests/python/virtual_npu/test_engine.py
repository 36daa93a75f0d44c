"""The engine's process: what it shares, how it dies, and what a fork does. The hosts are in hosts.py."""

import os
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as op
import psutil
import pytest

import models
import opennpu
from support import COMPILER_TYPES, PACKAGE, ROOT, python, run

HOSTS = ROOT / "tests/python/hosts.py"
both_plugins = pytest.mark.parametrize("plugin", ["opennpu", "intel"])


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def host():
    """Runs a function of hosts.py in a new process, and demands that it leaves nothing behind."""
    mark = uuid.uuid4().hex

    def run_host(name, plugin, *arguments):
        return run(sys.executable, HOSTS, name, plugin, *arguments, env={"TEST_MARK": mark}, timeout=120).stdout

    yield run_host
    eventually(
        lambda: all((each.info["environ"] or {}).get("TEST_MARK") != mark for each in psutil.process_iter(["environ"]))
    )
    assert list(Path("/dev/shm").glob("*opennpu*")) == []


@both_plugins
@pytest.mark.parametrize("compiler_type", COMPILER_TYPES)
def test_a_kill_during_a_compile_is_a_lost_device(host, plugin, compiler_type):
    host("kill_during_compile", plugin, compiler_type)


@both_plugins
@pytest.mark.parametrize("name", ["kill_during_load", "kill_during_inferences", "crash", "empty_product"])
def test_the_host_outlives_its_engine(host, plugin, name):
    host(name, plugin)


@both_plugins
@pytest.mark.parametrize("children", ["awaited", "ignored"])
def test_the_next_compile_after_a_quiet_death_works(host, plugin, children):
    host("kill_while_idle", plugin, children)


def test_kills_at_any_moment_give_a_right_result_or_a_lost_device(host):
    host("kill_again_and_again", "opennpu")


@pytest.fixture
def waiting_host():
    """Gives a host with an inference in flight, and its engine."""
    hosts = []

    def start(ending="", under=(), **options):
        words = [*under, sys.executable, HOSTS, "wait_to_be_ended", "opennpu", ending]
        hosts.append(subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options))
        return hosts[-1], psutil.Process(int(hosts[-1].stdout.readline()))

    yield start
    for each in hosts:
        each.communicate(timeout=60)


@pytest.mark.parametrize("ending", ["kill", "abort", "return", "exec", "leaving a child"])
def test_the_engine_ends_with_its_host(waiting_host, ending, tmp_path):
    process, engine = waiting_host(ending, cwd=tmp_path)
    if ending == "kill":
        process.kill()
    else:
        print(file=process.stdin, flush=True)
    eventually(lambda: has_ended(engine))
    process.communicate(timeout=60)


def test_the_engine_holds_nothing_of_its_hosts(waiting_host):
    ours, theirs = os.pipe()
    _, engine = waiting_host(pass_fds=[theirs])
    os.close(ours)
    os.close(theirs)
    held = [os.readlink(link) for link in Path(f"/proc/{engine.pid}/fd").iterdir()]
    assert [
        name for name in held if not name.startswith(("socket:", "/memfd:opennpu", "/dev/null", "anon_inode"))
    ] == []
    assert engine.cwd() == "/"


def test_ctrl_c_reaches_the_host_and_not_the_engine(waiting_host):
    process, engine = waiting_host(under=["env", "--default-signal=INT"], start_new_session=True)
    engine.send_signal(signal.SIGINT)
    os.killpg(process.pid, signal.SIGINT)
    assert process.stdout.readline() == "still works\n"


def test_a_host_without_standard_streams(host, tmp_path):
    host("closed_streams", "opennpu", tmp_path / "report")
    assert (tmp_path / "report").read_text() == "works"


@both_plugins
@pytest.mark.parametrize(
    "words",
    [
        ["fork_before_any_use"],
        ["fork_after_an_inference"],
        *(["fork_a_pool_after_an_inference", core] for core in ("dropped", "kept")),
    ],
    ids=" ".join,
)
def test_a_forked_child_gets_its_own_engine(host, plugin, words):
    host(words[0], plugin, *words[1:])


@pytest.mark.parametrize("name", ["fork_during_inferences", "fork_under_load"])
def test_what_a_forked_child_inherits_in_flight_is_refused_and_can_be_dropped(host, name):
    host(name, "opennpu")


def test_a_child_can_use_a_core_that_was_busy_at_the_fork(host):
    host("fork_while_the_core_is_busy", "opennpu")


def test_it_starts_on_first_need_and_computes_in_the_drivers_own_memory():
    code = """
import psutil, models, opennpu
core = opennpu.core(virtual="lunar-lake")
core.get_property("NPU", "SUPPORTED_PROPERTIES")
assert psutil.Process().children() == []
request = core.compile_model(models.add_one([1 << 23]), "NPU").create_infer_request()
request.infer()
(engine,) = psutil.Process().children()
address = request.get_input_tensor().data.ctypes.data
maps = [[line.split() for line in open(f"/proc/{who}/maps")] for who in ("self", engine.pid)]
(inode,) = [row[4] for row in maps[0] if int(row[0].partition("-")[0], 16) == address]
assert inode != "0" and inode in [row[4] for row in maps[1]]
assert not any("cpu_plugin" in row[-1] for row in maps[0])
"""
    python(code)


def test_memory_that_is_freed_is_free_in_the_engine_too():
    code = """
import psutil, models, opennpu
core, model, sizes = opennpu.core(virtual="lunar-lake"), models.dense([1, 1 << 20]), []
for _ in range(10):
    core.compile_model(model, "NPU").create_infer_request().infer()
    (engine,) = psutil.Process().children()
    sizes.append((engine.memory_info().rss >> 20, engine.num_fds() + psutil.Process().num_fds()))
assert sizes[-1][0] < sizes[3][0] + 64 and sizes[-1][1] == sizes[3][1], sizes  # Each model has 32 MiB.
"""
    python(code)


@pytest.mark.parametrize("hint", ["LATENCY", "THROUGHPUT"])
def test_the_engines_threads_neither_grow_with_its_models_nor_stay(hint):
    code = """
import os, sys, numpy as np, psutil, models, opennpu
from support import eventually
core = opennpu.core(virtual="lunar-lake")
def compiled(model):
    return core.compile_model(model, "NPU", {"PERFORMANCE_HINT": sys.argv[1]})
first = [compiled(models.add_one()) for _ in range(2)]
first[1](np.ones((1, 4), np.float32))
(engine,) = psutil.Process().children()
usual = engine.num_threads() + 2 * os.cpu_count()  # TBB starts its workers late, and models differ in their streams.
alive = [compiled(models.add_one()) for _ in range(usual)]
assert all((model(np.ones((1, 4), np.float32))[0] == 2).all() for model in alive)
assert engine.num_threads() <= usual

large = compiled(models.dense([1024, 1024]))
requests = [large.create_infer_request() for _ in range(8)]
requests[0].infer()
quiet = engine.num_threads()
def overlap():
    [request.start_async() for request in requests], [request.wait() for request in requests]
    return engine.num_threads() > quiet + 1  # Each call that overlaps with others has a thread.
eventually(overlap)
del requests, large, alive, first
eventually(lambda: engine.num_threads() <= quiet)
"""
    python(code, hint)


def test_the_reason_for_a_failed_inference_is_in_the_exception(core, capfd):
    ids, mask = (models.parameter([1, ov.Dimension(1, 8)], name=name) for name in ("ids", "mask"))
    compiled = core.compile_model(models.model_of({"y": op.multiply(ids, mask, name="masked")}, [ids, mask]), "NPU")
    with pytest.raises(RuntimeError, match=r"(?s)could not finish an inference.*Detail: .*masked"):
        compiled([np.ones((1, 3), np.float32), np.ones((1, 4), np.float32)])
    assert compiled([np.ones((1, 3), np.float32)] * 2)[0].tolist() == [[1] * 3]
    assert capfd.readouterr().err == ""


def test_a_model_of_one_gibibyte():
    size = 1 << 14
    x = models.parameter([1, size])
    weights = np.zeros((size, size), np.float32)
    weights[np.arange(size), np.arange(size)[::-1]] = 2
    product = op.matmul(x, op.constant(weights, shared_memory=True), False, True)
    compiled = opennpu.core(virtual="lunar-lake").compile_model(models.model_of({"y": product}, [x]), "NPU")
    values = np.arange(1024, 1024 + size, dtype=np.uint16).view(np.float16).astype(np.float32)[None]  # All differ.
    assert (compiled(values)[0] == 2 * values[:, ::-1]).all()


def test_the_engine_is_not_for_people():
    assert "cannot be run by hand" in run(PACKAGE / "lib/opennpu-engine", status=1).stderr
