"""Verdicts that were worked out apart from the code that judges: from what Intel's compilers 8.4 and 8.5 write, and
from what each driver release loads."""

import pytest

import models
import opennpu
from support import ELF_COMPILER, ROOT, cli, cli_json, exported, intel_trailer

METEOR = "npu=3720;t=2;elf=1.2.0;mi=7.0.4"
LUNAR = "npu=4000;t=4;elf=1.2.2;mi=11.4.10"
LUNAR_TURBO = "npu=4000;t=4;elf=1.2.2;mi=11.10.0"
PANTHER = "npu=5010;t=3;elf=2.0.0;mi=11.13.0"
WILDCAT = "npu=5020;t=1;elf=2.2.0;mi=11.13.0"

# A descriptor, a machine with its changes, and the requirements that fail there.
VERDICTS = [
    (METEOR, "meteor-lake", {}, []),
    (METEOR, "arrow-lake@1.13.0", {}, []),
    (METEOR, "meteor-lake@1.5.0", {}, []),
    (METEOR, "meteor-lake@1.2.0", {}, ["elf"]),
    (METEOR, "lunar-lake", {}, ["platform", "mapped_inference"]),
    (LUNAR, "lunar-lake", {}, []),
    (LUNAR, "lunar-lake", {"tiles": 5}, []),
    (LUNAR, "lunar-lake", {"tiles": 3}, ["tiles"]),
    (LUNAR, "lunar-lake@1.5.0", {}, []),
    (LUNAR, "lunar-lake@1.13.0", {}, []),
    (LUNAR, "panther-lake", {}, ["platform", "tiles", "elf"]),
    (LUNAR.replace("t=4", "t=2"), "lunar-lake", {"tiles": 3}, []),
    (LUNAR.replace("t=4", "t=6"), "lunar-lake", {"tiles": 5}, ["tiles"]),
    (LUNAR.replace("1.2.2", "1.3.0"), "lunar-lake@1.26.0", {}, ["elf"]),
    (LUNAR.replace("1.2.2", "1.3.0"), "lunar-lake@1.28.0", {}, []),
    (LUNAR.replace("1.2.2", "1.3.0"), "lunar-lake@1.32.1", {}, []),
    (LUNAR_TURBO, "lunar-lake@1.17.0", {}, ["mapped_inference"]),
    (LUNAR_TURBO, "lunar-lake@1.19.0", {}, []),
    (PANTHER, "panther-lake", {}, []),
    (PANTHER, "wildcat-lake", {}, ["platform", "tiles"]),
    (WILDCAT, "wildcat-lake", {}, []),
    (WILDCAT, "panther-lake", {}, ["platform"]),
    ("npu=6010;t=3;elf=2.4.0;mi=11.13.3", "panther-lake", {}, ["platform", "elf"]),
]


@pytest.mark.parametrize(("descriptor", "base", "changes", "failing"), VERDICTS)
def test_a_real_descriptor(machine, descriptor, base, changes, failing):
    result = opennpu.check(
        requirements=f"meta=2.7;ov=2026.5.1;desc=[compiler=8.5;{descriptor}]", profile=machine(base, **changes)
    )
    assert ([reason.requirement for reason in result.reasons], bool(result)) == (failing, not failing)


def test_a_driver_release_that_we_have_not_read_is_not_taken_for_an_old_one():
    said = cli("profiles", "show", "lunar-lake@1.38.0", status=2).stderr
    assert "releases after 1.32.1" in said
    assert "use lunar-lake," in said


def test_requirements_say_that_weights_are_needed(core):
    text = "meta=2.7;ov=2026.5.1;ws_inits=1;desc=[npu=4000;t=4;virtual=1]"
    assert "WEIGHTS_PATH" in opennpu.check(requirements=text, profile="lunar-lake").notes[0]
    assert "WEIGHTS_PATH" in core.get_property("NPU", "OPENNPU_COMPATIBILITY_REPORT", {"RUNTIME_REQUIREMENTS": text})
    assert not opennpu.check(requirements=text.replace("ws_inits=1;", ""), profile="lunar-lake").notes


def test_a_blob_that_was_cut_at_a_page_is_not_taken_for_a_raw_one(core, blob_file, tmp_path):
    whole, cut = blob_file(NPU_TILES=1), tmp_path / "cut.blob"
    data = exported(core.compile_model(models.dense([4, 16], "NC"), "NPU"))
    cut.write_bytes(data[: len(data) // 4096 * 4096])
    on_lunar_lake = ["--profile", "lunar-lake"]
    assert "raw, or cut short" in cli("check", cut, *on_lunar_lake).stdout
    assert cli_json("check", cut, whole, *on_lunar_lake)["machines"][0]["best"] == str(whole)
    assert "--raw" in cli("check", cut, whole, "--verify", *on_lunar_lake, status=1).stdout
    assert "--raw" in cli("inspect", cut, "--verify", status=2).stderr
    assert not opennpu.check(cut, "lunar-lake", verify=True)
    assert opennpu.check(cut, "lunar-lake", verify=True, raw=True)
    cli("check", cut, "--verify", "--raw", *on_lunar_lake)


def test_a_host_executed_blob_is_judged_by_its_first_graph(tmp_path):
    payload = b"NPUByte" + bytes(100) + (ROOT / "tests/formats/synthetic.elf").read_bytes()
    (tmp_path / "m.blob").write_bytes(intel_trailer(payload, blob_type=1))
    assert opennpu.inspect(tmp_path / "m.blob")["payload_format"] == "host-executed"
    fitting, other = (opennpu.check(tmp_path / "m.blob", name) for name in ["lunar-lake", "meteor-lake"])
    assert fitting and "needs Intel's plugin" in fitting.notes[0] and not other


def test_a_rebuilt_descriptor_is_not_exported_as_the_compilers(tmp_path):
    options = {"OPENNPU_COMPILER_LIBRARY": str(ELF_COMPILER), "NPU_PLATFORM": "4000"}
    compiled = opennpu.core(virtual="").compile_model(models.add_one(), "NPU", options)
    assert compiled.get_property("RUNTIME_REQUIREMENTS").endswith(f"[{LUNAR};{{rebuilt=1}}]")
    assert b"npu=" not in exported(compiled)
    (tmp_path / "m.blob").write_bytes(exported(compiled))
    assert [bool(opennpu.check(tmp_path / "m.blob", name)) for name in ["lunar-lake", "meteor-lake"]] == [True, False]
