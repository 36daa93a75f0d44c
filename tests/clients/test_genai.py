"""The models come from scripts/export_models.sh."""

import io
import json
import subprocess
import wave

import numpy as np
import pytest

from environments import ROOT

REQUIREMENTS = ["openvino-genai==2026.4.1.0"]
# By default the CPU plugin may compute with fewer bits than an NPU has.
EXACT = {"INFERENCE_PRECISION_HINT": "f32", "KV_CACHE_PRECISION": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0}
SHORT = {"MAX_PROMPT_LEN": 128, "MIN_RESPONSE_LEN": 32}
ON_CPU = {}


@pytest.fixture
def run(client, tmp_path):
    """Gives what a pipeline prints, and notes in `compiles` how many parts it compiled."""

    def run_pipeline(pipeline, model, device, properties, profile="lunar-lake"):
        if device == "CPU" and model in ON_CPU:
            return ON_CPU[model]
        trace = tmp_path / "trace"
        trace.write_text("")
        words = ["with_genai.py", pipeline, ROOT / "build/models" / model, device, json.dumps(properties, default=str)]
        done = client(*words, profile=profile if device == "NPU" else None, env={"OPENNPU_VIRTUAL_TRACE": trace})
        run_pipeline.compiles = trace.read_text().count('"event":"compile"')
        run_pipeline.printed = done.stderr
        result = json.loads(done.stdout.splitlines()[-1])
        return ON_CPU.setdefault(model, result) if device == "CPU" else result

    return run_pipeline


@pytest.mark.parametrize("model", [pytest.param("smollm-f16", marks=pytest.mark.whole_matrix), "smollm-int4"])
def test_a_chat_gives_the_cpus_tokens_and_again_from_what_was_stored(run, model, tmp_path):
    expected = run("chat", model, "CPU", EXACT)
    assert all(len(turn.split()) > 3 for turn in expected)
    cached, blob = {**SHORT, "CACHE_DIR": tmp_path / "cache"}, {"BLOB_PATH": tmp_path / "model.blob"}
    assert run("chat", model, "NPU", {**cached, **blob, "EXPORT_BLOB": True}) == expected
    assert run.compiles > 0
    weights = {"WEIGHTS_PATH": ROOT / "build/models" / model / "openvino_model.bin"}  # NPUW leaves them out.
    for stored in [cached, {**blob, **weights}]:
        assert run("chat", model, "NPU", stored) == expected
        assert run.compiles == 0


@pytest.mark.whole_matrix
def test_a_chat_makes_sense_in_half_precision_with_no_false_alarm(run):
    france, italy = run("chat", "smollm-f16", "NPU", SHORT)
    assert "Paris" in france
    assert "Rome" in italy
    assert "OpenNPU" not in run.printed


@pytest.mark.whole_matrix
def test_whisper_gives_the_cpus_text(run, tmp_path):
    spoken = subprocess.check_output(["espeak-ng", "--stdout", "-s", "130", "Hello world, how are you today?"])
    with wave.open(io.BytesIO(spoken)) as sound:
        samples, step = np.frombuffer(sound.readframes(10**6), np.int16) / 32768, sound.getframerate() / 16000
    np.save(tmp_path / "speech.npy", np.interp(np.arange(0, len(samples), step), range(len(samples)), samples))
    speech = {"speech": tmp_path / "speech.npy"}
    expected = run("transcribe", "whisper-tiny", "CPU", {**speech, **EXACT})
    assert "how are you" in expected[0].lower()
    assert run("transcribe", "whisper-tiny", "NPU", speech) == expected


@pytest.mark.whole_matrix
@pytest.mark.parametrize(
    "setting", [{"NPUW_ONLINE_PIPELINE": "NONE"}, {"batch_size": 1, "pad_to_max_length": True}], ids=["npuw", "static"]
)
def test_embeddings_match_the_cpus(run, setting):
    expected = run("embed", "minilm", "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    np.testing.assert_allclose(run("embed", "minilm", "NPU", setting), expected, atol=1e-3)
