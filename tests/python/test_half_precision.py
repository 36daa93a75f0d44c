"""+f16: what is rounded, what overflows, and what raises no false alarm."""

import numpy as np
import openvino.opset13 as op
import pytest

import models
import opennpu
from support import cli, cli_json, on_cpu, random_inputs

LOWEST = np.finfo(np.float32).min


@pytest.fixture
def half():
    return opennpu.core(virtual="lunar-lake+strict+f16")


@pytest.mark.parametrize("first", [0, np.inf])
def test_every_value_is_rounded_as_numpy_rounds_it(half, first):
    """From an infinity on, they are rounded as on a processor without F16C."""
    exact = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)
    exact = np.sort(exact[np.isfinite(exact)])
    ties = (exact[1:] + exact[:-1]) / 2
    edges = [65519, 65520, -1e9, np.inf, np.nan]
    values = np.concatenate([[first], exact, ties, np.nextafter(ties, np.inf), edges]).astype(np.float32)
    with np.errstate(over="ignore"):
        expected = values.astype(np.float16)
    model = models.applied(lambda x: op.concat([x, x], 0), [values.shape])
    np.testing.assert_array_equal(half.compile_model(model, "NPU")(values)[0][: values.size], expected)


def test_the_rounding_survives_between_operations_and_in_weights(half, core):
    there_and_back = models.applied(lambda x: op.subtract(op.add(x, np.float32(2048)), np.float32(2048)), [[3]])
    x = np.float32([0.75, 1.25, 3.25])
    assert core.compile_model(there_and_back, "NPU")(x)[0].tolist() == x.tolist()
    assert half.compile_model(there_and_back, "NPU")(x)[0].tolist() == [0, 2, 4]
    weighted = models.applied(lambda x: op.matmul(x, np.float32([[2049], [-2048]]), False, False), [[1, 2]])
    assert half.compile_model(weighted, "NPU")(np.ones((1, 2), np.float32))[0].item() == 0


def test_long_integers_are_narrowed(half, capfd):
    compiled = half.compile_model(models.applied(lambda x: op.add(x, np.int64(1)), [[2], np.int64]), "NPU")
    assert compiled(np.int64([5, (1 << 32) + 7]))[0].tolist() == [6, 8]
    assert "keeps 32 bits" in capfd.readouterr().err


def scores(x):
    return op.matmul(x, x, False, True, name="first")


@pytest.mark.parametrize(
    ("operation", "words"),
    [
        (lambda x: op.multiply(op.add(x, np.float32(300)), np.float32(300), name="first"), "f16 ends at 65504"),
        (lambda x: op.sqrt(op.subtract(x, np.float32(2)), name="first"), "became NaN"),
        (lambda x: op.divide(np.float32(1), op.add(op.floor(x), np.float32(1e-8)), name="first"), "reached inf"),
        (lambda x: op.multiply(x, op.constant(np.float32(1e6), name="first")), "reached 1e+06"),
        (lambda x: op.multiply(x, op.constant(np.float32(-1e6), name="first")), "reached -1e+06"),
        (lambda x: op.add(x, op.constant(np.float32(-1e6), name="first")), "reached -1e+06"),
        (lambda x: op.softmax(op.add(scores(op.add(x, np.float32(300))), np.float32([0.5])), -1), "f16 ends at 65504"),
    ],
)
def test_run_names_the_first_node_that_went_wrong(saved, operation, words):
    model = saved(models.applied(lambda x: op.tanh(op.exp(operation(x))), [[1, 8]]))
    report = cli_json("run", model, "--virtual", "lunar-lake+f16", "--compare-cpu", status=1)
    ((node, message),) = [(each["node"], each["message"]) for each in report["findings"]]
    assert node == "first"
    assert words in message


def normalization(x):
    mean = op.reduce_mean(op.power(x, np.float32(2)), [-1], True)
    return op.multiply(x, op.divide(np.float32(1), op.sqrt(op.add(mean, np.float32(1e-12)))))


def softmax(x):
    raised = op.exp(op.divide(x, np.float32(40)))
    return op.divide(raised, op.reduce_sum(raised, [-1], True))


def masked(x, minimum=LOWEST):
    mask = op.multiply(op.convert(op.greater(x, np.float32(600)), "f32"), minimum)
    return op.softmax(op.add(op.negative(x), mask), -1)


def masked_by_a_million(x):
    return masked(x, np.float32(-1e6))


def masked_by_subtraction(x):
    mask = op.multiply(op.convert(op.greater(x, np.float32(600)), "f32"), np.float32(1e9))
    return op.softmax(op.reshape(op.subtract(op.negative(x), mask), [8], False), -1)


def gelu(x):
    inner = op.add(x, op.multiply(op.multiply(op.multiply(x, x), x), np.float32(0.0447)))
    return op.multiply(x, op.add(op.tanh(op.multiply(inner, np.float32(0.8))), np.float32(1)))


def quantized_product(x):
    integers = op.convert(x, "i32")
    return op.multiply(op.convert(op.matmul(integers, integers, False, True), "f32"), np.float32(2**-22))


def shape_arithmetic(x):
    wide = op.broadcast(op.reshape(x, [8, 1], False), [8, 10001])
    count = op.reduce_prod(op.convert(op.shape_of(wide), "f32"), [0], True)
    return op.divide(op.reshape(wide, op.convert(count, "i64"), False), count)


MASKS = [masked, masked_by_a_million, masked_by_subtraction]
STEPS = [normalization, softmax, *MASKS, gelu, quantized_product, shape_arithmetic]


@pytest.mark.parametrize("step", STEPS)
def test_what_is_one_step_on_an_npu_raises_no_alarm(half, step, capfd):
    model, x = models.applied(step, [[1, 8]]), np.arange(100, 900, 100, np.float32)[None]
    np.testing.assert_allclose(half.compile_model(model, "NPU")(x)[0], on_cpu(model)(x)[0], atol=2e-3)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("operation", "x"),
    [(lambda x: x, [np.nan, 2]), (lambda x: op.select(op.greater(x, np.float32(1)), x, np.float32(np.nan)), [1, 2])],
)
def test_a_nan_that_is_given_is_no_alarm_and_hides_no_overflow(half, operation, x, capfd):
    model = models.applied(lambda x: op.multiply(operation(x), np.float32(300), name="scaled"), [[2]])
    compiled = half.compile_model(model, "NPU")
    np.testing.assert_array_equal(compiled(np.float32(x))[0], [np.nan, 600])
    assert capfd.readouterr().err == ""
    compiled(np.float32([2, 300]))
    assert "scaled" in capfd.readouterr().err


@pytest.mark.parametrize("kind", ["bf16", "f16", "f64"])
def test_every_real_type_overflows(kind, capfd):
    def squared(x):
        converted = op.convert(x, kind)
        return op.convert(op.multiply(converted, converted, name="square"), "f32")

    compiled = opennpu.core(virtual="lunar-lake+f16").compile_model(models.applied(squared, [[2]]), "NPU")
    capfd.readouterr()  # Intel's compiler takes no product of bf16.
    assert compiled(np.float32([3, 512]))[0].tolist() == [9, np.inf]
    assert "square" in capfd.readouterr().err


def test_resnet_keeps_its_top_class(half, capfd):
    model = models.resnet50()
    ours, exact = (compiled(random_inputs(model))[0] for compiled in [half.compile_model(model, "NPU"), on_cpu(model)])
    assert ours.argmax() == exact.argmax()
    assert not np.array_equal(ours, exact)
    assert capfd.readouterr().err == ""


def test_minilm_keeps_its_embedding(half, minilm_file, saved, capfd):
    model, sentence = models.minilm(minilm_file()), models.sentence()
    sentence[1][:, 100:] = 0
    ours, exact = (each(sentence)[0][0, :100].mean(0) for each in [half.compile_model(model, "NPU"), on_cpu(model)])
    assert ours @ exact / np.linalg.norm(ours) / np.linalg.norm(exact) > 0.999
    assert capfd.readouterr().err == ""
    cli("run", saved(model), "--virtual", "lunar-lake+strict+f16", "--compare-cpu")


def test_a_state_is_rounded_too(half):
    request = half.compile_model(models.stateful(), "NPU").create_infer_request()
    sums = [request.infer(np.full((1, 4), value, np.float32))[0][0, 0] for value in [2048, 1, 1]]
    assert sums == [2048] * 3
