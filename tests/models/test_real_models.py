"""Pretrained models on real inputs, which scripts/export_onnx_models.sh puts into build/models/onnx."""

import numpy as np
import onnxruntime
import pytest

from support import ROOT, cli_json

MODELS = ROOT / "build/models/onnx"


def inputs_of(name):
    files = {file.stem: file for file in (MODELS / name).glob("*.npy")}
    assert files, "run scripts/export_onnx_models.sh first"
    return files


def run(name, profile, *flags, status=0):
    given = [word for key, file in inputs_of(name).items() for word in ["-i", f"{key}={file}"]]
    return cli_json("run", MODELS / name / "model.onnx", *given, "--virtual", profile, *flags, status=status)


def largest_distance_from_onnx_runtime(name, report):
    session = onnxruntime.InferenceSession(MODELS / name / "model.onnx", providers=["CPUExecutionProvider"])
    outputs = report["outputs"]
    inputs = {key: np.load(file) for key, file in inputs_of(name).items()}
    expected = session.run([output["name"] for output in outputs], inputs)
    return max(
        np.linalg.norm(np.load(output["file"]) - wanted) / np.linalg.norm(wanted)
        for output, wanted in zip(outputs, expected, strict=True)
    )


@pytest.mark.parametrize("name", ["minilm", "resnet-50", "whisper-encoder", "whisper-decoder", "detr", "wav2vec2"])
def test_a_sound_model_matches_the_cpu_and_onnx_runtime_agrees(name, tmp_path):
    report = run(name, "lunar-lake", "--compare-cpu", "--save", tmp_path)
    assert report["matches_cpu"]
    assert report["findings"] == []
    reported = max(output["cpu_difference"] for output in report["outputs"])
    assert 0 < largest_distance_from_onnx_runtime(name, report) < reported + 1e-4


@pytest.mark.parametrize("flags", [[], ["--compare-cpu"]], ids=["alone", "compared"])
def test_t5s_encoder_fails_and_its_overflow_is_named(flags):
    (finding,) = run("flan-t5-encoder", "lunar-lake", *flags, status=1)["findings"]
    assert finding["kind"] == "overflow"
    assert "/encoder/block." in finding["node"]


def test_t5s_encoder_matches_onnx_runtime_in_f32(tmp_path):
    report = run("flan-t5-encoder", "lunar-lake+f32", "--compare-cpu", "--save", tmp_path)
    assert largest_distance_from_onnx_runtime("flan-t5-encoder", report) < 1e-4
