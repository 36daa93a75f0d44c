"""A state means what it means on the CPU."""

import numpy as np
import openvino as ov
import openvino.opset13 as op
import pytest

import models
import opennpu
from states import INITIALIZERS, story
from support import exported, on_cpu


@pytest.fixture
def core():
    """What the plugin adds to a graph must pass the compiler's limits."""
    return opennpu.core(virtual="lunar-lake")


@pytest.mark.parametrize("name", ["total", "s" * 300], ids=["short", "long"])
@pytest.mark.parametrize("initializer", INITIALIZERS)
def test_a_state_starts_from_its_initializer_and_returns_to_it(core, initializer, name):
    model = models.running_sum(INITIALIZERS[initializer], name)
    compiled = core.compile_model(model, "NPU")
    assert story(compiled) == story(core.import_model(exported(compiled), "NPU")) == story(on_cpu(model))


def test_intels_plugin_starts_our_blob_from_its_initializer_too(core, intel):
    blob = exported(core.compile_model(models.running_sum(INITIALIZERS["broadcast"]), "NPU"))
    request, ones = intel.import_model(blob, "NPU").create_infer_request(), np.ones((1, 4), np.float32)
    assert [request.infer([ones])[0][0, 0] for _ in range(2)] == [8, 9]
    request.reset_state()
    assert request.infer([ones])[0][0, 0] == 8


def test_a_state_of_zeros_leaves_the_graph_as_it_is(core, intel):
    blob = exported(core.compile_model(models.running_sum(INITIALIZERS["zero"]), "NPU"))
    assert len(intel.import_model(blob, "NPU").create_infer_request().query_state()) == 1


def test_a_scalar_state_of_integers(core):
    x = models.parameter([], np.int32)
    count = op.add(op.read_value(op.constant(np.int32(40)), "count", np.int32, []), x)
    model = ov.Model([op.result(count)], [op.assign(count, "count")], [x])
    request = core.compile_model(model, "NPU").create_infer_request()
    assert [request.infer([np.array(1, np.int32)])[0] for _ in range(2)] == [41, 42]


@pytest.mark.parametrize("kind", ["own memory", "host tensor", "another state"])
def test_set_state_copies(core, kind):
    compiled = core.compile_model(models.running_sum(INITIALIZERS["zero"]), "NPU")
    request, other = compiled.create_infer_request(), compiled.create_infer_request()
    snapshot = {
        "own memory": lambda: ov.Tensor(ov.Type.f32, [1, 4]),
        "host tensor": lambda: core.get_default_context("NPU").create_host_tensor(ov.Type.f32, ov.Shape([1, 4])),
        "another state": lambda: other.query_state()[0].state,
    }[kind]()
    for value in [10, 10, 20]:
        snapshot.data[:] = value
        request.query_state()[0].state = snapshot
        assert request.infer([np.ones((1, 4), np.float32)])[0][0, 0] == value + 1
        assert snapshot.data[0, 0] == value
    with pytest.raises(RuntimeError, match="its shape is"):
        request.query_state()[0].state = ov.Tensor(ov.Type.f32, [1, 5])
    assert request.query_state()[0].state.data[0, 0] == 21
