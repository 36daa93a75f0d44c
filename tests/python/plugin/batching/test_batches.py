"""NPU_BATCH_MODE=AUTO takes a batch out only where that cannot change a result."""

import random

import numpy as np
import openvino as ov
import openvino.opset13 as op
import pytest

import models
import opennpu
from support import KINDEST, assert_same_outputs, on_cpu, random_inputs


def is_split(compiled):
    return "batch=" in compiled.get_property("RUNTIME_REQUIREMENTS")


def integers(*values):
    return op.constant(np.array(values, np.int64))


def random_step(dice, x, other):
    """Every size is 2 or 4, so that a wrong axis fits as well as a right one."""
    rank = len(x.shape)
    axis, scalar = dice.randrange(rank), lambda value: op.constant(np.int64(value))
    weights = np.random.default_rng(dice.randrange(99)).standard_normal
    steps = [
        lambda: op.tanh(x),
        lambda: op.softmax(x, dice.choice([axis, axis - rank])),
        lambda: op.multiply(x, other),
        lambda: op.add(x, weights([2] * dice.randint(1, rank)).astype(np.float32)),
        lambda: op.transpose(x, integers(*dice.sample(range(rank), rank))),
        lambda: op.reshape(x, integers(*dice.choice([[-1, 1], [-1, 2], [2, -1], [0, -1], [-1, 2, 2], [-1]])), True),
        lambda: op.reduce_sum(x, integers(axis), dice.random() < 0.5),
        lambda: op.cum_sum(x, scalar(axis)),
        lambda: op.concat([x, op.negative(x)], axis),
        lambda: op.subtract(*op.split(x, scalar(axis), 2).outputs()),
        lambda: op.matmul(
            x, dice.choice([other, op.constant(weights((2, 2)), np.float32)]), dice.random() < 0.3, False
        ),
        lambda: op.gather(x, integers(1, 0), scalar(axis)),
        lambda: op.slice(x, integers(-1), integers(-99), integers(-1), integers(axis)),
        lambda: op.roll(x, integers(1), integers(axis)),
        lambda: op.tile(x, integers(*(2 if each == axis else 1 for each in range(rank)))),
        lambda: op.pad(x, integers(*np.eye(rank)[axis]), integers(*-np.eye(rank)[axis]), "constant"),
        lambda: op.unsqueeze(x, integers(axis)),
        lambda: op.mvn(x, integers(axis), True, 1e-3, "inside_sqrt"),
        lambda: op.broadcast(x, op.shape_of(other), broadcast_spec="BIDIRECTIONAL"),
        lambda: op.add(x, op.convert(op.gather(op.shape_of(other), scalar(dice.randrange(2)), scalar(0)), "f32")),
    ]
    return dice.choice(steps)()


def random_model(dice):
    inputs = [
        models.parameter([2] * dice.randint(least, 3), name=name, layout="N...") for name, least in [("x", 2), ("y", 1)]
    ]
    nodes = [each.output(0) for each in reversed(inputs)]
    for _ in range(dice.randint(1, 4)):
        try:
            node = random_step(dice, nodes[-1], dice.choice(nodes)).output(0)
        except (RuntimeError, ValueError):  # The shapes do not fit.
            continue
        if len(node.shape) in range(1, 5) and node.shape[0] > 0:
            nodes.append(node)
    if np.prod(nodes[-1].shape) % 2 == 0 and dice.random() < 0.5:  # So that the output looks like a batch.
        batch = op.gather(op.shape_of(inputs[0]), integers(0), op.constant(0))
        nodes.append(op.reshape(nodes[-1], op.concat([batch, integers(-1)], 0), False))
    return ov.Model([op.result(nodes[-1])], inputs)


@pytest.mark.parametrize("seed", range(4))
def test_random_graphs_match_the_cpu(core, seed):
    dice, split = random.Random(seed), 0
    for _ in range(150):
        model = random_model(dice)
        compiled = core.compile_model(model, "NPU", {"NPU_DEFER_WEIGHTS_LOAD": True})
        if is_split(compiled):
            split += 1
            assert_same_outputs(compiled(random_inputs(model)), on_cpu(model)(random_inputs(model)))
    assert 20 < split < 130


def test_halves_of_a_flattened_batch_and_a_broadcast_across_it(core):
    x, y = models.parameter([2, 2], layout="N..."), models.parameter([2], name="y", layout="N...")
    halves = op.split(op.reshape(x, [-1, 1], False), op.constant(0), 2)
    data = [np.array([[1, 2], [10, 20]], np.float32), np.array([1, 5], np.float32)]
    for node, expected in [(op.subtract(*halves.outputs()), [[-9], [-18]]), (op.multiply(x, y), [[1, 10], [10, 100]])]:
        assert core.compile_model(ov.Model([node], [x, y]), "NPU")(data)[0].tolist() == expected


def quantized(x, limits):
    return op.fake_quantize(x, -limits, limits, -limits, limits, 16)


def padded_and_resized(x):
    pads = {"pads_begin": [2, 0, 0, 0], "pads_end": [0] * 4}
    return op.interpolate(x, op.shape_of(x), "nearest", "sizes", **pads)


@pytest.mark.parametrize(
    ("operation", "is_independent"),
    [
        (lambda x: quantized(x, np.float32([1, 9]).reshape(1, 2, 1, 1)), True),
        (lambda x: quantized(x, np.float32([1, 9]).reshape(2, 1, 1, 1)), False),
        (padded_and_resized, False),
    ],
)
def test_settings_that_differ_between_items_keep_the_batch(core, operation, is_independent):
    x = models.parameter([2] * 4, layout="N...")
    model = ov.Model([operation(x)], [x])
    assert is_split(core.compile_model(model, "NPU", {"NPU_DEFER_WEIGHTS_LOAD": True})) == is_independent


def from_the_batch_size(dice, size):
    """A random function of the size. Many are the same at 1 and at 8, and not between."""
    value = size
    for _ in range(dice.randint(1, 3)):
        other = dice.choice([size, *[integers(dice.randint(1, 7))] * 3])
        step = dice.choice(
            [op.add, op.subtract, op.multiply, op.divide, op.floor_mod, op.maximum, op.minimum, op.equal]
        )
        value = op.convert(step(value, other), "i64")
    return value


def test_a_dynamic_batch_is_taken_out_only_if_every_size_is_right():
    core, dice, split = opennpu.core(virtual=KINDEST), random.Random(0), 0
    for _ in range(200):
        x = models.parameter([(1, 8), 2], layout="NC")
        factor = from_the_batch_size(dice, op.gather(op.shape_of(x), integers(0), op.constant(0)))
        model = ov.Model([op.add(x, op.convert(factor, "f32"))], [x])
        compiled = core.compile_model(model, "NPU", {"NPU_DEFER_WEIGHTS_LOAD": True})
        if plugin_runs_batch(compiled):
            split, reference = split + 1, on_cpu(model)
            for size in range(1, 9):
                assert_same_outputs(compiled(np.ones((size, 2), np.float32)), reference(np.ones((size, 2), np.float32)))
    assert 10 < split < 100


def plugin_runs_batch(compiled):
    """Requirements do not name a dynamic batch, but the plugin then compiles for throughput."""
    return ";t=2;" in compiled.get_property("RUNTIME_REQUIREMENTS")


def test_a_class_token_as_onnx_expands_it_keeps_a_dynamic_batch_apart(core):
    x = models.parameter([-1, 3, 4], layout="N...")
    wanted = op.concat([op.gather(op.shape_of(x), integers(0), op.constant(0)), integers(-1, -1)], 0)
    shape = op.select(op.equal(wanted, integers(-1, -1, -1)), integers(1, 1, 1), wanted)
    token = op.broadcast(np.float32([[[1, 2, 3, 4]]]), shape, broadcast_spec="BIDIRECTIONAL")
    model, data = ov.Model([op.concat([token, x], 1)], [x]), np.arange(60, dtype=np.float32).reshape(5, 3, 4)
    assert_same_outputs(core.compile_model(model, "NPU")(data), on_cpu(model)(data))


def test_a_shape_that_is_taken_apart_and_joined_keeps_a_dynamic_batch_apart(core):
    x = models.parameter([-1, 4, 6], layout="N...")
    batch, rows, columns = op.split(op.shape_of(x), op.constant(0), 3).outputs()
    model = ov.Model([op.reshape(x, op.concat([batch, op.multiply(rows, columns)], 0), False)], [x])
    data = np.arange(72, dtype=np.float32).reshape(3, 4, 6)
    assert_same_outputs(core.compile_model(model, "NPU")(data), on_cpu(model)(data))


@pytest.mark.parametrize("batch", [3, -1])
def test_minilm_has_its_batch_taken_out(minilm_file, batch):
    core, model = opennpu.core(virtual="lunar-lake+f32"), ov.Core().read_model(minilm_file())
    model.reshape({port.any_name: [batch, 16] for port in model.inputs})
    for parameter in model.get_parameters():
        parameter.set_layout(ov.Layout("N..."))
    compiled, inputs = core.compile_model(model, "NPU"), list(np.random.default_rng(0).integers(0, 2, (3, 3, 16)))
    inputs[1][:] = 1
    assert plugin_runs_batch(compiled)
    assert_same_outputs(compiled(inputs), on_cpu(model)(inputs))


def test_resnet_has_its_batch_taken_out(core):
    model = models.resnet50()
    for node in model.get_ops():
        if node.get_type_name() == "Reshape" and list(node.shape) == [1, 2048]:  # This export fixes the batch there.
            node.set_argument(1, integers(-1, 2048).output(0))
    model.get_parameters()[0].set_layout(ov.Layout("NCHW"))
    model.reshape([2, 3, 224, 224])
    assert is_split(core.compile_model(model, "NPU", {"NPU_DEFER_WEIGHTS_LOAD": True}))
