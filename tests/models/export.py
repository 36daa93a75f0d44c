"""Exports the models of tests/models to ONNX, each with real inputs. scripts/export_onnx_models.sh runs it.

    python export.py FOLDER

Each model gets FOLDER/NAME, with model.onnx and an .npy file for each input. Folders that are there are kept.
"""

from __future__ import annotations

import io
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy.io.wavfile
import scipy.signal
import skimage.data
import torch
import transformers

SENTENCE = "The quick brown fox jumps over the lazy dog, and then it runs back into the forest before night falls."
SAMPLE_RATE = 16000

Tensors = dict[str, torch.Tensor]
Axes = dict[int, str]


def speech() -> np.ndarray:
    wave = subprocess.run(["espeak-ng", "-s", "150", "--stdout", SENTENCE], check=True, capture_output=True).stdout
    rate, samples = scipy.io.wavfile.read(io.BytesIO(wave))
    return scipy.signal.resample_poly(samples / 32768, SAMPLE_RATE, rate).astype(np.float32)


class ByPosition(torch.nn.Module):
    """The tracer passes tensors by position, and takes a tuple back. These models use names for both."""

    def __init__(self, model: torch.nn.Module, inputs: list[str], outputs: list[str]) -> None:
        super().__init__()
        self.model, self.inputs, self.outputs = model, inputs, outputs

    def forward(self, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
        results = self.model(**dict(zip(self.inputs, tensors, strict=True)))
        return tuple(results[name] for name in self.outputs)


def export(folder: Path, model: torch.nn.Module, inputs: Tensors, outputs: list[str], axes: dict[str, Axes]) -> None:
    torch.onnx.export(
        ByPosition(model, list(inputs), outputs).eval(),
        tuple(inputs.values()),
        folder / "model.onnx",
        input_names=list(inputs),
        output_names=outputs,
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )
    for name, tensor in inputs.items():
        np.save(folder / f"{name}.npy", tensor.numpy())


def text_encoder(folder: Path, name: str, kind: type[transformers.PreTrainedModel]) -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    inputs = dict(tokenizer(SENTENCE, padding="max_length", max_length=64, return_tensors="pt"))
    axes = {key: {0: "batch", 1: "tokens"} for key in inputs}
    export(folder, kind.from_pretrained(name), inputs, ["last_hidden_state"], axes)


def image_model(folder: Path, name: str, model: torch.nn.Module, outputs: list[str], **settings: object) -> None:
    processor = transformers.AutoImageProcessor.from_pretrained(name, **settings)
    inputs = {"pixel_values": processor(skimage.data.chelsea(), return_tensors="pt").pixel_values}
    export(folder, model, inputs, outputs, {"pixel_values": {0: "batch", 2: "height", 3: "width"}})


def minilm(folder: Path) -> None:
    text_encoder(folder, "sentence-transformers/all-MiniLM-L6-v2", transformers.BertModel)


def flan_t5_encoder(folder: Path) -> None:
    text_encoder(folder, "google/flan-t5-small", transformers.T5EncoderModel)


def resnet(folder: Path) -> None:
    name = "microsoft/resnet-50"
    image_model(folder, name, transformers.ResNetForImageClassification.from_pretrained(name), ["logits"])


def detr(folder: Path) -> None:
    name = "facebook/detr-resnet-50"
    model = transformers.DetrForObjectDetection.from_pretrained(name, use_pretrained_backbone=False)
    image_model(folder, name, model, ["logits", "pred_boxes"], size={"shortest_edge": 480, "longest_edge": 800})


def whisper() -> tuple[transformers.WhisperProcessor, transformers.WhisperForConditionalGeneration, torch.Tensor]:
    name = "openai/whisper-tiny"
    processor = transformers.WhisperProcessor.from_pretrained(name)
    model = transformers.WhisperForConditionalGeneration.from_pretrained(name, use_cache=False)
    return processor, model, processor(speech(), sampling_rate=SAMPLE_RATE, return_tensors="pt").input_features


def whisper_encoder(folder: Path) -> None:
    _, model, features = whisper()
    export(folder, model.model.encoder, {"input_features": features}, ["last_hidden_state"], {})


class WhisperDecoder(torch.nn.Module):
    def __init__(self, whole: transformers.WhisperForConditionalGeneration) -> None:
        super().__init__()
        self.decoder, self.head = whole.model.decoder, whole.proj_out

    def forward(self, **inputs: torch.Tensor) -> Tensors:
        # The library makes its causal mask with vmap, which cannot be traced.
        places = torch.arange(inputs["input_ids"].shape[1])
        mask = torch.where(places[None] <= places[:, None], 0.0, torch.finfo(torch.float32).min)[None, None]
        return {"logits": self.head(self.decoder(**inputs, attention_mask=mask, use_cache=False).last_hidden_state)}


def whisper_decoder(folder: Path) -> None:
    processor, model, features = whisper()
    processor.tokenizer.set_prefix_tokens(language="en", task="transcribe")
    inputs = {
        "input_ids": processor.tokenizer(" " + SENTENCE, return_tensors="pt").input_ids,
        "encoder_hidden_states": model.model.encoder(features).last_hidden_state,
    }
    export(folder, WhisperDecoder(model), inputs, ["logits"], {"input_ids": {1: "tokens"}})


def wav2vec2(folder: Path) -> None:
    name = "facebook/wav2vec2-base-960h"
    extractor = transformers.Wav2Vec2FeatureExtractor.from_pretrained(name)
    inputs = {"input_values": extractor(speech(), sampling_rate=SAMPLE_RATE, return_tensors="pt").input_values}
    model = transformers.Wav2Vec2ForCTC.from_pretrained(name)
    export(folder, model, inputs, ["logits"], {"input_values": {0: "batch", 1: "samples"}})


EXPORTS: dict[str, Callable[[Path], None]] = {
    "minilm": minilm,
    "flan-t5-encoder": flan_t5_encoder,
    "whisper-decoder": whisper_decoder,
    "wav2vec2": wav2vec2,
    "detr": detr,
    "whisper-encoder": whisper_encoder,
    "resnet-50": resnet,
}


def main() -> None:
    for name, export_into in EXPORTS.items():
        folder = Path(sys.argv[1], name)
        if folder.exists():
            continue
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        with torch.no_grad():
            export_into(partial)
        partial.rename(folder)


if __name__ == "__main__":
    main()
