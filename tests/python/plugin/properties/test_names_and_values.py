"""Names, platforms and values mean the same however they are written, and never two things."""

import json

import numpy as np
import openvino as ov
import openvino.opset13 as op
import pytest

import models
import opennpu
from support import cli, cli_json, exported

NEEDS = "meta=2.6;ov=2026.4.1;desc=[npu=4000;t=4;virtual=1]"


@pytest.fixture(params=["core", "intel"])
def either(request):
    return request.getfixturevalue(request.param)


def test_each_bounded_output_of_one_node_has_its_own_shape(either):
    x = models.parameter([(1, 8), 6])
    model = ov.Model(op.split(x, op.constant(np.int64(1)), 3).outputs(), [x])
    data = np.arange(12, dtype=np.float32).reshape(2, 6)
    outputs = either.compile_model(model, "NPU")(data)
    assert [outputs[index].tolist() for index in range(3)] == [part.tolist() for part in np.split(data, 3, 1)]


def test_bounded_ports_whose_names_differ_only_after_the_drivers_limit(either):
    inputs = [models.parameter([(1, 8), 2], name="n" * 300 + end) for end in "ab"]
    model = ov.Model([op.relu(each, name="r" * 300 + each.friendly_name[-1]) for each in inputs], inputs)
    outputs = either.compile_model(model, "NPU")([np.ones((2, 2), np.float32), np.ones((5, 2), np.float32)])
    assert [outputs[0].shape, outputs[1].shape] == [(2, 2), (5, 2)]


def test_long_state_names(either, core):
    names, x = ["s" * 300 + end for end in "ab"], models.parameter([1])
    sums = [
        op.add(op.read_value(name, np.float32, [1]), op.multiply(x, np.float32(step)))
        for name, step in zip(names, [1, 10], strict=True)
    ]
    model = ov.Model([op.result(op.concat(sums, 0))], [op.assign(*pair) for pair in zip(sums, names, strict=True)], [x])
    request = either.compile_model(model, "NPU").create_infer_request()
    assert [request.infer([np.ones(1, np.float32)])[0].tolist() for _ in range(2)] == [[1, 10], [2, 20]]
    imported = core.import_model(exported(core.compile_model(model, "NPU")), "NPU").create_infer_request()
    imported.infer([np.ones(1, np.float32)])
    assert {state.name: state.state.data.item() for state in imported.query_state()} == {names[0]: 1, names[1]: 10}


@pytest.mark.parametrize("bounded", [0, 1, 4])
def test_a_bounded_port_of_rank_six(core, bounded):
    model = models.add_one([(1, 3) if axis == bounded else 2 for axis in range(6)])
    assert (core.compile_model(model, "NPU")(np.ones([2] * 6, np.float32))[0] == np.full([2] * 6, 2)).all()


def test_two_bounds_that_a_driver_would_fold_are_refused_while_compiling(core):
    with pytest.raises(RuntimeError, match="merge some of its dimensions"):
        core.compile_model(models.add_one([(1, 3), (1, 3), 2, 2, 2, 2]), "NPU")


@pytest.mark.parametrize(
    ("on_core", "device", "per_call"),
    [
        ({}, "NPU.4000", {"NPU_PLATFORM": "3720"}),
        ({"NPU_PLATFORM": "3720"}, "NPU.4000", {}),
        ({"DEVICE_ID": "4000"}, "NPU", {"NPU_PLATFORM": "NPU3720"}),
        ({"DEVICE_ID": "NPU.3720", "NPU_PLATFORM": "4000"}, "NPU", {}),
    ],
)
def test_two_platforms_conflict(core, on_core, device, per_call):
    core.set_property("NPU", on_core)
    with pytest.raises(RuntimeError, match="name different platforms"):
        core.compile_model(models.add_one(), device, per_call)


@pytest.mark.parametrize("flags", [["-d", "NPU.4000"], ["--platform", "4000"], ["--platform", "3720,4000"]])
def test_a_flag_and_a_config_file_conflict(saved, tmp_path, flags):
    (tmp_path / "c.conf").write_text("NPU_PLATFORM 3720\n")
    words = ["compile", "-m", saved(models.add_one()), "-c", "c.conf", "--virtual", "lunar-lake", *flags]
    assert "name different platforms" in cli(*words, status=1, cwd=tmp_path).stderr
    assert not list(tmp_path.glob("*.blob"))


@pytest.mark.parametrize("name", ["NPU.3720", "npu3720", "3720", " 3720"])
def test_spellings_of_one_platform(name):
    compiled = opennpu.core(virtual="meteor-lake").compile_model(
        models.add_one(), "NPU", {"DEVICE_ID": name, "NPU_PLATFORM": "NPU.3720"}
    )
    assert (compiled(np.ones((1, 4), np.float32))[0] == 2).all()


@pytest.mark.parametrize("text", [f"{NEEDS}\n", f"{NEEDS}\r\n", f"\ufeff{NEEDS}", f"  {NEEDS}\u00a0"], ids=ascii)
def test_requirements_as_a_text_file_keeps_them(core, text):
    assert opennpu.check(requirements=text, profile="lunar-lake")
    assert core.get_property("NPU", "COMPATIBILITY_CHECK", {"RUNTIME_REQUIREMENTS": text}).name == "SUPPORTED"
    cli("check", "--requirements", text, "--profile", "lunar-lake")


@pytest.mark.parametrize(
    "text",
    [
        "NPU_TILES\u00a02\u00a0# two\n",
        "\u00a0NPU_TILES\u00a0=\u202f2\n",
        '{"NPU_TILES": 2,}',
        '{"NPU_TILES": 2.0}',
        '{"NPU": {"NPU_TILES": "2", /* , } */ }, // end\n}',
    ],
    ids=ascii,
)
def test_config_files_as_people_save_them(tmp_path, text):
    (tmp_path / "c").write_text(text)
    found = cli_json("properties", "NPU_TILES", "-c", tmp_path / "c", "--virtual", "lunar-lake")
    assert found["properties"]["NPU_TILES"]["value"] == "2"


def test_commas_and_spaces_inside_json_text_stay(tmp_path):
    (tmp_path / "p.json").write_text(
        '{"base": "lunar-lake", "name": "a,}\u00a0\\" ,] //", "faults": {"refused_operations": ["Tan",],},}'
    )
    found = opennpu.profile(tmp_path / "p.json")
    assert (found["name"], found["faults"]["refused_operations"]) == ('a,}\u00a0" ,] //', ["Tan"])
    (tmp_path / "p.json").write_text('{"base": "lunar-lake", "faults": {,}}')
    with pytest.raises(opennpu.Error, match="not valid JSON"):
        opennpu.profile(tmp_path / "p.json")


@pytest.mark.parametrize("form", [json.dumps, lambda keys: "".join(f"{key} 1\n" for key in keys)])
def test_a_file_with_too_many_keys_is_refused_at_once(tmp_path, form):
    (tmp_path / "c").write_text(form({f"K{index}": 1 for index in range(50_000)}))
    assert "limit of 1024 keys" in cli("properties", "-c", tmp_path / "c", "--virtual", "lunar-lake", status=2).stderr


def test_numpy_numbers_and_values_that_were_read_back(core):
    values = {"NPU_TILES": np.int64(2), "PERF_COUNT": np.True_, "CACHE_MODE": core.get_property("NPU", "CACHE_MODE")}
    compiled = core.compile_model(models.add_one(), "NPU", values)
    assert (compiled.get_property("NPU_TILES"), compiled.get_property("PERF_COUNT")) == (2, True)
    assert core.query_model(models.add_one(), "NPU", config=values)
    core.set_property("NPU", {"NPU_TILES": np.array(3, np.uint8)})
    assert core.get_property("NPU", "NPU_TILES") == 3
    with pytest.raises(RuntimeError, match="pass a plain int") as refusal:
        ov.Core.compile_model(core, models.add_one(), "NPU", {"NPU_TILES": np.int64(2)})
    assert "0x" not in str(refusal.value)


def test_a_misspelt_option_of_the_compilers_own_gets_a_suggestion(machine):
    options = {"options": [*opennpu.profile("lunar-lake")["compiler"]["options"], "MY_PRIVATE_OPTION"]}
    with pytest.raises(RuntimeError, match="did you mean MY_PRIVATE_OPTION"):
        opennpu.core(virtual=machine(plugin_compiler=options)).compile_model(
            models.add_one(), "NPU", {"MY_PRIVATE_OPTON": "1"}
        )


def test_two_thousand_ports_by_name(core):
    inputs = [models.parameter([1], name=f"in{index}") for index in range(2000)]
    model = models.model_of({"y": op.concat(inputs, 0)}, inputs)
    request = core.compile_model(model, "NPU").create_infer_request()
    for index, port in enumerate(model.inputs):
        request.set_tensor(port if index % 2 else port.any_name, ov.Tensor(np.array([index], np.float32)))
    assert request.infer()[0].tolist() == list(range(2000))


def test_the_report_has_the_metrics_of_a_compiled_model(core):
    report = json.loads(core.get_property("NPU", "OPENNPU_PROPERTY_REPORT"))
    keys = {key for key, row in report.items() if row.get("metric", {}).get("on_model")}
    listed = set(core.compile_model(models.add_one(), "NPU").get_property("SUPPORTED_PROPERTIES"))
    assert {"NETWORK_NAME", "RUNTIME_REQUIREMENTS"} < keys
    assert keys - listed == {"OPENNPU_BUNDLE_MEMBER"}, "only a model from a bundle has a member"
    assert report["NETWORK_NAME"]["reason"] == "it belongs to a compiled model."
