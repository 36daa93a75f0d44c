"""Drops a core right after an asynchronous inference."""

import os

import openvino as ov

import models

del os.environ["LD_PRELOAD"]  # It is meant for this process, and not for the engine.
core = ov.Core()
request = core.compile_model(models.add_one([1, 2]), "NPU").create_infer_request()
request.get_input_tensor().data[:] = 1
request.start_async()
request.wait()
print(request.get_output_tensor().data.tolist())
del request, core
