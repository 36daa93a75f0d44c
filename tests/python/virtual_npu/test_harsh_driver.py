"""What Intel's driver does that a kinder one would hide. The virtual driver does each of these too."""

import concurrent.futures
import mmap

import numpy as np
import openvino as ov
import pytest

import models
import opennpu
from support import BUILD, CLI, COMPILER_TYPES, eventually, exported, flip, page_aligned, python, run

ONES = np.ones((1, 4), np.float32)

INTERRUPTED = """
import signal, sys, numpy as np, models, opennpu
request = opennpu.core(virtual=sys.argv[1]).compile_model(models.add_one(), "NPU").create_infer_request()
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
assert (request.infer(np.ones((1, 4), np.float32))[0] == 2).all()
request.start_async(np.zeros((1, 4), np.float32))
assert request.wait_for(60_000) and (request.get_output_tensor().data == 1).all()
signal.setitimer(signal.ITIMER_REAL, 0)
"""


def test_a_signal_does_not_end_a_wait(machine):
    python(INTERRUPTED, machine(faults={"latency_ms": 200}))


HELD = """
import sys, numpy as np, psutil, openvino as ov, opennpu
core, process = opennpu.core(virtual=sys.argv[1]), psutil.Process()
blob = ov.Tensor(np.fromfile("m.blob", np.uint8), shared_memory=True)
def held():
    memory = process.memory_info()
    return memory.rss - memory.shared + core.get_property("NPU", "NPU_DEVICE_ALLOC_MEM_SIZE")
before = held()
if sys.argv[3] == "import":
    compiled = core.import_model(blob, "NPU")
else:
    compiled = core.compile_model(sys.argv[2], "NPU", {"CACHE_DIR": "cache"})
    assert compiled.get_property("LOADED_FROM_CACHE")
print((held() - before) / blob.size)
"""


@pytest.mark.parametrize("base", ["meteor-lake", "lunar-lake@1.13.0", "lunar-lake@1.30.0"])
@pytest.mark.parametrize("way", ["import", "cache hit"])
def test_weights_are_held_once_without_user_pointers(machine, saved, tmp_path, base, way):
    profile, ir = machine(base, execute=False), saved(models.dense([1, 1 << 21]))
    compiled = opennpu.core(virtual=profile).compile_model(ir, "NPU", {"CACHE_DIR": str(tmp_path / "cache")})
    (tmp_path / "m.blob").write_bytes(exported(compiled))
    assert 0.9 < float(python(HELD, profile, ir, way, cwd=tmp_path).stdout) < 1.1


@pytest.mark.parametrize("compiler_type", COMPILER_TYPES)
def test_init_graphs_leave_the_device_once_they_have_run(saved, compiler_type):
    core, ir = opennpu.core(virtual="lunar-lake"), saved(models.dense([1, 1 << 15]))
    weights = ir.with_suffix(".bin")
    compiled = core.compile_model(ir, "NPU", {"ENABLE_WEIGHTLESS": True, "NPU_COMPILER_TYPE": compiler_type})
    for _ in range(2):
        assert 0.9 < core.get_property("NPU", "NPU_DEVICE_ALLOC_MEM_SIZE") / weights.stat().st_size < 1.1
        compiled = core.import_model(exported(compiled), "NPU", {"WEIGHTS_PATH": str(weights)})


def test_a_driver_that_goes_on_reading_a_payload_keeps_it():
    core = opennpu.core(virtual="meteor-lake@1.8.0")
    model = models.dense([1, 1 << 17])
    compiled = core.import_model(exported(core.compile_model(model, "NPU")), "NPU")
    assert np.isfinite(compiled(np.zeros((1, 1 << 17), np.float32))[0]).all()


def test_a_failure_is_not_explained_by_the_log_of_an_earlier_graph(machine):
    core = opennpu.core(virtual=machine(faults={"memory_limit": 100_000}))
    with pytest.raises(RuntimeError, match="could not load the model's weights") as raised:
        core.compile_model(models.dense([1, 4096]), "NPU")
    assert "The graph was created" not in str(raised.value)


@pytest.mark.parametrize("callback", [False, True])
def test_a_large_batch_takes_few_command_lists(trace, callback):
    """Each list has scratch memory of its own in Intel's driver."""
    compiled = opennpu.core(virtual="lunar-lake").compile_model(models.add_one([-1, 4], "NC"), "NPU")
    request, runs = compiled.create_infer_request(), 0
    if callback:
        request.set_callback(lambda _: None, None)
    for size in [100, 3, 41]:
        items = np.arange(size * 4, dtype=np.float32).reshape(size, 4)
        assert (request.infer(items)[0] == items + 1).all()
        request.start_async(-items)
        runs += 2 * size
        eventually(lambda runs=runs: len(trace("execute")) == runs)  # Nobody has to wait for it to go on.
        request.wait()
        assert (request.get_output_tensor().data == 1 - items).all()
    assert len(trace("reset_list")) <= 16


@pytest.mark.parametrize("profile", ["meteor-lake", "lunar-lake@1.13.0"])
def test_a_payload_that_was_freed_cannot_be_exported(profile):
    core = opennpu.core(virtual=profile)
    blob = exported(core.compile_model(models.add_one(), "NPU"))
    compiled = core.import_model(blob, "NPU")
    assert (compiled(ONES)[0] == 2).all()
    with pytest.raises(RuntimeError, match="set OPENNPU_KEEP_PAYLOAD=YES"):
        compiled.export_model()
    assert exported(core.import_model(blob, "NPU", {"OPENNPU_KEEP_PAYLOAD": True})) == blob


EXPORTED_HIT = """
import shutil, sys, models, opennpu
from support import exported, flip
device, options = {
    "plain": ("NPU", {}),
    "weightless": ("NPU", {"CACHE_MODE": "OPTIMIZE_SIZE"}),
    "encrypted": ("NPU", {"CACHE_ENCRYPTION_CALLBACKS": [flip, flip]}),
    "NPUW": ("NPU", {"NPU_USE_NPUW": "YES"}),  # One option, since NPUW reorders several when it exports an import.
    "HETERO": ("HETERO:NPU,CPU", {}),
}[sys.argv[2]]
core = opennpu.core(virtual="meteor-lake")
core.set_property({"CACHE_DIR": "cache"})
core.compile_model(models.layers(transposed=True), device, options)
first, hit = (core.compile_model(sys.argv[1], device, options) for _ in range(2))
assert hit.get_property("LOADED_FROM_CACHE")
shutil.rmtree("cache")
assert exported(hit) == exported(first)
assert b"OpenNPUv" in exported(hit) or sys.argv[2] == "encrypted"  # A model that fell to the CPU has no such payload.
"""


@pytest.mark.parametrize("kind", ["plain", "weightless", "encrypted", "NPUW", "HETERO"])
def test_a_cache_hit_can_be_exported_whatever_the_driver_has_copied(saved, tmp_path, kind):
    """It needs a process of its own, since NPUW can be shown only one profile in each."""
    python(EXPORTED_HIT, saved(models.layers()), kind, cwd=tmp_path)


def test_a_cache_hit_is_not_exported_from_an_entry_that_has_changed(tmp_path):
    core = opennpu.core(virtual="meteor-lake")
    _, hit = (core.compile_model(models.dense(), "NPU", {"CACHE_DIR": str(tmp_path)}) for _ in range(2))
    [entry] = tmp_path.glob("*.blob")
    for changed in [flip(entry.read_bytes()), b""]:
        entry.write_bytes(changed)
        with pytest.raises(RuntimeError, match="its cache entry has changed since"):
            hit.export_model()


def test_an_applications_pages_are_imported_for_one_inference(trace):
    request = opennpu.core(virtual="lunar-lake").compile_model(models.add_one([1024]), "NPU").create_infer_request()
    pages = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE)
    request.set_input_tensor(ov.Tensor(np.frombuffer(pages, np.float32), shared_memory=True))
    for count in [1, 2]:
        pages.madvise(mmap.MADV_DONTNEED)
        assert (request.infer()[0] == 1).all()
        assert len(trace("import_memory")) == len(trace("end_import")) == count


def test_requests_that_measure_layers_are_made_on_many_threads(trace):
    compiled = opennpu.core(virtual="lunar-lake").compile_model(models.add_one(), "NPU", {"PERF_COUNT": True})

    def measure(_):
        request = compiled.create_infer_request()
        request.infer(ONES)
        return bool(request.profiling_info)

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert all(pool.map(measure, range(300)))
    assert trace("race") == []


def test_a_model_outlives_another_that_shared_its_queue(core):
    options = {"NPU_SHARED_COMMON_QUEUE": True, "NPU_RUN_INFERENCES_SEQUENTIALLY": True}
    first, second = (core.compile_model(models.add_one(), "NPU", options).create_infer_request() for _ in range(2))
    first.infer(ONES)
    second.infer(ONES)
    del first
    assert (second.infer(ONES * 2)[0] == 3).all()


def test_global_objects_make_no_call_once_the_driver_has_gone(trace):
    run(CLI, "exec", "--virtual", "lunar-lake", "--", BUILD / "bin/opennpu_exiting")
    assert trace("execute")
    assert trace("after_exit") == []


@pytest.mark.parametrize("profile", ["lunar-lake@1.13.0", "lunar-lake"])
def test_another_tensor_changes_the_list_and_does_not_record_it_again(trace, profile):
    compiled = opennpu.core(virtual=profile).compile_model(models.add_one(), "NPU")
    request, tensors = (
        compiled.create_infer_request(),
        [compiled.create_infer_request().get_input_tensor() for _ in "ab"],
    )
    for turn in range(6):
        tensors[turn % 2].data[:] = turn
        request.set_input_tensor(tensors[turn % 2])
        assert (request.infer()[0] == turn + 1).all()
    assert len(trace("reset_list")) == 1


@pytest.mark.parametrize("profile", ["lunar-lake@1.13.0", "lunar-lake"])
def test_a_hundred_inputs_all_change(profile):
    inputs = [models.parameter([1], name=f"x{index}") for index in range(100)]
    model = models.model_of({"y": ov.opset13.concat(inputs, 0)}, inputs)
    compiled = opennpu.core(virtual=profile).compile_model(model, "NPU")
    request, lenders = compiled.create_infer_request(), [compiled.create_infer_request() for _ in "ab"]
    for turn in range(4):
        for index in range(100):
            tensor = lenders[turn % 2].get_input_tensor(index)
            tensor.data[:] = turn * 100 + index
            request.set_input_tensor(index, tensor)
        assert request.infer()[0].tolist() == list(range(turn * 100, turn * 100 + 100))


def test_a_driver_that_lacks_the_calls_of_its_version(machine):
    core = opennpu.core(virtual=machine(requirement_calls=False))

    def verdict(compiled):
        question = {"RUNTIME_REQUIREMENTS": compiled.get_property("RUNTIME_REQUIREMENTS")}
        return core.get_property("NPU", "COMPATIBILITY_CHECK", question).name

    own = core.compile_model(models.add_one(), "NPU", {"NPU_COMPILER_TYPE": "DRIVER"})
    assert (own(ONES)[0] == 2).all()
    other = core.compile_model(models.add_one(), "NPU", {"NPU_PLATFORM": "5010"})
    assert [verdict(own), verdict(other)] == ["SUPPORTED", "UNSUPPORTED"]


def test_many_models_stay_within_the_drivers_queues(trace):
    core = opennpu.core(virtual="lunar-lake")
    blob = exported(core.compile_model(models.add_one([1024]), "NPU"))
    alive = [core.import_model(blob, "NPU") for _ in range(270)]
    assert all((compiled(page_aligned([1024]))[0] == 1).all() for compiled in alive[::30])
    assert len(trace("create_queue")) < 64


MANY_QUEUES = """
import sys, models, opennpu
core = opennpu.core(virtual=sys.argv[1], plugin="intel")
blob = core.compile_model(models.add_one(), "NPU").export_model().getvalue()
alive = []
for _ in range(260):
    alive.append(core.import_model(blob, "NPU", {"NPU_SHARED_COMMON_QUEUE": "NO"}).create_infer_request())
    alive[-1].infer()
"""


def test_the_256th_queue_is_a_warning_or_a_refusal(machine):
    assert python(MANY_QUEUES, machine("lunar-lake+lenient", execute=False)).stderr.count("more than 255 queues") == 1
    assert "zeCommandQueueCreate" in python(MANY_QUEUES, machine(execute=False), status=1).stderr
