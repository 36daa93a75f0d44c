"""One file for several machines."""

import io

import numpy as np
import openvino as ov
import openvino.opset13 as op
import pytest

import models
import opennpu
from support import (
    ELF_COMPILER,
    WHOLE_MATRIX,
    assert_same_outputs,
    cli,
    cli_json,
    exported,
    intel_trailer,
    on_cpu,
    random_inputs,
)

MODEL = models.layers()
INPUTS = random_inputs(MODEL)
EXPECTED = on_cpu(MODEL)(INPUTS)
CIPHER = [
    lambda plain: b"!" + bytes(byte ^ 0x5A for byte in plain),
    lambda text: bytes(byte ^ 0x5A for byte in text[1:]),
]


@pytest.fixture
def compiled_bundle(saved, tmp_path):
    def write(*flags, platforms="3720,4000", model=MODEL):
        path = tmp_path / "model.bundle"
        cli("compile", "-m", saved(model), "-o", path, "--virtual", "lunar-lake", "--platform", platforms, *flags)
        return path

    return write


def member_taken(profile, path, **options):
    core = opennpu.core(virtual=profile)
    core.set_property({"CACHE_DIR": options.pop("CACHE_DIR", "")})
    compiled = core.import_model(path.read_bytes(), "NPU", options)
    assert_same_outputs(compiled(INPUTS), EXPECTED)
    assert "OPENNPU_BUNDLE_MEMBER" in compiled.get_property("SUPPORTED_PROPERTIES")
    return compiled.get_property("OPENNPU_BUNDLE_MEMBER")


@pytest.mark.parametrize("flags", [["--bundle"], ["--bundle", "--portable", "--weightless"]], ids=["plain", "portable"])
def test_check_agrees_with_the_import_on_every_machine(compiled_bundle, flags):
    path, taken = compiled_bundle(*flags), set()
    for profile in opennpu.profiles(releases=True):
        verdict = opennpu.check(path, profile)
        taken.add(verdict.member)
        if verdict:
            assert member_taken(profile, path) == verdict.member, profile
            continue
        with pytest.raises(
            RuntimeError, match=r"(?s)INVALID_NATIVE_BINARY.*member 0: .*member 1: |member 1: .*member 0: "
        ):
            member_taken(profile, path)
    members = {member["requirements"] for member in opennpu.inspect(path)["members"]}
    assert taken == {*members, "portable" if "--portable" in flags else None}


def test_the_best_member_is_taken_and_the_next_if_the_driver_refuses_it(core, machine, tmp_path):
    for tiles in [2, 6, 4]:
        (tmp_path / f"{tiles}.blob").write_bytes(exported(core.compile_model(MODEL, "NPU", {"NPU_TILES": tiles})))
    path = tmp_path / "model.bundle"
    for _ in range(2):  # The second finds the first in the folder.
        assert len(cli_json("bundle", tmp_path, "-o", path)["members"]) == 3
    assert ";t=6;" in member_taken("lunar-lake", path)
    assert ";t=4;" in member_taken(machine(tiles=5), path)
    assert "member 1" in cli("check", path, "--profile", machine(tiles=5)).stdout

    six = (tmp_path / "6.blob").read_bytes()[: opennpu.inspect(tmp_path / "6.blob")["payload_size"]]
    (tmp_path / "liar.blob").write_bytes(intel_trailer(six, descriptor="compiler=8.5;npu=4000;t=5;virtual=1"))
    opennpu.bundle([path, tmp_path / "liar.blob"], path, assume_same_model=True)
    assert ";t=5;" in opennpu.check(path, machine(tiles=5)).member
    assert ";t=4;" in member_taken(machine(tiles=5), path)


def test_only_one_member_is_read(core, compiled_bundle):
    path = compiled_bundle("--portable")
    data = bytearray(path.read_bytes())
    data[10_000] ^= 1  # In the member for 3720.
    data[-100] ^= 1  # In the model.
    path.write_bytes(data)
    assert "npu=4000" in member_taken("lunar-lake", path)
    assert cli_json("inspect", path, "--verify", status=1)["checksum"] == "mismatch"
    assert not opennpu.check(path, "lunar-lake", verify=True)
    with pytest.raises(RuntimeError, match=r"(?s)member 0: The blob is damaged.*the portable model: .*checksum"):
        member_taken("meteor-lake", path)


def test_a_stream_and_a_tensor_both_serve(core, compiled_bundle):
    path = compiled_bundle("--portable", "--weightless")
    for source in [io.BytesIO(path.read_bytes()), ov.Tensor(np.fromfile(path, np.uint8))]:
        compiled = core.import_model(source, "NPU", {"NPU_DEFER_WEIGHTS_LOAD": True})
        del source
        assert_same_outputs(compiled(INPUTS), EXPECTED)
    assert cli_json("run", path, "--virtual", "wildcat-lake")["bundle_member"] == "portable"


def test_the_weights_are_stored_once(compiled_bundle):
    model = models.dense([1, 1 << 17])
    path = compiled_bundle("--portable", "--weightless", platforms="3720,4000,5010,5020", model=model)
    assert path.stat().st_size < 1.05 * (1 << 17) * 8 * 4
    assert opennpu.check(path, "lunar-lake").notes == []


def test_the_portable_model_is_compiled_with_its_options_and_cached(compiled_bundle, trace, tmp_path):
    (tmp_path / "c.conf").write_text("NPU_TILES 2\nNPU_QDQ_OPTIMIZATION YES\nPERFORMANCE_HINT THROUGHPUT")
    path, cache = compiled_bundle("--portable", "-c", tmp_path / "c.conf", platforms="4000"), tmp_path / "cache"
    for profile, expected in [
        ("panther-lake", {"NPU_TILES": "2", "NPU_QDQ_OPTIMIZATION": "YES"}),
        ("wildcat-lake", {"NPU_QDQ_OPTIMIZATION": "YES"}),
        ("meteor-lake@1.13.0", {"NPU_TILES": "2"}),
    ]:
        before = len(trace("compile"))
        for device in [[], ["NPU"]]:
            core = opennpu.core(virtual=profile)
            core.set_property(*device, {"CACHE_DIR": str(cache)})
            compiled = core.import_model(path.read_bytes(), "NPU")
            assert_same_outputs(compiled(INPUTS), EXPECTED)
        ((options,),) = [[each["options"] for each in trace("compile")[before:]]]
        assert {key: options[key] for key in ["NPU_TILES", "NPU_QDQ_OPTIMIZATION"] if key in options} == expected
        assert options["PERFORMANCE_HINT"] == "THROUGHPUT"
        assert compiled.get_property("LOADED_FROM_CACHE")
        assert compiled.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS") > 1
    member_taken("panther-lake", path, CACHE_DIR=str(cache), PERFORMANCE_HINT="LATENCY")
    assert len(cli_json("cache", cache)["entries"]) == 4
    for entry in cache.iterdir():
        entry.write_bytes(entry.read_bytes()[:5000])
    assert member_taken("panther-lake", path, CACHE_DIR=str(cache)) == "portable"


@pytest.mark.parametrize("profile", ["wildcat-lake", "meteor-lake@1.2.0"])
def test_the_fallback_takes_the_options_that_an_import_takes(compiled_bundle, profile):
    options = {"NPU_TILES": 2, "NPU_QDQ_OPTIMIZATION": True, "NPU_TURBO": True}
    assert member_taken(profile, compiled_bundle("--portable", platforms="4000"), **options) == "portable"


def test_of_equal_members_the_last_is_taken(core, compiled_bundle, tmp_path):
    path, blob = compiled_bundle("--bundle"), tmp_path / "new.blob"
    blob.write_bytes(exported(core.compile_model(MODEL, "NPU", {"NPU_QDQ_OPTIMIZATION": True})))
    opennpu.bundle([path, blob], path)
    assert exported(core.import_model(path.read_bytes(), "NPU")) == blob.read_bytes()


def test_a_batch_that_the_plugin_runs_stays_so(compiled_bundle):
    model = models.dense([ov.Dimension(1, 8), 16], "NC")
    path = compiled_bundle("--portable", "-shape", "[1..8,16]", model=model)
    compiled, x = opennpu.core(virtual="panther-lake").import_model(path.read_bytes(), "NPU"), np.ones((3, 16), "f")
    assert_same_outputs(compiled(x), on_cpu(model)(x))


@pytest.mark.parametrize("flags", [[], ["--weightless"]])
def test_encryption_covers_every_member_and_the_model(compiled_bundle, flags, tmp_path):
    path = compiled_bundle("--portable", *flags)
    weight = next(node for node in MODEL.get_ops() if node.get_type_name() == "Constant").data
    weight = (weight.T if flags else weight).tobytes()[:64]
    assert weight in path.read_bytes()
    opennpu.bundle(path, path, encrypt=CIPHER[0])
    options = {"CACHE_ENCRYPTION_CALLBACKS": CIPHER, "CACHE_DIR": str(tmp_path / "cache")}
    assert "npu=4000" in member_taken("lunar-lake", path, **options)
    for profile in ["panther-lake", "meteor-lake@1.2.0"]:
        assert member_taken(profile, path, **options) == "portable"
    with pytest.raises(opennpu.Error, match="are encrypted"):
        opennpu.extract(path, "portable", tmp_path / "out.xml")
    with pytest.raises(opennpu.Error, match="would keep its old key"):
        opennpu.bundle(path, path, encrypt=bytes)
    first, second = (tmp_path / "cache").iterdir()
    for file in [path, first, second]:
        assert not any(secret in file.read_bytes() for secret in [weight, b"MatMul"])
    assert opennpu.check(path, "meteor-lake", verify=True)
    with pytest.raises(RuntimeError, match="pass CACHE_ENCRYPTION_CALLBACKS"):
        member_taken("lunar-lake", path)
    with pytest.raises(RuntimeError, match="key"):
        member_taken("lunar-lake", path, CACHE_ENCRYPTION_CALLBACKS=[bytes, bytes])


def test_no_file_is_lost_that_was_not_named(compiled_bundle, tmp_path):
    path = compiled_bundle("--portable", "--weightless")
    before = path.read_bytes()
    (tmp_path / "mine.bin").write_bytes(b"mine")
    for member, name in [(0, "mine.blob"), ("portable", "mine.xml")]:
        with pytest.raises(opennpu.Error, match="that name is not free"):
            opennpu.extract(path, member, tmp_path / name)
    opennpu.extract(path, 0, tmp_path / "other.blob")
    assert "would be overwritten" in cli("bundle", tmp_path, "-o", path, status=2).stderr
    assert ((tmp_path / "mine.bin").read_bytes(), path.read_bytes()) == (b"mine", before)


@pytest.mark.parametrize("spelling", ["model.bundle", "./model.bundle"])
def test_an_output_that_is_named_and_found_is_added_once(core, compiled_bundle, tmp_path, spelling):
    path = compiled_bundle("--portable")
    (tmp_path / "six.blob").write_bytes(exported(core.compile_model(MODEL, "NPU", {"NPU_TILES": 6})))
    assert len(cli_json("bundle", tmp_path, f"{tmp_path}/{spelling}", "-o", path)["members"]) == 3


def test_encryption_writes_no_rebuilt_descriptor_into_the_metadata(saved, tmp_path):
    path, real = tmp_path / "model.bundle", {"OPENNPU_COMPILER_LIBRARY": ELF_COMPILER}
    cli("compile", "-m", saved(MODEL), "--platform", "4000", "-o", path, "--bundle", env=real)
    opennpu.bundle(path, path, encrypt=CIPHER[0])
    assert "rebuilt" in opennpu.check(path, "lunar-lake", verify=True).member
    opennpu.extract(path, 0, tmp_path / "one.blob")
    assert b"rebuilt" not in (tmp_path / "one.blob").read_bytes()


def test_a_bundle_in_the_folder_is_replaced_only_if_each_member_is(core, compiled_bundle, tmp_path):
    path = compiled_bundle("--bundle")
    before = path.read_bytes()
    for platform, turbo, status in [("3720", False, 2), ("4000", True, 2), ("4000", False, 0)]:
        assert path.read_bytes() == before
        blob = exported(core.compile_model(MODEL, "NPU", {"NPU_PLATFORM": platform, "NPU_TURBO": turbo}))
        (tmp_path / f"{platform}.blob").write_bytes(blob)
        cli("bundle", tmp_path, "-o", path, status=status)
    assert len(opennpu.inspect(path)["members"]) == 2


def test_members_whose_layouts_differ_are_refused(saved, tmp_path):
    model = saved(models.add_one([1, 3, 3, 3]))
    for layout in ["NCHW", "NHWC"]:
        output = tmp_path / f"{layout}.blob"
        cli("compile", "-m", model, "-iml", "NCHW", "-il", layout, "-o", output, "--virtual", "lunar-lake")
    assert "its layouts are [N,H,W,C]" in cli("bundle", tmp_path, "-o", tmp_path / "all", status=2).stderr


def test_a_model_whose_only_constant_is_empty(compiled_bundle):
    x = models.parameter([1, 4])
    model = ov.Model([op.reduce_sum(x, np.zeros(0, np.int64), True)], [x])
    path = compiled_bundle("--portable", model=model, platforms="4000")
    for profile in ["lunar-lake", "meteor-lake"]:
        compiled = opennpu.core(virtual=profile).import_model(path.read_bytes(), "NPU")
        assert compiled(np.float32([[1, 2, 3, 4]]))[0].tolist() == [[1, 2, 3, 4]]


def test_a_cipher_that_fails_writes_nothing(compiled_bundle, tmp_path):
    with pytest.raises(ZeroDivisionError):
        opennpu.bundle(compiled_bundle("--bundle"), tmp_path / "out", encrypt=lambda _: 1 / 0)
    assert not (tmp_path / "out").exists()


def test_intels_plugin_refuses_a_bundle_and_takes_a_member(intel, compiled_bundle, tmp_path):
    path = compiled_bundle("--portable", "--weightless")
    with pytest.raises(RuntimeError):
        intel.import_model(path.read_bytes(), "NPU")
    assert "one.bin" in cli("bundle", path, "--extract", "1", "-o", tmp_path / "one.blob").stderr
    blob = (tmp_path / "one.blob").read_bytes()
    assert_same_outputs(intel.import_model(blob, "NPU", {"WEIGHTS_PATH": str(tmp_path / "one.bin")})(INPUTS), EXPECTED)
    assert "it has 0 to 1, and portable" in cli("bundle", path, "--extract", "2", "-o", tmp_path / "x", status=2).stderr

    opennpu.extract(path, "portable", tmp_path / "one.xml")
    assert_same_outputs(on_cpu(tmp_path / "one.xml")(INPUTS), EXPECTED)
    with pytest.raises(opennpu.Error, match="its weights are not the portable model's"):
        opennpu.bundle([path, tmp_path / "one.blob"], path)

    (tmp_path / "intels.blob").write_bytes(exported(intel.compile_model(MODEL, "NPU", {"NPU_TILES": 6})))
    opennpu.bundle([path, tmp_path / "intels.blob"], path, assume_same_model=True)
    assert ";t=6;" in member_taken("lunar-lake", path)
    opennpu.extract(path, 2, tmp_path / "back.blob")
    assert (tmp_path / "back.blob").read_bytes() == (tmp_path / "intels.blob").read_bytes()


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        (models.dense(), {}, r"its ports are x f32 \[1,16\]"),
        (MODEL, {"NPU_EXPORT_RAW_BLOB": True}, "raw, or cut short"),
        (MODEL, {"CACHE_ENCRYPTION_CALLBACKS": CIPHER}, "only some of its parts are encrypted"),
    ],
)
def test_what_does_not_belong_is_refused(core, compiled_bundle, tmp_path, model, options, words):
    path = compiled_bundle("--bundle")
    before = path.read_bytes()
    (tmp_path / "other.blob").write_bytes(exported(core.compile_model(model, "NPU", options)))
    with pytest.raises(opennpu.Error, match=words):
        opennpu.bundle([path, tmp_path / "other.blob"], path)
    assert path.read_bytes() == before


def test_a_virtual_npu_names_the_real_member_and_computes_from_the_model(saved, tmp_path):
    path, real = tmp_path / "model.bundle", {"OPENNPU_COMPILER_LIBRARY": ELF_COMPILER}
    words = ["compile", "-m", saved(MODEL), "--platform", "4000", "-o", path]
    cli(*words, "--portable", env=real)
    assert member_taken("lunar-lake", path) == opennpu.inspect(path)["members"][0]["requirements"]
    assert "virtual" not in member_taken("lunar-lake", path)
    assert member_taken("meteor-lake", path) == "portable"
    cli(*words, "--bundle", env=real)
    with pytest.raises(RuntimeError, match=r"(?s)real hardware.*--portable"):
        member_taken("lunar-lake", path)


def test_every_prefix_and_every_changed_byte_is_refused_or_changes_nothing(machine, compiled_bundle):
    """An import that is accepted must have read the same member, which its export shows."""
    core = opennpu.core(virtual=machine(execute=False, compiler=None, plugin_compiler=None))
    whole = np.fromfile(compiled_bundle("--portable", "--weightless", platforms="4000", model=models.dense()), np.uint8)
    weights = next(node for node in models.dense().get_ops() if node.get_type_name() == "Constant").data.T.tobytes()
    sound, accepted = exported(core.import_model(ov.Tensor(whole), "NPU")), set()
    for position in range(0, whole.size, 1 if WHOLE_MATRIX else 7):
        with pytest.raises(RuntimeError, match="INVALID_NATIVE_BINARY"):
            core.import_model(ov.Tensor(whole[:position].copy()), "NPU")
        changed = whole.copy()
        changed[position] ^= 1 << position % 8
        try:
            compiled = core.import_model(ov.Tensor(changed), "NPU")
        except RuntimeError:
            continue
        assert exported(compiled) == sound
        accepted.add(position)
    start = whole.tobytes().index(weights)
    assert accepted
    assert accepted.isdisjoint(range(start, start + len(weights)))
