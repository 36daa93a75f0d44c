"""Apart from `_core`, because importing OpenVINO is slow and pytest imports this package on every run."""

import atexit
import ctypes
import enum
import functools
import json
import re
import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy
import openvino
from openvino.properties import CacheMode

from opennpu._native import LIBRARIES, Error

_LONGEST_WAIT_AT_EXIT = 5.0
_CALLBACKS = "CACHE_ENCRYPTION_CALLBACKS"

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


def _has_callbacks(arguments: Iterable[Any]) -> bool:
    """Whether they hold CACHE_ENCRYPTION_CALLBACKS, in a dict or in a pair."""
    return any(
        _CALLBACKS in argument if isinstance(argument, dict) else argument[:1] == (_CALLBACKS,)
        for argument in arguments
        if isinstance(argument, dict | tuple)
    )


def _device_among(arguments: Iterable[Any], named: dict[str, Any]) -> str:
    return str(named.get("device_name") or next((each for each in arguments if isinstance(each, str)), ""))


class Core(openvino.Core):  # type: ignore[misc]
    """Fills gaps that OpenVINO's Python binding has on every device.

    The binding cannot return the value of COMPATIBILITY_CHECK, and takes neither NumPy's numbers nor the CacheMode that
    it returns itself. HETERO keeps encryption callbacks to itself (src/plugins/hetero/src/config.cpp), so no plugin can
    know of them, and only here can such a compile be refused.
    """

    _devices_with_callbacks: frozenset[str] = frozenset()

    @_with_passable_values
    def set_property(self, *arguments: Any, **named: Any) -> None:
        super().set_property(*arguments, **named)
        if _has_callbacks([*arguments, *named.values()]):
            self._devices_with_callbacks |= {re.split("[.:]", _device_among(arguments, named))[0] or "NPU"}

    @_with_passable_values
    def compile_model(self, model: Any, *arguments: Any, **named: Any) -> Any:
        wants_encryption = _has_callbacks([*arguments, *named.values()]) or "HETERO" in self._devices_with_callbacks
        if (
            re.match("HETERO(:.*NPU|$)", _device_among(arguments, named))
            and wants_encryption
            and "NPU" not in self._devices_with_callbacks
        ):
            raise Error(
                f"{_CALLBACKS} were refused.\n"
                "Detail: HETERO does not pass them on, so the NPU's part would be stored in the clear.\n"
                f'Hint: first call core.set_property("NPU", {{"{_CALLBACKS}": callbacks}}).'
            )
        return super().compile_model(model, *arguments, **named)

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
