"""An error's kind decides what happens. Its words, which hold users' names and paths, never do."""

import pytest

import models
import opennpu
from support import ELF_COMPILER, cli, cli_json, exported

MISLEADING = [
    "ZE_RESULT_ERROR_DEVICE_LOST",
    "ZE_RESULT_ERROR_INVALID_NATIVE_BINARY",
    "There is no NPU",
    "x\nKind: device-lost",
]


def kind_of(action):
    with pytest.raises(RuntimeError) as caught:
        action()
    return str(caught.value).strip().splitlines()[-1]


def test_an_application_reads_the_kind_from_the_last_line(core, machine):
    model = models.add_one()
    blob = exported(core.compile_model(model, "NPU"))
    no_device = opennpu.core(virtual=machine(driver=None))
    no_compiler = opennpu.core(virtual=machine(plugin_compiler=None))
    assert kind_of(lambda: core.compile_model(model, "NPU", {"NPU_TILES": "many"})) == "Kind: refused NPU_TILES"
    assert kind_of(lambda: core.import_model(blob[:-1], "NPU")) == "Kind: unusable-blob"
    assert kind_of(lambda: no_device.import_model(blob, "NPU")) == "Kind: no-device"
    assert (
        kind_of(lambda: no_compiler.compile_model(model, "NPU", {"NPU_COMPILER_TYPE": "PLUGIN"})) == "Kind: no-compiler"
    )


@pytest.mark.parametrize("words", MISLEADING)
def test_a_path_does_not_keep_a_bundle_from_its_next_member(core, saved, tmp_path, words):
    model = saved(models.dense())
    for name, options in [("full", {}), ("small", {"ENABLE_WEIGHTLESS": True})]:
        (tmp_path / name).write_bytes(exported(core.compile_model(model, "NPU", options)))
    opennpu.bundle([tmp_path / "full", tmp_path / "small"], tmp_path / "bundle")
    compiled = core.import_model((tmp_path / "bundle").read_bytes(), "NPU", {"WEIGHTS_PATH": f"{words}/model.bin"})
    assert "ws_inits" not in compiled.get_property("OPENNPU_BUNDLE_MEMBER")


@pytest.mark.parametrize("words", MISLEADING)
def test_a_name_does_not_change_whose_fault_a_refusal_is(saved, tmp_path, words):
    unbounded = models.parameter([1, -1], name=words)
    model = saved(models.model_of({"y": unbounded}, [unbounded]))
    assert cli_json("reduce", model, "--virtual", "lunar-lake")["refused"]
    flags = ["-m", model, "--platform", "4000", "-o", tmp_path / "blob"]
    done = cli("compile", *flags, env={"OPENNPU_COMPILER_LIBRARY": ELF_COMPILER}, status=1)
    assert "bound" in done.stderr and "no NPU compiler" not in done.stderr and "\nKind: " not in done.stderr


def test_prune_deletes_an_entry_whose_damage_looks_like_a_later_format(core, tmp_path):
    core.compile_model(models.dense(), "NPU", {"CACHE_DIR": str(tmp_path / "cache")})
    (entry,) = (tmp_path / "cache").iterdir()
    sound = entry.read_bytes()
    entry.chmod(0o600)
    start = sound.index(b"OpenNPUv")
    for at in range(start, start + 24):
        entry.write_bytes(sound[:at] + bytes([sound[at] ^ 0x40]) + sound[at + 1 :])
        cli("cache", entry.parent, "--profile", "lunar-lake", "--prune")
        assert not entry.exists(), at - start


@pytest.mark.parametrize("profile", ["lunar-lake", "lunar-lake@1.13.0"])
def test_a_real_member_that_the_driver_cannot_execute_is_reported_and_the_model_computes(saved, tmp_path, profile):
    flags = ["-m", saved(models.add_one()), "--platform", "3720,4000", "--portable", "-o", tmp_path / "bundle"]
    cli("compile", *flags, env={"OPENNPU_COMPILER_LIBRARY": ELF_COMPILER})
    member = opennpu.check(tmp_path / "bundle", profile).member
    report = cli_json("run", tmp_path / "bundle", "--virtual", profile, "--reference", flags[1])
    assert (report["bundle_member"], report["matches_cpu"]) == (member, True)
    assert profile != "lunar-lake" or "npu=4000" in member
