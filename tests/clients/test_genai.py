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
EXACT_EMBEDDING = {"INFERENCE_PRECISION_HINT": "f32"}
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
    for stored in [cached, {**SHORT, "GENERATE_HINT": "FAST_COMPILE", **blob, **weights}]:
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
    expected = run("embed", "minilm", "CPU", EXACT_EMBEDDING)
    np.testing.assert_allclose(run("embed", "minilm", "NPU", {"max_length": 64, **setting}), expected, atol=1e-3)


@pytest.mark.parametrize("plugin", ["opennpu"])
def test_embeddings_need_no_setting_and_come_again_from_what_was_stored(run, tmp_path):
    expected = run("embed", "minilm", "CPU", EXACT_EMBEDDING)
    np.testing.assert_allclose(run("embed", "minilm", "NPU", {}), expected, atol=1e-3)
    assert "OpenNPU" not in run.printed
    short = {"max_length": 64, **SHORT}  # With max_length, GenAI leaves both lengths in the compile.
    cached, blob = {**short, "CACHE_PATH": tmp_path / "cache.bin"}, {**short, "BLOB_PATH": tmp_path / "model.blob"}
    weights = {"WEIGHTS_PATH": ROOT / "build/models/minilm/openvino_model.bin"}
    for properties, compiles in [
        ({**cached, **blob, "EXPORT_BLOB": True}, True),
        (cached, False),
        (blob | weights, False),
    ]:
        np.testing.assert_allclose(run("embed", "minilm", "NPU", properties), expected, atol=1e-3)
        assert (run.compiles > 0) == compiles


@pytest.mark.parametrize(
    ("plugin", "setting", "refused_operations"),
    [
        pytest.param("intel", {}, [], marks=pytest.mark.whole_matrix),
        ("opennpu", {"NPUW_ONLINE_PIPELINE": "REG"}, []),
        ("opennpu", {}, ["MVN"]),
    ],
    ids=["intel", "chosen split", "refused part"],
)
def test_an_embedding_model_fails_where_one_piece_is_no_cure(client, tmp_path, setting, refused_operations):
    profile = tmp_path / "machine.json"
    profile.write_text(json.dumps({"base": "lunar-lake", "faults": {"refused_operations": refused_operations}}))
    words = ["with_genai.py", "embed", ROOT / "build/models/minilm", "NPU", json.dumps({"max_length": 64, **setting})]
    printed = client(*words, profile=profile, status=1).stderr
    assert ("of type MVN is not supported" if refused_operations else "for all devices in [NPU]") in printed
    assert printed.count("a part of NPUW's model failed") == len(refused_operations)
