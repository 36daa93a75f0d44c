"""Seeded chains of the layers that real models have, on an input with a bounded shape."""

import random
from collections.abc import Callable

import numpy as np
import openvino as ov
import openvino.opset13 as op
from probes import Node, f, i

WIDTH = 32
Layer = Callable[[Node], Node]


def weights(*shape: int) -> Node:
    return f(np.random.default_rng(0).uniform(-1, 1, shape))


def dense(x: Node) -> Node:
    return op.add(op.matmul(x, weights(WIDTH, WIDTH), False, False), weights(WIDTH))


def inverse_root_mean_square(x: Node) -> Node:
    return op.divide(f(1), op.sqrt(op.add(op.reduce_mean(op.power(x, f(2)), i([-1]), True), f(1e-5))))


def layer_norm(x: Node) -> Node:
    centred = op.subtract(x, op.reduce_mean(x, i([-1]), True))
    return op.divide(centred, op.sqrt(op.add(op.reduce_mean(op.power(centred, f(2)), i([-1]), True), f(1e-5))))


def attention(x: Node, scale: Layer) -> Node:
    return op.matmul(op.softmax(scale(op.matmul(dense(x), x, False, True)), -1), x, False, False)


def positions(x: Node) -> Node:
    return op.add(x, op.slice(weights(64, WIDTH), i([0]), op.gather(op.shape_of(x), i([-2]), i(0)), i([1]), i([0])))


def window(size: int, stride: int = 1) -> list[list[int]]:
    return [[stride] * 2, [size // 2] * 2, [size // 2] * 2, [1, 1]]


ANYWHERE: dict[str, Layer] = {
    "relu": op.relu,
    "tanh": op.tanh,
    "sigmoid": op.sigmoid,
    "elu": lambda x: op.elu(x, 1.0),
    "hswish": op.hswish,
    "silu": lambda x: op.multiply(x, op.sigmoid(x)),
    "relu6": lambda x: op.clamp(x, 0, 6),
    "leaky": lambda x: op.prelu(x, f([0.1])),
    "gelu": lambda x: op.multiply(op.multiply(x, op.add(op.erf(op.divide(x, f(2**0.5))), f(1))), f(0.5)),
    "softsign": lambda x: op.divide(x, op.add(op.abs(x), f(1))),
    "scale": lambda x: op.add(op.multiply(x, f(0.5)), f(0.25)),
    "residual": lambda x: op.add(x, op.relu(x)),
}
FOR_ROWS: dict[str, Layer] = {
    "dense": dense,
    "dense_relu": lambda x: op.relu(dense(x)),
    "mvn": lambda x: op.mvn(x, i([-1]), True, 1e-5, "inside_sqrt"),
    "layer_norm": layer_norm,
    "rms_norm": lambda x: op.multiply(x, inverse_root_mean_square(x)),
    "softmax": lambda x: op.softmax(x, -1),
    "attention": lambda x: attention(x, lambda scores: op.multiply(scores, f(0.2))),
    "divided_attention": lambda x: attention(x, lambda scores: op.divide(scores, f(5))),
    "positions": positions,
}
FOR_IMAGES: dict[str, Layer] = {
    "conv1": lambda x: op.convolution(x, weights(WIDTH, WIDTH, 1, 1), *window(1)),
    "conv3": lambda x: op.convolution(x, weights(WIDTH, WIDTH, 3, 3), *window(3)),
    "strided": lambda x: op.convolution(x, weights(WIDTH, WIDTH, 3, 3), *window(3, 2)),
    "depthwise": lambda x: op.group_convolution(x, weights(WIDTH, 1, 1, 3, 3), *window(3)),
    "max_pool": lambda x: op.max_pool(x, [2, 2], [1, 1], [0, 0], [0, 0], [2, 2]).output(0),
    "mean_pool": lambda x: op.avg_pool(x, [2, 2], [0, 0], [0, 0], [2, 2], False),
    "upsample": lambda x: op.interpolate(x, f([2, 2]), "nearest", "scales", axes=i([2, 3])),
    "gate": lambda x: op.multiply(x, op.sigmoid(op.reduce_mean(x, i([2, 3]), True))),
}
INPUTS = {
    "[1..64,32]": FOR_ROWS,
    "[1,1..64,32]": FOR_ROWS,
    "[1,1..48,32]": FOR_ROWS,
    "[1,4,1..64,32]": FOR_ROWS,
    "[1,32,16..64,16..64]": FOR_IMAGES,
    "[1,32,32,16..64]": FOR_IMAGES,
    "[1..4,32,16,16]": FOR_IMAGES,
}


def chain(dice: random.Random) -> tuple[str, ov.Model]:
    """A model of one to four layers, and its description."""
    shape, own_layers = dice.choice(list(INPUTS.items()))
    layers = ANYWHERE | own_layers
    names = [dice.choice(list(dice.choice([ANYWHERE, own_layers]))) for _ in range(dice.randint(1, 4))]
    x = y = op.parameter(ov.PartialShape(shape), np.float32)
    for name in names:
        y = layers[name](y)
    return " ".join([shape, *names]), ov.Model([op.result(y)], [x])
