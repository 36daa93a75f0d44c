"""Apart from `_core`, because importing OpenVINO is slow and pytest imports this package on every run."""

import atexit
import ctypes
import enum
import functools
import json
import time
from collections.abc import Callable
from typing import Any

import numpy
import openvino
from openvino.properties import CacheMode

from opennpu._native import LIBRARIES

_LONGEST_WAIT_AT_EXIT = 5.0

# OpenVINO has it from 2026.2 on.
CompatibilityCheck: Any = getattr(openvino.properties, "CompatibilityCheck", None) or enum.Enum(
    "CompatibilityCheck", ["NOT_APPLICABLE", "SUPPORTED", "UNSUPPORTED"], start=0
)


@atexit.register
def _let_callbacks_finish() -> None:
    """A callback that enters Python while the interpreter shuts down crashes the process."""
    unfinished = ctypes.CDLL(str(LIBRARIES / "libopennpu_plugin.so")).opennpu_unfinished_tasks
    deadline = time.monotonic() + _LONGEST_WAIT_AT_EXIT
    while unfinished() and time.monotonic() < deadline:
        time.sleep(0.001)


def _passable(argument: Any) -> Any:
    """The binding hands a value that it does not know to the plugin as an object, which nothing there can read."""
    if isinstance(argument, dict):
        return {key: _passable(value) for key, value in argument.items()}
    if isinstance(argument, tuple):
        return tuple(map(_passable, argument))
    if isinstance(argument, numpy.generic) or (isinstance(argument, numpy.ndarray) and argument.ndim == 0):
        return argument.item()
    return argument.name if isinstance(argument, CacheMode) else argument


def _with_passable_values(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def call(*arguments: Any, **named: Any) -> Any:
        return method(*_passable(arguments), **_passable(named))

    return call


class Core(openvino.Core):  # type: ignore[misc]
    """Fills gaps that OpenVINO's Python binding has on every device.

    The binding cannot return the value of COMPATIBILITY_CHECK, and takes neither NumPy's numbers nor the CacheMode that
    it returns itself.
    """

    set_property = _with_passable_values(openvino.Core.set_property)
    compile_model = _with_passable_values(openvino.Core.compile_model)
    import_model = _with_passable_values(openvino.Core.import_model)
    query_model = _with_passable_values(openvino.Core.query_model)

    @_with_passable_values
    def get_property(self, *arguments: Any, **named: Any) -> Any:
        try:
            return super().get_property(*arguments, **named)
        except TypeError:
            given: list[Any] = [*arguments, *named.values(), {}]
            device, key, question = given[:3]
            if key != "COMPATIBILITY_CHECK" or device.partition(".")[0] != "NPU":
                raise
        report = super().get_property(device, "OPENNPU_COMPATIBILITY_REPORT", question)
        return CompatibilityCheck.__members__[json.loads(report)["verdict"]]
