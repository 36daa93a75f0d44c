"""With encryption callbacks, no route leaves or serves weights in the clear."""

import io
import os
import signal

import numpy as np
import openvino as ov
import pytest

import models
import opennpu
from split_models import FOLDED, SPLIT, assert_right
from support import KINDEST, cli, exported, flip, python

KEY = "CACHE_ENCRYPTION_CALLBACKS"
SECRETS = [
    (np.random.default_rng(seed).standard_normal((64, 64)).astype(np.float32) / 8).astype(kind).tobytes(order)[:64]
    for seed in range(4)
    for kind in [np.float32, np.float16]
    for order in "CF"
]


def shift(step):
    return lambda data: b"head" + (np.frombuffer(data, np.uint8) + np.uint8(step)).tobytes()


def unshift(step):
    return lambda data: (np.frombuffer(data[4:], np.uint8) - np.uint8(step)).tobytes()


XOR, SHIFT = {KEY: [flip, flip]}, {KEY: [shift(3), unshift(3)]}


def is_in_the_clear(*contents):
    return any(secret in content for secret in SECRETS for content in contents)


def entries(folder):
    return [path.read_bytes() for path in folder.rglob("*.blob")]


@pytest.mark.parametrize("cache_on_core", [False, True])
@pytest.mark.parametrize("callbacks_on_core", [False, True])
@pytest.mark.parametrize("way", [{}, SPLIT, FOLDED], ids=["whole", "npuw", "folded"])
def test_callbacks_replace_a_cache_that_was_in_the_clear(tmp_path, way, callbacks_on_core, cache_on_core):
    def start(callbacks):
        core, in_call = opennpu.core(virtual=KINDEST), dict(way)
        for properties, on_core in [({"CACHE_DIR": str(tmp_path)}, cache_on_core), (callbacks, callbacks_on_core)]:
            if on_core:
                core.set_property("NPU", properties)
            else:
                in_call |= properties
        assert_right(compiled := core.compile_model(models.layers(), "NPU", in_call))
        return compiled.get_property("LOADED_FROM_CACHE"), is_in_the_clear(exported(compiled), *entries(tmp_path))

    assert [start({}), start(XOR), start(XOR)] == [(False, True), (False, False), (True, False)]


@pytest.mark.parametrize("wrap", [io.BytesIO, lambda blob: ov.Tensor(np.frombuffer(blob, np.uint8).copy())])
def test_an_npuw_blob_opens_with_its_key_alone(core, wrap):
    blob = exported(opennpu.core(virtual=KINDEST).compile_model(models.layers(), "NPU", {**SPLIT, **SHIFT}))
    assert_right(core.import_model(wrap(blob), "NPU", SHIFT))
    for properties, why in [({}, "no decrypt callback"), ({KEY: [shift(4), unshift(4)]}, "was not decrypted")]:
        with pytest.raises(RuntimeError, match=why):
            core.import_model(wrap(blob), "NPU", properties)


def test_npuws_parts_stay_out_of_the_drivers_files(trace):
    core = opennpu.core(virtual=KINDEST)
    core.compile_model(models.layers(), "NPU", {**SPLIT, **XOR, "NPU_COMPILER_TYPE": "DRIVER"})
    assert {graph["secure"] for graph in trace("create_graph") if graph["compile"]} == {True}


def test_every_way_to_an_npuw_models_export_is_encrypted(core):
    compiled = core.compile_model(models.layers(), "NPU", FOLDED)
    assert is_in_the_clear(exported(compiled))
    compiled.set_property(XOR)
    assert not is_in_the_clear(exported(compiled), exported(compiled.create_infer_request().get_compiled_model()))


@pytest.mark.parametrize("device", ["HETERO:NPU,CPU", "HETERO:CPU,NPU.4000"])
def test_callbacks_that_hetero_would_keep_to_itself_are_refused(core, device):
    with pytest.raises(RuntimeError, match="HETERO does not pass them on"):
        core.compile_model(models.layers(), device, XOR)
    core.set_property("HETERO", XOR)
    with pytest.raises(RuntimeError, match="HETERO does not pass them on"):
        core.compile_model(model=models.layers(), device_name=device)


@pytest.mark.parametrize("device", ["HETERO:NPU,CPU", "AUTO:NPU"])
def test_callbacks_on_the_npu_hold_under_another_device(tmp_path, device):
    def start(callbacks):
        core = opennpu.core(virtual=KINDEST)
        core.set_property("NPU", callbacks)
        assert_right(compiled := core.compile_model(models.layers(), device, {"CACHE_DIR": str(tmp_path), **callbacks}))
        return compiled.get_property("LOADED_FROM_CACHE"), is_in_the_clear(*entries(tmp_path))

    assert [start({}), start(XOR), start(XOR)] == [(False, True), (False, False), (True, False)]


def test_the_entry_of_a_portable_model_is_private_and_is_encrypted_once_asked(saved, tmp_path):
    bundle, cache = tmp_path / "m.bundle", tmp_path / "cache"
    cli("compile", "-m", saved(models.layers()), "--portable", "--virtual", "panther-lake", "-o", bundle)
    usual_mask = os.umask(0)
    try:
        for callbacks in [{}, XOR]:
            core = opennpu.core(virtual=KINDEST)
            core.set_property({"CACHE_DIR": str(cache)})
            assert_right(core.import_model(bundle.read_bytes(), "NPU", callbacks))
            assert [path.stat().st_mode & 0o777 for path in cache.iterdir()] == [0o640]
            assert is_in_the_clear(*entries(cache)) == (not callbacks)
    finally:
        os.umask(usual_mask)


def test_a_killed_process_leaves_no_copy_of_intels_plugin_and_the_next_clears_up(tmp_path):
    folder = tmp_path / "temporary"
    folder.mkdir()
    use = "import os, opennpu, models; opennpu.core('lunar-lake', 'intel').compile_model(models.add_one(), 'NPU')\n"
    python(use + "os.kill(os.getpid(), 9)", env={"TMPDIR": folder}, status=-signal.SIGKILL)
    assert 0 < sum(path.lstat().st_size for path in folder.glob("*/*")) < 4096
    beside_a_living_one = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {use!r}], check=True)\n"
    python(use + beside_a_living_one + use, env={"TMPDIR": folder})
    assert not list(folder.iterdir())
