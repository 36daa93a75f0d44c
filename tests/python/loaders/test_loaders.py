"""What the loaders do beyond the shared cases: reports, lifetimes, options, and split models in an application."""

import gc
import pickle
import re
import shutil
import struct
import sys
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset15 as op
import pytest
from xxhash import xxh3_64_intdigest as checksum

import models
import opennpu
from bundle_cases import KEY, Member, bundle_of, halves_of, resealed, with_any_size
from case_runner import assert_outcome, cipher, config_of, run_python_loader, turns_of
from cpp_loader import CppLoader, array_of
from split_cases import SPLIT
from support import KINDEST, ROOT, exported, intel_trailer, ports_of, python, run

UNDER_INTEL = "import sys, opennpu; core = opennpu.core(sys.argv[1], 'intel'); "


def is_mapped(path, process="self"):
    return str(path) in Path(f"/proc/{process}/maps").read_text()


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=0.02)


def test_importing_the_package_does_not_import_openvino():
    python("import sys, opennpu; assert 'openvino' not in sys.modules; opennpu.load; assert 'openvino' in sys.modules")


def test_the_python_file_works_where_it_is_copied(cases, folder, tmp_path):
    shutil.copy(ROOT / "python/opennpu/loader.py", tmp_path / "npu_loader.py")
    code = "import sys; sys.modules['opennpu'] = None; import openvino, npu_loader; "
    code += "print(npu_loader.load(openvino.Core(), sys.argv[1]).report.member)"
    under = [sys.executable, "-m", "opennpu", "exec", "--virtual", "meteor-lake", "--plugin", "intel", "--"]
    assert run(*under, sys.executable, "-c", code, folder / cases["weightless"].file, cwd=tmp_path).stdout == "0\n"


def test_both_loaders_report_in_the_same_words(intel, cpp, cases, folder):
    for name in ["most tiles", "portable", "every member damaged", "blob of Intel", "unknown requirement"]:
        assert cpp.load(cases[name], folder)["text"] == str(opennpu.load(intel, folder / cases[name].file).report)
    with pytest.raises(opennpu.LoadError) as caught:
        opennpu.load(intel, folder / cases["none fits"].file)
    assert cpp.load(cases["none fits"], folder)["text"] == str(pickle.loads(pickle.dumps(caught.value)))
    assert str(caught.value).splitlines() == [
        "No member of the bundle runs on this NPU.",
        "Detail: member 1: It does not fit this NPU: it needs 7 tiles; found 6.",
        "  member 0: It does not fit this NPU: it needs platform 3720; found 4000.",
        "Hint: compile the model with NPU_TILES=6. Or make the bundle with --portable.",
    ]


@pytest.mark.parametrize(
    ("name", "summary", "detail"),
    [
        ("no shape chosen", "The bundle has several shapes, and none was chosen.", "it has [1,8] and [1,16]."),
        ("other shape", 'The bundle has no shape "[1,9]".', "it has [1,8] and [1,16]."),
        ("unclosed shape", 'The shapes "x[1,16" were refused.', "a bracket is missing."),
        ("not the only shape", 'The bundle has no shape "1x16".', "it has [1,8]."),
        ("not the only portable shape", 'The bundle has no shape "1x16".', "it has [1,8]."),
        (
            "ambiguous shape",
            'The bundle has more than one shape "y[0..4,2..,?]".',
            "it has x[1,8],y[0..4,2..,?] and x[1,16],y[0..4,2..,?].",
        ),
    ],
)
def test_a_shape_is_refused_in_the_plugins_words(core, intel, cpp, cases, folder, name, summary, detail):
    path, config = folder / cases[name].file, config_of(cases[name], folder)
    words = f"{summary}\nDetail: {detail}\n"
    with pytest.raises(opennpu.LoadError, match=re.escape(words)) as caught:
        opennpu.load(intel, path, config)
    assert cpp.load(cases[name], folder)["text"] == str(caught.value)
    with pytest.raises(RuntimeError, match=re.escape(words)):
        core.import_model(path.read_bytes(), "NPU", config)


def test_the_cores_shape_counts_unless_the_call_has_one(cases, folder, tmp_path):
    core = opennpu.core(virtual=KINDEST)
    core.set_property("NPU", {"OPENNPU_SHAPE": "1x16"})
    with CppLoader(KINDEST, "opennpu", tmp_path) as cpp:
        assert cpp.ask("property", "OPENNPU_SHAPE", "1x16") is None
        for name, shape in [
            ("second shape", None),
            ("portable of the second shape", None),
            ("not the only portable shape", None),
            ("blob ignores the shape", None),
            ("first shape", "1x8"),
            ("portable of the first shape", "1x8"),
            ("only portable shape", "1x8"),
        ]:
            case = replace(cases[name], shape=shape)
            assert_outcome(run_python_loader(opennpu, core, case, folder), case, folder)
            assert_outcome(cpp.run(case, folder), case, folder)


def test_the_report_has_what_inspect_shows(intel, cases, folder):
    path = folder / cases["weightless"].file
    report, inspected = opennpu.load(intel, path).report, opennpu.inspect(path)
    assert report.fingerprint == inspected["fingerprint"] is not None
    assert report.requirements == inspected["members"][1]["requirements"]


def test_a_file_that_cannot_be_read(intel, cpp, tmp_path):
    for path in [tmp_path / "missing", tmp_path]:
        with pytest.raises(opennpu.LoadError) as caught:
            opennpu.load(intel, path)
        assert caught.value.kind == cpp.ask("load", path)["error"] == "unreadable"


def test_no_npu(cases, folder, machine, tmp_path):
    profile, path = machine(driver=None), folder / cases["portable"].file
    with pytest.raises(opennpu.LoadError) as caught:
        opennpu.load(opennpu.core(virtual=profile), path)
    with CppLoader(profile, "intel", tmp_path) as cpp:
        assert caught.value.kind == cpp.ask("load", path)["error"] == "no-device"


def test_a_lost_device_is_not_hidden_by_the_next_member(cases, folder, machine, tmp_path):
    """Intel's plugin keeps its lost context, so each later import fails. A compile hides that until its first use."""
    profile = machine(faults={"device_lost_at": 1})
    paths = [folder / cases[name].file for name in ["damage elsewhere", "portable"]]
    code = """
import pytest
pytest.raises(RuntimeError, opennpu.load(core, sys.argv[2]))
print(*(pytest.raises(opennpu.LoadError, opennpu.load, core, path).value.kind for path in sys.argv[2:]))"""
    assert python(UNDER_INTEL + code, profile, *paths).stdout == "device-lost refused\n"
    with CppLoader(profile, "intel", tmp_path) as cpp:
        cpp.ask("load", paths[0])
        assert "DEVICE_LOST" in cpp.ask("infer")["text"]
        assert [cpp.ask("load", path)["error"] for path in paths] == ["device-lost", "refused"]


@pytest.mark.parametrize("name", ["one for each platform", "weightless", "portable"])
def test_a_queue_keeps_the_mapping_and_the_file_stays_as_it_was(intel, cases, folder, tmp_path, name):
    path = Path(shutil.copy(folder / cases[name].file, tmp_path))
    ((inputs, (expected,)),) = turns_of(cases[name], folder)
    queue = ov.AsyncInferQueue(opennpu.load(intel, path, {"NPU_DEFER_WEIGHTS_LOAD": True}), 1)
    gc.collect()
    assert is_mapped(path)
    queue.start_async(inputs)
    queue.wait_all()
    assert_close(queue[0].get_output_tensor().data, expected)
    del queue
    assert not is_mapped(path)
    assert path.read_bytes() == (folder / cases[name].file).read_bytes()


def test_in_cpp_the_mapping_lasts_as_long_as_openvinos_own_objects(cpp, cases, folder):
    case = cases["one for each platform"]
    (((values,), (expected,)),) = turns_of(case, folder)
    cpp.load(case, folder)
    assert is_mapped(folder / case.file, cpp.process.pid)
    cpp.ask("release")
    assert_close(array_of(cpp.ask("plain", folder / case.file, *cpp.words_for(values))), expected)
    assert not is_mapped(folder / case.file, cpp.process.pid)
    assert "keep it as an opennpu::LoadedModel" in cpp.ask("plain", folder / cases["split"].file)["text"]


def test_the_portable_model_gets_its_options_unless_the_application_sets_them(cases, folder, trace, tmp_path):
    path, key = folder / cases["portable"].file, "NPU_QDQ_OPTIMIZATION"
    code = f"opennpu.load(core, sys.argv[2]); opennpu.load(core, sys.argv[2], {{'{key}': 'NO', 'OPENNPU_SPLIT': 1}})"
    python(UNDER_INTEL + code, "lunar-lake", path)
    with CppLoader("lunar-lake", "intel", tmp_path) as cpp:
        assert "without NPU_TILES=9" in cpp.ask("load", path)["text"]
        cpp.ask("load", path, key, "NO", "OPENNPU_SPLIT", "YES")
    assert [each["options"][key] for each in trace("compile")] == ["YES", "NO"] * 2


def test_no_cache_gets_what_was_encrypted(intel, cpp, cases, folder, tmp_path):
    for name, entries in [("encrypted portable", 0), ("split and encrypted", 0), ("portable", 1)]:
        path = folder / cases[name].file
        opennpu.load(intel, path, {"CACHE_DIR": str(tmp_path / "py"), "CACHE_ENCRYPTION_CALLBACKS": cipher(KEY)})
        assert not cpp.ask("load", path, "CACHE_DIR", tmp_path / "cpp", "KEY", KEY)["error"]
        assert [len(list(tmp_path.glob(f"{each}/*.blob"))) for each in ("py", "cpp")] == [entries] * 2


def test_a_callback_that_fails_is_named(intel, cases, folder):
    with pytest.raises(opennpu.LoadError, match="raised ZeroDivisionError"):
        opennpu.load(intel, folder / cases["encrypted"].file, {"CACHE_ENCRYPTION_CALLBACKS": [None, lambda _: 1 / 0]})


def test_weights_in_a_model_are_taken_with_a_note(intel, cases, folder):
    case = cases["weightless blob"]
    model = opennpu.load(intel, folder / case.file, {"MODEL_PTR": intel.read_model(folder / "affine.xml")})
    ((inputs, (expected,)),) = turns_of(case, folder)
    assert_close(model(inputs)[0], expected)
    assert "not verified" in model.report.notes[0]


def test_the_weights_of_a_real_init_graph_are_compared(intel, cpp, cases, folder, tmp_path):
    """This ELF file lists the one input of the virtual init graph. No driver runs it, but that is found later."""
    weights, path = (folder / "affine.bin").read_bytes(), tmp_path / "real.blob"
    record = struct.pack("<72x8I256s8xII8x", 8, 256, *[0] * 6, b"vpux_ow_0", 2, 2)
    chain = [struct.pack("<4Q", 96, following, 1, 384) for following in (32, 64, 0)]
    section = struct.pack("<4xI16xQQ24x", 0x8AAAAAAA, 128, 96 + 384)
    elf = struct.pack("<4s36xQ10xHH2x", b"\x7fELF", 64, 64, 1) + section + b"".join(chain) + record
    payload, trailer = halves_of((folder / cases["weightless blob"].file).read_bytes())
    count, init_size = struct.unpack_from("<QQ", trailer, 10)
    assert count == 1
    assert struct.pack("<Q", checksum(struct.pack("<QQ", 0, checksum(weights[: 8 * 256 * 4])))) in trailer
    path.write_bytes(resealed(elf.ljust(len(payload) - init_size, b"\0") + elf.ljust(init_size, b"\0"), trailer))
    for name, kind in [("outside.bin", "wrong-weights"), ("affine.bin", "refused")]:
        with pytest.raises(opennpu.LoadError) as caught:
            opennpu.load(intel, path, {"WEIGHTS_PATH": folder / name})
        assert caught.value.kind == cpp.ask("load", path, "WEIGHTS_PATH", folder / name)["error"] == kind


def test_stored_blobs_and_each_version_of_metadata_load(intel, cpp, cases, folder, tmp_path):
    formats = ROOT / "tests/formats"
    paths = [formats / f"{name}.blob" for name in ["block-1-payload-1", "block-2", "block-4-split-1", "payload-2"]]
    for minor in range(8):
        paths.append(tmp_path / f"{minor}.blob")
        paths[-1].write_bytes(intel_trailer(halves_of((folder / cases["blob"].file).read_bytes())[0], minor=minor))
    for path in paths:
        assert opennpu.load(intel, path).report.member == cpp.ask("load", path)["member"] == 0, path
    assert opennpu.load(intel, formats / "bundle-1.bundle")(np.ones((1, 64), np.float32))[0].tolist() == [[2] * 64]


def test_a_split_model_has_the_models_own_ports(intel, cases, folder):
    model = opennpu.load(intel, folder / cases["split of any size"].file)
    assert ports_of(model) == ports_of(with_any_size())
    assert str(model.input("x").node.get_layout()) == "[N,C,H,W]"
    (values,), (expected, *_) = turns_of(cases["split of any size"], folder)[0]
    for inputs in [values, [values], {"x": values}, {model.input(): ov.Tensor(values)}, values.astype(np.float64)]:
        results = model(inputs)
        for key in [0, "y", model.output("y")]:
            assert_close(results[key], expected)
    with pytest.raises(RuntimeError):
        model(values[0])


def test_a_split_request_reads_and_writes_the_applications_tensors(intel, cases, folder):
    model = opennpu.load(intel, folder / cases["split"].file)
    (((values,), (expected,)),), request = turns_of(cases["split"], folder), model.create_infer_request()
    frame, result = np.zeros((1, 1, 70, 70), np.float32), np.zeros((1, 1, 64, 64), np.float32)
    frame[..., 2:66, 2:66] = values
    whole = ov.Tensor(frame, shared_memory=True)
    request.set_tensor("x", ov.Tensor(whole, [0, 0, 2, 2], [1, 1, 66, 66]))
    request.set_tensor(model.output(), ov.Tensor(result, shared_memory=True))
    del model
    request.infer()
    assert_close(result, expected)
    assert request.get_tensor("y").data.ctypes.data == result.ctypes.data


def test_a_split_request_has_the_states_of_all_steps_to_itself(intel, cpp, cases, folder):
    case = cases["split with states"]
    model, ((inputs, (first,)), (_, (second,))) = opennpu.load(intel, folder / case.file), turns_of(case, folder)
    one, other = model.create_infer_request(), model.create_infer_request()
    one.infer(inputs)
    assert_close(other.infer(inputs)[0], first)
    states = {state.name: state for state in one.query_state()}
    states["outside"].state = ov.Tensor(states["outside"].state.data + 5)
    assert_close(one.infer(inputs)[0], second + 5)
    one.reset_state()
    assert_close(one.infer(inputs)[0], first)

    cpp.run(case, folder)
    assert cpp.ask("states") == list(states) == ["inside", "outside"]
    cpp.ask("reset")
    assert_close(cpp.infer(inputs, "async", 2)[0], second)


def test_a_split_request_runs_on_another_thread_and_may_be_started_by_its_callback(intel, cases, folder):
    case = cases["split with states"]
    request, turns = opennpu.load(intel, folder / case.file).create_infer_request(), turns_of(case, folder)
    seen, done = [], threading.Event()

    def note(turn):
        seen.append((threading.get_ident(), request.results["y"]))
        request.start_async(userdata=1) if turn == 0 else done.set()

    request.set_callback(note, 0)
    request.start_async(turns[0][0])
    assert done.wait(60)
    assert request.wait_for(60_000)
    for (thread, actual), (_, (expected,)) in zip(seen, turns, strict=True):
        assert thread != threading.get_ident()
        assert_close(actual, expected)


def test_an_asynchronous_failure_is_raised_by_wait(intel, cpp, cases, folder):
    case = cases["split with wide types"]
    request = opennpu.load(intel, folder / case.file).create_infer_request()
    request.start_async(turns_of(case, folder)[2][0])
    with pytest.raises(opennpu.LoadError, match="input 0 has the value 2147483648"):
        request.wait()
    assert_outcome(cpp.run(case, folder, "async", 1), case, folder)


def test_a_split_converts_bf16_and_a_high_rank_as_the_plugin_does(intel, cpp, tmp_path):
    shape, path, ours = [2, 1, 3, 1, 2, 4], tmp_path / "split.bundle", opennpu.core(virtual="lunar-lake+f32")
    compiled = ours.compile_model(models.applied(lambda x: op.multiply(x, x), [shape, ov.Type.bf16]), "NPU", SPLIT)
    path.write_bytes(bundle_of(Member(compiled.get_property("RUNTIME_REQUIREMENTS"), exported(compiled))))
    given = ov.Tensor(ov.Type.bf16, shape)
    given.data.view(np.uint16)[...] = np.arange(0x3F01, 0x3F31).reshape(shape)
    expected = compiled([given])[0].tobytes()
    assert opennpu.load(intel, path)([given])[0].tobytes() == expected
    cpp.ask("load", path)
    assert cpp.infer([given.data])[0].tobytes() == expected
