"""tokens.py MODEL DEVICE OUTPUT: writes the seconds that GenAI takes to load a model, and then for a token."""

import sys
import time
from pathlib import Path

import openvino_genai as genai  # type: ignore[import-not-found]  # It has an environment of its own.

PROPERTIES: dict[str, dict[str, object]] = {
    "CPU": {"INFERENCE_PRECISION_HINT": "f32", "KV_CACHE_PRECISION": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0},
    "NPU": {"MAX_PROMPT_LEN": 128, "MIN_RESPONSE_LEN": 32},
}


def main(model: str, device: str, output: str) -> None:
    start = time.perf_counter()
    pipeline = genai.LLMPipeline(model, device, **PROPERTIES[device])
    seconds = [time.perf_counter() - start]
    for turn in range(4):
        answer = pipeline.generate(["Tell me about Paris."], max_new_tokens=16, ignore_eos=True, do_sample=False)
        if turn > 0:
            seconds.append(answer.perf_metrics.get_tpot().mean / 1000)
    Path(output).write_text(" ".join(map(str, seconds)))


if __name__ == "__main__":
    main(*sys.argv[1:])
