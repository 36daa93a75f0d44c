"""A folder with a manifest, its small models and their samples, for the tests of `opennpu release`."""

import json

import numpy as np
import openvino as ov
import openvino.opset13 as op

import models
from support import cli, on_cpu

MANIFEST = """\
fleet = ["lunar-lake", "meteor-lake@32.0.100.3717", "laptops.csv"]

[models.tagger]
file = "tagger.xml"
shapes = ["[1,4,32]", "[1,8,32]"]
samples = "samples"
expect = "golden"
metrics = { hidden = "cosine >= 0.99", logits = ["top1 >= 0.9", "snr > 30"] }
budget = { size_mib = 1, precompiled = 0.9 }

[models.sizer]
file = "sizer.xml"
"""
LAPTOPS = "platform,driver,tiles,count\nLunar Lake,32.0.100.4512,,90\nLunar Lake,1.32.1,3,8\n"


def tagger(seed=0, names=("hidden", "logits")):
    generator = np.random.default_rng(seed)
    x = models.parameter([1, -1, 32])
    hidden = op.tanh(op.matmul(x, generator.normal(0, 0.2, (32, 64)).astype(np.float32), False, False), name="tanh")
    logits = op.matmul(hidden, generator.normal(0, 0.2, (64, 16)).astype(np.float32), False, False, name="head")
    model = ov.Model([hidden, logits], [x], "tagger")
    for output, name in zip(model.outputs, names, strict=True):
        output.set_names({name})
    return model


def sizer():
    """Intel's compiler refuses this operation on bytes, so this is repaired."""
    x = models.parameter([1, 8], np.uint8)
    return models.model_of({"y": op.abs(x, name="size")}, [x], "sizer")


def save_samples(folder, model, lengths):
    compiled = on_cpu(model)
    for name in ("samples", "golden"):
        (folder / name).mkdir(exist_ok=True)
    for number, length in enumerate(lengths):
        x = np.random.default_rng(number).standard_normal((1, length, 32)).astype(np.float32)
        np.savez(folder / f"samples/{number}.npz", x=x)
        np.savez(folder / f"golden/{number}.npz", **{port.any_name: value for port, value in compiled(x).items()})


class Project:
    def __init__(self, folder):
        self.folder, self.out, self.manifest = folder, folder / "release", folder / "opennpu.toml"
        self.save("tagger", tagger())
        self.save("sizer", sizer())
        save_samples(folder, tagger(), [4, 4, 8])
        (folder / "laptops.csv").write_text(LAPTOPS)
        self.manifest.write_text(MANIFEST)

    def save(self, name, model):
        ov.save_model(model, self.folder / f"{name}.xml", compress_to_fp16=False)

    def edit(self, old, new):
        assert old in self.manifest.read_text()
        self.manifest.write_text(self.manifest.read_text().replace(old, new, 1))

    def run(self, *flags, virtual="lunar-lake", **options):
        return cli("release", *(["--virtual", virtual] if virtual else []), *flags, cwd=self.folder, **options)

    def release(self, *flags, **options):
        """Gives the models of the report, by name."""
        self.done = self.run(*flags, **options)
        self.report = json.loads((self.out / "report.json").read_text())
        return {model["name"]: model for model in self.report["models"]}

    def files(self):
        return {path.name: path.read_bytes() for path in self.out.iterdir()}


def checks_with(model, status):
    return {check["name"]: check["message"] for check in model["checks"] if check["status"] == status}
