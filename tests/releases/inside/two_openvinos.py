"""Loads our plugin into ONNX Runtime's OpenVINO, through its C API, and into Python's, in one process."""

import ctypes
import importlib.util
from pathlib import Path

import opennpu

folder = Path(importlib.util.find_spec("onnxruntime").origin).with_name("capi")
api = ctypes.CDLL(str(folder / "libopenvino_c.so.2541"))
core, name = ctypes.c_void_p(), ctypes.c_char_p()
assert (
    api.ov_core_create_with_config(bytes(Path(opennpu.__file__).parent / "lib/opennpu_plugins.xml"), ctypes.byref(core))
    == 0
)
for _ in range(2):
    assert api.ov_core_get_property(core, b"NPU", b"FULL_DEVICE_NAME", ctypes.byref(name)) == 0
    print(name.value.decode(), opennpu.core(virtual="meteor-lake").get_property("NPU", "FULL_DEVICE_NAME"))
