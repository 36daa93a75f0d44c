"""Intel's NPUW splits a model, and every part comes back to our plugin."""

import io
import os
import shutil
from pathlib import Path

import numpy as np
import openvino as ov
import pytest

import models
import opennpu
from split_models import FOLDED, SPLIT, assert_right
from support import CLI, KINDEST, cli, exported, python

WITH_THIS_MODULE = {"PYTHONPATH": os.pathsep.join(str(Path(file).parent) for file in (__file__, models.__file__))}


def test_the_parts_are_ours_with_the_callers_keys(trace, tmp_path):
    core = opennpu.core(virtual=KINDEST)
    compiled = core.compile_model(models.layers(), "NPU", {**SPLIT, "NPU_TILES": 2, "NPU_DMA_ENGINES": 1})
    assert_right(compiled)
    assert len(trace("execute")) == len(trace("compile")) > 1
    (tmp_path / "split.blob").write_bytes(exported(compiled))
    members = opennpu.inspect(tmp_path / "split.blob")["members"]
    assert len(members) == len(trace("compile"))
    for member in members:
        assert member["writer"].startswith("OpenNPU")
        assert (member["options"]["NPU_TILES"], member["options"]["NPU_DMA_ENGINES"]) == ("2", "1")


@pytest.mark.parametrize("wrap", [io.BytesIO, lambda blob: ov.Tensor(np.frombuffer(blob, np.uint8).copy())])
def test_export_and_import(core, wrap):
    assert_right(core.import_model(wrap(exported(core.compile_model(models.layers(), "NPU", SPLIT))), "NPU"))


def test_intels_plugin_imports_our_blob_and_we_import_its(core, intel):
    for writer, reader in [(core, intel), (intel, core)]:
        assert_right(reader.import_model(exported(writer.compile_model(models.layers(), "NPU", SPLIT)), "NPU"))


def test_damage_anywhere_is_refused(core, tmp_path):
    sound, path = exported(core.compile_model(models.layers(), "NPU", SPLIT)), tmp_path / "split.blob"
    dice = np.random.default_rng(0)
    places = [0, 8, *dice.integers(sound.rindex(b"OVNPU"), len(sound), 20), *range(len(sound) - 80, len(sound), 3)]
    flipped = [
        sound[:at] + bytes([sound[at] ^ 4]) + sound[at + 1 :] for at in [*places, *dice.integers(0, len(sound), 20)]
    ]
    for damaged in [*flipped, sound[:-1], sound[:-200], sound + b"\n"]:
        with pytest.raises(RuntimeError, match="INVALID_NATIVE_BINARY"):
            core.import_model(damaged, "NPU")
        path.write_bytes(damaged)
        assert not opennpu.check(path, "lunar-lake", verify=True)
    path.write_bytes(sound.replace(b"OVNPU", b"OVNPU?", 1))
    assert "mismatch" in cli("inspect", path, "--verify", status=1).stdout


@pytest.mark.parametrize("given", ["WEIGHTS_PATH", "MODEL_PTR"])
def test_a_weightless_blob_takes_its_own_weights_alone(core, saved, given):
    file = saved(models.layers())
    blob, weights = exported(core.compile_model(core.read_model(file), "NPU", FOLDED)), file.with_suffix(".bin")
    assert len(blob) < weights.stat().st_size / 2

    def load():
        return core.import_model(blob, "NPU", {given: core.read_model(file) if given == "MODEL_PTR" else str(weights)})

    assert_right(load())
    changed = weights.read_bytes()[:-1] + b"?"
    weights.unlink()
    weights.write_bytes(changed)
    with pytest.raises(RuntimeError, match="weights are not this blob's"):
        load()


def test_keys_that_are_set_on_the_core(core):
    core.set_property("NPU", {**SPLIT, "NPUW_ONLINE_PIPELINE": "NONE"})
    assert core.get_property("NPU", "NPUW_ONLINE_PIPELINE") == "NONE"
    compiled = core.compile_model(models.layers(), "NPU")
    assert compiled.get_property("NPUW_ONLINE_PIPELINE") == "NONE"
    assert_right(compiled)
    assert exported(core.compile_model(models.layers(), "NPU", {"NPU_USE_NPUW": "NO"})).endswith(b"OVNPU")


GENAIS_KEYS = {
    **dict.fromkeys(["MAX_PROMPT_LEN", "MIN_RESPONSE_LEN", "WHISPER_EOS_TOKEN", "WHISPER_DECOMPOSE_SDPA"], 1),
    **dict.fromkeys(["MAX_TREE_DEPTH", "MAX_BRANCHING_FACTOR", "MAX_ASSISTANT_TOKENS"], 2),
    **{
        f"{more}{stage}_CONFIG": {"NPUW_DQ": "YES"}
        for more in ["", "++"]
        for stage in ["PREFILL", "GENERATE", "SHARED_HEAD"]
    },
    "PREFILL_HINT": "STATIC",
    "GENERATE_HINT": "BEST_PERF",
    "KV_CACHE_PRECISION": "f16",
}


def test_genais_own_keys_are_taken_where_intels_plugin_takes_them(core, intel):
    for each in [intel, core]:
        blob = exported(each.compile_model(models.layers(), "NPU", {**SPLIT, **GENAIS_KEYS}))
        for stored in [blob, ov.Tensor(np.frombuffer(blob, np.uint8).copy())]:
            assert_right(each.import_model(stored, "NPU", GENAIS_KEYS))
        for key in ["MAX_PROMPT_LEN", "KV_CACHE_PRECISION"]:
            with pytest.raises(RuntimeError, match=key):
                each.compile_model(models.layers(), "NPU", {key: GENAIS_KEYS[key]})


@pytest.mark.parametrize("key", ["CACHE_ENCRYPTION_CALLBACK", "cache_dir", "TILES", "NPU_NO_SUCH", "OPENNPU_NO_SUCH"])
def test_a_mistyped_key_of_ours_is_still_refused(core, key):
    blob = exported(core.compile_model(models.layers(), "NPU", SPLIT))
    with pytest.raises(RuntimeError, match=f'"{key}" is not a property'):
        core.compile_model(models.layers(), "NPU", {**SPLIT, key: 1})
    with pytest.raises(RuntimeError, match=f'"{key}" is not a property'):
        core.import_model(blob, "NPU", {key: 1})


def test_an_ignored_key_is_logged(core, capfd):
    core.compile_model(models.layers(), "NPU", {**SPLIT, "MAX_PROMT_LEN": 1, "LOG_LEVEL": "LOG_WARNING"})
    assert '"MAX_PROMT_LEN" is ignored' in capfd.readouterr().err


def test_its_keys_are_in_the_cache_key(tmp_path, trace):
    def compiles(properties):
        core, before = opennpu.core(virtual=KINDEST), len(trace("compile"))
        assert_right(core.compile_model(models.layers(), "NPU", {"CACHE_DIR": str(tmp_path / "cache"), **properties}))
        return len(trace("compile")) > before

    ways = [{}, SPLIT, {**SPLIT, "NPUW_ONLINE_PIPELINE": "NONE"}, {**SPLIT, "KV_CACHE_PRECISION": "f16"}]
    assert [compiles(way) for way in ways * 2] == [True] * 4 + [False] * 4
    assert not compiles({**SPLIT, "MAX_PROMPT_LEN": 128})


def test_no_key_is_missing_from_the_cache_key(core, intel):
    theirs = {key for key in intel.get_property("NPU", "CACHING_PROPERTIES") if "NPUW" in key}
    assert len(theirs) > 30
    assert theirs <= set(core.get_property("NPU", "CACHING_PROPERTIES"))


def test_the_reason_for_a_failed_part_is_logged(machine):
    code = "import openvino, test_npuw as t; openvino.Core().compile_model(t.models.layers(), 'NPU', t.SPLIT)"
    under = [CLI, "exec", "--virtual", machine(faults={"refused_operations": ["Tanh"]}), "--"]
    logged = python(code, under=under, env=WITH_THIS_MODULE, status=1).stderr.partition(
        "a part of NPUW's model failed"
    )[2]
    assert "Tanh" in logged.partition("Traceback")[0]


def test_intels_library_is_loaded_for_npuw_alone(tmp_path):
    code = """if True:
        import sys, openvino, test_npuw as t
        for properties in [{"CACHE_DIR": sys.argv[1]}, t.SPLIT]:
            t.assert_right(compiled := openvino.Core().compile_model(t.models.layers(), "NPU", properties))
            print("libopenvino_intel_npu_plugin" in open("/proc/self/maps").read())
    """
    assert (
        python(code, tmp_path, env=WITH_THIS_MODULE, under=[CLI, "exec", "--virtual", "lunar-lake", "--"]).stdout
        == "False\nTrue\n"
    )


def test_a_missing_library_is_refused_by_name(tmp_path):
    shutil.copytree(
        Path(ov.__file__).parent, tmp_path / "openvino", ignore=shutil.ignore_patterns("*_[gn]pu_*", "include")
    )
    code = "import opennpu, test_npuw as t; opennpu.core('lunar-lake').compile_model(t.models.layers(), 'NPU', t.SPLIT)"
    error = python(code, env=WITH_THIS_MODULE, cwd=tmp_path, status=1).stderr
    assert "NPUW is part of Intel's libopenvino_intel_npu_plugin.so" in error
