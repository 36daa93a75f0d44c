"""Models of one operation each, and the ways in which to vary them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import openvino as ov
from openvino.utils.node_factory import NodeFactory

Node = Any


@dataclass(frozen=True)
class Probe:
    """What is varied. At most one of the last three is set."""

    operation: str
    element_type: str
    rank: int | None = None
    attribute: tuple[str, str] | None = None
    variable_input: int | None = None


class Maker:
    """Gives the inputs of one probe. `n` is a size that differs between the two models of a probe."""

    def __init__(self, probe: Probe, n: int) -> None:
        self.n, self.type = n, getattr(ov.Type, probe.element_type)
        self.shape = [n, 2, 3, 2, 4, 8][-(probe.rank or 4) :] if probe.rank != 0 else []
        self.parameters: list[Node] = []

    def x(self, *shape: int, kind: str | None = None) -> Node:
        sizes = list(shape) or ([*self.shape[:-1], self.n] if self.shape else [])
        flat = [int(np.prod(sizes))] if len(sizes) > 5 else sizes  # No port can have that rank.
        self.parameters.append(ov.opset13.parameter(flat, getattr(ov.Type, kind) if kind else self.type))
        return ov.opset13.reshape(self.parameters[-1], sizes, False) if flat != sizes else self.parameters[-1]

    def w(self, *shape: int) -> Node:
        values = np.random.default_rng(0).uniform(1, 2, shape)
        return ov.op.Constant(self.type, ov.Shape(list(shape)), values.astype(self.type.to_dtype()).ravel().tolist())


def i(value: Any, dtype: Any = np.int64) -> Node:
    return ov.opset13.constant(np.array(value, dtype))


def f(value: Any) -> Node:
    return i(value, np.float32)


@dataclass(frozen=True)
class Form:
    inputs: Callable[[Maker], list[Node]]
    attributes: dict[str, Any]
    any_rank: bool
    """Other values of attributes, by name."""
    others: dict[str, list[Any]]


FORMS: dict[str, Form] = {}


def add(names: str, inputs: Callable[[Maker], list[Node]], any_rank: bool = False, **attributes: Any) -> None:
    """A name is an operation and its opset. An attribute in a tuple has other values to try after its first."""
    usual = {key: value[0] if isinstance(value, tuple) else value for key, value in attributes.items()}
    others = {key: list(value[1:]) for key, value in attributes.items() if isinstance(value, tuple)}
    FORMS.update(dict.fromkeys(names.split(), Form(inputs, usual, any_rank, others)))


WINDOW: dict[str, Any] = {"strides": [1, 1], "pads_begin": [0, 0], "pads_end": [0, 0], "auto_pad": "explicit"}
KERNEL: dict[str, Any] = {**WINDOW, "dilations": [1, 1]}
CELL: dict[str, Any] = {"hidden_size": 4, "activations_alpha": [], "activations_beta": [], "clip": 0.0}
BOTH_WAYS = ("forward", "reverse")

add(
    "Abs-1 Acos-1 Acosh-4 Asin-1 Asinh-4 Atan-1 Atanh-4 BitwiseNot-13 Ceiling-1 Cos-1 Cosh-1 Erf-1 Exp-1 Floor-1 "
    "HSigmoid-5 HSwish-4 IsFinite-10 IsInf-10 IsNaN-10 Log-1 LogicalNot-1 Mish-4 Negative-1 Relu-1 Sigmoid-1 Sign-1 "
    "Sin-1 Sinh-1 SoftPlus-4 SoftSign-9 Sqrt-1 Swish-4 Tan-1 Tanh-1 NonZero-3",
    lambda m: [m.x()],
    True,
)
add(
    "Add-1 BitwiseAnd-13 BitwiseLeftShift-15 BitwiseOr-13 BitwiseRightShift-15 BitwiseXor-13 Divide-1 Equal-1 "
    "FloorMod-1 Greater-1 GreaterEqual-1 Less-1 LessEqual-1 LogicalAnd-1 LogicalOr-1 LogicalXor-2 Maximum-1 Minimum-1 "
    "Mod-1 Multiply-1 NotEqual-1 Power-1 SquaredDifference-1 Subtract-1",
    lambda m: [m.x(), m.x()],
    True,
    auto_broadcast="numpy",
)
add(
    "ReduceL1-4 ReduceL2-4 ReduceLogicalAnd-1 ReduceLogicalOr-1 ReduceMax-1 ReduceMean-1 ReduceMin-1 ReduceProd-1 "
    "ReduceSum-1",
    lambda m: [m.x(), i([-1])],
    True,
    keep_dims=True,
)
add("Convert-1", lambda m: [m.x()], destination_type=("f16", "f32", "f64", "bf16", "i8", "u8", "i16", "u32", "boolean"))
add("Softmax-8 LogSoftmax-5", lambda m: [m.x()], True, axis=-1)
add("Clamp-1", lambda m: [m.x()], True, min=1.0, max=5.0)
add("Elu-1", lambda m: [m.x()], True, alpha=1.0)
add("Gelu-7", lambda m: [m.x()], True, approximation_mode=("ERF", "TANH"))
add("Round-5", lambda m: [m.x()], True, mode=("half_to_even", "half_away_from_zero"))
add("Selu-1", lambda m: [m.x(), m.w(1), m.w(1)], True)
add("HardSigmoid-1", lambda m: [m.x(), m.w(), m.w()], True)
add("PRelu-1", lambda m: [m.x(), m.w(1)], True)
add("Select-1", lambda m: [m.x(kind="boolean"), m.x(), m.x()], True, auto_broadcast="numpy")
add("Concat-1", lambda m: [m.x(), m.x()], True, axis=-1)
add("CumSum-3", lambda m: [m.x(), i(-1)], True, exclusive=False, reverse=False)
add("Gather-8", lambda m: [m.x(), i([1, 0]), i(-1)], True, batch_dims=0)
add("GatherElements-6", lambda m: [m.x(), m.x(kind="i32")], True, axis=-1)
add("MVN-6", lambda m: [m.x(), i([-1])], True, normalize_variance=True, eps=1e-5, eps_mode="INSIDE_SQRT")
add("NormalizeL2-1", lambda m: [m.x(), i([-1])], True, eps=1e-5, eps_mode=("add", "max"))
add("Roll-7", lambda m: [m.x(), i([1]), i([-1])], True)
add("Slice-8", lambda m: [m.x(), i([0]), i([2]), i([1]), i([-1])], True)
add("Split-1", lambda m: [m.x(), i(-1)], True, num_splits=2)
add("Tile-1", lambda m: [m.x(), i([2])], True)
add("TopK-11", lambda m: [m.x(), i(2)], True, axis=-1, mode=("max", "min"), sort=("value", "index", "none"))
add("Reverse-1", lambda m: [m.x(), i([1])], mode="index")
add(
    "ScatterElementsUpdate-12",
    lambda m: [m.x(), m.x(kind="i32"), m.x(), i(-1)],
    True,
    reduction=("none", "sum", "prod", "min", "max", "mean"),
)
add("VariadicSplit-1", lambda m: [m.x(2, m.n), i(1), i([1, -1])])
add("Reshape-1", lambda m: [m.x(2, m.n), i([m.n, 2])], special_zero=False)
add("Squeeze-1 Squeeze-15 Unsqueeze-1", lambda m: [m.x(1, m.n), i([0])])
add("Transpose-1", lambda m: [m.x(2, 3, m.n), i([2, 0, 1])])
add("Broadcast-3", lambda m: [m.x(1, m.n), i([3, m.n])], mode=("numpy", "bidirectional"))
add(
    "Pad-12",
    lambda m: [m.x(1, 2, 4, m.n), i([0, 0, 1, 1]), i([0, 0, 1, 1]), m.w()],
    pad_mode=("constant", "edge", "reflect", "symmetric"),
)
add("StridedSlice-1", lambda m: [m.x(4, m.n), i([0, 0]), i([2, 2]), i([1, 1])], begin_mask=[0, 0], end_mask=[0, 0])
add("MatMul-1", lambda m: [m.x(2, m.n), m.x(m.n, 3)], transpose_a=False, transpose_b=False)
add("Einsum-7", lambda m: [m.x(2, m.n), m.x(m.n, 3)], equation="ab,bc->ac")
add("Inverse-14", lambda m: [m.x(m.n, m.n)], adjoint=False)
add("ScaledDotProductAttention-13", lambda m: [m.x(1, 2, 4, m.n) for _ in range(3)], causal=(False, True))
add("Convolution-1 ConvolutionBackpropData-1", lambda m: [m.x(1, 4, 6, m.n), m.w(4, 4, 3, 3)], **KERNEL)
add("GroupConvolution-1 GroupConvolutionBackpropData-1", lambda m: [m.x(1, 4, 6, m.n), m.w(2, 2, 2, 3, 3)], **KERNEL)
add(
    "DeformableConvolution-1 DeformableConvolution-8",
    lambda m: [m.x(1, 4, 4, m.n), m.x(1, 2, 4, m.n), m.w(4, 4, 1, 1)],
    **KERNEL,
    group=1,
    deformable_group=1,
)
add(
    "BinaryConvolution-1",
    lambda m: [m.x(1, 8, 4, m.n), ov.op.Constant(ov.Type.u1, ov.Shape([8, 8, 1, 1]), [1] * 64)],
    **KERNEL,
    mode="xnor-popcount",
    pad_value=0.0,
)
add("MaxPool-1", lambda m: [m.x(1, 4, 6, m.n)], **WINDOW, kernel=[2, 2], rounding_type=("floor", "ceil"))
add("MaxPool-8 MaxPool-14", lambda m: [m.x(1, 4, 6, m.n)], **KERNEL, kernel=[2, 2], rounding_type=("floor", "ceil"))
add(
    "AvgPool-1 AvgPool-14",
    lambda m: [m.x(1, 4, 6, m.n)],
    **WINDOW,
    kernel=[2, 2],
    rounding_type=("floor", "ceil"),
    **{"exclude-pad": True},
)
add("AdaptiveAvgPool-8 AdaptiveMaxPool-8", lambda m: [m.x(1, 4, 6, m.n), i([2, 2])])
add("BatchNormInference-5", lambda m: [m.x(1, 4, 2, m.n), *(m.w(4) for _ in range(4))], epsilon=1e-5)
add("GroupNormalization-12", lambda m: [m.x(1, 4, 2, m.n), m.w(4), m.w(4)], num_groups=2, epsilon=1e-5)
add("LRN-1", lambda m: [m.x(1, 4, 2, m.n), i([1])], alpha=1.0, beta=0.75, bias=1.0, size=3)
add("DepthToSpace-1 SpaceToDepth-1", lambda m: [m.x(1, 4, 2, m.n)], block_size=2, mode=("blocks_first", "depth_first"))
add("BatchToSpace-2 SpaceToBatch-2", lambda m: [m.x(4, 2, 2, m.n), i([1, 1, 2, 2]), i([0] * 4), i([0] * 4)])
add(
    "Interpolate-11",
    lambda m: [m.x(1, 4, 6, m.n), i([12, 12]), i([2, 3])],
    mode=("nearest", "linear", "linear_onnx", "cubic", "bilinear_pillow", "bicubic_pillow"),
    shape_calculation_mode="sizes",
    coordinate_transformation_mode=("half_pixel", "asymmetric", "align_corners", "tf_half_pixel_for_nn"),
    antialias=(False, True),
)
add(
    "GridSample-9",
    lambda m: [m.x(1, 2, 4, m.n), m.x(1, 3, 3, 2, kind="f32")],
    align_corners=False,
    mode=("bilinear", "bicubic", "nearest"),
    padding_mode=("zeros", "border", "reflection"),
)
add("FakeQuantize-1", lambda m: [m.x(), f(0), f(1), f(0), f(1)], levels=(256, 16, 65536), auto_broadcast="numpy")
add("OneHot-1", lambda m: [m.x(m.n), i(5), f(1), f(0)], axis=-1)
add("Eye-9", lambda m: [i([m.n]), i([m.n]), m.x(1)], output_type="f32")
add("Range-4", lambda m: [i(0), ov.opset13.squeeze(m.x(1), i(0)), i(1)], output_type="i32")
add("Bucketize-3", lambda m: [m.x(), m.w(1)], output_type="i32", with_right_bound=True)
add("SearchSorted-15", lambda m: [m.x(m.n), m.x(3)], right_mode=False)
add("Unique-10", lambda m: [m.x(m.n)], sorted=True, index_element_type="i64", count_element_type="i64")
add("GatherND-5 GatherND-8", lambda m: [m.x(3, m.n), i([[1], [0]])], batch_dims=0)
add("ScatterNDUpdate-4", lambda m: [m.x(3, m.n), i([[1], [0]]), m.x(2, m.n)])
add(
    "ScatterNDUpdate-15",
    lambda m: [m.x(3, m.n), i([[1], [0]]), m.x(2, m.n)],
    reduction=("none", "sum", "prod", "min", "max"),
)
add("ScatterUpdate-3", lambda m: [m.x(3, m.n), i([1, 0]), m.x(2, m.n), i(0)])
add("SliceScatter-15", lambda m: [m.x(4, m.n), m.x(2, m.n), i([0]), i([2]), i([1]), i([0])])
add("ReverseSequence-1", lambda m: [m.x(2, m.n), i([2, 3])], batch_axis=0, seq_axis=1)
add("SegmentMax-16", lambda m: [m.x(3, m.n), i([0, 0, 1])], fill_mode=("zero", "lowest"))
add("EmbeddingBagOffsets-15", lambda m: [m.x(5, m.n), i([0, 2, 3]), i([0, 2])], reduction=("sum", "mean"))
add("EmbeddingBagPacked-15", lambda m: [m.x(5, m.n), i([[0, 2], [1, 3]])], reduction=("sum", "mean"))
add(
    "Col2Im-15",
    lambda m: [m.x(1, 4 * m.n, 9), i([4, 4]), i([2, 2])],
    strides=[1, 1],
    dilations=[1, 1],
    pads_begin=[0, 0],
    pads_end=[0, 0],
)
add("DFT-7 IDFT-7 IRDFT-9", lambda m: [m.x(2, m.n, 2), i([1])])
add("RDFT-9", lambda m: [m.x(2, m.n), i([1])])
add("Multinomial-13", lambda m: [m.x(2, m.n), i([3])], convert_type="i32", with_replacement=True, log_probs=False)
add("CTCLoss-4", lambda m: [m.x(1, 4, m.n), i([4]), i([[0, 1, 2, 0]]), i([2])])
add("RNNCell-1", lambda m: [m.x(1, m.n), m.x(1, 4), m.w(4, m.n), m.w(4, 4), m.w(4)], **CELL, activations=["tanh"])
add(
    "GRUCell-3",
    lambda m: [m.x(1, m.n), m.x(1, 4), m.w(12, m.n), m.w(12, 4), m.w(12)],
    **CELL,
    activations=["sigmoid", "tanh"],
    linear_before_reset=False,
)
add(
    "LSTMCell-4",
    lambda m: [m.x(1, m.n), m.x(1, 4), m.x(1, 4), m.w(16, m.n), m.w(16, 4), m.w(16)],
    **CELL,
    activations=["sigmoid", "tanh", "tanh"],
)
add(
    "RNNSequence-5",
    lambda m: [m.x(1, 3, m.n), m.x(1, 1, 4), i([3]), m.w(1, 4, m.n), m.w(1, 4, 4), m.w(1, 4)],
    **CELL,
    activations=["tanh"],
    direction=BOTH_WAYS,
)
add(
    "GRUSequence-5",
    lambda m: [m.x(1, 3, m.n), m.x(1, 1, 4), i([3]), m.w(1, 12, m.n), m.w(1, 12, 4), m.w(1, 12)],
    **CELL,
    activations=["sigmoid", "tanh"],
    direction=BOTH_WAYS,
    linear_before_reset=False,
)
add(
    "LSTMSequence-5",
    lambda m: [m.x(1, 3, m.n), m.x(1, 1, 4), m.x(1, 1, 4), i([3]), m.w(1, 16, m.n), m.w(1, 16, 4), m.w(1, 16)],
    **CELL,
    activations=["sigmoid", "tanh", "tanh"],
    direction=BOTH_WAYS,
)
add("MatrixNms-8 MulticlassNms-8 MulticlassNms-9", lambda m: [m.x(1, m.n, 4), m.x(1, 2, m.n)])
add(
    "NonMaxSuppression-9",
    lambda m: [m.x(1, m.n, 4), m.x(1, 2, m.n), i([3]), f([0.5]), f([0.1])],
    box_encoding=("corner", "center"),
    sort_result_descending=False,
)
add("NMSRotated-13", lambda m: [m.x(1, m.n, 5), m.x(1, 2, m.n), i([3]), f([0.5]), f([0.1])])
add(
    "ROIAlign-3 ROIAlign-9",
    lambda m: [m.x(1, 2, 8, m.n), m.x(2, 4), i([0, 0], np.int32)],
    pooled_h=2,
    pooled_w=2,
    sampling_ratio=2,
    spatial_scale=1.0,
    mode=("avg", "max"),
)
add(
    "ROIAlignRotated-15",
    lambda m: [m.x(1, 2, 8, m.n), m.x(2, 5), i([0, 0], np.int32)],
    pooled_h=2,
    pooled_w=2,
    sampling_ratio=2,
    spatial_scale=1.0,
    clockwise_mode=True,
)
add(
    "DeformablePSROIPooling-1",
    lambda m: [m.x(1, 8, 8, m.n), m.x(2, 5)],
    output_dim=2,
    group_size=2,
    spatial_scale=1.0,
    mode="bilinear_deformable",
)
add(
    "DetectionOutput-8",
    lambda m: [m.x(1, 4 * m.n), m.x(1, 2 * m.n), m.x(1, 2, 4 * m.n)],
    code_type=("caffe.PriorBoxParameter.CENTER_SIZE", "caffe.PriorBoxParameter.CORNER"),
    keep_top_k=[4],
    top_k=4,
    nms_threshold=0.5,
    normalized=True,
)


def branches(maker: Maker) -> Node:
    node, data, bodies = ov.opset13.if_op(maker.x(1, kind="boolean")), maker.x(), []
    for operation in [ov.opset13.abs, ov.opset13.negative]:
        inner = ov.opset13.parameter(data.shape, maker.type)
        bodies.append(ov.Model([operation(inner)], [inner]))
    node.set_then_body(bodies[0])
    node.set_else_body(bodies[1])
    node.set_input(data.output(0), *(body.get_parameters()[0] for body in bodies))
    return node.set_output(*(body.get_results()[0] for body in bodies)).get_node()


def loop(maker: Maker) -> Node:
    node, data = ov.opset13.loop(i([3]), i([True], bool)), maker.x()
    inner = ov.opset13.parameter(data.shape, maker.type)
    body = ov.Model([i([True], bool), ov.opset13.add(inner, inner)], [inner])
    node.set_function(body)
    node.set_special_body_ports([-1, 0])
    node.set_merged_input(inner, data.output(0), body.get_results()[1].output(0))
    node.get_iter_value(body.get_results()[1].output(0), -1)
    return node


WITH_BODIES = {"If-8": branches, "Loop-5": loop}


def make_node(probe: Probe, maker: Maker) -> Node:
    if probe.operation in WITH_BODIES:
        return WITH_BODIES[probe.operation](maker)
    form, (name, opset) = FORMS[probe.operation], probe.operation.split("-")
    attributes = dict(form.attributes)
    if probe.attribute:
        key, text = probe.attribute
        attributes[key] = next(value for value in form.others[key] if str(value).lower() == text)
    return NodeFactory(f"opset{opset}").create(name, [node.output(0) for node in form.inputs(maker)], attributes)


def build(probe: Probe, size: int) -> tuple[ov.Model, Node]:
    """Raises RuntimeError if OpenVINO has no such operation."""
    maker = Maker(probe, size)
    node = make_node(probe, maker)
    if probe.variable_input is not None:
        fixed = node.input_value(probe.variable_input)
        maker.parameters.append(ov.opset13.parameter(fixed.shape, fixed.element_type))
        node.input(probe.variable_input).replace_source_output(maker.parameters[-1].output(0))
    node.validate_and_infer_types()
    outputs = node.outputs()[:1] if node.get_type_name().endswith("MaxPool") else node.outputs()
    flat = [ov.opset13.reshape(each, [-1], False).output(0) if probe.rank == 6 else each for each in outputs]
    return ov.Model([ov.opset13.result(each) for each in flat], maker.parameters), node


def variations(usual: Probe) -> Iterator[Probe]:
    """Of a probe that compiles."""
    name, kind, form = usual.operation, usual.element_type, FORMS.get(usual.operation)
    for index, source in enumerate(build(usual, 4)[1].input_values()):
        if source.get_node().get_type_name() == "Constant":
            yield Probe(name, kind, variable_input=index)
    for key, values in form.others.items() if form else []:
        yield from (Probe(name, kind, attribute=(key, str(value).lower())) for value in values)
    if form and form.any_rank:
        yield from (Probe(name, kind, rank=rank) for rank in [5, 6])
