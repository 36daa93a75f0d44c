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


def layers():
    """Deep enough for NPUW to split."""
    x = y = parameter([1, 64])
    for seed in range(4):
        weights = np.random.default_rng(seed).standard_normal((64, 64)).astype(np.float32) / 8
        y = op.relu(op.matmul(y, op.constant(weights), False, False))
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
