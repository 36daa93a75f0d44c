"""Apart from `_core`, because importing OpenVINO is slow and pytest imports this package on every run."""

import json
from typing import Any

import openvino
from openvino.properties import CompatibilityCheck


class Core(openvino.Core):  # type: ignore[misc]
    """OpenVINO's Python binding cannot return the value of COMPATIBILITY_CHECK, from any device. This core can."""

    def get_property(self, *arguments: Any, **named: Any) -> Any:
        try:
            return super().get_property(*arguments, **named)
        except TypeError:
            device, key, *rest = [*arguments, *named.values(), {}]
            if key != "COMPATIBILITY_CHECK" or device.partition(".")[0] != "NPU":
                raise
        report = super().get_property(device, "OPENNPU_COMPATIBILITY_REPORT", rest[0])
        return CompatibilityCheck.__members__[json.loads(report)["verdict"]]
