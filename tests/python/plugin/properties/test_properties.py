import json
import sys

import openvino as ov
import pytest

import models
import opennpu
from opennpu import properties
from support import ELF_COMPILER, ROOT, cli, cli_json, exported, python, run

KNOB = {"options": ["NPU_PLATFORM", "PRIVATE_KNOB"]}


def report(core):
    return json.loads(core.get_property("NPU", "OPENNPU_PROPERTY_REPORT"))


@pytest.mark.parametrize("profile", ["lunar-lake", "meteor-lake@1.2.0", ""])
def test_every_listed_key_is_readable_and_takes_its_own_value_back(profile):
    core = opennpu.core(virtual=profile)
    for key, mutability in core.get_property("NPU", "SUPPORTED_PROPERTIES").items():
        value = core.get_property("NPU", key)
        if mutability == "RW":  # Python cannot pass back the nothing that a write-only key gives.
            core.set_property("NPU", {key: value})
            assert core.get_property("NPU", key) == value


def test_every_key_of_a_compiled_model_is_readable(core):
    compiled = core.compile_model(models.add_one(), "NPU", {"NPU_TILES": 2, "NUM_STREAMS": 1})
    for model in [compiled, core.import_model(exported(compiled), "NPU")]:
        for key, mutability in model.get_property("SUPPORTED_PROPERTIES").items():
            value = model.get_property(key)
            if mutability == "RW":  # Python cannot pass back the nothing that a write-only key gives.
                model.set_property({key: value})
                assert model.get_property(key) == value


def test_set_property_applies_all_keys_or_none(core):
    compiled = core.compile_model(models.add_one(), "NPU")
    for bad in [
        {"NPU_TILES": "2x"},
        {"ZZZ": "1"},
        {"NPU_MAX_TILES": 2},
        {"OPENNPU_VIRTUAL": "nowhere"},
        {"WORKLOAD_TYPE": "x"},
    ]:
        with pytest.raises(RuntimeError):
            core.set_property("NPU", {"MODEL_PRIORITY": "HIGH", **bad})
        with pytest.raises(RuntimeError):
            compiled.set_property({"MODEL_PRIORITY": "HIGH", **bad})
    assert (
        core.get_property("NPU", "MODEL_PRIORITY")
        == compiled.get_property("MODEL_PRIORITY")
        == ov.properties.hint.Priority.MEDIUM
    )


def test_a_per_call_value_does_not_outlive_its_call(core):
    before = report(core)
    given = {
        "NPU_TILES": 2,
        "NPU_COMPILER_TYPE": "DRIVER",
        "OPENNPU_VIRTUAL": "meteor-lake",
        "NPU_DEFER_WEIGHTS_LOAD": True,
    }
    assert core.get_property("NPU", "NPU_MAX_TILES", given) == 2
    core.query_model(models.add_one(), "NPU", given)
    compiled = core.compile_model(models.add_one(), "NPU", given)
    core.import_model(exported(compiled), "NPU", given)
    assert report(core) == before
    core.set_property("NPU", {"NPU_TILES": 1})
    assert compiled.get_property("NPU_TILES") == 2


@pytest.mark.parametrize(
    ("base", "changes", "given", "expected"),
    [
        ("lunar-lake", {}, {"NPU_TILES": "2x"}, "1 up to the target's tiles"),
        ("lunar-lake", {}, {"NPU_TILES": "9" * 30}, "not a value"),
        ("lunar-lake", {}, {"NPU_TILES": 8}, "the target has 6 tiles"),
        ("lunar-lake", {}, {"PERFORMANCE_HINT_NUM_REQUESTS": -1}, "from 0"),
        ("lunar-lake", {}, {"MODEL_PRIORITY": "URGENT"}, "LOW, MEDIUM or HIGH"),
        ("lunar-lake", {}, {"NPU_TRUBO": True}, r"NOT_FOUND.*did you mean NPU_TURBO"),
        ("lunar-lake", {}, {"NPU_COMPILATION_MODE_PARAMS": 'a" NPU_TILES="1'}, "no escapes"),
        ("lunar-lake", {}, {"DEVICE_ID": '1" A="1'}, "names no device"),
        ("lunar-lake", {}, {"NPU_COMPILER_TYPE": "DRIVER", "NPU_PLATFORM": "5010"}, "only its own device, 4000"),
        ("lunar-lake", {}, {"OPENNPU_COMPILER_LIBRARY": "/absent.so"}, "absent.so"),
        (
            "lunar-lake@1.13.0",
            {},
            {"NPU_COMPILER_DYNAMIC_QUANTIZATION": True},
            "compiler 7.1 is needed, and 6.3 was found",
        ),
        ("lunar-lake@1.13.0", {}, {"NPU_COMPILER_TYPE": "PLUGIN"}, "no compiler in the plugin"),
        ("lunar-lake@1.13.0", {"compiler": None}, {"NPU_TILES": 1}, "the driver has none"),
        ("lunar-lake@1.13.0", {"compiler": None}, {}, "the NPU driver has no compiler"),
        ("lunar-lake@1.8.0", {}, {"WORKLOAD_TYPE": "EFFICIENT"}, "command queue extension"),
        ("lunar-lake", {"plugin_compiler": KNOB}, {"NPU_TILES": 1}, "PLUGIN compiler, version 8.5, does not accept it"),
        ("lunar-lake", {"driver": None}, {"WORKLOAD_TYPE": "EFFICIENT"}, "has no driver"),
        ("lunar-lake", {"driver": None}, {}, "set NPU_PLATFORM"),
    ],
)
def test_a_refusal_says_why(machine, base, changes, given, expected):
    with pytest.raises(RuntimeError, match=f"(?s){expected}"):
        opennpu.core(virtual=machine(base, **changes)).compile_model(models.add_one(), "NPU", given)


def test_on_and_off_a_model_pointer_and_another_platform_on_3720_are_taken(core):
    for text, value in [("ON", True), ("off", False)]:
        core.set_property("NPU", {"PERF_COUNT": text})
        assert core.get_property("NPU", "PERF_COUNT") is value
    core.set_property("NPU", {"MODEL_PTR": models.add_one()})
    compiled = opennpu.core(virtual="meteor-lake").compile_model(models.add_one(), "NPU", {"NPU_PLATFORM": "4000"})
    assert "npu=4000" in compiled.get_property("RUNTIME_REQUIREMENTS")


def test_a_read_checks_only_its_own_key_and_those_that_select_a_compiler(core):
    given = {"NO_SUCH_KEY": 1, "NPU_TILES": "many", "PERFORMANCE_HINT": "THROUGHPUT"}
    assert core.get_property("NPU", "PERFORMANCE_HINT", given) == ov.properties.hint.PerformanceMode.LATENCY
    for key, more in [
        ("NPU_TILES", {}),
        ("OPENNPU_PROPERTY_REPORT", {}),
        ("FULL_DEVICE_NAME", {"OPENNPU_VIRTUAL": "nowhere"}),
        ("NPU_COMPILER_VERSION", {"NPU_COMPILER_TYPE": "MLIR"}),
    ]:
        with pytest.raises(RuntimeError, match=r"was refused|no profile"):
            core.get_property("NPU", key, {**given, **more})


def test_availability_follows_the_compiler_and_hidden_values_return(machine, trace):
    core = opennpu.core(virtual=machine(plugin_compiler=KNOB))
    core.set_property("NPU", {"PRIVATE_KNOB": " two  words "})
    core.set_property("NPU", {"NPU_COMPILER_TYPE": "DRIVER", "NPU_TILES": 2})
    for compiler_type in ["DRIVER", "PLUGIN", "DRIVER"]:
        core.set_property("NPU", {"NPU_COMPILER_TYPE": compiler_type})
        core.compile_model(models.add_one(), "NPU")
        in_driver, now, sent = compiler_type == "DRIVER", report(core), trace("compile")[-1]["options"]
        assert (now["NPU_TILES"]["available"], now["PRIVATE_KNOB"]["available"]) == (in_driver, not in_driver)
        assert (sent.get("NPU_TILES"), sent.get("PRIVATE_KNOB")) == (
            ("2", None) if in_driver else (None, " two  words ")
        )


def test_a_very_old_compiler_gets_the_keys_that_it_knows(machine, trace):
    core = opennpu.core(virtual=machine("meteor-lake@1.1.0+lenient", compiler={"version": "3.9"}))
    core.compile_model(models.add_one(), "NPU", {"NPU_COMPILATION_MODE_PARAMS": "optimization-level=1 name=NPU_X"})
    assert trace("compile")[0]["options"] == {"NPU_PLATFORM": "3720", "NPU_COMPILATION_MODE_PARAMS": "name=NPU_X"}


def test_a_compiler_library_that_is_too_old_is_named():
    error = cli(
        "properties", "NPU_PLATFORM", env={"OPENNPU_COMPILER_LIBRARY": ELF_COMPILER, "ELF_COMPILER_IS_OLD": 1}, status=1
    )
    assert "VCL 7.10 is needed, and 7.6 was found" in error.stdout


def test_each_value_knows_its_source(monkeypatch, capfd):
    monkeypatch.setenv("OV_NPU_LOG_LEVEL", "LOG_INFO")
    monkeypatch.setenv("OV_NPU_COMPILE_LOG_LEVEL", "LOUD")
    core = opennpu.core(virtual="lunar-lake")
    core.set_property("NPU", {"NPU_TILES": -1})
    now = report(core)
    sources = {
        key: (now[key]["source"], now[key]["value"]) for key in ["LOG_LEVEL", "NPU_COMPILE_LOG_LEVEL", "NPU_TILES"]
    }
    assert list(sources.values()) == [("environment", "LOG_INFO"), ("default", "LOG_INFO"), ("set_property", "-1")]
    core.compile_model(models.add_one(), "NPU")
    errors = capfd.readouterr().err
    assert "OV_NPU_COMPILE_LOG_LEVEL is ignored" in errors
    assert 'NPU_TILES="-1"' in errors


def test_members_work_like_openvinos(core):
    core.set_property("NPU", properties.tiles(2))
    core.set_property("NPU", {properties.turbo: True})
    assert (core.get_property("NPU", properties.tiles), core.get_property("NPU", properties.turbo())) == (2, True)


def test_the_generated_files_are_current():
    run(sys.executable, ROOT / "scripts/generate.py", "--check")


def test_importing_the_package_does_not_load_openvino():
    python("import opennpu, sys; assert 'openvino' not in sys.modules")


def test_the_command_shows_values_and_reasons():
    assert cli_json("properties", "--virtual", "meteor-lake")["properties"]["NPU_MAX_TILES"]["value"] == "2"
    assert (
        "7.20 is needed" in cli("properties", "npu_qdq_optimization", "--virtual", "lunar-lake@1.13.0", status=1).stdout
    )
    assert "did you mean NPU_TILES" in cli("properties", "TILES", status=2).stderr
    assert "NPU_STEPPING" in cli("properties", "--all").stdout
    assert "NPU_STEPPING" not in cli("properties").stdout
