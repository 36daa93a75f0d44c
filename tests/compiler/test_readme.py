"""The README's examples run as they are typed, and print what it shows."""

import numpy as np
import openvino as ov
import pytest

import models
import opennpu
from readme import assert_prints_as_shown, examples
from support import assert_same_outputs, cli, on_cpu

APP = """
import models, openvino
openvino.Core().compile_model(models.add_one(), "NPU").create_infer_request().infer()
"""


def assert_bundle_serves_every_platform(path, model):
    facts = opennpu.inspect(path, verify=True)
    assert [(each["payload_format"], each["weightless"], each["notes"]) for each in facts["members"]] == [
        ("elf", True, [])
    ] * 4
    assert facts["size"] < 1.5 * facts["portable"]["size"]
    expected, data = on_cpu(model)(models.sentence()), ov.Tensor(np.fromfile(path, np.uint8))
    for profile in opennpu.profiles():
        compiled = opennpu.core(virtual=profile + "+f32").import_model(data, "NPU")
        assert compiled.get_property("OPENNPU_BUNDLE_MEMBER") == opennpu.check(path, profile).member != "portable"
        assert_same_outputs(compiled(models.sentence()), expected)


@pytest.mark.compiler("8.5")
def test_the_readmes_examples(minilm_file, silero_file, saved, tmp_path):
    (tmp_path / "minilm.onnx").symlink_to(minilm_file())
    (tmp_path / "silero_vad.onnx").symlink_to(silero_file)
    (tmp_path / "app.py").write_text(APP)
    (tmp_path / "customer.json").write_text('{"name": "customer", "base": "lunar-lake", "tiles": 3}')
    (tmp_path / "tiles.conf").write_text("NPU_TILES 4")
    cli(
        "compile",
        "-m",
        saved(models.dense()),
        "--platform",
        "4000",
        "-c",
        "tiles.conf",
        "-o",
        "model.blob",
        cwd=tmp_path,
    )

    for command, *shown in examples(of_the_release=False):
        assert_prints_as_shown(command, shown, tmp_path)
    assert_bundle_serves_every_platform(tmp_path / "minilm.bundle", models.minilm(minilm_file()))
