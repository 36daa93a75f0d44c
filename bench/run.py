"""Saves the two real models as IR, and runs the benchmark on them. Arguments choose its groups."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import openvino as ov
from huggingface_hub import hf_hub_download

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests/python"))


def main() -> int:
    if sys.argv[1:] == ["release"]:  # A child's peak memory starts at its parent's, so this one must be small.
        return subprocess.run([sys.executable, ROOT / "bench/release.py"], check=False).returncode
    import models

    with tempfile.TemporaryDirectory() as folder:
        minilm = models.minilm(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
        ov.save_model(minilm, f"{folder}/MiniLM.xml", compress_to_fp16=False)
        ov.save_model(models.resnet50(), f"{folder}/ResNet-50.xml", compress_to_fp16=False)
        for target in [*ROOT.glob("build/models/smollm-*"), ROOT / "bench/tokens.py", ROOT / "bench/python_loader.py"]:
            Path(folder, target.name).symlink_to(target)
        Path(folder, "genai").symlink_to(max(ROOT.glob("build/releases/openvino-genai-*"), default="missing"))
        os.environ["OPENNPU_BENCH_PYTHON"] = sys.executable
        command = [ROOT / "build/package/bin/opennpu_bench", folder, ROOT / "build/bench.json", *sys.argv[1:]]
        return subprocess.run([str(word) for word in command], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
