"""Runs y = tanh(x) through ONNX Runtime's OpenVINO provider, beside the environment's other OpenVINO."""

import numpy as np
import onnxruntime
from onnx import TensorProto, helper

ports = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 8]) for name in "xy"]
graph = helper.make_graph([helper.make_node("Tanh", ["x"], ["y"])], "model", ports[:1], ports[1:])
model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=9)
options = onnxruntime.SessionOptions()
options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
session = onnxruntime.InferenceSession(
    model.SerializeToString(), options, [("OpenVINOExecutionProvider", {"device_type": "NPU"})]
)
x = np.linspace(-1, 1, 8, dtype=np.float32)[None]
np.testing.assert_allclose(session.run(None, {"x": x})[0], np.tanh(x), atol=1e-3)
