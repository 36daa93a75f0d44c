"""The forms in which NPUW passes weights, which the engine reads by itself, and their near misses."""

import numpy as np
import openvino as ov
import openvino.opset13 as op
import pytest

import models
import opennpu
from support import on_cpu

ROWS, COLUMNS = 130, 192


def product(matrix, x, transposed=True):
    return op.matmul(x, op.convert(matrix, "f32"), False, transposed)


def grouped(nibbles, scales, x, order=(1, 0, 2)):
    scaled = op.multiply(op.convert(nibbles, "f16"), scales)
    return product(op.reshape(op.transpose(scaled, list(order)), [ROWS, COLUMNS], False), x)


HALVES, ROW = [[ROWS, COLUMNS], ov.Type.f16], [[1, 1, COLUMNS]]
GROUPS = [[[3, ROWS, 64], ov.Type.i4], [[3, ROWS, 1], ov.Type.f16], ROW]
FORMS = {
    "halves": (True, product, HALVES, ROW),
    "groups": (True, grouped, *GROUPS),
    "one group": (
        True,
        lambda nibbles, scales, x: product(op.multiply(op.convert(nibbles, "f16"), scales), x),
        [[ROWS, COLUMNS], ov.Type.i4],
        [[ROWS, 1], ov.Type.f16],
        ROW,
    ),
    "rows": (True, lambda table, rows: op.gather(table, rows, 0), HALVES, [[2, 20], np.int64]),
    "columns": (False, lambda table, rows: op.gather(table, rows, 1), HALVES, [[2], np.int64]),
    "two rows": (False, product, HALVES, [[2, COLUMNS]]),
    "not transposed": (False, lambda matrix, x: product(matrix, x, False), [[COLUMNS, COLUMNS], ov.Type.f16], ROW),
    "another order": (False, lambda *inputs: grouped(*inputs, order=(1, 2, 0)), *GROUPS),
    "used twice": (False, lambda matrix, x: op.add(product(matrix, x), product(op.abs(matrix), x)), HALVES, ROW),
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("profile", ["lunar-lake", "lunar-lake+f32"])
def test_each_form_gives_the_cpus_result(profile, name):
    core = opennpu.core(virtual=profile)
    is_read_in_place, operation, *inputs = FORMS[name]
    model, dice = models.applied(operation, *inputs), np.random.default_rng(0)
    request = core.compile_model(model, "NPU", {"PERF_COUNT": True}).create_infer_request()
    for _ in range(2):
        tensors = [ov.Tensor(port.element_type, port.shape) for port in model.inputs]
        for tensor in tensors:
            is_real = tensor.element_type.is_real()
            tensor.data[...] = (
                dice.standard_normal(tensor.data.shape) if is_real else dice.integers(-150, 150, tensor.data.shape)
            )
        expected = on_cpu(model)(tensors)[0]
        margin = 1e-3 if profile.endswith("+f32") else 2**-9 * np.abs(expected).max()
        np.testing.assert_allclose(request.infer(tensors)[0], expected, rtol=1e-4, atol=margin)
    last = model.results[0].input_value(0).node.friendly_name
    kinds = {layer.node_type for layer in request.profiling_info if layer.node_name.startswith(last)}
    assert ("Reference" in kinds) == is_read_in_place, kinds
