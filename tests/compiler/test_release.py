"""Releases, bundles and layer times with Intel's compiler."""

import json
import shutil
import sys

import numpy as np
import openvino as ov
import openvino.opset13 as op
import pytest

import models
import opennpu
from readme import assert_prints_as_shown, examples
from releases import checks_with
from support import ROOT, cli, cli_json, run


@pytest.mark.compiler("8.5")
def test_the_example_passes_as_the_readme_shows_and_each_fault_fails_it(tmp_path):
    folder = tmp_path / "examples/release"
    folder.mkdir(parents=True)
    for name in ("fetch.py", "laptops.csv", "opennpu.toml"):
        shutil.copy(ROOT / "examples/release" / name, folder)
    run(sys.executable, folder / "fetch.py")
    for command, *shown in examples(of_the_release=True):
        assert_prints_as_shown(command, shown, tmp_path)

    def report():
        return {model["name"]: model for model in json.loads((folder / "release/report.json").read_text())["models"]}

    def failures_with(path, contents):
        kept = path.read_bytes()
        path.write_bytes(contents)
        cli("release", cwd=folder, status=1)
        path.write_bytes(kept)
        return {(name, check) for name, model in report().items() for check in checks_with(model, "failed")}

    passed = report()
    assert {repair["cure"] for each in passed["vad"]["build"]["members"] for repair in each["repairs"]} == {
        "select-branch"
    }
    for name, model in passed.items():
        members = opennpu.inspect(folder / f"release/{name}.bundle", verify=True)["members"]
        assert {(each["payload_format"], each["virtual"]) for each in members} == {("elf", False)}
        assert not checks_with(model, "not judged")
        assert sum(bool(layer["microseconds"] and layer["error"]) for layer in model["layers"]["layers"]) > 5
    assert passed["encoder"]["build"]["portable_size"] < 1.02 * (folder / "models/minilm.onnx").stat().st_size

    manifest, golden = folder / "opennpu.toml", folder / "golden/encoder"
    assert failures_with(golden / "0.npz", (golden / "1.npz").read_bytes()) == {
        ("encoder", "cosine of last_hidden_state [1,32]")
    }
    assert failures_with(manifest, manifest.read_bytes().replace(b"estimate_ms = 4", b"estimate_ms = 2")) == {
        ("encoder", "budget estimate_ms")
    }
    without_4000 = manifest.read_bytes().replace(b"[models.vad]", b"[models.vad]\nplatforms.4000 = false")
    assert failures_with(manifest, without_4000) == {("vad", "budget precompiled")}
    assert not list(tmp_path.rglob("*Trace*"))


@pytest.mark.compiler("8.5")
def test_a_model_in_f16_is_as_fast_without_its_weights(minilm_file, tmp_path):
    ov.save_model(ov.Core().read_model(minilm_file()), tmp_path / "half.xml")
    words = ["compile", "-m", "half.xml", "-shape", "[1,128]", "--platform", "4000", "--weightless"]
    (member,) = cli_json(*words, "--portable", cwd=tmp_path)["blobs"]
    assert "ws_inits=1" in member["requirements"]
    assert member["estimate_ms"] < 2.2

    # Without --portable the model stays as it is, and there the compiler does need its weights.
    (member,) = cli_json(*words, "--bundle", cwd=tmp_path)["blobs"]
    assert "ws_inits" not in member["requirements"]
    assert member["estimate_ms"] < 2.2
    assert "it keeps its weights, since the compiler estimates 7." in member["notes"][0]


def test_weights_inside_an_if_are_shared(saved, tmp_path):
    words = ["--platform", "4000", "--portable", "--weightless"]
    (member,) = cli_json("compile", "-m", saved(models.choosing_weights()), *words, cwd=tmp_path)["blobs"]
    assert "ws_inits=1" in member["requirements"]
    assert cli_json("check", "choosing.bundle", "--verify", "--profile", "lunar-lake", cwd=tmp_path)["ok"]


def test_layers_have_units_and_a_time_that_is_not_known_is_unknown(saved, tmp_path):
    x = models.parameter([1, 64, 256])
    product = op.matmul(x, np.random.default_rng(0).normal(0, 0.1, (256, 256)).astype(np.float32), False, False)
    product.set_friendly_name('a "product"?t_\\')
    mask = models.parameter([1, 1, 256], np.int64, name='a "mask"')
    masked = op.multiply(op.softmax(product, -1, name="softmax"), op.convert(mask, "f32", name="cast"))
    model = saved(models.model_of({"y": masked}, [x, mask]))
    view = cli_json("run", model, "--virtual", "lunar-lake", "--per-layer", cwd=tmp_path)["per_layer"]
    layers = {layer["name"]: layer for layer in view["layers"]}
    assert (view["platform"], view["times_unknown"]) == ("4000", None)
    assert [layers[name]["unit"] for name in (product.friendly_name, "softmax", "cast")] == ["DPU", "Shave", "Shave"]
    assert min(layers[name]["microseconds"] for name in (product.friendly_name, "softmax")) > 1
    assert layers["cast"]["microseconds"] is None
    assert not list(tmp_path.glob("*.json"))
