"""A model that no blob could record is refused before it reaches a compiler."""

import numpy as np
import openvino as ov
import openvino.opset13 as op
import pytest

import models
import opennpu
from support import KINDEST


def with_outputs(count, shape=(1,)):
    x = op.parameter(list(shape), np.float32)
    return ov.Model([op.result(x) for _ in range(count)], [x])


def with_names(names):
    model = models.add_one()
    model.output(0).set_names(set(names))
    return model


def with_layout(text):
    model = models.add_one()
    model.get_parameters()[0].set_layout(ov.Layout(text))
    return model


MODELS = {
    "it has 65537 outputs, and the format holds 65536": lambda: with_outputs(65537),
    "it has 32769 outputs, to which .* dynamic shapes 32769": lambda: with_outputs(32769, [ov.Dimension(1, 2)]),
    "for the port .x., the rank is 65, and the format holds 64": lambda: models.add_one([1] * 65),
    "for the port .0., the number of tensor names is 65537": lambda: with_names(map(str, range(65537))),
    "for the port .x., the length of the layout is": lambda: with_layout(f"[{'A' * 65536},B]"),
    "the names of its ports take 16.0 MiB": lambda: with_names(["y" * (16 << 20)]),
}


@pytest.mark.parametrize("reason", MODELS)
def test_a_limit_of_the_format_is_met_before_the_compile(trace, reason):
    core = opennpu.core(virtual=KINDEST)
    with pytest.raises(RuntimeError, match=rf"(?s)no blob could record it.*{reason}"):
        core.compile_model(MODELS[reason](), "NPU")
    assert trace("compile") == []
    core.compile_model(with_outputs(2), "NPU")
    assert len(trace("compile")) == 1
