"""Prints what our plugin lists and answers, which must be the same on every release."""

import json

import models
import opennpu
from support import RELEASE


def text(value):
    """Before 2026.2 nothing is empty text, and before 2026.0 a compiler type is text too."""
    return "" if value is None else str(getattr(value, "name", value))


core = opennpu.core(virtual="lunar-lake")
compiled = core.compile_model(models.add_one(), "NPU")
question = {"RUNTIME_REQUIREMENTS": compiled.get_property("RUNTIME_REQUIREMENTS")}
answers = {
    "report": json.loads(core.get_property("NPU", "OPENNPU_PROPERTY_REPORT")),
    "device": {key: text(core.get_property("NPU", key)) for key in core.get_property("NPU", "SUPPORTED_PROPERTIES")},
    "model": {key: text(compiled.get_property(key)) for key in compiled.get_property("SUPPORTED_PROPERTIES")},
    "check": core.get_property("NPU", "COMPATIBILITY_CHECK", question).name,
}
assert json.loads(answers["device"].pop("OPENNPU_PROPERTY_REPORT")) == answers["report"]
# Clients of each release compare this name with what Intel's plugin of that release says.
assert answers["model"].pop("EXECUTION_DEVICES") == str(["NPU.0" if RELEASE >= "2026.5" else "NPU"])
if RELEASE.startswith("2025.4"):  # Its core sets an empty CACHE_DIR on every plugin, and we report what was set.
    assert (answers["report"]["CACHE_DIR"]["source"], answers["model"].pop("CACHE_DIR")) == ("set_property", "")
    answers["report"]["CACHE_DIR"]["source"] = "default"
    answers["model"]["SUPPORTED_PROPERTIES"] = answers["model"]["SUPPORTED_PROPERTIES"].replace(
        "'CACHE_DIR': 'RO', ", ""
    )
print(json.dumps(answers).replace(RELEASE, "the release"))
