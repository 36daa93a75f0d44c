"""Downloads the example's three models, and makes their samples and expected results, beside this file."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

os.environ["CI"] = "true"  # Otherwise importing openvino sends usage telemetry.

import numpy as np
import numpy.typing as npt
import openvino as ov
from huggingface_hub import hf_hub_download

HERE = Path(__file__).parent
MINILM = "Xenova/all-MiniLM-L6-v2"
VOICE = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
LATENT = "/Mul_7_output_0"
SENTENCES = [
    "Turn on the lights in the kitchen.",
    "What will the weather be like tomorrow?",
    "Remind me to call the dentist at three.",
    "Play something quiet while I read.",
]
# "Hello world, the lights are on and the weather is fine", in the phonemes that Piper takes.
PHONEMES = "həlˈoʊ wˈɜːld, ðə lˈaɪts ɑːɹ ˈɑːn ænd ðə wˈɛðɚ ɪz fˈaɪn."  # noqa: RUF001

Arrays = dict[str, npt.NDArray[Any]]


def download() -> None:
    (HERE / "models").mkdir(exist_ok=True)
    shutil.copyfile(hf_hub_download(MINILM, "onnx/model.onnx"), HERE / "models/minilm.onnx")
    shutil.copyfile(hf_hub_download(*VOICE), HERE / "models/piper.onnx")
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder]
        subprocess.run([*pip, "silero-vad==6.3"], check=True)
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            (HERE / "models/silero_vad.onnx").write_bytes(wheel.read("silero_vad/data/silero_vad.onnx"))


def save(path: str, arrays: Arrays) -> None:
    (HERE / path).parent.mkdir(parents=True, exist_ok=True)
    np.savez(HERE / path, allow_pickle=False, **arrays)


def on_cpu(name: str, *more_outputs: str) -> ov.CompiledModel:
    core = ov.Core()
    model = core.read_model(HERE / "models" / name)
    model.add_outputs(list(more_outputs))
    return core.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})


def make_sentences() -> None:
    """Each word is in the vocabulary, so no tokenizer is needed."""
    vocabulary = json.loads(Path(hf_hub_download(MINILM, "tokenizer.json")).read_bytes())["model"]["vocab"]
    encoder = on_cpu("minilm.onnx")
    texts = [(sentence, 32) for sentence in SENTENCES] + [(" ".join(SENTENCES * count), 128) for count in (1, 2)]
    for number, (text, length) in enumerate(texts):
        tokens = [vocabulary[word] for word in ["[CLS]", *re.findall(r"\w+|\S", text.lower()), "[SEP]"]]
        ids = np.array([tokens + [0] * (length - len(tokens))], np.int64)
        inputs = {"input_ids": ids, "attention_mask": (ids != 0).astype(np.int64), "token_type_ids": ids * 0}
        save(f"samples/encoder/{number}.npz", inputs)
        save(f"golden/encoder/{number}.npz", {"last_hidden_state": encoder(inputs)[0]})


def make_speech() -> None:
    """Piper speaks one sentence. What its vocoder is given, and what that gives, are the other two models' samples."""
    ids_of = json.loads(Path(hf_hub_download(VOICE[0], VOICE[1] + ".json")).read_bytes())["phoneme_id_map"]
    ids = np.array([[ids_of[each][0] for each in "_".join(f"^{PHONEMES}$")]], np.int64)
    without_noise = np.array([0, 1, 0], np.float32)
    spoken = on_cpu("piper.onnx", LATENT)({"input": ids, "input_lengths": [ids.size], "scales": without_noise})
    for start in range(0, spoken[1].shape[2] - 63, 64):
        save(f"samples/vocoder/{start:03}.npz", {LATENT: spoken[1][:, :, start : start + 64]})

    at_22050 = spoken[0].ravel()
    sound = np.interp(np.arange(0, at_22050.size, 22050 / 16000), np.arange(at_22050.size), at_22050)
    detector, state = on_cpu("silero_vad.onnx"), np.zeros((2, 1, 128), np.float32)
    for number, start in enumerate(range(0, sound.size - 576, 512)):
        inputs = {"input": sound[None, start : start + 576].astype(np.float32), "state": state, "sr": np.array(16000)}
        if number % 8 == 0:
            save(f"samples/vad/{number:03}.npz", inputs)
        state = detector(inputs)[1]


if __name__ == "__main__":
    download()
    make_sentences()
    make_speech()
