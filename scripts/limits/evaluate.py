"""Holds +strict against Intel's compiler on models that the table was not built from.

They are the operator tests of the `onnx` package, as OpenVINO reads them. An exported model has its axes and shapes as
constants, where these tests pass them as inputs, so every second one has its integer inputs frozen.

With `retyped`, the other half is frozen instead, and each test's reals get a seeded element type.
"""

import collections
import sys
import zlib
from collections.abc import Iterator

import numpy as np
import onnx
import openvino as ov
from onnx.backend.test.case.node import collect_testcases

import opennpu

KINDS = ["FLOAT16", "DOUBLE", "INT8", "INT16", "INT32", "INT64", "UINT8", "UINT16", "UINT32"]


def retype(model: onnx.ModelProto, seed: int) -> bool:
    """False if it has no reals."""
    ports = [port.type.tensor_type for port in [*model.graph.input, *model.graph.output]]
    reals = [port for port in ports if port.elem_type == onnx.TensorProto.FLOAT]
    for port in reals:
        port.elem_type = onnx.TensorProto.DataType.Value(KINDS[seed // 2 % len(KINDS)])
    return bool(reals)


def models(retyped: bool) -> Iterator[tuple[str, ov.Model]]:
    reader = ov.Core()
    for case in collect_testcases(""):
        if case.model is None or not case.data_sets:
            continue
        model, values = case.model, case.data_sets[0][0]
        seed = zlib.crc32(case.name.encode(), int(retyped))
        for index, port in reversed(list(enumerate(model.graph.input))):
            is_integer = port.type.tensor_type.elem_type == onnx.TensorProto.INT64
            if index > 0 and is_integer and seed % 2 != retyped:
                model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(values[index]), port.name))
                del model.graph.input[index]
        if retyped and not retype(model, seed):
            continue
        try:
            yield case.name, reader.read_model(model.SerializeToString())
        except RuntimeError:
            continue


def refusal(core: ov.Core, model: ov.Model) -> str:
    try:
        core.compile_model(
            model, "NPU", {"NPU_PLATFORM": "4000", "NPU_DEFER_WEIGHTS_LOAD": True, "LOG_LEVEL": "LOG_NONE"}
        )
    except RuntimeError as error:
        return str(error).partition("Detail: ")[2].partition("\n")[0][:160] or "refused"
    return ""


def main() -> None:
    intel, plain, strict = (opennpu.core(virtual=name) for name in ["", "lunar-lake", "lunar-lake+strict"])
    counts = collections.Counter[tuple[bool, bool]]()
    for name, model in models(retyped=sys.argv[1:] == ["retyped"]):
        if refusal(plain, model):  # The virtual NPU refuses it anyway, so it says nothing of the table.
            continue
        theirs, ours = refusal(intel, model), refusal(strict, model)
        counts[bool(theirs), bool(ours)] += 1
        if bool(theirs) != bool(ours):
            print("missed" if theirs else "wrongly refused", name, theirs or ours, file=sys.stderr)
    refused, accepted = (counts[verdict, True] + counts[verdict, False] for verdict in [True, False])
    print(f"Intel's compiler refuses {refused}, and +strict {counts[True, True]} of those.")
    print(f"It accepts {accepted}, and +strict refuses {counts[False, True]} of those.")


if __name__ == "__main__":
    main()
