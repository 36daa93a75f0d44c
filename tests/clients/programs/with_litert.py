"""Builds y = tanh(x W' + b) with LiteRT's own schema, and runs it on the NPU."""

import flatbuffers
import numpy as np
import openvino  # noqa: F401  LiteRT's libraries need OpenVINO's, and do not know where they are.
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.compiled_model import CompiledModel, HardwareAccelerator


def made(kind, **fields):
    table = kind()
    vars(table).update(fields)
    return table


generator = np.random.default_rng(1)
x, weights, bias = (generator.standard_normal(shape).astype(np.float32) / 4 for shape in [(1, 16), (8, 16), (8,)])
shapes = {"x": ([1, 16], 0), "weights": ([8, 16], 1), "bias": ([8], 2), "sum": ([1, 8], 0), "y": ([1, 8], 0)}
dense = {
    "builtinOptionsType": schema.BuiltinOptions.FullyConnectedOptions,
    "builtinOptions": schema.FullyConnectedOptionsT(),
}
graph = made(
    schema.SubGraphT,
    name="main",
    tensors=[made(schema.TensorT, name=name, shape=shape, buffer=buffer) for name, (shape, buffer) in shapes.items()],
    inputs=[0],
    outputs=[4],
    operators=[
        made(schema.OperatorT, opcodeIndex=0, inputs=[0, 1, 2], outputs=[3], **dense),
        made(schema.OperatorT, opcodeIndex=1, inputs=[3], outputs=[4]),
    ],
)
codes = [schema.BuiltinOperator.FULLY_CONNECTED, schema.BuiltinOperator.TANH]
model = made(
    schema.ModelT,
    version=3,
    operatorCodes=[made(schema.OperatorCodeT, builtinCode=code, deprecatedBuiltinCode=code) for code in codes],
    subgraphs=[graph],
    buffers=[schema.BufferT(), *(made(schema.BufferT, data=each.view(np.uint8).ravel()) for each in [weights, bias])],
)
builder = flatbuffers.Builder()
builder.Finish(model.Pack(builder), b"TFL3")

compiled = CompiledModel.from_buffer(bytes(builder.Output()), HardwareAccelerator.NPU)
assert compiled.is_fully_accelerated()
inputs, outputs = compiled.create_input_buffers(0), compiled.create_output_buffers(0)
inputs[0].write(x)
compiled.run_by_index(0, inputs, outputs)
np.testing.assert_allclose(outputs[0].read(8, np.float32), np.tanh(x @ weights.T + bias)[0], atol=1e-3)
