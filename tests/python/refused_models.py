"""Small models whose shapes or settings Intel's compiler refuses, and some like them that it takes.

test_compiler_limits.py holds the virtual compiler to these verdicts, and tests/compiler holds Intel's to them.
"""

import numpy as np
import openvino.opset13 as op

from models import applied

ROWS, HEADS, IMAGE = "[1,1..24,16]", "[1,2,1..24,16]", "[1,16,4..12,4..12]"


def weights(*shape, dtype=np.float32):
    return op.constant((np.random.default_rng(0).random(shape) * 3).astype(dtype))


def sizes(x, *axes):
    return op.gather(op.shape_of(x), list(axes), 0)


def with_positions(rows):
    return applied(lambda x: op.add(x, op.slice(weights(rows, 16), [0], sizes(x, 1), [1], [0])), [ROWS])


def attention(scale, shape=HEADS):
    def attend(queries, keys, values):
        return op.matmul(op.softmax(scale(op.matmul(queries, keys, False, True)), -1), values, False, False)

    return applied(attend, [shape], [shape], [shape])


def gelu(x):
    return op.multiply(op.multiply(x, op.add(op.erf(op.divide(x, np.float32(2**0.5))), np.float32(1))), np.float32(0.5))


def convolving(shape, axes):
    kernel = weights(16, 16, *[3] * axes)
    return applied(lambda x: op.convolution(x, kernel, [1] * axes, [1] * axes, [1] * axes, [1] * axes), [shape])


def looking_up(rows, dtype=np.int8):
    return applied(lambda x: op.gather(weights(rows, 64, dtype=dtype), x, 0), [[2, 20], np.int32])


def recurrent():
    def sequence(x, hidden, cell, lengths):
        matrices = weights(1, 32, 12), weights(1, 32, 8), weights(1, 32)
        return op.lstm_sequence(x, hidden, cell, lengths, *matrices, 8, "forward")

    return applied(sequence, [[1, 5, 12]], [[1, 1, 8]], [[1, 1, 8]], [[1], np.int64])


# For Lunar Lake, with the words of our finding.
BOUNDED_AND_REFUSED = {
    "operation": (lambda: applied(op.erf, [ROWS]), "no Erf-1 on a tensor of the shape [1,1..24,16]"),
    "rank": (lambda: convolving("[1,16,4..40]", 1), "no Convolution-1 on a tensor"),
    "slice": (lambda: with_positions(40), "bounds at 24 and at 40"),
    "attention": (lambda: attention(lambda s: op.multiply(s, np.float32(0.25))), "ends an attention"),
    "resize": (
        lambda: applied(
            lambda x: op.interpolate(weights(1, 4, 6, 6), sizes(x, 2, 3), "nearest", "sizes", axes=[2, 3]), [IMAGE]
        ),
        "to sizes that follow from a shape",
    ),
}
BOUNDED_AND_TAKEN = {
    "gelu": lambda: applied(gelu, [ROWS]),
    "rank": lambda: convolving(IMAGE, 2),
    "slice": lambda: with_positions(24),
    "attention": lambda: attention(lambda s: op.divide(s, np.float32(4))),
    "transposed product": lambda: applied(lambda x: op.matmul(x, weights(16, 16), True, False), ["[1,16,1..24]"]),
}

# A model, its options, and the profiles that refuse it.
PROFILES = ["meteor-lake", "lunar-lake", "panther-lake", "wildcat-lake"]
BY_PLATFORM = {
    "lengths as an input": (recurrent, {}, ["meteor-lake"]),
    "two rows of bytes": (lambda: looking_up(2), {}, ["lunar-lake", "panther-lake"]),
    "three rows of bytes": (lambda: looking_up(3), {}, ["lunar-lake"]),
    "a row for each tile": (lambda: looking_up(3), {"PERFORMANCE_HINT": "THROUGHPUT"}, []),
    "two rows of reals": (lambda: looking_up(2, np.float16), {}, []),
    "attention of rank 3": (lambda: attention(lambda s: s, ROWS), {}, PROFILES[1:]),
}

# Values of NPU_COMPILATION_MODE_PARAMS for Lunar Lake, with the words of our refusal.
REFUSED_SETTINGS = {
    "optimisation-level=1": "did you mean optimization-level?",
    "optimization-level=1 fast": '"fast"',
    "optimization-level=4": "0, 1, 2 or 3",
    "optimization-level": "0, 1, 2 or 3",
    " optimization-level=1": "starts with a space",
    "dummy-op-replacement=YES": "true or false",
    "constant-folding-threshold=1.5": "an integer",
    "weights-sparsity-threshold=half": "a number",
    "performance-hint-override=throughput": "latency or efficiency",
    "compute-layers-with-higher-precision=Add,Softmax": "did you mean SoftMax?",
}
TAKEN_SETTINGS = [
    "optimization-level={2}  performance-hint-override=latency dummy-op-replacement=False ",
    "compute-layers-with-higher-precision=Sqrt,Power,ReduceMean,Add_RMSNorm weights-sparsity-threshold=0.5",
]
