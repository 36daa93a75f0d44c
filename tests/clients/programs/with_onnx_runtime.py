"""Runs MiniLM on ONNX Runtime's OpenVINO provider, and compares it with the CPU provider."""

import argparse
import os

import numpy as np
import onnxruntime

parser = argparse.ArgumentParser()
parser.add_argument("model")
parser.add_argument("--load")
parser.add_argument("--write")
parser.add_argument("--embed", default="0")
flags = parser.parse_args()

options = onnxruntime.SessionOptions()
options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
options.add_free_dimension_override_by_name("batch_size", 1)
options.add_free_dimension_override_by_name("sequence_length", 20)
if flags.write:
    for key, value in [("enable", "1"), ("file_path", flags.write), ("embed_mode", flags.embed)]:
        options.add_session_config_entry(f"ep.context_{key}", value)
provider = ("OpenVINOExecutionProvider", {"device_type": "NPU"})
session = onnxruntime.InferenceSession(flags.load or flags.model, options, [provider], enable_fallback=False)

tokens = np.random.default_rng(3).integers(1000, 30000, (1, 20))
inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
expected = onnxruntime.InferenceSession(flags.model, providers=["CPUExecutionProvider"]).run(None, inputs)[0]
assert expected.std() > 0.1
tolerance = 1e-3 if "+f32" in os.environ["OPENNPU_VIRTUAL"] else 0.01 * np.abs(expected).max()
np.testing.assert_allclose(session.run(None, inputs)[0], expected, atol=tolerance)
