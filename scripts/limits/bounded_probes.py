"""Models of one operation whose first input has a bounded shape.

Whether the compiler takes one depends on much: the sizes, the axis, the type of the ports, and the neighbours that it
can be fused with. So each operation is tried in several settings, and only a refusal in all of them counts.
"""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import openvino as ov
import openvino.opset13 as op
from openvino.utils.node_factory import NodeFactory
from probes import FORMS, Maker, Node, Probe

# A letter for each axis: f is fixed, and b is bounded.
PATTERNS = ["b", "fb", "bf", "fbf", "ffb", "bff", "ffbf", "fffb", "ffbb", "bfff"]


@dataclass(frozen=True)
class Setting:
    element_type: str = "f16"
    batch: int = 1
    size: int = 32
    bound: int = 64
    axis: int = -1
    has_constant_operand: bool = False
    """What computes its input from the model's. With one, a Tanh follows it too."""
    before: str = ""
    attribute: tuple[str, Any] | None = None


class BoundedMaker(Maker):
    def __init__(self, operation: str, pattern: str, setting: Setting) -> None:
        super().__init__(Probe(operation, setting.element_type), setting.size)
        self.setting, self.rank = setting, len(pattern)
        fixed = [setting.batch] + [setting.size] * (self.rank - 1)
        self.sizes = [
            ov.Dimension(1, setting.bound) if letter == "b" else ov.Dimension(size)
            for letter, size in zip(pattern, fixed, strict=True)
        ]

    def x(self, *shape: int, kind: str | None = None) -> Node:
        if self.parameters and kind is None and self.setting.has_constant_operand:
            return self.w(1)
        node = op.parameter(ov.PartialShape(self.sizes), getattr(ov.Type, kind) if kind else self.type)
        self.parameters.append(node)
        if kind is None and self.setting.before == "MatMul":
            return op.matmul(node, self.w(self.n, self.n), False, False)
        return op.relu(node) if kind is None and self.setting.before else node

    def window(self, size: int, name: str = "") -> dict[str, Any]:
        """The attributes of a convolution, or with the name of its kernel's, those of a pooling."""
        ones, zeros = [1] * (self.rank - 2), [0] * (self.rank - 2)
        attributes = {
            "strides": ones,
            "dilations": ones,
            "pads_begin": zeros,
            "pads_end": zeros,
            "auto_pad": "explicit",
        }
        return attributes | ({name: [size] * (self.rank - 2), "rounding_type": "floor"} if name else {})

    def kernel(self, size: int, *front: int) -> Node:
        return self.w(*front, *[size] * (self.rank - 2))


Form = Callable[[BoundedMaker, int], tuple[list[Node], dict[str, Any]]]

# Operations whose probes in FORMS have one rank. Each is tried with a 2 and a 3, mostly as the size of its kernel.
SHAPED_FORMS: dict[str, Form] = {
    names: form
    for listed, form in dict[str, Form](
        {
            "Convolution-1 ConvolutionBackpropData-1": lambda m, k: (
                [m.x(), m.kernel(2 * k - 3, m.n, m.n)],
                m.window(k),
            ),
            "GroupConvolution-1 GroupConvolutionBackpropData-1": lambda m, k: (
                [m.x(), m.kernel(3, m.n, 1, 1) if k == 3 else m.kernel(1, 2, m.n // 2, m.n // 2)],
                m.window(k),
            ),
            "MaxPool-1 MaxPool-8 MaxPool-14": lambda m, k: ([m.x()], m.window(k, "kernel")),
            "AvgPool-1 AvgPool-14": lambda m, k: ([m.x()], m.window(k, "kernel") | {"exclude-pad": k == 2}),
            "GroupNormalization-12": lambda m, k: (
                [m.x(), m.w(m.n), m.w(m.n)],
                {"num_groups": 2 if k == 2 else m.n, "epsilon": 1e-5},
            ),
            "SpaceToDepth-1": lambda m, k: ([m.x()], {"block_size": 2, "mode": ["blocks_first", "depth_first"][k - 2]}),
            "ScaledDotProductAttention-13": lambda m, k: ([m.x(), m.x(), m.x()], {"causal": k == 3}),
        }
    ).items()
    for names in listed.split()
}
# Where all probes of these fail, other forms compile, as they do for MatMul. A Tile may repeat nothing, and be dropped.
NOT_ALWAYS_REFUSED = {"Gather-8", "GatherElements-6", "LogSoftmax-5", "Power-1", "Tile-1"}
OPERATIONS = sorted({*SHAPED_FORMS, *(name for name, form in FORMS.items() if form.any_rank)} - NOT_ALWAYS_REFUSED)


def usual_form(operation: str, maker: BoundedMaker) -> tuple[list[Node], dict[str, Any]]:
    """That of FORMS, which spells its axis as -1."""
    form, axis = FORMS[operation], maker.setting.axis
    inputs = [
        op.constant(np.full(node.data.shape, axis))
        if node.get_type_name() == "Constant" and node.data.ravel().tolist() == [-1]
        else node
        for node in form.inputs(maker)
    ]
    attributes = form.attributes | ({"axis": axis} if "axis" in form.attributes else {})
    return inputs, attributes | dict([maker.setting.attribute] if maker.setting.attribute else [])


def settings(operation: str, pattern: str) -> Iterator[Setting]:
    usual = Setting()
    yield from [usual, Setting("f32", size=48, bound=128, before="Relu")]
    yield Setting("f16", batch=2, size=6, bound=10, has_constant_operand=True)
    yield Setting("f32", size=16, bound=16, has_constant_operand=True)
    if len(pattern) > 1 and pattern.endswith("f"):
        yield replace(usual, before="MatMul", has_constant_operand=True)
    if operation not in SHAPED_FORMS:
        others = FORMS[operation].others | ({"keep_dims": [False]} if operation.startswith("Reduce") else {})
        yield from (replace(usual, attribute=(key, value)) for key, values in others.items() for value in values)
        yield from (replace(usual, axis=axis) for axis in range(len(pattern) - 1) if has_axis(operation))


def has_axis(operation: str) -> bool:
    inputs = FORMS[operation].inputs(Maker(Probe(operation, "f32"), 4))
    constants = [node.data.ravel().tolist() for node in inputs if node.get_type_name() == "Constant"]
    return "axis" in FORMS[operation].attributes or [-1] in constants


def bounded_models(operation: str, pattern: str) -> Iterator[ov.Model]:
    """One for each setting in which OpenVINO has that operation, with reals as its first input and bounded results."""
    name, opset = operation.split("-")
    for setting in settings(operation, pattern):
        for kernel in [2, 3] if operation in SHAPED_FORMS else [0]:
            maker = BoundedMaker(operation, pattern, setting)
            with contextlib.suppress(RuntimeError, ValueError):
                inputs, attributes = SHAPED_FORMS[operation](maker, kernel) if kernel else usual_form(operation, maker)
                node = NodeFactory(f"opset{opset}").create(name, [each.output(0) for each in inputs], attributes)
                result = node.output(0)
                result = op.tanh(result).output(0) if setting.before and result.element_type.is_real() else result
                shape = result.partial_shape
                is_bounded = shape.rank.is_static and all(size.max_length > 0 for size in shape)
                if is_bounded and node.get_input_element_type(0).is_real():
                    yield ov.Model([op.result(result)], maker.parameters)
