"""`run --compare-cpu`: the engine and its reference compute what is written, and the measure tells wrong from right."""

import numpy as np
import openvino as ov
import openvino.opset13 as op
import pytest

import models
import opennpu
from support import cli, cli_json

LOWEST = np.finfo(np.float32).min
BIAS = np.float32([[0.5, -2, 3, 7]])


@pytest.fixture
def compare(tmp_path):
    """Runs a model of one input, and gives the report. `reference` is another operation for the CPU to compute."""

    def run(operation, x, *flags, reference=None, profile="lunar-lake", status=0):
        words = ["run", tmp_path / "model.xml", "-i", tmp_path / "x.npy", "--virtual", profile, *flags]
        np.save(tmp_path / "x.npy", x)
        for name, each in [("model", operation), ("reference", reference or operation)]:
            model = models.applied(each, [x.shape, x.dtype])
            ov.save_model(model, tmp_path / f"{name}.xml", compress_to_fp16=False)
        return cli_json(*words, "--reference", tmp_path / "reference.xml", status=status)

    return run


def mask(x):
    return op.multiply(op.subtract(np.float32(1), x), LOWEST)


# Given ones, each is BIAS. With its constants merged, it is not.
AS_WRITTEN = {
    "mask": lambda x: op.add(mask(x), BIAS),
    "bias first": lambda x: op.subtract(BIAS, mask(x)),
    "reshaped": lambda x: op.add(op.reshape(mask(op.reshape(x, [4], False)), [1, 4], False), BIAS),
    "negated": lambda x: op.add(op.multiply(op.negative(op.add(x, np.float32(-1))), LOWEST), BIAS),
    "divided": lambda x: op.add(op.divide(op.subtract(x, np.float32(1)), np.float32(2**-100)), BIAS),
    "two factors": lambda x: op.add(op.multiply(op.multiply(op.log(x), LOWEST), np.float32(-1e10)), BIAS),
    "product": lambda x: op.add(op.multiply(op.matmul(op.log(x), BIAS.T @ BIAS, False, False), LOWEST), BIAS),
}


@pytest.mark.parametrize("profile", ["lunar-lake", "lunar-lake+f32"])
@pytest.mark.parametrize("name", AS_WRITTEN)
def test_a_bias_survives_beside_a_huge_constant(name, profile):
    compiled = opennpu.core(virtual=profile).compile_model(models.applied(AS_WRITTEN[name], [[1, 4]]), "NPU")
    np.testing.assert_array_equal(compiled(np.ones((1, 4), np.float32))[0], BIAS)


def test_two_sums_keep_their_order_in_f32():
    model = models.applied(lambda x: op.add(op.subtract(x, np.float32(2**30)), BIAS), [[1, 4]])
    compiled = opennpu.core(virtual="lunar-lake+f32").compile_model(model, "NPU")
    np.testing.assert_array_equal(compiled(np.full((1, 4), 2**30, np.float32))[0], BIAS)


def test_compressed_weights_do_not_quantize_what_they_multiply():
    dice = np.random.default_rng(0)
    weights, x = dice.integers(0, 256, (64, 256), np.uint8), dice.standard_normal((4, 256), np.float32)
    unpacked = op.multiply(op.convert(op.constant(weights), "f32"), np.full((64, 1), 0.25, np.float32))
    model = models.applied(lambda x: op.matmul(x, unpacked, False, True), [x.shape])
    result = opennpu.core(virtual="lunar-lake+f32").compile_model(model, "NPU")(x)[0]
    np.testing.assert_allclose(result, x.astype(np.float64) @ weights.T / 4, atol=2e-3)


@pytest.mark.parametrize("name", AS_WRITTEN)
def test_the_reference_keeps_the_bias_too(compare, name):
    report = compare(lambda x: op.multiply(x, BIAS), np.ones((1, 4), np.float32), reference=AS_WRITTEN[name])
    assert report["outputs"][0]["cpu_difference"] == 0


@pytest.mark.parametrize("profile", ["lunar-lake", "lunar-lake+f32"])
def test_a_mask_in_an_output_matches_and_hides_no_error(compare, profile):
    x = np.float32([[1, 1, 0, 0]])
    compare(AS_WRITTEN["mask"], x, profile=profile)
    compare(mask, x, reference=AS_WRITTEN["mask"], profile=profile, status=1)


def scaled(factor):
    return lambda x: op.multiply(x, np.float32(factor))


NORMAL = np.random.default_rng(1).standard_normal((1, 4096), np.float32)


@pytest.mark.parametrize(("profile", "scale"), [("+f32", 1e-20), ("+f32", 1e20), ("", 1e-3), ("", 1), ("", 1e3)])
def test_the_difference_does_not_depend_on_the_scale(compare, profile, scale):
    report = compare(scaled(1.05 * scale), NORMAL, reference=scaled(scale), profile="lunar-lake" + profile, status=1)
    (output,) = report["outputs"]
    assert output["cpu_difference"] == pytest.approx(0.05, abs=1e-3)
    assert output["tolerance"] == (0.001 if profile else 0.03)


def test_one_wrong_element_among_many_differs(compare):
    x, error = np.ones((1, 1 << 16), np.float32), np.zeros((1, 1 << 16), np.float32)
    error[0, 77] = 0.5
    report = compare(lambda x: op.add(x, error), x, reference=op.relu, status=1)
    assert report["outputs"][0]["cpu_difference"] == pytest.approx(0.05)


def test_the_tolerance_allows_for_a_model_that_magnifies_rounding_but_not_for_ever(compare):
    def around(offset):
        return lambda x: op.subtract(op.add(x, np.float32(offset)), np.float32(offset))

    (output,) = compare(around(200), NORMAL)["outputs"]
    assert 0.03 < output["cpu_difference"] < output["tolerance"] < 0.1
    compare(around(200), NORMAL, "--tolerance", "0.03", status=1)
    compare(around(1500), NORMAL, status=1)
    compare(around(1500), NORMAL, "--tolerance", "0.5")


def places(scores, count=20, axis=1, mode="max"):
    return op.topk(scores, count, axis, mode, "value").output(1)


def close(x):
    """Scores of which many round alike."""
    return op.add(op.multiply(x, np.float32(0.002)), np.float32(1))


TABLE = np.random.default_rng(2).standard_normal((4096, 4)).astype(np.float32)
CHOICES = {
    "places": lambda x: op.convert(places(x), "i64"),
    "smallest": lambda x: op.convert(places(x, mode="min"), "i64"),
    "labels": lambda x: op.squeeze(places(op.reshape(x, [8, 16, 32], False), 1), 1),
    "boxes": lambda x: op.gather(TABLE, places(x), 0),
    "threshold": lambda x: op.greater(op.reshape(x, [4096], False), np.float32(1)),
}


@pytest.mark.parametrize("name", CHOICES)
def test_tied_scores_may_swap_and_others_may_not(compare, name):
    choose = CHOICES[name]
    tied = (lambda x: op.add(x, np.float32(1))) if name == "threshold" else close
    x = np.where(np.arange(4096) % 8 == 0, NORMAL / 1000, NORMAL)
    compare(lambda x: choose(tied(x)), x, "--tolerance", "0", status=1)
    compare(lambda x: choose(tied(x)), x)
    compare(lambda x: choose(op.negative(x)), x, reference=choose, status=1)


def test_one_wrong_place_differs_though_its_number_is_close(compare):
    x = np.zeros((1, 4096), np.float32)
    x[0, 4000] = 1
    first = lambda x: op.convert(places(x, 1), "i64")  # noqa: E731
    compare(lambda x: op.add(first(x), np.int64(1)), x, reference=first, status=1)


def test_the_reference_computes_states_and_integers(saved):
    counted = models.applied(lambda x: op.gather(op.add(x, x), op.cum_sum(x, 0), 0), [[4], np.int64])
    counted.friendly_name = "counted"
    for model in [models.stateful(), counted]:
        assert cli_json("run", saved(model), "--virtual", "lunar-lake+lenient", "--compare-cpu")["matches_cpu"]


@pytest.mark.parametrize("victim", ["x.npy", "model.xml", "model.bin", "other.xml", "other.bin", "npu.conf", "my.json"])
def test_save_overwrites_nothing_that_run_reads(tmp_path, victim):
    x = models.parameter([1, 4])
    for name in ["model", "other"]:
        ov.save_model(models.model_of({"a": op.relu(x), "b": op.add(x, BIAS)}, [x]), tmp_path / f"{name}.xml")
    np.save(tmp_path / "x.npy", BIAS)
    (tmp_path / "npu.conf").write_text("PERFORMANCE_HINT LATENCY")
    (tmp_path / "my.json").write_text('{"base": "lunar-lake"}')
    (tmp_path / "b.npy").symlink_to(victim)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    words = ["run", "model.xml", "-i", "x=x.npy", "-c", "npu.conf", "--reference", "other.xml"]
    done = cli(*words, "--virtual", "my.json+f32", "--save", ".", cwd=tmp_path, status=2)
    assert 'b.npy" would be overwritten' in done.stderr
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
