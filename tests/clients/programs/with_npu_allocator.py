"""Runs MiniLM with tensors from the NPU allocator, which only the C interface has. Prints their addresses."""

import ctypes
import importlib.util
import sys
from pathlib import Path

(file,) = Path(importlib.util.find_spec("onnxruntime").origin).parent.glob("capi/libonnxruntime.so.*")
library, Pointer = ctypes.CDLL(str(file)), ctypes.c_void_p
library.OrtGetApiBase.restype = ctypes.POINTER(Pointer)
table = ctypes.CFUNCTYPE(ctypes.POINTER(Pointer), ctypes.c_uint32)(library.OrtGetApiBase()[0])(22)
SLOTS = {
    "GetErrorMessage": 2,
    "CreateEnv": 3,
    "CreateSession": 7,
    "Run": 9,
    "CreateSessionOptions": 10,
    "CreateTensorAsOrtValue": 48,
    "GetTensorMutableData": 51,
    "CreateMemoryInfo": 68,
    "AddFreeDimensionOverrideByName": 124,
    "CreateAllocator": 131,
    "SessionOptionsAppendExecutionProvider": 216,
}


def call(name, *arguments):
    status = ctypes.CFUNCTYPE(Pointer, *[Pointer] * len(arguments))(table[SLOTS[name]])(*arguments)
    assert not status, ctypes.CFUNCTYPE(ctypes.c_char_p, Pointer)(table[SLOTS["GetErrorMessage"]])(status)


def create(name, *arguments):
    made = Pointer()
    call(name, *arguments, ctypes.byref(made))
    return made


def array(kind, *items):
    return (kind * len(items))(*items)


FLOAT, INT64, TEXT = 1, 7, ctypes.c_char_p
environment, options = create("CreateEnv", 3, b"test"), create("CreateSessionOptions")
call("AddFreeDimensionOverrideByName", options, b"batch_size", 1)
call("AddFreeDimensionOverrideByName", options, b"sequence_length", 20)
call("SessionOptionsAppendExecutionProvider", options, b"OpenVINO", array(TEXT, b"device_type"), array(TEXT, b"NPU"), 1)
session = create("CreateSession", environment, sys.argv[1].encode(), options)
allocator = create("CreateAllocator", session, create("CreateMemoryInfo", b"OpenVINO_RT_NPU", 0, 0, -2))
tensors = [
    create("CreateTensorAsOrtValue", allocator, array(ctypes.c_int64, *shape), len(shape), kind)
    for shape, kind in [([1, 20], INT64)] * 3 + [([1, 20, 384], FLOAT)]
]
addresses = [create("GetTensorMutableData", tensor).value for tensor in tensors]
for address, value in zip(addresses, [2000, 1, 0], strict=False):
    (ctypes.c_int64 * 20).from_address(address)[:] = [value] * 20
inputs = array(TEXT, b"input_ids", b"attention_mask", b"token_type_ids"), array(Pointer, *tensors[:3]), 3
call("Run", session, None, *inputs, array(TEXT, b"last_hidden_state"), 1, array(Pointer, tensors[3]))
assert 0.1 < max((ctypes.c_float * 384).from_address(addresses[3])) < 100
print(*addresses)
