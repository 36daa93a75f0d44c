"""`inspect`, `check` and `cache` on files that hold several blobs."""

import contextlib

import onnx
import openvino.opset13 as op
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import models
import opennpu
from split_models import SPLIT
from support import cli, cli_json, exported, intel_trailer

MACHINES = ["--profile", "lunar-lake", "--profile", "meteor-lake"]


def on_two_devices(cpu_last=False):
    x = models.parameter([1, 8])
    steps = [op.relu(x)]
    for make in [op.erf, op.tanh, op.erf][: 3 if cpu_last else 2]:
        steps.append(make(steps[-1]))
    model = models.model_of({"y": steps[-1]}, [x])
    on_cpu = {"Erf", "Result"} if cpu_last else {"Erf"}
    for node in model.get_ordered_ops():
        node.get_rt_info()["affinity"] = "CPU" if node.get_type_name() in on_cpu else "NPU"
    return model


def ep_context(*contexts, embed=1, source="OpenVINOExecutionProvider"):
    nodes = [
        onnx.helper.make_node("EPContext", [], [], ep_cache_context=context, embed_mode=embed, source=source)
        for context in contexts
    ]
    return onnx.helper.make_model(onnx.helper.make_graph(nodes, "model", [], [])).SerializeToString()


@pytest.fixture(params=["HETERO", "HETERO-cpu-last", "HETERO-intel", "NPUW", "NPUW-intel", "EPContext"])
def bundle(request, core, intel, tmp_path):
    kind, core = request.param.partition("-")[0], intel if "intel" in request.param else core
    if kind == "HETERO":
        content = exported(core.compile_model(on_two_devices("cpu-last" in request.param), "HETERO:NPU,CPU"))
    elif kind == "NPUW":
        content = exported(core.compile_model(models.layers(), "NPU", SPLIT))
    else:
        content = ep_context(*[exported(core.compile_model(models.dense(), "NPU"))] * 2)
    path = tmp_path / "folder" / ("model.onnx" if kind == "EPContext" else "model.blob")
    path.parent.mkdir()
    path.write_bytes(content)
    return kind, path


def verdicts(*words, status):
    return [result["verdict"] for result in cli_json("check", *words, status=status)["blobs"][0]["results"]]


def test_a_sound_bundle(bundle):
    kind, path = bundle
    report = cli_json("inspect", path, "--verify")
    assert (report["bundle"], report["checksum"], report["virtual"]) == (kind, "ok", True)
    assert [member["needs"]["platform"] for member in report["members"]] == ["4000"] * path.read_bytes().count(b"OVNPU")
    assert cli("inspect", path).stdout.count("npu=4000") == len(report["members"]) > 1
    fitting = "NOT_APPLICABLE" if kind == "HETERO" else "SUPPORTED"
    assert verdicts(path.parent, "--verify", *MACHINES, status=1) == [fitting, "UNSUPPORTED"]
    assert ("CPU or another device is not judged" in str(opennpu.check(path, "lunar-lake").notes)) == (kind == "HETERO")


def test_a_hetero_file_that_is_all_for_the_npu_is_judged(core, tmp_path):
    (tmp_path / "model.blob").write_bytes(exported(core.compile_model(models.dense(), "HETERO:NPU,CPU")))
    assert opennpu.check(tmp_path / "model.blob", "lunar-lake")


def test_a_damaged_bundle(bundle):
    _, path = bundle
    sound = path.read_bytes()
    inside, between = sound.rindex(b"<net "), sound.rindex(b"OpenNPUv")
    for damaged in [sound[:inside], sound[:between], sound[:inside] + b"?" + sound[inside + 1 :]]:
        path.write_bytes(damaged)
        assert verdicts(path, "--verify", "--profile", "lunar-lake", status=1) == ["UNSUPPORTED"]


def test_every_member_must_fit(blob_file, tmp_path):
    (tmp_path / "mixed.onnx").write_bytes(
        ep_context(blob_file("lunar-lake").read_bytes(), blob_file("meteor-lake").read_bytes())
    )
    assert verdicts(tmp_path / "mixed.onnx", *MACHINES, status=1) == ["UNSUPPORTED"] * 2


def test_a_context_in_a_file_of_its_own(blob_file, tmp_path):
    blob, path = blob_file(name="context.bin"), tmp_path / "model.onnx"
    path.write_bytes(ep_context("context.bin", "context.bin", "", embed=0))
    assert len(opennpu.inspect(path)["members"]) == 1
    (tmp_path / "empty.bin").touch()
    for name, why in [
        ("absent.bin", "absent.bin"),
        ("empty.bin", "holds no NPU blob"),
        ("../x", "not a file in its folder"),
        (str(blob), "its folder"),
    ]:
        path.write_bytes(ep_context("context.bin", name, embed=0))
        with pytest.raises(opennpu.Error, match=why):
            opennpu.inspect(path)


def test_an_encrypted_blob_that_starts_as_an_onnx_model_does(tmp_path):
    (tmp_path / "model.blob").write_bytes(intel_trailer(b"\x08" + b"\xff" * 99))
    assert opennpu.inspect(tmp_path / "model.blob")["bundle"] is None


def test_an_encrypted_npuw_blob_that_starts_as_an_onnx_model_does(core, tmp_path):
    ciphers = {"CACHE_ENCRYPTION_CALLBACKS": [lambda plain: b"\x08" + b"\xff" * 99, lambda secret: secret]}
    blob = exported(core.compile_model(models.layers(), "NPU", {**SPLIT, **ciphers}))
    assert blob.startswith(b"\x08")
    (tmp_path / "model.blob").write_bytes(blob)
    assert "it is encrypted" in opennpu.check(tmp_path / "model.blob", "lunar-lake").reasons[0]


def test_prune_deletes_nothing_that_it_does_not_understand(core, tmp_path):
    cache = {"CACHE_DIR": str(tmp_path)}
    core.compile_model(on_two_devices(), "HETERO:NPU,CPU", cache)
    core.compile_model(models.layers(), "NPU", {**cache, **SPLIT})
    bundles = {path for path in tmp_path.iterdir() if opennpu.inspect(path)["bundle"]}
    assert {opennpu.inspect(path)["bundle"] for path in bundles} == {"HETERO", "NPUW"}
    core.compile_model(models.dense(), "NPU", cache)
    plain = next(path for path in tmp_path.iterdir() if path not in bundles)
    (tmp_path / "wrapped.blob").write_bytes(plain.read_bytes().replace(b"OpenNPUv", b"a later wrapper OpenNPUv", 1))
    for profile in ["lunar-lake", "meteor-lake"]:
        cli("cache", tmp_path, "--profile", profile, "--prune")
    assert set(tmp_path.iterdir()) == {*bundles, tmp_path / "wrapped.blob"}


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_any_change_gives_a_report_or_an_error(bundle, data):
    kind, path = bundle
    content = bytearray(path.read_bytes())
    for _ in range(3):
        at = data.draw(st.integers(0, 300) | st.integers(0, len(content)))
        content[at : at + data.draw(st.integers(0, 8))] = data.draw(
            st.binary(max_size=8) | st.just(b"\1" + bytes(7) + b"OVNPU")
        )
    path.with_name("changed").write_bytes(content)
    with contextlib.suppress(opennpu.Error):
        report = opennpu.inspect(path.with_name("changed"))
        assert report["bundle"] == kind
        assert 0 < sum(member["size"] for member in report["members"]) < len(content)
