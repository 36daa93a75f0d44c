"""Runs a model on ONNX Runtime's plugin provider, and prints as JSON what that provider says and computes."""

import argparse
import json

import numpy as np
import onnxruntime
import onnxruntime_ep_openvino as provider
from onnxruntime.capi._pybind_state import get_model_compatibility_for_ep_devices

parser = argparse.ArgumentParser()
parser.add_argument("model", nargs="?")
parser.add_argument("--write")
parser.add_argument("--embed", default="0")
parser.add_argument("--judge", action="append", default=[])
flags = parser.parse_args()

onnxruntime.register_execution_provider_library("openvino", provider.get_library_path())
offered = [device for device in onnxruntime.get_ep_devices() if device.ep_name == provider.get_ep_name()]
npus = [device for device in offered if device.device.type == onnxruntime.OrtHardwareDeviceType.NPU]
report = {
    "npus": [[npu.device.device_id, npu.ep_metadata["DEVICE_ARCHITECTURE"]] for npu in npus],
    "verdicts": [get_model_compatibility_for_ep_devices(npus, info).name for info in flags.judge],
}
if flags.model:
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    if flags.write:
        for key, value in [("enable", "1"), ("file_path", flags.write), ("embed_mode", flags.embed)]:
            options.add_session_config_entry(f"ep.context_{key}", value)
    options.add_provider_for_devices(npus, {})
    session = onnxruntime.InferenceSession(flags.model, options, enable_fallback=False)
    report["y"] = session.run(None, {"x": np.arange(4, dtype=np.float32)[None]})[0].tolist()
print(json.dumps(report))
