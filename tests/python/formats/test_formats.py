"""What users have stored must open in every later release."""

import json

import numpy as np
import pytest

import models
import opennpu
from support import ROOT, cli_json, exported, report_of

FORMATS = ROOT / "tests/formats"


def test_a_blob_still_runs(core):
    compiled = core.import_model((FORMATS / "block-1-payload-1.blob").read_bytes(), "NPU")
    assert compiled({"x": np.ones((2, 4), np.float32)})["y"].tolist() == [[2] * 4] * 2
    assert (compiled.get_property("NETWORK_NAME"), str(compiled.input().node.get_layout())) == ("add_one", "[N,C]")


def test_a_blob_still_knows_its_long_state_name(core):
    request = core.import_model((FORMATS / "block-2.blob").read_bytes(), "NPU").create_infer_request()
    assert [request.infer([np.ones((1, 4), np.float32)])["y"][0, 0] for _ in range(2)] == [1, 2]
    assert request.query_state()[0].name == "s" * 300


def test_a_blob_still_has_its_estimate(core):
    assert 0 < opennpu.inspect(FORMATS / "payload-2.blob", verify=True)["estimate_ms"] < 0.1
    compiled = core.import_model((FORMATS / "payload-2.blob").read_bytes(), "NPU")
    assert compiled([np.ones((1, 4), np.float32)])["y"].tolist() == [[2] * 4]


def test_a_blob_still_has_its_findings():
    blob = (FORMATS / "payload-3.blob").read_bytes()
    with pytest.raises(RuntimeError, match="no Abs-1 with an input of type u8"):
        opennpu.core(virtual="lunar-lake").import_model(blob, "NPU")
    compiled = opennpu.core(virtual="lunar-lake+lenient").import_model(blob, "NPU")
    assert compiled([np.full((1, 4), 7, np.uint8)])[0].tolist() == [[7] * 4]


def test_a_weightless_blob_still_takes_its_weights(core):
    weights = {"WEIGHTS_PATH": str(FORMATS / "weightless-1.bin")}
    compiled = core.import_model((FORMATS / "weightless-1.blob").read_bytes(), "NPU", weights)
    assert compiled([np.ones((1, 64), np.float32)])["y"].tolist() == [[2] * 64]


def test_a_blob_still_knows_its_model_and_the_weights_that_it_has_kept(core, tmp_path):
    blob, weights = (FORMATS / "block-3.blob").read_bytes(), FORMATS / "block-3.bin"
    compiled = core.import_model(blob, "NPU", {"WEIGHTS_PATH": str(weights)})
    assert compiled([np.ones((1, 64), np.float32)])["y"].tolist() == [[4] * 64]
    (tmp_path / "other.bin").write_bytes(weights.read_bytes()[:-1] + b"?")
    with pytest.raises(RuntimeError, match="weights are not this blob's"):
        core.import_model(blob, "NPU", {"WEIGHTS_PATH": str(tmp_path / "other.bin")})


def test_a_split_blob_still_has_its_steps_and_its_report(core):
    compiled = core.import_model((FORMATS / "block-4-split-1.blob").read_bytes(), "NPU")
    outputs = compiled([np.uint32([[5, 1, 5, 2]]), np.int32(1)])
    assert [outputs[name].tolist() for name in ["sums", "kinds"]] == [[[5, 6, 11, 13]], [1, 2, 5]]
    assert report_of(compiled)["split"]
    assert report_of(compiled)["repairs"] == [{"node": "running", "type": "CumSum", "cure": "for-each-axis"}]
    assert opennpu.inspect(FORMATS / "block-4-split-1.blob", verify=True)["checksum"] == "ok"


def test_a_sealed_blob_is_still_verified_and_its_model_has_the_same_fingerprint_today(core, tmp_path):
    (tmp_path / "new.blob").write_bytes(exported(core.compile_model(models.add_one(), "NPU")))
    sealed = opennpu.inspect(FORMATS / "npuw-seal-1.blob", verify=True)
    assert (sealed["checksum"], sealed["fingerprint"]) == ("ok", opennpu.inspect(tmp_path / "new.blob")["fingerprint"])


@pytest.mark.parametrize(
    ("profile", "member"), [("meteor-lake", "npu=3720"), ("lunar-lake", "npu=4000"), ("panther-lake", "portable")]
)
def test_a_bundle_still_serves_each_machine(profile, member):
    compiled = opennpu.core(virtual=profile).import_model((FORMATS / "bundle-1.bundle").read_bytes(), "NPU")
    assert member in compiled.get_property("OPENNPU_BUNDLE_MEMBER")
    assert compiled([np.ones((1, 64), np.float32)])["y"].tolist() == [[2] * 64]
    assert opennpu.inspect(FORMATS / "bundle-1.bundle", verify=True)["checksum"] == "ok"


@pytest.mark.parametrize(("profile", "member"), [("lunar-lake", "npu=4000"), ("meteor-lake", "portable")])
@pytest.mark.parametrize("rows", [1, 2])
def test_a_bundle_still_has_each_shape(profile, member, rows):
    bundle = (FORMATS / "bundle-2.bundle").read_bytes()
    compiled = opennpu.core(virtual=profile).import_model(bundle, "NPU", {"OPENNPU_SHAPE": f"[1,{rows},64]"})
    assert member in compiled.get_property("OPENNPU_BUNDLE_MEMBER")
    assert compiled([np.ones((1, rows, 64), np.float32)])["y"].tolist() == [[[2] * 64] * rows]


@pytest.mark.parametrize("name", ["block-1-payload-1.blob", "cache-entry-1.blob"])
def test_a_blob_still_tells_its_origin(name):
    blob = opennpu.inspect(FORMATS / name, verify=True)
    assert (blob["checksum"], blob["writer"], blob["options"]["NPU_TILES"]) == ("ok", "OpenNPU 0.1.0", "2")
    assert cli_json("run", FORMATS / name, "--virtual", "lunar-lake")["outputs"][0]["shape"] == [2, 4]


def test_requirements_are_still_judged():
    text = (FORMATS / "requirements-2.6.txt").read_text()
    assert [opennpu.check(requirements=text, profile=name).verdict for name in ["lunar-lake", "meteor-lake"]] == [
        "SUPPORTED",
        "UNSUPPORTED",
    ]


def test_a_profile_takes_format_2_only_if_it_needs_it():
    stored = json.loads((FORMATS / "profile-2.json").read_text())
    read = opennpu.profile(FORMATS / "profile-2.json")
    assert {key: read[key] for key in stored} == stored
    for name in [FORMATS / "profile-1.json", "lunar-lake@1.13.0"]:
        written = opennpu.profile(name)
        assert (written["format"], {"system", "borrowed", "judged_as"} & set(written)) == (1, set())


def test_profiles_still_mean_the_same():
    stored = json.loads((FORMATS / "profile-1.json").read_text())
    read = opennpu.profile(FORMATS / "profile-1.json")
    assert {key: read[key] for key in stored if key != "format"} == {
        key: stored[key] for key in stored if key != "format"
    }
    derived = opennpu.profile(FORMATS / "profile-1-with-base.json")
    assert (derived["tiles"], derived["compiler"]["version"], derived["faults"]["latency_ms"]) == (5, "6.3", 1)
