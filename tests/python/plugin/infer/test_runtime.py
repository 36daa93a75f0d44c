"""One suite for both compilers, before and after an export, and for Intel's plugin on the same virtual NPU."""

import functools
import threading

import numpy as np
import openvino as ov
import openvino.opset13 as op
import pytest

import models
import opennpu
from support import KINDEST, RELEASE, assert_same_outputs, exported, on_cpu, page_aligned, random_inputs

WAYS = ["ours-PLUGIN", "ours-DRIVER", "ours-PLUGIN-ours", "ours-DRIVER-ours"]
WAYS_WITH_INTEL = [*WAYS, "intel-PLUGIN", "intel-DRIVER", "ours-PLUGIN-intel", "intel-DRIVER-ours"]
only_ours = pytest.mark.parametrize("load", WAYS, indirect=True)


@pytest.fixture(params=WAYS_WITH_INTEL)
def load(request, core, intel):
    """Compiles with one plugin and compiler, and if a second plugin is named, has that one import the blob."""
    compiler, compiler_type, *importer = request.param.split("-")
    cores = {"ours": core, "intel": intel}

    def compile_model(model, **properties):
        deferred = {"NPU_DEFER_WEIGHTS_LOAD": bool(importer), "NPU_COMPILER_TYPE": compiler_type}
        compiled = cores[compiler].compile_model(model, "NPU", {**deferred, **properties})
        return cores[importer[0]].import_model(exported(compiled), "NPU", properties) if importer else compiled

    return compile_model


def assert_like_cpu(compiled, model, inputs=None):
    inputs = random_inputs(model) if inputs is None else inputs
    assert_same_outputs(compiled(inputs), on_cpu(model)(inputs))


@functools.cache
def real_model(name, download):
    model = models.resnet50() if name == "resnet50" else models.minilm(download(name))
    inputs = random_inputs(model) if name == "resnet50" else models.sentence()
    return model, inputs, on_cpu(model)(inputs)


@pytest.mark.parametrize("name", ["model", "resnet50"], ids=["minilm", "resnet50"])
def test_real_models(load, name, minilm_file):
    model, inputs, expected = real_model(name, minilm_file)
    assert expected[0].std() > 0.1, "outputs that are all alike would prove nothing"
    assert_same_outputs(load(model)(inputs), expected)


@functools.cache
def quantized_result(download):
    """A model that quantizes as it runs magnifies any reordering, so the CPU plugin's result is only near ours."""
    model, inputs, on_the_cpu = real_model("model_quantized", download)
    result = opennpu.core(virtual=KINDEST).compile_model(model, "NPU")(inputs)
    assert np.linalg.norm(result[0] - on_the_cpu[0]) < 0.1 * np.linalg.norm(on_the_cpu[0])
    return result


def test_a_quantized_model_gives_one_result_in_every_way(load, minilm_file):
    model, inputs, _ = real_model("model_quantized", minilm_file)
    assert_same_outputs(load(model)(inputs), quantized_result(minilm_file))


def test_a_convolutional_network(load):
    assert_like_cpu(load(models.convolutional()), models.convolutional())


TYPES = ["f32", "f16", "bf16", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "boolean"]
TYPES += ["u2", "u4", "i4", "nf4", "f8e4m3", "f8e5m2", "f8e8m0", "f4e2m1"]


@pytest.mark.parametrize("name", TYPES)
def test_element_types(load, name):
    element_type = getattr(ov.Type, name)
    x = models.parameter([2, 16], element_type)
    wide = op.convert(x, np.float32)
    outputs = (
        {"wide": wide} if element_type.bitwidth < 8 else {"wide": wide, "same": op.convert(op.abs(wide), element_type)}
    )
    model = models.model_of(outputs, [x])
    tensor = ov.Tensor(element_type, [2, 16])
    raw = tensor.data.reshape(-1).view(np.uint8)
    raw[:] = np.random.default_rng(0).integers(0, 2 if name == "boolean" else 64, raw.size)
    compiled = load(model)
    assert compiled.input().element_type == element_type
    actual, expected = compiled([tensor]), on_cpu(model)([tensor])
    assert [actual[index].tobytes() for index in range(len(actual))] == [value.tobytes() for value in expected.values()]


@pytest.mark.parametrize("shape", [[], [1], [2, 1, 3, 1, 2]])
def test_scalars_and_ranks(load, shape):
    assert_like_cpu(load(models.add_one(shape)), models.add_one(shape))


@only_ours
def test_ranks_that_the_drivers_description_folds(load):
    model = models.add_one([2, 1, 3, 1, 2, 2, 1, 2])
    assert_like_cpu(load(model), model)
    with pytest.raises(RuntimeError, match="9 dimensions"):
        load(models.add_one([1] * 9))


def test_many_ports_keep_their_names_order_types_and_layouts(load):
    inputs = [
        models.parameter([1, index + 1], [np.float32, np.int32][index % 2], f"in{9 - index}") for index in range(10)
    ]
    inputs[0].output(0).add_names({"alias", "in:0"})
    inputs[1].set_layout(ov.Layout("CN"))
    model = models.model_of({f"out{index * 7 % 10}": op.negative(x) for index, x in enumerate(inputs[::-1])}, inputs)
    model.get_results()[3].set_layout(ov.Layout("HW"))
    compiled = load(model)

    def describe(ports):
        return [
            (
                port.names,
                port.element_type,
                port.shape,
                port.node.friendly_name,
                str(ov.layout_helpers.get_layout(port)),
            )
            for port in ports
        ]

    assert describe(compiled.inputs) == describe(model.inputs)
    assert describe(compiled.outputs) == describe(model.outputs)
    assert_like_cpu(
        compiled, model, {port.any_name: value for port, value in zip(model.inputs, random_inputs(model), strict=True)}
    )


@only_ours
def test_more_and_longer_names_than_the_driver_can_hold(load):
    model = models.dense()
    model.input().add_names({f"name{index}" * 60 for index in range(40)})
    assert load(model).input().names == model.input().names
    assert_like_cpu(load(model), model)


def test_an_input_that_is_an_output_and_one_that_is_unused(load):
    x, unused = models.parameter([1, 4]), models.parameter([3], name="unused")
    doubled = op.add(x, x)
    model = ov.Model([op.result(x), op.result(doubled), op.result(doubled)], [unused, x])
    assert_like_cpu(load(model), model)


def test_pre_and_post_processing(load):
    steps = ov.preprocess.PrePostProcessor(models.convolutional())
    steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC")).set_spatial_static_shape(48, 40)
    steps.input().preprocess().convert_element_type().resize(ov.preprocess.ResizeAlgorithm.RESIZE_LINEAR).scale(2.0)
    steps.output().tensor().set_element_type(ov.Type.f16)
    model = steps.build()
    assert_like_cpu(load(model), model)


def test_states(load):
    request, reference = (
        load(models.stateful()).create_infer_request(),
        on_cpu(models.stateful()).create_infer_request(),
    )
    for seed in range(3):
        inputs = random_inputs(models.stateful(), seed)
        assert_same_outputs(request.infer(inputs), reference.infer(inputs))
    states = {state.name: state for state in request.query_state()}
    assert sorted(states) == ["last", "total"]
    np.testing.assert_array_equal(states["total"].state.data, request.get_tensor("y").data[:1])
    kept = ov.Tensor(np.full((1, 4), 10, np.float32))
    states["total"].state = kept
    assert request.infer(np.ones((1, 4), np.float32))["y"][0].tolist() == [11] * 4
    request.reset_state()
    assert request.infer(np.ones((1, 4), np.float32))["y"].tolist() == [[1] * 4, [0] * 4]


@only_ours
@pytest.mark.parametrize("shared", [False, True])
def test_a_state_tensor_that_was_set_is_copied(load, shared):
    request, ones = load(models.stateful()).create_infer_request(), np.ones((1, 4), np.float32)
    total = next(state for state in request.query_state() if state.name == "total")
    snapshots = [ov.Tensor(np.full((1, 4), value, np.float32), shared_memory=shared) for value in [0, 50]]
    sums = []
    for snapshot in snapshots * 2:
        total.state = snapshot
        sums.append(request.infer(ones)[0][0, 0])
    assert sums == [1, 51, 1, 51]


def test_states_that_pass_values_straight_on(load):
    x = models.parameter([1])
    first, second = (op.read_value(op.constant(np.zeros(1, np.float32)), name, np.float32, [1]) for name in "ab")
    request = load(
        ov.Model([op.result(second)], [op.assign(x, "a"), op.assign(first, "b")], [x])
    ).create_infer_request()
    assert [request.infer(np.array([value], np.float32))[0][0] for value in range(1, 5)] == [0, 0, 1, 2]


@pytest.mark.parametrize("mode", ["AUTO", "PLUGIN", "COMPILER"])
def test_a_batch(load, mode):
    compiled = load(models.convolutional(3), NPU_BATCH_MODE=mode)
    assert ("batch=3" in compiled.get_property("RUNTIME_REQUIREMENTS")) == (mode != "COMPILER")
    assert_like_cpu(compiled, models.convolutional(3))


def test_a_dynamic_batch(load):
    model = models.dense([-1, 16], "NC")
    request, reference = load(model).create_infer_request(), on_cpu(model)
    for batch in [2, 5, 1]:
        inputs = random_inputs(models.dense([batch, 16]), batch)
        assert_same_outputs(request.infer(inputs, share_inputs=True), reference(inputs))


def size_of(x, axis):
    return op.gather(op.shape_of(x), axis, 0)


def positions_in_batch(x):
    return op.range(np.int64(0), size_of(x, 0), np.int64(1), "i64")


USES_OF_SIZES = {
    "flatten": lambda x: op.reshape(x, op.concat([size_of(x, [0]), op.constant([-1], np.int64)], 0), False),
    "ones": lambda x: op.concat([x, op.broadcast(np.float32(1), op.shape_of(x))], 1),
    "scale": lambda x: op.divide(x, op.sqrt(op.convert(size_of(x, 2), np.float32))),
}


@only_ours
@pytest.mark.parametrize("use", USES_OF_SIZES)
def test_a_dynamic_batch_in_a_model_that_reads_its_own_shapes(load, use):
    x = models.parameter([-1, 2, 2], layout="N...")
    model = models.model_of({"y": USES_OF_SIZES[use](x)}, [x])
    assert_like_cpu(load(model), model, random_inputs(models.add_one([3, 2, 2])))


@only_ours
def test_a_dynamic_batch_of_which_the_model_keeps_a_part(load):
    x = models.parameter([ov.Dimension(1, 4), 2], layout="NC")
    model = models.model_of({"y": op.slice(x, [0], [2], [1], [0])}, [x])
    assert_like_cpu(load(model), model)


MIXERS = {
    "softmax": lambda x: op.softmax(x, 0),
    "mean": lambda x: op.subtract(x, op.reduce_mean(x, [0], True)),
    "running sum": lambda x: op.cum_sum(x, np.int64(-2)),
    "reversal": lambda x: op.slice(x, [-1], [-9], [-1], [0]),
    "tiles": lambda x: op.reshape(op.tile(x, [2, 1]), [-1, 8], False),
    "shift": lambda x: op.pad(x, [1, 0], [-1, 0], "constant"),
    "position": lambda x: op.select(op.equal(op.unsqueeze(positions_in_batch(x), 1), np.int64(0)), x, np.float32(-1)),
    "positions": positions_in_batch,
    "size": lambda x: op.divide(x, op.convert(op.gather(op.shape_of(x), 0, 0), np.float32)),
}


@only_ours
@pytest.mark.parametrize("mixer", MIXERS)
def test_a_batch_whose_items_depend_on_each_other_is_left_to_the_compiler(load, mixer):
    x = models.parameter([3, 4], layout="NC")
    model = models.model_of({"y": MIXERS[mixer](x)}, [x])
    assert_like_cpu(load(model), model)


def test_bounded_dynamic_shapes(load, request):
    model, remedy = models.dense([1, ov.Dimension(1, 9), 16]), {}
    if request.node.callspec.id == "intel-PLUGIN" and RELEASE >= "2026.5":  # It asks for a host-executed blob.
        with pytest.raises(RuntimeError, match="pass NPU_COMPILATION_MODE=DefaultHW"):
            load(model)
        remedy = {"NPU_COMPILATION_MODE": "DefaultHW"}
    request, reference = load(model, **remedy).create_infer_request(), on_cpu(model)
    for length in [4, 9, 1]:
        inputs = random_inputs(models.dense([1, length, 16]), length)
        assert_same_outputs(request.infer(inputs), reference(inputs))


@only_ours
def test_an_output_whose_shape_depends_on_the_data(load):
    x = models.parameter([6])
    request = load(models.model_of({"y": op.non_zero(x)}, [x])).create_infer_request()
    for values, expected in [([0, 1, 0, 2, 0, 0], [1, 3]), ([0] * 6, []), ([1] * 6, list(range(6)))]:
        assert request.infer(np.array(values, np.float32))[0].tolist() == [expected]


@pytest.mark.parametrize(
    "allocate", [functools.partial(np.zeros, dtype=np.float32), page_aligned], ids=["plain", "pages"]
)
def test_the_callers_own_memory(load, allocate):
    request = load(models.add_one([1, 1024])).create_infer_request()
    for value in range(3):
        x, y = allocate((1, 1024)), allocate((1, 1024))
        request.set_input_tensor(ov.Tensor(x, shared_memory=True))
        request.set_output_tensor(ov.Tensor(y, shared_memory=True))
        for step in (0, 10):
            x[:] = value + step
            request.infer()
            assert (y == value + step + 1).all()


def test_one_requests_output_as_anothers_input(load):
    compiled = load(models.add_one())
    first, second = compiled.create_infer_request(), compiled.create_infer_request()
    second.set_input_tensor(first.get_output_tensor())
    first.infer(np.ones((1, 4), np.float32))
    assert second.infer()[0].tolist() == [[3] * 4]


@pytest.mark.parametrize("mode", ["PLUGIN", "COMPILER"])
def test_set_tensors(load, mode):
    request = load(models.add_one([3, 4], "NC"), NPU_BATCH_MODE=mode).create_infer_request()
    request.set_input_tensors([ov.Tensor(np.full((1, 4), item, np.float32)) for item in range(3)])
    assert request.infer()[0].tolist() == [[1] * 4, [2] * 4, [3] * 4]


@only_ours
def test_a_wrong_tensor_is_refused_by_name_and_changes_nothing(load):
    request = load(models.add_one()).create_infer_request()
    request.get_input_tensor().data[:] = 1
    with pytest.raises(RuntimeError, match=r'(?s)input "x".*type is i32.*model has f32'):
        request.set_input_tensor(ov.Tensor(ov.Type.i32, [1, 4]))
    with pytest.raises(RuntimeError, match=r'(?s)output "y".*\[4,1\].*\[1,4\]'):
        request.set_output_tensor(ov.Tensor(ov.Type.f32, [4, 1]))
    with pytest.raises(RuntimeError, match="2 tensors are not a batch"):
        request.set_input_tensors([ov.Tensor(ov.Type.f32, [1, 4])] * 2)
    assert request.infer()[0].tolist() == [[2] * 4]
    request.get_input_tensor().shape = [1, 400]
    with pytest.raises(RuntimeError, match='input "x"'):
        request.infer()


@pytest.mark.parametrize("properties", [{}, {"PERFORMANCE_HINT": "THROUGHPUT"}, {"NUM_STREAMS": "2"}], ids=str)
def test_an_async_queue(load, properties):
    queue, results = ov.AsyncInferQueue(load(models.add_one(), **properties), 6), {}
    queue.set_callback(lambda request, job: results.update({job: request.get_output_tensor().data[0, 0]}))
    for job in range(200):
        queue.start_async(np.full((1, 4), job, np.float32), job)
    queue.wait_all()
    assert results == {job: job + 1 for job in range(200)}


def test_wait_for_and_a_callback(load):
    request, called = load(models.add_one()).create_infer_request(), threading.Event()
    request.start_async(np.ones((1, 4), np.float32))
    while not request.wait_for(1):
        pass
    assert request.get_output_tensor().data.tolist() == [[2] * 4]
    request.set_callback(lambda event: event.set(), called)
    request.start_async()
    request.wait()
    assert called.is_set()


def test_layer_times(load):
    request = load(models.convolutional(), PERF_COUNT=True).create_infer_request()
    request.infer(random_inputs(models.convolutional()))
    convolutions = [layer for layer in request.profiling_info if layer.node_type == "Convolution"]
    assert [layer.status for layer in convolutions] == [ov.ProfilingInfo.Status.EXECUTED] * 2
    assert sum(layer.real_time.total_seconds() for layer in request.profiling_info) > 0


def test_release_memory_and_the_runtime_model(load):
    compiled = load(models.dense())
    compiled.release_memory()
    assert_like_cpu(compiled, models.dense())
    assert [list(port.shape) for port in compiled.get_runtime_model().inputs] == [[1, 16]]


def test_hetero_runs_what_the_compiler_refuses_on_the_cpu(machine):
    core, model = opennpu.core(virtual=machine(faults={"refused_operations": ["Gelu"]})), models.dense()
    for compiler_type in ["PLUGIN", "DRIVER"]:
        core.set_property("NPU", {"NPU_COMPILER_TYPE": compiler_type})
        names = {node.friendly_name for node in model.get_ops()}
        assert core.query_model(model, "NPU") == dict.fromkeys(names - {"activation"}, "NPU")
        with pytest.raises(RuntimeError, match='"activation" of type Gelu'):
            core.compile_model(model, "NPU")
        core.set_property("CPU", {"INFERENCE_PRECISION_HINT": "f32"})
        compiled = core.compile_model(model, "HETERO:NPU,CPU")
        assert sorted(compiled.get_property("EXECUTION_DEVICES")) == ["CPU", "NPU"]
        assert_like_cpu(compiled, model)


@pytest.mark.parametrize(("faults", "device"), [({}, "NPU"), ({"compile_error": "no"}, "CPU")])
def test_auto(machine, faults, device):
    core = opennpu.core(virtual=machine(faults=faults))
    compiled = core.compile_model(models.add_one(), "AUTO:NPU,CPU", {"ENABLE_STARTUP_FALLBACK": False})
    assert_like_cpu(compiled, models.add_one())
    assert [name.partition(".")[0] for name in compiled.get_property("EXECUTION_DEVICES")] == [device]
