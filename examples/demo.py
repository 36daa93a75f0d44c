"""Takes a real model from a compile to an import in another process, on a virtual NPU."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import numpy.typing as npt
import openvino as ov
from huggingface_hub import hf_hub_download

import opennpu

MODEL = "Xenova/all-MiniLM-L6-v2"
PROFILE = "lunar-lake"
TOLERANCE = 0.01  # Of the largest value. An NPU computes in 16 bits, and so does the virtual one.


def read_model(core: ov.Core) -> ov.Model:
    model = core.read_model(hf_hub_download(MODEL, "onnx/model.onnx"))
    model.reshape({port.any_name: [1, 128] for port in model.inputs})  # An NPU needs fixed sizes.
    return model


def sentence() -> dict[str, npt.NDArray[np.int64]]:
    tokens = np.random.default_rng(0).integers(1000, 30000, (1, 128))
    return {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}


def build(blob: Path) -> None:
    """What happens on the developer's machine."""
    core = opennpu.core(virtual=PROFILE)
    print(f"Compiling {MODEL} on {core.get_property('NPU', 'FULL_DEVICE_NAME')}")
    compiled = core.compile_model(read_model(core), "NPU")
    requirements = compiled.get_property("RUNTIME_REQUIREMENTS")
    print(f"Requirements: {requirements}")
    blob.write_bytes(compiled.export_model().getvalue())
    blob.with_suffix(".txt").write_text(requirements)
    print(f"Exported {blob.stat().st_size / 2**20:.1f} MiB. Checked against other machines, with no device:")
    for machine in ("lunar-lake", "lunar-lake@1.13.0", "meteor-lake"):
        result = opennpu.check(blob, profile=machine)
        print(f"  {machine:18} {result.verdict:12} {result.reasons[0] if result.reasons else ''}".rstrip(), flush=True)


def deploy(blob: Path) -> bool:
    """What happens on the user's machine."""
    core = opennpu.core(virtual=PROFILE)
    requirements = {"RUNTIME_REQUIREMENTS": blob.with_suffix(".txt").read_text()}
    verdict = core.get_property("NPU", "COMPATIBILITY_CHECK", requirements)
    print(f"In a new process, COMPATIBILITY_CHECK says {verdict.name}")
    result = core.import_model(blob.read_bytes(), "NPU")(sentence())[0]
    expected = core.compile_model(read_model(core), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(sentence())[0]
    difference = float(np.abs(result - expected).max())
    print(f"Imported and inferred {list(result.shape)}. The largest difference from the CPU is {difference:.3g}")
    return difference <= TOLERANCE * float(np.abs(expected).max())


def main() -> int:
    if len(sys.argv) > 1:
        return 0 if deploy(Path(sys.argv[1])) else 1
    with tempfile.TemporaryDirectory() as folder:
        blob = Path(folder) / "model.blob"
        build(blob)
        return subprocess.run([sys.executable, __file__, blob], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
