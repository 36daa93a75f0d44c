"""The models of the tests."""

from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as op


def parameter(shape, dtype=np.float32, name="x", layout=None):
    node = op.parameter(ov.PartialShape(shape), dtype, name=name)
    node.output(0).set_names({name})
    if layout:
        node.set_layout(ov.Layout(layout))
    return node


def model_of(outputs, inputs, name="test"):
    for tensor_name, node in outputs.items():
        node.output(0).add_names({tensor_name})
    return ov.Model([node.output(0) for node in outputs.values()], inputs, name)


def add_one(shape=(1, 4), layout=None):
    x = parameter(list(shape), layout=layout)
    return model_of({"y": op.add(x, np.float32(1), name="sum")}, [x], "add_one")


def dense(shape=(1, 16), layout=None):
    x = parameter(list(shape), layout=layout)
    weights = np.random.default_rng(1).standard_normal((shape[-1], 8)).astype(np.float32)
    product = op.matmul(x, weights, False, False, name="product")
    return model_of({"y": op.softmax(op.gelu(product, "erf", name="activation"), -1)}, [x], "dense")


def convolutional(batch=1):
    generator = np.random.default_rng(2)
    x = node = parameter([batch, 3, 32, 32], layout="NCHW")
    for before, after in [(3, 8), (8, 16)]:
        kernel = generator.standard_normal((after, before, 3, 3)).astype(np.float32) / 4
        node = op.relu(op.convolution(node, kernel, [2, 2], [1, 1], [1, 1], [1, 1]))
    return model_of({"y": op.reduce_mean(node, [2, 3], False)}, [x], "convolutional")


def stateful():
    """The rows of y are the sum of all inputs so far, and the input before this one."""
    x = parameter([1, 4])
    zeros = op.constant(np.zeros((1, 4), np.float32))
    total = op.add(op.read_value(zeros, "total", np.float32, [1, 4]), x)
    before = op.negative(op.read_value(zeros, "last", np.float32, [1, 4]))
    y = op.concat([total, before], 0)  # One output: Intel's plugin cannot set a state if outputs outnumber inputs.
    y.output(0).set_names({"y"})
    return ov.Model([op.result(y)], [op.assign(total, "total"), op.assign(op.negative(x), "last")], [x], "sum")


def running_sum(initializer, name="total"):
    """`initializer` makes the state's first value from the input."""
    x = parameter([1, 4])
    total = op.add(op.read_value(initializer(x), name, np.float32, [1, 4]), x)
    return ov.Model([op.result(total)], [op.assign(total, name)], [x], "running_sum")


def tangent():
    x = parameter([1, 16, 8, 8])
    return model_of({"y": op.tan(x, name="slope")}, [x], "tangent")


def branching(on_shape=False):
    x, condition, bodies = parameter([1, 16]), parameter([1], bool, "condition"), []
    node = op.if_op((op.equal(op.gather(op.shape_of(x), [0], 0), np.int64(1)) if on_shape else condition).output(0))
    for operation in [op.relu, op.negative]:
        inner = parameter([1, 16], name="inner")
        bodies.append(ov.Model([operation(inner)], [inner]))
    node.set_then_body(bodies[0])
    node.set_else_body(bodies[1])
    node.set_input(x.output(0), *(body.get_parameters()[0] for body in bodies))
    output = node.set_output(*(body.get_results()[0] for body in bodies))
    return ov.Model([output], [x] if on_shape else [x, condition], "branching")


def looping():
    """The axis of the body's CumSum is a constant outside."""
    x, values, axis = parameter([4, 8]), parameter([4, 8], name="values"), parameter([], np.int32, "axis")
    body = ov.Model([op.cum_sum(values, axis), op.constant([True])], [values, axis])
    node, summed = op.loop(op.constant(np.int64([2])), op.constant([True])), body.get_results()[0].output(0)
    node.set_function(body)
    node.set_special_body_ports([-1, 1])
    node.set_merged_input(values, x.output(0), summed)
    node.set_invariant_input(axis, op.constant(np.int32(1)).output(0))
    return ov.Model([node.get_iter_value(summed, -1)], [x], "looping")


def applied(operation, *inputs):
    """Takes the shape, or the shape and the type, of each input."""
    parameters = [parameter(*each, name=f"x{index}") for index, each in enumerate(inputs)]
    return ov.Model(operation(*parameters).outputs()[:1], parameters)


def searching():
    return applied(lambda x: ov.opset15.search_sorted(x, x, name="search"), [[4, 8]])


def upsampling_bytes():
    kernel = np.ones((4, 4, 3, 3), np.int8)
    return applied(lambda x: op.convolution_backprop_data(x, kernel, [2, 2]), [[1, 4, 8, 8], np.int8])


# One of each kind of limit, with the words of our finding. tests/compiler holds them against Intel's compiler.
REFUSED_BY_INTEL = {
    "operation": (searching, "no SearchSorted-15"),
    "platform": (upsampling_bytes, "for platform 4000"),
    "element type": (lambda: applied(lambda x: op.convert(x, "f16"), [[1, 16], np.uint64]), "an input of type u64"),
    "attribute": (
        lambda: applied(lambda x: op.interpolate(x, [8, 8], "bilinear_pillow", "sizes", axes=[2, 3]), [[1, 3, 4, 4]]),
        "mode=bilinear_pillow",
    ),
    "constant": (lambda: applied(op.cum_sum, [[4, 8]], [[], np.int32]), "unless its input 1 is a constant"),
    "rank": (lambda: add_one([2] * 6), "of rank 6"),
    "empty": (lambda: add_one([0, 16]), "that is empty"),
    "port type": (lambda: applied(lambda x: op.convert(x, "f32"), [[1, 16], ov.Type.f8e4m3]), "of type f8e4m3"),
    "unbounded": (
        lambda: applied(lambda x: op.reduce_sum(op.range(np.int32(0), x, np.int32(1), "i32"), [0]), [[], np.int32]),
        "over a tensor that has no bound",
    ),
}

# They look like some of those, until the compiler has worked out what it can.
FOLDED_BY_INTEL = [lambda: branching(on_shape=True), looping]


def layers(transposed=False):
    """Deep enough for NPUW to split."""
    x = y = parameter([1, 64])
    for seed in range(4):
        weights = np.random.default_rng(seed).standard_normal((64, 64)).astype(np.float32) / 8
        y = op.relu(op.matmul(y, op.constant(weights), False, transposed))
    return model_of({"y": op.tanh(y)}, [x])


def minilm(file):
    model = ov.Core().read_model(file)
    model.reshape({port.any_name: [1, 128] for port in model.inputs})
    return model


def sentence():
    tokens = np.random.default_rng(3).integers(1000, 30000, (1, 128))
    return [tokens, np.ones_like(tokens), np.zeros_like(tokens)]


def resnet50():
    """The graph that the onnx package ships, with seeded weights in place of its constant ones. It gives logits."""
    import onnx

    light = onnx.load(Path(onnx.__file__).parent / "backend/test/data/light/light_resnet50.onnx")
    graph, generator = light.graph, np.random.default_rng(4)
    shapes = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in [node for node in graph.node if node.op_type == "ConstantOfShape"]:
        shape, name = tuple(shapes[node.input[0]]), node.output[0]
        if len(shape) > 1:
            values = generator.standard_normal(shape, np.float32) / np.sqrt(np.prod(shape[1:]))
        else:  # Scales and variances must be positive; means and biases should be small.
            values = generator.uniform(*((0.8, 1.2) if name.endswith(("_s_0", "_riv_0")) else (-0.1, 0.1)), shape)
        graph.initializer.append(onnx.numpy_helper.from_array(values.astype(np.float32), name))
        graph.node.remove(node)
    graph.node[-1].op_type = "Identity"  # After a softmax every output is within any tolerance of zero.
    return ov.Core().read_model(light.SerializeToString())


AFFINE_WEIGHTS = np.random.default_rng(0).random((8, 256), np.float32) / 256


def affine(bias=1, activation=op.relu, shape=(1, 256)):
    """Its bias is small enough to stay inside a weightless blob."""
    x = parameter(list(shape))
    y = activation(op.add(op.matmul(x, AFFINE_WEIGHTS, False, True), np.full((1, 8), bias, np.float32)))
    return model_of({"y": y}, [x], "affine")


def choosing_weights():
    """An If on a constant, whose two sides each hold a layer's weights."""
    x, choice, sides = parameter([1, 64]), op.if_op(op.constant(True)), []
    for seed in range(2):
        inner, weights = parameter([1, 64]), np.random.default_rng(seed).normal(0, 0.1, (64, 64)).astype(np.float32)
        sides.append(ov.Model([op.result(op.matmul(inner, weights, False, True))], [inner]))
    choice.set_then_body(sides[0])
    choice.set_else_body(sides[1])
    choice.set_input(x.output(0), *(side.get_parameters()[0] for side in sides))
    choice.set_output(*(side.get_results()[0] for side in sides))
    return model_of({"y": choice}, [x], "choosing")
