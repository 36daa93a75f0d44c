"""An open NPU plugin for OpenVINO, with a virtual NPU and offline compatibility checks."""

from opennpu import properties
from opennpu._blobs import CheckResult, Reason, check, inspect
from opennpu._bundles import bundle, extract
from opennpu._core import core, profile, profiles
from opennpu._native import Error

__all__ = [
    "CheckResult",
    "Error",
    "Reason",
    "bundle",
    "check",
    "core",
    "extract",
    "inspect",
    "profile",
    "profiles",
    "properties",
]


def __getattr__(name: str) -> str:
    if name != "__version__":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import metadata  # Slow to import, and seldom wanted.

    return metadata.version(__name__)
