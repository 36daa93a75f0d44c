"""`check` passes nothing that it has not judged."""

import numpy as np
import openvino.opset13 as op
import pytest

import models
import opennpu
from models import affine
from support import cli, cli_json, exported, flip

MIB = 1 << 20


def heavy():
    x = models.parameter([1, 1024])
    return models.model_of({"y": op.matmul(x, np.ones((1024, 1024), np.float32), False, True)}, [x], "heavy")


@pytest.mark.parametrize("limit", [lambda size: {"memory": size}, lambda size: {"faults": {"memory_limit": size}}])
@pytest.mark.parametrize(
    ("model", "flags"),
    [(heavy, []), (heavy, ["--weightless"]), (heavy, ["--portable"]), (lambda: models.add_one([512, 1024]), [])],
    ids=["weights", "weightless", "bundle", "tensors"],
)
def test_memory_counts(saved, machine, tmp_path, model, flags, limit):
    file, blob = saved(model()), tmp_path / "m.blob"
    cli("compile", "-m", file, *flags, "--virtual", "lunar-lake", "-o", blob)
    small, large = machine(**limit(3 * MIB)), machine(**limit(32 * MIB))
    assert [reason.requirement for reason in opennpu.check(blob, small).reasons] == ["memory"]
    assert "OUT_OF_DEVICE_MEMORY" in cli("run", blob, "--weights", file, "--virtual", small, status=2).stderr
    assert opennpu.check(blob, large)
    cli("run", blob, "--weights", file, "--virtual", large)


@pytest.mark.parametrize("other", [lambda: affine(2), lambda: affine(shape=(2, 256))], ids=["weights", "shape"])
def test_each_model_of_a_folder_is_judged_by_itself(core, tmp_path, other):
    def write(name, model, platform):
        (tmp_path / name).write_bytes(exported(core.compile_model(model, "NPU", {"NPU_PLATFORM": platform})))

    (
        write("a.3720.blob", affine(), "3720"),
        write("a.4000.blob", affine(), "4000"),
        write("b.4000.blob", other(), "4000"),
    )
    machines = ["--profile", "meteor-lake,lunar-lake"]
    report = cli_json("check", tmp_path, *machines, status=1)
    assert [[each["best"] is not None for each in model["machines"]] for model in report["models"]] == [
        [True, True],
        [False, True],
    ]
    assert [each["best"] for each in report["machines"]] == [None, str(tmp_path / "a.4000.blob")]
    printed = cli("check", tmp_path, *machines, status=1).stdout
    assert "b.4000.blob on meteor-lake" in printed
    assert "a.4000.blob on meteor-lake" not in printed
    write("b.3720.blob", other(), "3720")
    cli("check", tmp_path, *machines)


@pytest.fixture
def portable(saved, tmp_path):
    def write(model):
        cli("compile", "-m", saved(model), "--portable", "--virtual", "panther-lake", "-o", tmp_path / "m.bundle")
        return tmp_path / "m.bundle"

    return write


def test_a_portable_model_is_judged_by_each_machines_compiler(portable, machine):
    bundle = portable(models.applied(op.is_nan, [[1, 16]]))  # Compilers have it from 7.27 on.
    for profile, is_taken in [
        ("lunar-lake", True),
        ("lunar-lake@1.13.0", False),
        ("lunar-lake@1.13.0+lenient", True),
        (machine(faults={"refused_operations": ["IsNaN"]}), False),
        (machine("panther-lake", hardware=True, faults={"compile_error": "IsNaN"}), False),
    ]:
        result = opennpu.check(bundle, profile)
        assert (result.verdict, result.member) == (("SUPPORTED", "portable") if is_taken else ("UNSUPPORTED", None))
        assert is_taken or "IsNaN" in result.reasons[0]
    assert "IsNaN" in cli("run", bundle, "--virtual", "lunar-lake@1.13.0", status=2).stderr


def test_a_portable_model_that_cannot_be_tried_is_not_judged(portable, tmp_path):
    bundle = portable(models.dense())
    opennpu.bundle(bundle, tmp_path / "secret.bundle", encrypt=flip)
    for file, env in [(tmp_path / "secret.bundle", {}), (bundle, {"OPENNPU_OPENVINO": tmp_path})]:
        report = cli_json("check", file, "--profile", "panther-lake,lunar-lake", env=env, status=1)
        assert [result["verdict"] for result in report["blobs"][0]["results"]] == ["SUPPORTED", "NOT_APPLICABLE"]


def test_profiles_come_as_all_and_with_commas(blob_file):
    report = cli_json("check", blob_file(), "--profile", "all+f32, lunar-lake@1.13.0", status=1)
    assert [each["name"] for each in report["machines"]] == [
        *(f"{name}+f32" for name in opennpu.profiles()),
        "lunar-lake@1.13.0",
    ]


@pytest.mark.parametrize(("platform", "most"), [("3720", 2), ("5010", 3), ("5020", 1)])
@pytest.mark.parametrize("stated", [{}, {"NPU_MAX_TILES": 6}])
def test_more_tiles_than_another_platform_has_are_refused(core, platform, most, stated):
    options = {"NPU_PLATFORM": platform, **stated}
    compiled = core.compile_model(models.add_one(), "NPU", {**options, "NPU_TILES": most})
    assert f";t={most};" in compiled.get_property("RUNTIME_REQUIREMENTS")
    with pytest.raises(RuntimeError, match=f"the target has {most} tiles"):
        core.compile_model(models.add_one(), "NPU", {**options, "NPU_TILES": most + 1})
