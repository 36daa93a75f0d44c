"""Bundles of several shapes, and what a portable bundle costs. tests/python/loaders holds the loaders to the plugin."""

import numpy as np
import openvino as ov
import openvino.opset13 as op
import pytest

import models
import opennpu
from releases import tagger
from support import assert_same_outputs, cli, cli_json, on_cpu

SHAPES = ["--shapes", "[1,4,32]", "--shapes", "1x8x32"]


@pytest.fixture
def compiled(saved, tmp_path):
    def with_flags(model, *flags, name="m.bundle"):
        cli("compile", "-m", saved(model), "--virtual", "lunar-lake", "-o", tmp_path / name, *flags)
        return tmp_path / name

    return with_flags


def assert_computes(core, bundle, model, shape, **config):
    x = np.random.default_rng(0).standard_normal(shape).astype(np.float32)
    loaded = opennpu.load(core, bundle, config)
    assert_same_outputs(loaded(x), on_cpu(model)(x))
    return loaded.report


def test_shapes_share_their_weights(compiled, core, tmp_path):
    one = opennpu.inspect(compiled(tagger(), "-shape", "[1,4,32]", "--portable", "--weightless", name="one.bundle"))
    bundle = compiled(tagger(), *SHAPES, "--portable", "--weightless")
    assert (one["shapes"], opennpu.inspect(bundle)["shapes"]) == (["[1,4,32]"], ["[1,4,32]", "[1,8,32]"])
    opennpu.extract(tmp_path / "one.bundle", "portable", tmp_path / "one.xml")
    opennpu.extract(bundle, "portable", tmp_path / "two.xml", shape="1x8x32")
    assert (tmp_path / "two.bin").read_bytes() == (tmp_path / "one.bin").read_bytes()
    assert core.read_model(tmp_path / "two.xml").input().shape == [1, 8, 32]
    assert [(tmp_path / "one.bundle").read_bytes()[8], bundle.read_bytes()[8]] == [1, 2]


def test_a_constant_of_one_shape_alone_is_stored_too(compiled, core):
    x = models.parameter([1, -1])
    positions = op.range(np.int64(0), op.gather(op.shape_of(x), 1, 0), np.int64(1), "f32")
    model = models.model_of({"y": op.add(x, positions)}, [x])
    bundle = compiled(model, "--shapes", "1x100", "--shapes", "1x300", "--portable", "--weightless")
    for length in (100, 300):
        assert_computes(core, bundle, model, (1, length), OPENNPU_SHAPE=f"1x{length}")


def test_the_commands_take_a_shape_and_list_them_without_one(compiled, saved, machine):
    bundle = compiled(tagger(), *SHAPES, "--portable")
    words = ["run", bundle, "--virtual", "lunar-lake"]
    assert "it has [1,4,32] and [1,8,32]" in cli(*words, status=2).stderr
    assert cli_json(*words, "--shape", "1x8x32", "--reference", saved(tagger()))["matches_cpu"]
    assert "member 0 for [1,4,32], member 1 for [1,8,32]" in cli("check", bundle, "--profile", "lunar-lake").stdout
    assert opennpu.check(bundle, machine(tiles=1)).member == "portable"


def test_a_machine_must_have_every_shape(compiled, tmp_path):
    bundle = compiled(tagger(), *SHAPES)
    extra = compiled(tagger(), "-shape", "1x4x32", "--platform", "3720", name="extra.blob")
    cli("bundle", extra, bundle, "-o", bundle)
    result = opennpu.check(bundle, "meteor-lake")
    assert not result
    assert "platform 4000 for the shape [1,8,32]" in result.reasons[0]
    other = compiled(tagger(), "-shape", "1x5x32", name="other.blob")
    for order in [(bundle, other), (other, bundle)]:
        assert "its ports are" in cli("bundle", *order, "-o", tmp_path / "no.bundle", status=2).stderr


def test_joining_keeps_each_shapes_portable_model(compiled, tmp_path):
    extra = compiled(tagger(), "-shape", "1x8x32", "--platform", "5010", name="extra.blob")
    cli("bundle", extra, compiled(tagger(), *SHAPES, "--portable"), "-o", tmp_path / "all.bundle")
    core = opennpu.core(virtual="meteor-lake+f32")
    for length in (4, 8):
        report = assert_computes(
            core, tmp_path / "all.bundle", tagger(), (1, length, 32), OPENNPU_SHAPE=f"1x{length}x32"
        )
        assert report.member == "portable"


def test_int8_weights_stay_int8(compiled, core):
    x, weights = models.parameter([1, 512]), np.random.default_rng(0).integers(-9, 9, (512, 512), np.int8)
    product = op.matmul(
        op.convert(op.multiply(x, np.float32(10)), "i32"), op.convert(op.constant(weights), "i32"), False, False
    )
    model = models.model_of({"y": op.convert(product, "f32")}, [x])
    bundle = compiled(model, "--portable")
    assert opennpu.inspect(bundle)["portable"]["size"] < 1.1 * weights.nbytes
    assert_computes(core, bundle, model, (1, 512))


def test_weights_inside_an_if_are_stored_once(compiled, intel):
    model = models.choosing_weights()
    bundle = compiled(model, "--portable", "--weightless")
    assert opennpu.inspect(bundle)["members"][0]["weightless"]
    assert assert_computes(intel, bundle, model, (1, 64)).member == 0


def test_platforms_side_by_side_give_the_blobs_of_one_after_the_other(compiled, tmp_path):
    model = tagger()
    compiled(model, "-shape", "1x4x32", "--platform", "3720,4000,5010,5020", name="all.blob")
    for platform in ("3720", "4000", "5010", "5020"):
        alone = compiled(model, "-shape", "1x4x32", "--platform", platform, name="one.blob")
        assert (tmp_path / f"all.{platform}.blob").read_bytes() == alone.read_bytes()


def test_a_large_cache_entry_is_verified_to_its_last_piece(tmp_path):
    x = models.parameter([1, 3_000_000])
    bias = np.arange(3_000_000, dtype=np.float32)
    model = ov.Model([op.add(x, bias)], [x])

    def is_hit():
        compiled = opennpu.core(virtual="lunar-lake+f32").compile_model(model, "NPU", {"CACHE_DIR": tmp_path / "cache"})
        np.testing.assert_array_equal(compiled(np.zeros((1, bias.size), np.float32))[0][0], bias)
        return compiled.get_property("LOADED_FROM_CACHE")

    assert [is_hit(), is_hit()] == [False, True]
    (entry,) = (tmp_path / "cache").glob("*.blob")
    # The last of these is padding, which only the plugin's own checksum covers.
    for at in (5_000_000, entry.read_bytes().rindex(bytes(64)) - 64):
        data = bytearray(entry.read_bytes())
        data[at] ^= 1
        entry.unlink()
        entry.write_bytes(data)
        assert [is_hit(), is_hit()] == [False, True]
