"""OpenVINO's cache in one file, whose entries reach a plugin with all that follows them."""

import os

import numpy as np
import pytest

import models
import opennpu
from models import AFFINE_WEIGHTS, affine
from split_models import FOLDED, SPLIT, assert_right
from support import KINDEST, RELEASE, cli, flip

pytestmark = pytest.mark.skipif(RELEASE < "2026.1", reason="This OpenVINO has no such cache.")

BIASES = [1, 2, 3]
ENCRYPTED = {"CACHE_ENCRYPTION_CALLBACKS": [flip, flip]}
WAYS = {
    "usual": {},
    "not mapped": {"ENABLE_MMAP": False},
    "encrypted": ENCRYPTED,
    "weightless": {"CACHE_MODE": "optimize_size"},
    "npuw": SPLIT,
    "folded": FOLDED,
    "encrypted npuw": {**SPLIT, **ENCRYPTED},
}


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache.bin"


@pytest.fixture
def files(saved):
    def save(bias):
        model = affine(bias)
        model.friendly_name = f"bias{bias}"
        return saved(model)

    return [save(bias) for bias in BIASES]


@pytest.fixture
def start(cache, files):
    """Compiles each model on one new core, checks its result, and tells for which the cache served."""

    def compile_all(properties=None, *, biases=BIASES, by_path=True, on_core=True, device="NPU"):
        core, in_call, hits = opennpu.core(virtual=KINDEST), dict(properties or {}), []
        if on_core:
            core.set_property({"CACHE_PATH": str(cache)})
        else:
            in_call["CACHE_PATH"] = str(cache)
        for file, bias in zip(files, biases, strict=True):
            compiled = core.compile_model(file if by_path else core.read_model(file), device, in_call)
            result = compiled(np.ones((1, 256), np.float32))[0]
            assert round(float(result[0, 0] - AFFINE_WEIGHTS[0].sum())) == bias
            hits.append(compiled.get_property("LOADED_FROM_CACHE"))
        return hits

    return compile_all


@pytest.mark.parametrize(("by_path", "on_core"), [(True, True), (False, False)], ids=["path on core", "model in call"])
@pytest.mark.parametrize("way", WAYS)
def test_each_model_finds_its_own_entry(start, cache, capfd, way, by_path, on_core):
    assert start(WAYS[way], by_path=by_path, on_core=on_core) == [False] * 3
    stored = cache.read_bytes()
    assert start(WAYS[way], by_path=by_path, on_core=on_core) == [True] * 3
    assert cache.read_bytes() == stored
    assert "OpenNPU" not in capfd.readouterr().err
    if "encrypted" in way:
        assert AFFINE_WEIGHTS.tobytes()[:64] not in stored


@pytest.mark.parametrize("device", ["HETERO:NPU", "AUTO:NPU"])
def test_it_hits_under_another_device(start, device):
    assert [start(device=device) for _ in range(2)] == [[False] * 3, [True] * 3]


@pytest.mark.parametrize("way", ["usual", "encrypted", "npuw"])
def test_damage_costs_only_the_entry_that_has_it(start, cache, capfd, way):
    start(WAYS[way], on_core=False)
    sound = cache.read_bytes()
    magic = b"OpenNPUs" if way == "npuw" else b"OVNPU"
    first = sound.index(magic) + len(magic)
    second = sound.index(magic, first) + len(magic)
    for at in [second - 1, second - 40, second - 5000]:  # Its end, its metadata and its payload.
        cache.write_bytes(sound[:at] + bytes([sound[at] ^ 4]) + sound[at + 1 :])
        assert start(WAYS[way], on_core=False) == [True, False, True]
        assert "until that file is deleted" in capfd.readouterr().err


@pytest.mark.parametrize("way", ["usual", "weightless", "npuw"])
def test_changed_weights_are_never_served(start, files, way):
    start(WAYS[way])
    weights, times = files[0].with_suffix(".bin"), files[0].with_suffix(".bin").stat()
    weights.write_bytes(files[2].with_suffix(".bin").read_bytes())
    os.utime(weights, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert start(WAYS[way], biases=[3, 2, 3]) == [False, True, True]


def test_an_entry_in_the_clear_is_not_served_once_there_are_callbacks(start, capfd):
    assert start() == start(ENCRYPTED) == [False] * 3
    assert "it is not encrypted" in capfd.readouterr().err


def test_a_portable_model_is_kept_beside_the_file(saved, cache, tmp_path):
    bundle = tmp_path / "m.bundle"
    cli("compile", "-m", saved(models.layers()), "--portable", "--virtual", "panther-lake", "-o", bundle)
    for is_stored in [False, True]:
        core = opennpu.core(virtual=KINDEST)
        core.set_property({"CACHE_PATH": str(cache)})
        assert_right(compiled := core.import_model(bundle.read_bytes(), "NPU"))
        assert compiled.get_property("LOADED_FROM_CACHE") == is_stored
    assert len(list((tmp_path / "cache.bin.portable").iterdir())) == 1
