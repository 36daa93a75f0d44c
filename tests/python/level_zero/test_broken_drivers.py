"""A driver that fails, or lacks what it offers, gives errors."""

import pytest

from support import BUILD, PACKAGE, cli_json, python

START = "import os, time, numpy as np, pytest, models, opennpu\ncore = opennpu.core(virtual='')\n"


@pytest.fixture
def broken(tmp_path, machine):
    (tmp_path / "libze_loader.so.1").symlink_to(BUILD / "lib/libopennpu_broken_driver.so")
    return {
        "LD_LIBRARY_PATH": tmp_path,
        "BROKEN_DRIVER_OF": PACKAGE / "lib/libopennpu_virtual.so",
        "OPENNPU_VIRTUAL": machine(extensions={"ZE_extension_driver_npu": None}),
    }


def test_each_missing_function_leaves_no_device_or_is_never_called(broken):
    code = """
found = []
tables = ["ZE_extension_" + name for name in ["graph", "profiling_data", "command_queue_npu", "context_npu"]]
for fault in [*tables, *(table + ":0" for table in tables[1:]), *(f"{tables[0]}:{slot}" for slot in range(31))]:
    os.environ["BROKEN_DRIVER"] = fault
    core = opennpu.core(virtual="")
    found.append("NPU" in core.available_devices)
    if found[-1]:
        compiled = core.compile_model(models.add_one(), "NPU", {"PERF_COUNT": True})
        assert (core.import_model(compiled.export_model(), "NPU")(np.ones((1, 4), np.float32))[0] == 2).all()
        compiled.release_memory()
        assert core.query_model(models.add_one(), "NPU")
assert not any(found[:7]) and 5 < sum(found) < 15, found
"""
    python(START + code, env=broken)


def test_doctor_names_a_broken_table(broken):
    layers = cli_json("doctor", status=1, env={**broken, "BROKEN_DRIVER": "ZE_extension_graph"})["layers"]
    assert "lacks functions" in next(layer["finding"] for layer in layers if layer["name"] == "Level Zero")


def test_a_device_that_failed_to_open_is_found_later(broken):
    code = """
assert "NPU" not in core.available_devices
del os.environ["BROKEN_DRIVER"]
time.sleep(1.1)
assert (core.compile_model(models.add_one(), "NPU")(np.ones((1, 4), np.float32))[0] == 2).all()
"""
    python(START + code, env={**broken, "BROKEN_DRIVER": "zeDeviceGetProperties"})


def test_an_error_in_giving_the_requirements_is_reported(broken):
    code = """
with pytest.raises(RuntimeError, match="could not give the model's requirements"):
    core.compile_model(models.add_one(), "NPU", {"NPU_COMPILER_TYPE": "DRIVER"})
"""
    python(START + code, env={**broken, "BROKEN_DRIVER": "zeDeviceGetRuntimeRequirements"})
