"""What is particular to ONNX Runtime's files: the JSON of `ep_compatibility_info`, and contexts that are IR."""

import contextlib
import json

import onnx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import models
import opennpu
from support import cli, cli_json

NEEDS = "meta=2.6;ov=2026.4.1;desc=[compiler=8.5;npu=4000;t=4;elf=1.2.2;mi=11.4.10;virtual=1]"
# As onnxruntime-ep-openvino 1.8.1 wrote it on the virtual Lunar Lake.
FIELDS = {"ovep_compat_ver": "1.0", "ovep_ver": "1.8.1+95d534b.ci.79", "ovep_bin_ver": "1.1", "ov_compat_string": NEEDS}


def info(**changes):
    return json.dumps(FIELDS | changes, separators=(",", ":"))


@pytest.fixture
def wrapper(tmp_path):
    """Writes an EPContext model. A context in bytes is embedded, and a path is named."""

    def write(*contexts, metadata=None):
        nodes = [
            onnx.helper.make_node(
                "EPContext",
                [],
                [],
                ep_cache_context=context if isinstance(context, bytes) else context.name,
                embed_mode=int(isinstance(context, bytes)),
                source="OpenVINOExecutionProvider",
            )
            for context in contexts
        ]
        model = onnx.helper.make_model(onnx.helper.make_graph(nodes, "model", [], []))
        onnx.helper.set_model_props(model, {"ep_compatibility_info.QNNExecutionProvider": "another maker's"})
        if metadata is not None:
            model.metadata_props.add(key="ep_compatibility_info.OpenVINOExecutionProvider", value=metadata)
        onnx.save(model, tmp_path / "wrapper.onnx")
        return tmp_path / "wrapper.onnx"

    return write


def outcome(result):
    return result.verdict, [reason.requirement for reason in result.reasons][:1]


TEXTS = {
    "sound": (info(), "SUPPORTED", []),
    "as saved by an editor": ("\ufeff" + json.dumps(FIELDS, indent=2).replace("\n", "\r\n") + "\r\n", "SUPPORTED", []),
    "a later minor version": (info(ovep_bin_ver="1.7", later=[1]), "SUPPORTED", []),
    "another platform": (info(ov_compat_string=NEEDS.replace("4000", "3720")), "UNSUPPORTED", ["platform"]),
    "no requirements": (info(ov_compat_string=""), "NOT_APPLICABLE", ["descriptor"]),
    "a later envelope": (info(ovep_compat_ver="2.0"), "NOT_APPLICABLE", ["format"]),
    "a later file": (info(ovep_bin_ver="2.0"), "NOT_APPLICABLE", ["format"]),
    "no version": ("{}", "NOT_APPLICABLE", ["format"]),
    "no version of the file": (info(ovep_bin_ver=""), "UNSUPPORTED", ["format"]),
    "cut short": (info()[:-9], "UNSUPPORTED", ["format"]),
    "a number for text": (info(ov_compat_string=7), "UNSUPPORTED", ["format"]),
    "nested": (info(ov_compat_string=info()), "UNSUPPORTED", ["format"]),
    "plain, with a brace first": ("{later=1};" + NEEDS, "SUPPORTED", []),
}


@pytest.mark.parametrize(("text", "verdict", "reasons"), TEXTS.values(), ids=TEXTS)
def test_compatibility_info_is_judged_wherever_requirements_are_taken(core, text, verdict, reasons):
    assert outcome(opennpu.check(requirements=text, profile="lunar-lake")) == (verdict, reasons)
    report = cli_json("check", "--requirements", text, "--profile", "lunar-lake", status=int(verdict != "SUPPORTED"))
    assert report["blobs"][0]["results"][0]["verdict"] == verdict
    assert core.get_property("NPU", "COMPATIBILITY_CHECK", {"RUNTIME_REQUIREMENTS": text}).name == verdict


@pytest.mark.parametrize("case", TEXTS)
def test_a_model_must_fit_by_its_metadata_and_by_its_blobs(wrapper, blob_file, case):
    text, *expected = TEXTS[case]
    path = wrapper(blob_file(), metadata=text)
    assert opennpu.inspect(path)["compatibility_info"] == text
    assert list(outcome(opennpu.check(path, "lunar-lake"))) == (
        ["SUPPORTED", []] if case == "no requirements" else expected
    )
    assert opennpu.check(path, "meteor-lake").verdict == "UNSUPPORTED"


def test_compatibility_info_has_a_limit(wrapper, blob_file):
    long = info(ovep_ver="1" * 2**18)
    assert "limit" in opennpu.check(requirements=long, profile="lunar-lake").reasons[0]
    assert "limit" in opennpu.check(wrapper(blob_file(), metadata=long), "lunar-lake").reasons[0]


JSON_VALUES = st.recursive(st.none() | st.integers() | st.text(), lambda values: st.lists(values), max_leaves=3)


@given(st.dictionaries(st.sampled_from(list(FIELDS)), JSON_VALUES), st.integers(0, 300))
def test_no_compatibility_info_makes_another_platform_fit(changes, length):
    result = opennpu.check(requirements=info(**changes)[:length], profile="meteor-lake")
    assert not result
    assert result.reasons


def test_wrapped_ir_is_a_model_that_each_machine_compiles(wrapper, saved, tmp_path):
    xml = saved(models.dense())
    path = wrapper(xml)
    report = opennpu.inspect(path, verify=True)
    assert (report["kind"], report["bundle"], report["members"]) == ("model", "EPContext", [])
    (model,) = report["models"]
    assert (model["file"], model["weights_size"]) == (str(xml), xml.with_suffix(".bin").stat().st_size)
    assert model["inputs"] == [{"name": "x", "type": "f32", "shape": "[1,16]"}]
    assert "wraps the OpenVINO IR" in cli("inspect", path).stdout
    checked = cli_json("check", tmp_path, "--verify", "--profile", "lunar-lake,meteor-lake")
    assert [machine["best"] for machine in checked["machines"]] == [str(path)] * 2


def test_wrapped_ir_is_held_to_the_machines_compiler_and_memory(wrapper, saved, machine, blob_file):
    refused = opennpu.check(wrapper(saved(models.searching())), "lunar-lake")
    assert outcome(refused) == ("UNSUPPORTED", ["compiler"])
    assert "SearchSorted" in refused.reasons[0]
    xml = saved(models.dense())
    assert outcome(opennpu.check(wrapper(xml), machine(compiler=None))) == ("UNSUPPORTED", ["compiler"])
    assert outcome(opennpu.check(wrapper(xml), machine(faults={"memory_limit": 8}))) == ("UNSUPPORTED", ["memory"])
    mixed = wrapper(xml, blob_file())
    assert opennpu.check(mixed, "lunar-lake")
    assert outcome(opennpu.check(mixed, "meteor-lake")) == ("UNSUPPORTED", ["platform"])
    assert not opennpu.check(wrapper(blob_file(), saved(models.searching())), "lunar-lake")


def test_wrapped_ir_that_cannot_be_tried_is_not_judged(wrapper, saved, tmp_path):
    assert outcome(opennpu.check(wrapper(saved(models.add_one([1, -1]))), "lunar-lake")) == (
        "NOT_APPLICABLE",
        ["shape"],
    )
    words = ["check", wrapper(saved(models.dense())), "--profile", "lunar-lake"]
    report = cli_json(*words, status=1, env={"OPENNPU_OPENVINO": str(tmp_path)})
    assert report["blobs"][0]["results"][0]["verdict"] == "NOT_APPLICABLE"


def test_ir_that_onnx_runtime_refuses_is_a_model_all_the_same(wrapper, saved):
    xml = saved(models.dense())
    sound = xml.read_bytes()
    xml.write_bytes(sound.replace(b"\n", b"\r\n"))
    assert opennpu.check(wrapper(xml), "lunar-lake")
    xml.write_bytes("\ufeff".encode() + sound)
    for context, remedy in [(sound, "embed_mode"), (xml, "byte-order mark")]:
        assert opennpu.inspect(wrapper(context))["kind"] == "model"
        result = opennpu.check(wrapper(context), "lunar-lake")
        assert result.verdict == "UNSUPPORTED"
        assert remedy in result.reasons[0].remedy


@pytest.mark.parametrize(("suffix", "words"), [(".xml", "XML is damaged"), (".bin", "cut short")])
def test_wrapped_ir_that_is_cut_short_or_missing(wrapper, saved, tmp_path, suffix, words):
    xml = saved(models.dense())
    path, part = wrapper(xml), xml.with_suffix(suffix)
    part.write_bytes(part.read_bytes()[:-9])
    with pytest.raises(opennpu.Error, match=words):
        opennpu.inspect(path)
    part.unlink()
    assert part.name in cli("check", tmp_path, "--profile", "lunar-lake", status=1).stdout


def test_wrapped_ir_is_no_member_of_a_bundle(wrapper, saved, blob_file, tmp_path):
    path = wrapper(saved(models.dense()))
    blob_file()
    assert len(cli_json("bundle", tmp_path, "-o", tmp_path / "all.bundle")["members"]) == 1
    with pytest.raises(opennpu.Error, match="is a model, and not a blob"):
        opennpu.bundle([path], tmp_path / "other.bundle")
    assert "is a model, and not a blob" in cli("run", path, "--virtual", "lunar-lake", status=2).stderr


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 1) | st.none(), st.integers(0, 8), st.binary(max_size=8) | st.just(b"9" * 30))
def test_any_change_of_wrapped_ir_gives_a_report_or_an_error(wrapper, saved, place, length, replacement):
    xml = saved(models.dense())
    content = bytearray(xml.read_bytes())
    at = content.index(b'offset="') + len('offset="') if place is None else int(place * len(content))
    content[at : at + length] = replacement
    xml.write_bytes(content)
    with contextlib.suppress(opennpu.Error):
        (model,) = opennpu.inspect(wrapper(xml))["models"]
        assert model["weights_size"] <= xml.with_suffix(".bin").stat().st_size
