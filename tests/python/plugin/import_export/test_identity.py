"""A model has one fingerprint, and whatever joins two things compares it."""

import os
import time

import numpy as np
import onnx
import openvino as ov
import openvino.opset13 as op
import pytest
from onnx import helper, numpy_helper

import models
import opennpu
from models import AFFINE_WEIGHTS, affine
from split_models import FOLDED, SPLIT
from support import KINDEST, cli, cli_json, exported

ONES = np.ones((1, 256), np.float32)


def with_bias_in_a_branch(bias):
    x, bodies = models.parameter([1, 256]), []
    node = op.if_op(op.constant([True]).output(0))
    for value in [bias, 0.5]:
        inner = models.parameter([1, 8], name="inner")
        bodies.append(ov.Model([op.add(inner, np.full((1, 8), value, np.float32))], [inner]))
    node.set_then_body(bodies[0])
    node.set_else_body(bodies[1])
    node.set_input(op.matmul(x, AFFINE_WEIGHTS, False, True).output(0), *(body.get_parameters()[0] for body in bodies))
    return ov.Model([node.set_output(*(body.get_results()[0] for body in bodies))], [x], "branch")


def save_ir(path, model):
    ov.save_model(model, path.with_suffix(".xml"), compress_to_fp16=False)
    return path.with_suffix(".xml")


def save_onnx(path, bias=1, weights=AFFINE_WEIGHTS, external=False):
    """An external file takes the large weights, and leaves the bias in the model's own."""
    ports = [helper.make_tensor_value_info(name, 1, [1, size]) for name, size in [("x", 256), ("y", 8)]]
    values = [numpy_helper.from_array(weights, "w"), numpy_helper.from_array(np.full(8, bias, np.float32), "b")]
    graph = helper.make_graph(
        [helper.make_node("Gemm", ["x", "w", "b"], ["y"], transB=1)], "g", ports[:1], ports[1:], values
    )
    path.mkdir()
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)])
    onnx.save(model, path / "m.onnx", save_as_external_data=external, location="m.data")
    return path / "m.onnx"


def bias_of(compiled):
    return round(float(compiled(ONES)[0][0, 0] - AFFINE_WEIGHTS[0].sum()))


@pytest.fixture
def fingerprint(core, tmp_path):
    def of(model, **properties):
        (tmp_path / "any.blob").write_bytes(exported(core.compile_model(model, "NPU", properties)))
        return opennpu.inspect(tmp_path / "any.blob")["fingerprint"]

    return of


def test_names_shapes_options_and_saving_do_not_change_a_fingerprint(fingerprint, tmp_path):
    def padded(size):
        x, kernel = models.parameter([1, 1, size, size]), np.ones((1, 1, 3, 3), np.float32)
        return ov.Model([op.convolution(x, kernel, [2, 2], [0, 0], [0, 0], [1, 1], "same_upper")], [x])

    renamed = affine()
    for node in renamed.get_ordered_ops():
        node.friendly_name += " again"
    alike = [affine(), renamed, affine(shape=(3, 256)), save_ir(tmp_path / "m", affine())]
    assert {fingerprint(each) for each in alike} == {fingerprint(affine(), NPU_PLATFORM="3720", NPU_TILES=1)}
    assert fingerprint(padded(8)) == fingerprint(padded(9))
    assert fingerprint(models.looping()) == fingerprint(save_ir(tmp_path / "loop", models.looping()))


def test_any_weight_operation_attribute_or_connection_changes_it(fingerprint):
    different = [
        affine(),
        affine(1 + 2**-20),
        affine(activation=op.tanh),
        *(affine(activation=lambda y, limit=limit: op.clamp(y, 0, limit)) for limit in [6, 6.001]),
        *(affine(activation=lambda y, axis=axis: op.softmax(y, axis)) for axis in [0, 1]),
        models.applied(op.subtract, [[4]], [[4]]),
        models.applied(lambda a, b: op.subtract(b, a), [[4]], [[4]]),
        *(
            models.applied(lambda x, pads=pads: op.max_pool(x, [1, 1], [1, 1], *pads, [2, 2]), [[1, 1, 4, 4]])
            for pads in [([1, 1], [0, 0]), ([0, 0], [1, 1])]
        ),
        with_bias_in_a_branch(1),
        with_bias_in_a_branch(2),
    ]
    assert len({fingerprint(each) for each in different}) == len(different)


def test_a_bundle_and_all_that_comes_of_it_have_the_models_fingerprint(fingerprint, saved, tmp_path):
    bundle, again = tmp_path / "m.bundle", tmp_path / "again.blob"
    cli("compile", "-m", saved(models.layers()), "--portable", "--weightless", "--virtual", "lunar-lake", "-o", bundle)
    on_another = opennpu.core(virtual="meteor-lake").import_model(bundle.read_bytes(), "NPU")
    again.write_bytes(exported(on_another))
    report = cli_json("bundle", bundle, again, "-o", bundle)
    assert {each["fingerprint"] for each in [report, *report["members"]]} == {fingerprint(models.layers())}


def test_only_blobs_of_one_model_join(core, intel, tmp_path):
    for name, maker, bias in [("one", core, 1), ("two", core, 2), ("intel", intel, 1)]:
        (tmp_path / name).write_bytes(exported(maker.compile_model(affine(bias), "NPU")))
    one, two, unknown, output = (tmp_path / name for name in ["one", "two", "intel", "out.bundle"])
    assert opennpu.inspect(unknown)["fingerprint"] is None
    for blobs in [[one, two], [unknown, one, two]]:
        assert "another model" in cli("bundle", *blobs, "--assume-same-model", "-o", output, status=2).stderr
    for blobs in [[one, unknown], [unknown, one], [unknown, unknown]]:
        with pytest.raises(opennpu.Error, match="no fingerprint"):
            opennpu.bundle(blobs, output)
    assert not output.exists()
    opennpu.bundle([unknown, one], output, assume_same_model=True)
    opennpu.bundle([output, one], output)
    with pytest.raises(opennpu.Error, match="another model"):
        opennpu.bundle([output, two], output)


@pytest.mark.parametrize("given", ["WEIGHTS_PATH", "MODEL_PTR"])
@pytest.mark.parametrize(
    "save",
    [
        lambda path, bias: save_ir(path, affine(bias)),
        lambda path, bias: save_ir(path, with_bias_in_a_branch(bias)),
        save_onnx,
        lambda path, bias: save_onnx(path, bias, external=True),
    ],
    ids=["ir", "branch", "onnx", "external"],
)
def test_a_weightless_blob_refuses_a_model_that_differs_only_in_what_it_has_kept(core, tmp_path, save, given):
    own, retrained = save(tmp_path / "own", 1), save(tmp_path / "retrained", 7)
    blob = exported(core.compile_model(core.read_model(own), "NPU", {"ENABLE_WEIGHTLESS": True}))
    assert AFFINE_WEIGHTS.tobytes() not in blob

    def load(path):
        return core.import_model(blob, "NPU", {given: core.read_model(path) if given == "MODEL_PTR" else str(path)})

    assert bias_of(load(own)) == 1
    with pytest.raises(RuntimeError, match="weights are not this blob's"):
        load(retrained)


def test_a_blob_with_preprocessing_takes_the_plain_models_weights(core, tmp_path):
    file = save_onnx(tmp_path / "own", external=True)
    steps = ov.preprocess.PrePostProcessor(core.read_model(file))
    steps.input().preprocess().scale(2.0)
    blob = exported(core.compile_model(steps.build(), "NPU", {"ENABLE_WEIGHTLESS": True}))
    result = core.import_model(blob, "NPU", {"WEIGHTS_PATH": str(file)})(ONES * 2)[0]
    np.testing.assert_allclose(result, ONES @ AFFINE_WEIGHTS.T + 1, atol=2e-3)


def overwrite_keeping_times(path, source):
    times = path.stat()
    path.write_bytes(source.read_bytes())
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


@pytest.fixture
def start(tmp_path):
    def compile_cached(model, **properties):
        core = opennpu.core(virtual=KINDEST)
        compiled = core.compile_model(model, "NPU", {"CACHE_DIR": str(tmp_path / "cache"), **properties})
        return compiled.get_property("LOADED_FROM_CACHE"), bias_of(compiled)

    return compile_cached


@pytest.mark.parametrize("has_settled", [False, True], ids=["just saved", "saved earlier"])
@pytest.mark.parametrize(
    "properties",
    [{}, {"ENABLE_MMAP": False}, {"CACHE_MODE": "optimize_size"}, SPLIT],
    ids=["usual", "not mapped", "weightless", "npuw"],
)
def test_a_cache_follows_the_weights_on_the_disk(start, tmp_path, properties, has_settled):
    save_ir(tmp_path / "new", affine(5))
    model = save_ir(tmp_path / "m", affine(1))
    time.sleep(0.05 * has_settled)  # Only then are a file's times trusted.
    assert [start(model, **properties) for _ in range(2)] == [(False, 1), (True, 1)]
    overwrite_keeping_times(tmp_path / "m.bin", tmp_path / "m.bin")
    assert start(model, **properties) == (True, 1)
    overwrite_keeping_times(tmp_path / "m.bin", tmp_path / "new.bin")
    assert [start(model, **properties) for _ in range(2)] == [(False, 5), (True, 5)]


def test_a_cache_follows_a_graph_of_the_same_size_and_time(start, tmp_path):
    model = save_ir(tmp_path / "m", affine(3, lambda y: op.maximum(y, np.float32(0), name="last")))
    assert start(model) == (False, 3)
    (tmp_path / "other").write_text(model.read_text().replace('"Maximum"', '"Minimum"'))
    overwrite_keeping_times(model, tmp_path / "other")
    assert start(model) == (False, round(-AFFINE_WEIGHTS[0].sum()))


def test_a_cache_follows_the_external_weights_of_an_onnx_file(start, tmp_path):
    model = save_onnx(tmp_path / "m", external=True)
    save_onnx(tmp_path / "new", weights=AFFINE_WEIGHTS + np.float32(4 / 256), external=True)
    save_ir(tmp_path / "m/m", affine(9))  # The core names this unrelated .bin on each hit.
    assert [start(model) for _ in range(2)] == [(False, 1), (True, 1)]
    overwrite_keeping_times(tmp_path / "m/m.data", tmp_path / "new/m.data")
    assert [start(model) for _ in range(2)] == [(False, 5), (True, 5)]


def test_a_cache_does_not_trust_external_weights_that_it_cannot_find(start, tmp_path):
    model = save_onnx(tmp_path / "m", external=True)
    save_onnx(tmp_path / "new", weights=AFFINE_WEIGHTS + np.float32(4 / 256), external=True)
    assert start(model, ENABLE_MMAP=False) == (False, 1)
    overwrite_keeping_times(tmp_path / "m/m.data", tmp_path / "new/m.data")
    assert start(model, ENABLE_MMAP=False) == (False, 5)


@pytest.mark.parametrize("way", [{}, SPLIT], ids=["whole", "npuw"])
def test_an_entry_with_a_chosen_name_is_held_to_its_shapes(core, tmp_path, way):
    named = {"CACHE_DIR": str(tmp_path), "CACHE_BLOB_ID": "9", **way}
    for rows in [1, 4]:
        assert core.compile_model(affine(shape=(rows, 256)), "NPU", named).input().shape[0] == rows


@pytest.mark.parametrize("save", [lambda path, bias: save_ir(path, affine(bias)), save_onnx], ids=["xml", "onnx"])
def test_npuw_is_given_the_very_weights_that_were_verified(core, tmp_path, save):
    file = save(tmp_path / "own", 3)
    blob = exported(core.compile_model(core.read_model(file), "NPU", FOLDED))
    assert AFFINE_WEIGHTS.tobytes() not in blob
    assert bias_of(core.import_model(blob, "NPU", {"WEIGHTS_PATH": str(file)})) == 3


def test_a_cache_compares_a_model_whose_weights_the_core_skips(start, tmp_path):
    named = {"CACHE_MODEL_PATH": str(save_ir(tmp_path / "m", affine()))}
    names = ov.Core().read_model(named["CACHE_MODEL_PATH"])
    retrained = ov.Core().read_model(tmp_path / "m.xml", save_ir(tmp_path / "new", affine(5)).with_suffix(".bin"))
    assert [start(each, **named) for each in [names, names, retrained]] == [(False, 1), (True, 1), (False, 5)]


def test_an_export_without_a_cache_names_no_file(core, tmp_path):
    assert str(tmp_path).encode() not in exported(core.compile_model(save_onnx(tmp_path / "m", external=True), "NPU"))
