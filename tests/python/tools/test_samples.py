"""`run` on a user's own samples: the metrics, which NumPy works out again here, and the view of each layer."""

import numpy as np
import openvino.opset13 as op
import pytest

import models
from releases import save_samples, tagger
from support import cli, cli_json


@pytest.fixture
def run(tmp_path, saved):
    save_samples(tmp_path, tagger(), [6, 6, 6])

    def with_flags(*flags, model=None, status=0, as_json=True):
        words = ["run", model or saved(tagger()), "--virtual", "lunar-lake", *flags]
        return (cli_json if as_json else cli)(*words, cwd=tmp_path, status=status)

    return with_flags


def change_golden(folder, change):
    np.savez(folder / "golden/1.npz", **change(dict(np.load(folder / "golden/1.npz"))))


def test_each_metric_is_what_its_definition_gives(run, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.5, (1, 6, 16))
    change_golden(tmp_path, lambda golden: {**golden, "logits": golden["logits"] + noise})
    run("-i", "samples/1.npz", "--save", "out")
    ours, theirs = np.load(tmp_path / "out/logits.npy").astype(float), np.load(tmp_path / "golden/1.npz")["logits"]
    measured = run("--samples", "samples", "--expect", "golden", status=1)["outputs"][1]["accuracy"]
    wrong_rows = (ours.argmax(-1) != theirs.argmax(-1)).sum()
    assert wrong_rows > 0
    assert measured["values"] == pytest.approx(
        {
            "cosine": np.vdot(ours, theirs) / np.linalg.norm(ours) / np.linalg.norm(theirs),
            "top1": 1 - wrong_rows / 18,
            "snr": 10 * np.log10((theirs**2).sum() / ((ours - theirs) ** 2).sum()),
            "max_diff": abs(ours - theirs).max(),
            "difference": np.linalg.norm(ours - theirs) / np.linalg.norm(theirs),
        }
    )
    assert set(measured["worst"].values()) == {"1.npz"}


@pytest.mark.parametrize("expect", [[], ["--expect", "golden"]])
@pytest.mark.parametrize(
    ("kept", "missed"),
    [
        ("cosine:0.9999", "cosine >= 1"),
        ("logits=top-1 >= 100%", "logits = top1 > 1"),
        ("hidden=SNR >= 50 dB", "hidden=snr:90"),
        ("max_diff<=1e-2", "max_diff < 1e-5"),
    ],
)
def test_a_limit_decides_the_status(run, expect, kept, missed):
    assert run("--samples", "samples", *expect, "--metric", kept)["accurate"]
    assert "FAILS" in run("--samples", "samples", *expect, "--metric", missed, status=1, as_json=False).stdout


@pytest.mark.parametrize("metric", ["cosine:-1", "top1:0.99", "snr:-100", "max_diff:1e30"])
def test_a_nan_never_passes(run, tmp_path, metric):
    change_golden(tmp_path, lambda golden: {**golden, "logits": golden["logits"] * np.nan})
    report = run("--samples", "samples", "--expect", "golden", "--metric", f"logits={metric}", status=1)
    assert [output["accuracy"]["checks"][0]["passes"] for output in report["outputs"]] == [True, False]


def test_an_output_with_no_expected_result_is_not_judged_and_cannot_keep_a_limit(run, tmp_path):
    for file in (tmp_path / "golden").iterdir():
        np.savez(file, logits=np.load(file)["logits"][0])
    words = ["--samples", "samples", "--expect", "golden"]
    assert [output["accuracy"]["checks"][0]["passes"] for output in run(*words)["outputs"]] == [None, True]
    assert not run(*words, "--metric", "hidden=cosine:0.5", status=1)["accurate"]
    assert not run(*words, "--metric", "cosine:0.5", status=1)["accurate"]


def test_a_sample_cannot_escape_a_limit_by_lacking_its_expected_result(run, tmp_path):
    change_golden(tmp_path, lambda golden: {"hidden": golden["hidden"]})
    refused = run("--samples", "samples", "--expect", "golden", status=2, as_json=False)
    assert 'it has hidden, and "0.npz" has hidden, logits' in refused.stderr


def test_each_sample_starts_from_fresh_states(run, saved, tmp_path):
    (tmp_path / "steps").mkdir()
    (tmp_path / "steps/.DS_Store").write_text("not a sample")
    model = models.stateful()
    for number in range(3):
        np.save(tmp_path / f"steps/{number}.npy", np.ones(model.input().shape, np.float32))
    assert run("--samples", "steps", model=saved(model))["outputs"][0]["accuracy"]["samples"] == 3


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--samples", "nowhere"], "does not exist"),
        (["--samples", "golden"], "named after the input"),
        (["--samples", "samples", "--expect", "."], '"0.npz" has no expected result'),
        (["--samples", "samples", "--shape", "1x7x32"], "its shape is [1,6,32]"),
        (["--samples", "samples", "--metric", "logit=cosine:0.9"], "it has hidden, logits"),
        (["--metric", "cosine"], "not a metric with a limit"),
        (["--metric", "cosine=0.9"], "not a metric with a limit"),
        (["--metric", "cosine:0,9"], "with a point"),
        (["--metric", "top1:98"], "at most 1"),
        (["--metric", "max_diff>=1"], "smaller max_diff is better"),
    ],
)
def test_what_cannot_be_measured_is_refused(run, flags, words):
    assert words in run(*flags, status=2, as_json=False).stderr


def test_a_sample_that_lacks_an_input_is_not_filled_with_seeded_values(run, saved):
    x, y = models.parameter([1, 6, 32]), models.parameter([1], name="y")
    model = saved(models.model_of({"z": op.add(x, y)}, [x, y]))
    assert 'no array for the input "y"' in run("--samples", "samples", model=model, status=2, as_json=False).stderr


def test_top1_of_a_single_score_could_not_fail_and_is_refused(run, saved):
    model = saved(models.add_one((1, 1)))
    assert "single score" in run("--metric", "top1:0.5", model=model, status=2, as_json=False).stderr


def test_the_layers_show_where_an_error_starts_and_how_near_f16_ends(run, saved, tmp_path):
    x = models.parameter([1, 64])
    gentle = op.tanh(x, name="gentle")
    raised = op.add(gentle, np.float32(1000), name="raised")
    back = op.subtract(op.relu(raised, name="kept"), np.float32(1000), name="cancelled")
    model = saved(models.model_of({"y": back}, [x]))
    report = run("--per-layer", "--compare-cpu", model=model, status=1)
    layers = {layer["name"]: layer for layer in report["per_layer"]["layers"]}
    assert list(layers) == ["gentle", "raised", "kept", "cancelled"]
    assert 0 < layers["gentle"]["error"] < 1e-3
    assert layers["raised"]["error"] < 1e-3
    # The view rounds as the virtual NPU does, so its last error is that of the output.
    assert layers["cancelled"]["error"] == pytest.approx(report["outputs"][0]["cpu_difference"])
    assert layers["raised"]["headroom"] == pytest.approx(65.46, abs=0.01)
    assert {layer["microseconds"] for layer in layers.values()} == {None}
    printed = run("--per-layer", model=model, as_json=False).stdout
    assert "unknown" in next(line for line in printed.splitlines() if line.startswith("raised"))
    assert "compiler is not installed" in printed


@pytest.mark.parametrize("make", [models.stateful, models.looping, models.branching, models.convolutional])
def test_layers_of_models_with_states_and_bodies(run, saved, make):
    layers = run("--per-layer", model=saved(make()))["per_layer"]["layers"]
    assert layers
    assert all(layer["error"] < 0.03 for layer in layers)
