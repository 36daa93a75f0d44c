"""ONNX Runtime's plugin provider, which offers only hardware that ONNX Runtime has found."""

import json

import numpy as np
import onnx
import openvino as ov
import pytest
from onnx import helper

from environments import ROOT, environment_with

PROVIDER = "onnxruntime-ep-openvino==1.8.1"
REQUIREMENTS = ["onnxruntime==1.32.0", PROVIDER]
PROGRAM = "with_onnx_runtime_plugin.py"
WEIGHTS = np.arange(16, dtype=np.float32).reshape(4, 4)
EXPECTED = [(np.arange(4) @ WEIGHTS).tolist()]
INFO_KEY = "ep_compatibility_info.OpenVINOExecutionProvider"


def save(path, node, weights=()):
    ports = [[helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 4])] for name in "xy"]
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph([node], "model", *ports, weights)
    onnx.save(helper.make_model(graph, ir_version=10, opset_imports=opsets), path)
    return path


@pytest.fixture
def model(tmp_path):
    product = helper.make_node("MatMul", ["x", "w"], ["y"])
    return save(tmp_path / "model.onnx", product, [onnx.numpy_helper.from_array(WEIGHTS, "w")])


def report_without_inference(environment, profile, *arguments):
    program = ["python", ROOT / "tests/clients/programs" / PROGRAM, *arguments]
    return json.loads(environment.run("opennpu", "exec", "--virtual", profile, "--", *program).stdout)


def verdicts(client, *words):
    machines = ["--profile", "lunar-lake,meteor-lake"]
    report = json.loads(client.environment.run("opennpu", "check", "--json", *machines, *words, status=1).stdout)
    return [[result["verdict"] for result in blob["results"]] for blob in report["blobs"]]


@pytest.mark.parametrize("plugin", ["opennpu", "intel"])
def test_it_offers_the_profiles_npu_and_computes_there(client, model):
    report = json.loads(client(PROGRAM, model, profile="panther-lake").stdout)
    assert (report["npus"], report["y"]) == ([[0xB03E, "5010"]], EXPECTED)


def test_the_fixture_has_the_npu_too(client, plugin, model, tmp_path):
    (tmp_path / "test_app.py").write_text(f"""
import runpy, sys

def test_app(npu_process):
    sys.argv[1:] = [{str(model)!r}]
    assert runpy.run_path({str(ROOT / "tests/clients/programs" / PROGRAM)!r})["report"]["y"] == {EXPECTED}
    assert npu_process.inferences == 1
""")
    assert "1 passed" in client.environment.pytest(tmp_path / "test_app.py", "--npu-plugin", plugin)


def test_a_profile_without_a_driver_offers_no_npu(tmp_path):
    (tmp_path / "bare.json").write_text('{"base": "lunar-lake", "driver": null}')
    assert report_without_inference(environment_with(*REQUIREMENTS), tmp_path / "bare.json")["npus"] == []


@pytest.mark.whole_matrix
@pytest.mark.parametrize(("release", "count"), [("1.27.0", 0), ("1.28.0", 1)])
def test_only_a_release_that_finds_a_real_npu_is_shown_the_virtual_one(release, count):
    environment = environment_with(f"onnxruntime=={release}", PROVIDER)
    (library,) = environment.site.glob("onnxruntime/capi/onnxruntime_pybind11_state*.so")
    assert (b"/sys/class/accel" in library.read_bytes()) == bool(count)
    assert len(report_without_inference(environment, "lunar-lake")["npus"]) == count


@pytest.mark.parametrize("embed", ["0", "1"], ids=["external", "embedded"])
def test_an_ep_context_is_written_judged_and_loaded(client, model, tmp_path, embed):
    context = tmp_path / "context.onnx"
    client(PROGRAM, model, "--write", context, "--embed", embed)
    assert verdicts(client, context, "--verify") == [["SUPPORTED", "UNSUPPORTED"]]
    assert json.loads(client(PROGRAM, context).stdout)["y"] == EXPECTED
    assert "INVALID_GRAPH" in client(PROGRAM, context, profile="meteor-lake", status=1).stderr


def test_its_compatibility_info_gets_the_providers_own_verdicts(client, model, tmp_path):
    client(PROGRAM, model, "--write", tmp_path / "context.onnx")
    (info,) = (entry.value for entry in onnx.load(tmp_path / "context.onnx").metadata_props if entry.key == INFO_KEY)
    changes = [{"ovep_compat_ver": "2.0"}, {"ov_compat_string": ""}, {"ovep_bin_ver": ""}, {"ovep_bin_ver": "1.99"}]
    texts = [info, info[:-1], *(json.dumps(json.loads(info) | change) for change in changes)]
    ours = verdicts(client, *(f"--requirements={text}" for text in texts))
    assert ours[0] == ["SUPPORTED", "UNSUPPORTED"]
    for index, profile in enumerate(["lunar-lake", "meteor-lake"]):
        theirs = report_without_inference(client.environment, profile, *(f"--judge={text}" for text in texts))
        assert [row[index] for row in ours] == [name[3:].removesuffix("_OPTIMAL") for name in theirs["verdicts"]]


@pytest.mark.parametrize(
    ("form", "refusal"), [("file", ""), ("embedded", "embed_mode == 0"), ("byte-order mark", "Invalid magic number")]
)
def test_wrapped_ir_is_supported_where_the_provider_loads_it(client, model, tmp_path, form, refusal):
    xml = tmp_path / "net.xml"
    ov.save_model(ov.Core().read_model(model), xml)
    if form == "byte-order mark":
        xml.write_text(xml.read_text(), encoding="utf-8-sig")
    context = {"embed_mode": int(form == "embedded"), "source": "OpenVINOExecutionProvider"}
    context["ep_cache_context"] = xml.read_bytes() if form == "embedded" else xml.name
    wrapper = save(
        tmp_path / "net.onnx", helper.make_node("EPContext", ["x"], ["y"], domain="com.microsoft", **context)
    )
    status = int(bool(refusal))
    client.environment.run("opennpu", "check", wrapper, "--profile", "lunar-lake", status=status)
    done = client(PROGRAM, wrapper, status=status)
    assert refusal in done.stderr if refusal else json.loads(done.stdout)["y"] == EXPECTED
