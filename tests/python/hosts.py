"""Programs that do something drastic to the engine or to themselves. `python hosts.py NAME PLUGIN ...` runs one."""

import concurrent.futures
import contextlib
import gc
import json
import multiprocessing
import os
import select
import signal
import sys
import tempfile
import threading
import time
import traceback

import numpy as np
import openvino.opset13 as op
import psutil

import models
import opennpu
from support import page_aligned

PLUGIN = sys.argv[2]
ONES = np.ones((1, 4), np.float32)


def new_core(**faults):
    with tempfile.NamedTemporaryFile("w", suffix=".json") as profile:
        json.dump({"base": "lunar-lake", "name": "test", "faults": faults}, profile)
        profile.flush()
        return opennpu.core(virtual=profile.name, plugin=PLUGIN)


def engine():
    (only,) = [child for child in psutil.Process().children() if child.name() == "opennpu-engine"]
    return only


def assert_works(core, **properties):
    assert core.compile_model(models.add_one(), "NPU", properties)(ONES)[0].tolist() == [[2] * 4]


@contextlib.contextmanager
def refused(*words):
    try:
        yield
    except RuntimeError as error:
        missing = [word for word in words if word not in str(error)]
        if missing:
            raise AssertionError(f"it does not say {missing}") from error
    else:
        raise AssertionError("nothing was refused")


def lost(cause):
    """Intel's plugin asks a driver for no reasons."""
    return refused("DEVICE_LOST", *([cause] if PLUGIN == "opennpu" else []))


def until(condition):
    while not condition():
        time.sleep(0.002)


def stop_engine():
    """Until one of its threads has taken the signal, the others still answer."""
    engine().suspend()
    until(lambda: engine().status() == psutil.STATUS_STOPPED)


def long_chain():
    x = node = models.parameter([1, 4])
    for index in range(1500):
        node = op.sin(op.add(node, np.float32(index)))
    return models.model_of({"y": node}, [x])


def kill_once_busy(work):
    victim = engine()
    before = sum(victim.cpu_times()[:2])
    with concurrent.futures.ThreadPoolExecutor() as pool:
        running = pool.submit(work)
        until(lambda: sum(victim.cpu_times()[:2]) > before + 0.025 or running.done())
        victim.kill()
        running.result()


def kill_during_compile(compiler_type):
    core, model = new_core(), long_chain()
    assert_works(core)
    with refused("DEVICE_LOST", "SIGKILL"):
        kill_once_busy(lambda: core.compile_model(model, "NPU", {"NPU_COMPILER_TYPE": compiler_type}))
    assert_works(core, NPU_COMPILER_TYPE=compiler_type)


def kill_during_load():
    core = new_core()
    blob = core.compile_model(long_chain(), "NPU", {"NPU_DEFER_WEIGHTS_LOAD": True}).export_model().getvalue()
    with lost("SIGKILL"):
        kill_once_busy(lambda: core.import_model(blob, "NPU")(ONES))
    assert_works(core)


def kill_during_inferences():
    core = new_core()
    compiled = core.compile_model(models.add_one(), "NPU")
    requests = [compiled.create_infer_request() for _ in range(12)]
    stop_engine()
    for request in requests:
        request.start_async(ONES)
    engine().kill()
    for request in requests:
        with lost("killed by SIGKILL"):
            request.wait()
    with lost("killed by SIGKILL"):
        compiled(ONES)
    assert psutil.Process().children() == []
    assert core.import_model(compiled.export_model(), "NPU")(ONES)[0].tolist() == [[2] * 4]


def kill_again_and_again():
    core, stop = new_core(), threading.Event()

    def work():
        right = 0
        while not stop.is_set() or not right:
            try:
                request = core.compile_model(models.add_one(), "NPU").create_infer_request()
                for value in range(50):
                    assert (request.infer(ONES * value)[0] == value + 1).all()
                right += 1
            except RuntimeError as error:
                assert "DEVICE_LOST" in str(error)

    assert_works(core)
    with concurrent.futures.ThreadPoolExecutor() as pool:
        workers = [pool.submit(work) for _ in range(3)]
        for pause in np.random.default_rng(0).uniform(0, 0.2, 15):
            time.sleep(pause)
            for child in psutil.Process().children():
                with contextlib.suppress(psutil.NoSuchProcess):
                    child.kill()
        stop.set()
    for worker in workers:
        worker.result()
    gc.collect()
    assert_works(core)
    assert psutil.Process().children() == [engine()]
    assert psutil.Process().num_fds() < 30


def kill_while_idle(children):
    if children == "ignored":
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    core = new_core()
    for compiler_type in ["PLUGIN", "DRIVER"]:
        old = core.compile_model(models.add_one(), "NPU")
        engine().kill()
        assert_works(core, NPU_COMPILER_TYPE=compiler_type)
        with lost("exit status" if children == "ignored" else "SIGKILL"):
            old(ONES)


def crash():
    core = new_core()
    compiled = core.compile_model(models.add_one(), "NPU")
    engine().send_signal(signal.SIGSEGV)
    until(lambda: engine().status() == psutil.STATUS_ZOMBIE)
    with lost("SIGSEGV"):
        compiled(ONES)
    assert_works(core)


def empty_product():
    """This crashes the CPU plugin of some releases."""
    core, x = new_core(), models.parameter([2, 0])
    model = models.model_of({"y": op.matmul(x, np.zeros((0, 3), np.float32), False, False)}, [x])
    try:
        print(core.compile_model(model, "NPU")(np.zeros((2, 0), np.float32))[0].shape)
    except RuntimeError as error:
        print(error)
    assert_works(core)


def wait_to_be_ended(ending):
    """Prints the engine's id with an inference in flight, and then does as it is told on standard input."""
    core = new_core()
    request = core.compile_model(models.add_one([1 << 22]), "NPU").create_infer_request()
    request.start_async()
    if ending == "leaving a child" and os.fork() == 0:
        hang_up = select.poll()
        hang_up.register(sys.stdin, select.POLLHUP)
        hang_up.poll()
        os._exit(0)
    try:
        print(engine().pid, flush=True)
        sys.stdin.readline()
    except KeyboardInterrupt:
        request.wait()
        request.infer()
        print("still works", flush=True)
    if ending == "exec":
        os.execvp("cat", ["cat"])
    if ending == "abort":
        os.abort()


def closed_streams(report):
    for number in range(3):
        os.close(number)
    assert_works(core := new_core())
    with contextlib.suppress(OSError):
        os.write(1, b"to a stream that is closed" * 10)
    assert_works(core)
    with open(report, "w") as file:
        file.write("works")


def in_child(work):
    """Forks, and gives a function that waits for the child and demands its success."""
    child = os.fork()
    if child == 0:
        try:
            signal.alarm(60)
            work()
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(1)

    def join():
        assert os.waitpid(child, 0)[1] == 0

    return join


def own_model(_=None):
    assert_works(new_core())
    return engine().pid


def fork_before_any_use():
    core = new_core()
    in_child(lambda: assert_works(core))()
    assert_works(core)


def fork_a_pool_after_an_inference(core_is):
    held = [new_core()]
    assert_works(held[0])
    if core_is == "dropped":
        held.clear()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert engine().pid not in pool.map(own_model, range(4))
    own_model()


def fork_after_an_inference():
    core = new_core()
    held = {"compiled": core.compile_model(models.stateful(), "NPU")}
    held["request"] = held["compiled"].create_infer_request()
    held["request"].infer(ONES)
    held["state"] = held["request"].query_state()[0]
    held["input"] = held["request"].get_input_tensor()

    def child():
        held["input"].data[:] = 100
        uses = [held["request"].infer, lambda: held["compiled"].create_infer_request().infer()]
        if PLUGIN == "opennpu":
            uses += [held["request"].wait, held["request"].get_output_tensor, held["state"].reset]
            uses += [held["compiled"].release_memory, lambda: held["compiled"].set_property({"MODEL_PRIORITY": "LOW"})]
        while uses:
            with lost("") if PLUGIN == "intel" else refused("forked process"):
                uses.pop()()
        if PLUGIN == "opennpu":  # Intel's waits for threads of its own, which stayed in the parent.
            held.clear()
            gc.collect()
        assert_works(core)

    in_child(child)()
    assert held["request"].infer()[0].tolist() == [[2] * 4, [1] * 4]


def fork_during_inferences():
    core = new_core(latency_ms=300)
    held = {"compiled": core.compile_model(models.add_one(), "NPU")}
    held["requests"] = [held["compiled"].create_infer_request() for _ in range(3)]
    held["requests"][0].set_callback(lambda _: time.sleep(0.05), None)
    for request in held["requests"]:
        request.start_async(ONES)
    del request
    waiter = threading.Thread(target=held["requests"][1].wait)
    waiter.start()

    def child():
        for index in range(3):
            with refused("forked process"):
                held["requests"][index].wait()
        held.clear()
        gc.collect()
        assert_works(core)

    join = in_child(child)
    waiter.join()
    join()
    for request in held["requests"]:
        request.wait()
        assert request.get_output_tensor().data.tolist() == [[2] * 4]


def fork_while_the_core_is_busy():
    """The other thread holds the core's locks for as long as it waits for the engine."""
    core = new_core()
    assert_works(core)
    with tempfile.NamedTemporaryFile("w", suffix=".json") as profile, concurrent.futures.ThreadPoolExecutor() as pool:
        json.dump({"base": "lunar-lake", "faults": {"refused_operations": ["Sin"]}}, profile)
        profile.flush()
        stop_engine()
        busy = pool.submit(assert_works, core, OPENNPU_VIRTUAL=profile.name)
        time.sleep(0.3)
        in_child(lambda: assert_works(core, OPENNPU_VIRTUAL=profile.name))()
        engine().resume()
        busy.result()


def fork_under_load():
    """Some fork will find each lock held."""
    compiled, stop = new_core().compile_model(models.add_one([1024]), "NPU"), threading.Event()
    held = [compiled.create_infer_request() for _ in range(3)]

    def work(index):
        while not stop.is_set():
            assert (held[index].infer(page_aligned([1024]), share_inputs=True)[0] == 1).all()

    def child():
        for request in held:
            with refused("forked process"):
                request.infer()
        held.clear()
        own_model()

    with concurrent.futures.ThreadPoolExecutor() as pool:
        workers = [pool.submit(work, index) for index in range(3)]
        try:
            for _ in range(15):
                in_child(child)()
        finally:
            stop.set()
    for worker in workers:
        worker.result()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[3:])
