"""An open NPU plugin for OpenVINO, with a virtual NPU and offline compatibility checks."""

from opennpu import properties
from opennpu._blobs import CheckResult, Reason, check, inspect
from opennpu._core import core, profile, profiles
from opennpu._native import Error

__all__ = ["CheckResult", "Error", "Reason", "check", "core", "inspect", "profile", "profiles", "properties"]
