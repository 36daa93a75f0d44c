"""Blobs without their weights, and weights that reach the compiler by address."""

import gc

import numpy as np
import onnx
import openvino as ov
import openvino.opset13 as op
import pytest

import models
import opennpu
from support import assert_same_outputs, cli, cli_json, exported, on_cpu, random_inputs

WEIGHTLESS = {"ENABLE_WEIGHTLESS": "YES"}
METHODS = [
    {"NPU_COMPILER_TYPE": "PLUGIN"},
    {"NPU_COMPILER_TYPE": "PLUGIN", "NPU_SEPARATE_WEIGHTS_VERSION": "ITERATIVE"},
    {"NPU_COMPILER_TYPE": "DRIVER"},
]


@pytest.fixture
def ir(saved):
    return saved(models.layers())


def weights_of(ir):
    return {"WEIGHTS_PATH": str(ir.with_suffix(".bin"))}


def assert_computes(compiled, path):
    model = ov.Core().read_model(path)
    assert_same_outputs(compiled(random_inputs(model)), on_cpu(model)(random_inputs(model)))


@pytest.mark.parametrize("method", METHODS, ids=["one-shot", "iterative", "driver"])
@pytest.mark.parametrize("writer", ["core", "intel"])
def test_each_plugin_imports_the_others(request, core, intel, writer, method, ir, tmp_path):
    compiled = request.getfixturevalue(writer).compile_model(ir, "NPU", {**WEIGHTLESS, **method})
    assert_computes(compiled, ir)
    blob = exported(compiled)
    assert len(blob) < ir.with_suffix(".bin").stat().st_size / 2
    for reader in [core, intel]:
        for source in [weights_of(ir), {"MODEL_PTR": reader.read_model(ir)}]:
            assert_computes(reader.import_model(blob, "NPU", source), ir)
    again = exported(core.import_model(blob, "NPU", weights_of(ir)))
    assert_computes(intel.import_model(again, "NPU", weights_of(ir)), ir)
    (tmp_path / "m.blob").write_bytes(blob)
    assert opennpu.inspect(tmp_path / "m.blob", verify=True)["weightless"]
    assert "WEIGHTS_PATH" in opennpu.check(tmp_path / "m.blob", "lunar-lake").notes[0]


def test_the_inits_run_once_and_only_when_the_weights_are_loaded(trace, ir):
    core = opennpu.core(virtual="lunar-lake")
    compiled = core.compile_model(core.read_model(ir), "NPU", {**WEIGHTLESS, "NPU_DEFER_WEIGHTS_LOAD": True})
    gc.collect()
    assert trace("execute") == []
    for count in [4, 5]:
        assert_computes(compiled.create_infer_request().infer, ir)
        assert len(trace("execute")) == count
        compiled.release_memory()


@pytest.mark.parametrize(
    ("change", "words"),
    [(lambda data: data[:-1] + b"\1", "has the checksum"), (lambda data: data[:1000], "bytes at offset")],
)
@pytest.mark.parametrize("deferred", [False, True])
def test_the_wrong_weights_are_refused(core, ir, change, words, deferred):
    blob = exported(core.compile_model(ir, "NPU", WEIGHTLESS))
    (other := ir.with_name("other.bin")).write_bytes(change(ir.with_suffix(".bin").read_bytes()))
    with pytest.raises(RuntimeError, match=f"(?s)not this blob's.*{words}"):
        core.import_model(blob, "NPU", {"WEIGHTS_PATH": str(other), "NPU_DEFER_WEIGHTS_LOAD": deferred})


def test_missing_weights_are_explained(core, ir):
    blob = exported(core.compile_model(ir, "NPU", WEIGHTLESS))
    with pytest.raises(RuntimeError, match=r"(?s)needs its weights.*WEIGHTS_PATH"):
        core.import_model(blob, "NPU")
    with pytest.raises(RuntimeError, match="the model has no constant"):
        core.import_model(blob, "NPU", {"MODEL_PTR": models.layers()})
    with pytest.raises(RuntimeError, match="no init graph makes"):
        core.import_model(blob, "NPU", {"NPU_IMPORT_RAW_BLOB": True})


def test_a_blob_for_another_machine_refuses_the_wrong_weights_too(core, ir):
    for method in METHODS[:2]:
        blob = exported(core.compile_model(ir, "NPU", {**WEIGHTLESS, **method, "NPU_PLATFORM": "3720"}))
        there = opennpu.core(virtual="meteor-lake")
        assert_computes(there.import_model(blob, "NPU", {"WEIGHTS_PATH": str(ir)}), ir)
        ir.with_name("zeros.bin").write_bytes(bytes(1 << 17))
        with pytest.raises(RuntimeError, match="not this blob's"):
            there.import_model(blob, "NPU", {"WEIGHTS_PATH": str(ir.with_name("zeros.bin"))})


def test_a_model_that_was_built_in_memory_keeps_its_weights(core, capfd):
    blob = exported(core.compile_model(models.layers(), "NPU", WEIGHTLESS))
    assert "not weightless" in capfd.readouterr().err
    core.import_model(blob, "NPU")


def test_a_model_of_two_files_takes_only_the_firsts_weights(core, ir, saved):
    one, other = core.read_model(ir), core.read_model(saved(models.model_of(*twin_of_layers(), "twin")))
    both = ov.Model([*one.results, *other.results], [*one.get_parameters(), *other.get_parameters()])
    compiled = core.compile_model(both, "NPU", WEIGHTLESS)
    for each in [compiled, core.import_model(exported(compiled), "NPU", {"MODEL_PTR": both})]:
        assert_same_outputs(each(random_inputs(both)), on_cpu(both)(random_inputs(both)))


def twin_of_layers():
    x = models.parameter([1, 64], name="x2")
    return {"y2": op.matmul(x, np.eye(64, dtype=np.float32), False, False)}, [x]


@pytest.mark.parametrize("make", [lambda: models.convolutional(3), lambda: models.dense([1, ov.Dimension(1, 3), 64])])
def test_batches_bounds_and_encryption_work_with_it(core, make, tmp_path):
    ov.save_model(make(), ir := tmp_path / "m.xml", compress_to_fp16=True)
    cipher = {"CACHE_ENCRYPTION_CALLBACKS": [lambda plain: b"!" + plain[::-1], lambda text: text[:0:-1]]}
    blob = exported(core.compile_model(ir, "NPU", {**WEIGHTLESS, **cipher, "PERF_COUNT": True}))
    with pytest.raises(RuntimeError, match="needs its weights"):
        core.import_model(blob, "NPU", cipher)
    assert_computes(core.import_model(blob, "NPU", {**weights_of(ir), **cipher}), ir)


@pytest.fixture(params=["ir", "onnx", "external"])
def model_file(request, tmp_path):
    if request.param == "ir":
        return request.getfixturevalue("ir")
    dice, helper = np.random.default_rng(0), onnx.helper
    weights = [onnx.numpy_helper.from_array(dice.standard_normal((96, 96), np.float32) / 9, name) for name in "ab"]
    nodes = [helper.make_node("MatMul", ["x", "a"], ["t"]), helper.make_node("MatMul", ["t", "b"], ["y"])]
    x, y = ([helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 96])] for name in "xy")
    model = helper.make_model(helper.make_graph(nodes, "m", x, y, weights), opset_imports=[helper.make_opsetid("", 13)])
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=request.param == "external", location="m.data")
    return tmp_path / "m.onnx"


@pytest.mark.parametrize("as_path", [False, True])
def test_the_cache_leaves_out_the_weights_that_it_will_be_given(core, model_file, as_path, tmp_path):
    options = {"CACHE_DIR": str(tmp_path / "cache"), "CACHE_MODE": "OPTIMIZE_SIZE"}
    are_given = not as_path or model_file.suffix == ".xml"
    for hit in [False, are_given, True]:
        compiled = core.compile_model(model_file if as_path else core.read_model(model_file), "NPU", options)
        assert compiled.get_property("LOADED_FROM_CACHE") == hit
        assert_computes(compiled, model_file)
    (entry,) = (tmp_path / "cache").iterdir()
    assert opennpu.inspect(entry)["weightless"] == are_given


def test_with_a_cache_only_its_mode_decides(core, ir, tmp_path):
    core.import_model(exported(core.compile_model(ir, "NPU", {**WEIGHTLESS, "CACHE_DIR": str(tmp_path)})), "NPU")
    core.import_model(exported(core.compile_model(ir, "NPU", {"CACHE_MODE": "OPTIMIZE_SIZE"})), "NPU")


def test_the_command_line_writes_and_runs_one(model_file, tmp_path):
    blob, virtual = tmp_path / "m.blob", ["--virtual", "lunar-lake"]
    cli("compile", "-m", model_file, "-o", blob, "--weightless", *virtual)
    assert "file with --weights" in cli("run", blob, *virtual, status=2).stderr
    (tmp_path / "junk.onnx").write_text("junk")
    refusal = cli("run", blob, "--weights", tmp_path / "junk.onnx", *virtual, status=2).stderr
    assert "it is no ONNX model" in refusal and len(refusal.splitlines()) <= 4
    assert cli_json("run", blob, *virtual, "--weights", model_file, "--reference", model_file)["matches_cpu"]


@pytest.mark.parametrize(
    ("flags", "config", "status"),
    [
        (["--weightless", "--raw_blob"], "", 1),
        (["--weightless"], "NPU_EXPORT_RAW_BLOB YES", 1),
        (["--raw_blob"], "ENABLE_WEIGHTLESS true", 1),
        (["--raw_blob"], "ENABLE_WEIGHTLESS NO", 0),
    ],
)
def test_no_raw_weightless_blob_is_written(model_file, tmp_path, flags, config, status):
    blob, file = tmp_path / "m.blob", tmp_path / "npu.conf"
    file.write_text(config)
    result = cli("compile", "-m", model_file, "-o", blob, "-c", file, *flags, "--virtual", "lunar-lake", status=status)
    assert ("conflict" in result.stderr) == (not blob.exists()) == bool(status)


def test_every_prefix_and_every_changed_byte_is_refused(machine, saved):
    core, ir = opennpu.core(virtual=machine(execute=False)), saved(models.dense())
    blob = np.frombuffer(exported(core.compile_model(ir, "NPU", WEIGHTLESS)), np.uint8)
    core.import_model(ov.Tensor(blob.copy()), "NPU", weights_of(ir))
    for position in range(blob.size):
        changed = blob.copy()
        changed[position] ^= 1 << position % 8
        for damaged in [changed, blob[:position].copy()]:
            with pytest.raises(RuntimeError, match="INVALID_NATIVE_BINARY"):
                core.import_model(ov.Tensor(damaged), "NPU", weights_of(ir))


def with_constants_in_a_body():
    x, inner = models.parameter([1, 16]), models.parameter([1, 16], name="inner")
    loop = op.loop(op.constant(np.int64(3)).output(0), op.constant(np.array(True)).output(0))
    body = ov.Model([op.constant(np.array(True)), op.add(inner, np.arange(16, dtype=np.float32))], [inner])
    loop.set_function(body)
    loop.set_special_body_ports([-1, 0])
    loop.set_merged_input(inner, x.output(0), body.results[1].output(0))
    result = loop.get_iter_value(body.results[1].output(0), -1)
    loop.validate_and_infer_types()
    return ov.Model([result], [x])


@pytest.mark.parametrize("compiler_type", ["PLUGIN", "DRIVER"])
@pytest.mark.parametrize("form", ["AUTO", "ALL_WEIGHTS_COPY", "NO_WEIGHTS_COPY"])
def test_weights_reach_the_compiler_in_either_form(trace, compiler_type, form):
    core, model = opennpu.core(virtual="lunar-lake+f32"), with_constants_in_a_body()
    options = {"NPU_COMPILER_TYPE": compiler_type, "NPU_MODEL_SERIALIZER_VERSION": form}
    blob = exported(core.compile_model(model, "NPU", options))
    assert trace("compile")[0]["options"]["NPU_MODEL_SERIALIZER_VERSION"] == form.replace("AUTO", "NO_WEIGHTS_COPY")
    assert b"WeightsPointer" not in blob
    assert_same_outputs(core.import_model(blob, "NPU")(random_inputs(model)), on_cpu(model)(random_inputs(model)))


def test_the_drivers_cache_knows_weights_by_their_values_and_not_their_address(trace):
    core, first, second = opennpu.core(virtual="meteor-lake"), np.ones(64, np.float32), np.ones(64, np.float32)

    def compile_with(weights):
        x = models.parameter([64])
        constant = op.constant(weights, shared_memory=True, name="weights")
        model = models.model_of({"y": op.add(x, constant, name="sum")}, [x])
        model.results[0].set_friendly_name("result")
        core.compile_model(model, "NPU")
        return trace("create_graph")[-1]["cache_key"]

    key = compile_with(first)
    assert compile_with(second) == key
    first[0] = 2
    assert compile_with(first) != key


def test_an_address_in_a_file_is_never_followed(core, ir):
    forged = '<rt_info><attribute name="WeightsPointerAttribute" version="0" mp="8" ms="16384" /></rt_info>'
    ir.write_text(ir.read_text().replace('size="16384" />', 'size="16384" />' + forged))
    assert forged in ir.read_text()
    assert_computes(core.compile_model(ir, "NPU"), ir)
