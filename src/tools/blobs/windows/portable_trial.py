"""portable_trial.py FILE PROFILE SHAPE: the child process of tools/blobs/portable_trial.hpp on Windows.

FILE is a bundle or the XML of an IR, and PROFILE the text of a profile. The last line that it prints is the answer.
"""

import json
import sys
import tempfile
from pathlib import Path

import opennpu


def refusal_of(file: Path, profile: Path, shape: str) -> str | None:
    core = opennpu.core(virtual=profile)
    if file.suffix.lower() == ".xml":
        # ONNX Runtime's packages carry no compiler library, so the driver's compiler is the one that they reach.
        model, options = file, {"NPU_COMPILER_TYPE": "DRIVER"}
    else:
        model, options = profile.with_name("model.xml"), opennpu.inspect(file)["portable"]["options"]
        opennpu.extract(file, "portable", model, shape=shape)
    core.set_property({"ENABLE_MMAP": False})  # A mapped file could not be removed with its folder.
    supported = core.get_property("NPU", "SUPPORTED_PROPERTIES")
    options = {key: value for key, value in options.items() if key in supported and key != "NPU_PLATFORM"}
    read = core.read_model(model)
    try:
        core.compile_model(read, "NPU", {**options, "NPU_DEFER_WEIGHTS_LOAD": True})
    except RuntimeError as error:
        if "ZE_RESULT_ERROR_DEVICE_LOST" in str(error):  # The engine has died, which says nothing of the model.
            raise
        return str(error)
    return None


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="opennpu-") as folder:
        profile = Path(folder, "profile.json")
        profile.write_text(sys.argv[2], encoding="utf-8")
        refusal = refusal_of(Path(sys.argv[1]), profile, sys.argv[3])
    # Intel's plugin wraps the compiler's words in its own, which are of no use to a reader.
    words, _, hint = (refusal or "").partition("Detail: ")[2].partition("\nHint: ")
    answer = {"refusal": words or refusal, "hint": hint.partition("\n")[0] or "ship a blob for this machine."}
    print("\n" + json.dumps(answer if refusal else {}))


if __name__ == "__main__":
    main()
