"""Apart from `_core`, because importing OpenVINO is slow and pytest imports this package on every run."""

import atexit
import ctypes
import enum
import json
import time
from typing import Any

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


class Core(openvino.Core):  # type: ignore[misc]
    """Fills two gaps that OpenVINO's Python binding has on every device.

    The binding cannot return the value of COMPATIBILITY_CHECK, and cannot take back the CacheMode that it returns.
    """

    def set_property(self, *arguments: Any, **named: Any) -> None:
        def passable(argument: Any) -> Any:
            if isinstance(argument, dict):
                return {key: passable(value) for key, value in argument.items()}
            if isinstance(argument, tuple):
                return tuple(map(passable, argument))
            return argument.name if isinstance(argument, CacheMode) else argument

        super().set_property(*passable(arguments), **passable(named))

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
