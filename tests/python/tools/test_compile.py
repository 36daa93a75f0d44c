"""`opennpu compile`, and the config files that it shares with other commands."""

import json
import resource
import signal

import numpy as np
import openvino.opset13 as op
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import models
import opennpu
from support import CLI, ELF_COMPILER, cli, cli_json


@pytest.fixture
def compile_tool(saved, tmp_path):
    """Compiles a model of two inputs on a virtual NPU, and inspects the blob."""
    image, offset = models.parameter([-1, 3, 8, 8], name="image:0"), models.parameter([-1, 1, 1, 1], name="offset")
    model = saved(models.model_of({"y": op.add(image, offset)}, [image, offset]))

    def compile_model(*flags, status=0):
        done = cli("compile", "-m", model, "-d", "NPU", "--virtual", "lunar-lake", *flags, cwd=tmp_path, status=status)
        return {**opennpu.inspect(tmp_path / "test.blob"), "stderr": done.stderr} if status == 0 else done.stderr

    return compile_model


def field(blob, side, name):
    return [port[name] for port in blob[side]]


def test_a_dynamic_batch_becomes_one_with_a_warning(compile_tool):
    blob = compile_tool()
    assert field(blob, "inputs", "shape") == ["[1,3,8,8]", "[1,1,1,1]"]
    assert "dynamic batch" in blob["stderr"]
    assert field(compile_tool("-override_model_batch_size", 2), "outputs", "shape") == ["[2,3,8,8]"]


@pytest.mark.parametrize(
    "flags",
    [["-shape", "image:0[2,3,4,4],offset[2,1,1,1]"], ["--shape=[2,3,4,4], offset[2,1,1,1]"], ["-shape=[2,3,4,4]"]],
)
def test_shapes(compile_tool, flags):
    assert field(compile_tool(*flags), "outputs", "shape") == ["[2,3,4,4]"]


def test_types_and_layouts(compile_tool):
    blob = compile_tool(
        "-ip", "u8", "-op=FP16", "-iop", " offset : f16", "-ioml", "image:0:NCHW,y:NCHW", "-iol", "image:0:NHWC"
    )
    assert field(blob, "inputs", "type") + field(blob, "outputs", "type") == ["u8", "f16", "f16"]
    assert field(blob, "inputs", "shape")[0] == "[1,8,8,3]"
    blob = compile_tool("-iml", "NCHW", "-il", "NHWC", "-oml", "NCHW", "-ol", "NWHC")
    assert (blob["metadata"]["input_layouts"], blob["metadata"]["output_layouts"]) == (["[N,H,W,C]"] * 2, ["[N,W,H,C]"])


def test_flags_win_over_the_config_file(compile_tool, tmp_path):
    (tmp_path / "npu.conf").write_text("PERF_COUNT NO\nNPU_TILES 2\n")
    options = compile_tool("--c=npu.conf", "-pc", "-log_level", "LOG_WARNING")["options"]
    assert (options["PERF_COUNT"], options["NPU_TILES"], options["LOG_LEVEL"]) == ("YES", "2", "LOG_WARNING")
    assert "PERF_COUNT" not in compile_tool("-pc=false")["options"]
    assert compile_tool("-raw_blob")["kind"] == "raw payload"
    assert compile_tool("-d", "NPU.3720")["needs"]["platform"] == "3720"


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["-c", "absent.conf"], "no such file"),
        (["-ip", "FP99"], "such as FP32"),
        (["-iop", "imag:U8"], "it has image:0, offset, y"),
        (["-shape", "[1,3"], "bracket"),
        (["-shape", "[1,1,1,1]", "-override_model_batch_size", "2"], "conflict"),
        (["-o", "absent/out.blob"], "was not written"),
        (["-o", "/dev/full"], "was not written"),
        (["-o", "test.xml"], "would be overwritten"),
        (["--platform", "4000,9999"], "9999"),
        (["stray"], "stray"),
        (["-o", "test.bin"], "would be overwritten"),
        (["-d", "MULTI:NPU,CPU"], "cannot export"),
        (["-d", "NPU.3720", "--platform", "4000"], "conflict"),
    ],
)
def test_a_refusal_exits_with_one_and_writes_nothing(compile_tool, tmp_path, flags, expected):
    before = sorted(tmp_path.iterdir())
    assert expected in compile_tool(*flags, status=1)
    assert sorted(tmp_path.iterdir()) == before


@pytest.mark.parametrize("action", [signal.SIG_IGN, signal.SIG_DFL])
def test_an_export_that_fails_keeps_the_old_blob(saved, tmp_path, action):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, action)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    model, blob = saved(models.dense([1, 4096])), tmp_path / "out" / "model.blob"
    blob.parent.mkdir()
    blob.write_bytes(b"old")
    words = ["compile", "-m", model, "--platform", "4000", "-o", blob]
    done = cli(*words, env={"OPENNPU_COMPILER_LIBRARY": ELF_COMPILER}, preexec_fn=limit_file_size, status=1)
    assert "File too large" in done.stderr
    assert [file.read_bytes() for file in blob.parent.iterdir()] == [b"old"]


def test_several_platforms_with_intels_kind_of_compiler(saved, tmp_path):
    words = ["compile", "-m", saved(models.add_one()), "--platform", "3720,NPU4000", "-o", tmp_path / "m.blob"]
    written = cli_json(*words, env={"OPENNPU_COMPILER_LIBRARY": ELF_COMPILER, "OPENNPU_VIRTUAL": "lunar-lake"})["blobs"]
    blobs = [opennpu.inspect(blob["file"]) for blob in written]
    assert [(blob["needs"]["platform"], blob["payload_format"], blob["virtual"]) for blob in blobs] == [
        ("3720", "elf", False),
        ("4000", "elf", False),
    ]


def test_a_hetero_blob(core, saved, tmp_path):
    cli("compile", "-m", saved(models.add_one()), "-d", "HETERO:NPU,CPU", "--virtual", "lunar-lake", cwd=tmp_path)
    compiled = core.import_model((tmp_path / "add_one.blob").read_bytes(), "HETERO:NPU,CPU")
    assert (compiled(np.ones((1, 4), np.float32))[0] == 2).all()


def test_a_blob_with_other_types_can_be_compared_with_its_model(saved, tmp_path):
    model, virtual = saved(models.add_one()), ["--virtual", "lunar-lake"]
    cli("compile", "-m", model, "-ip", "FP16", *virtual, cwd=tmp_path)
    assert cli_json("run", tmp_path / "add_one.blob", "--reference", model, *virtual)["matches_cpu"]
    assert (
        "in the reference"
        in cli("run", tmp_path / "add_one.blob", "--reference", model, "--shape", "2x4", status=2).stderr
    )


def test_several_virtual_machines(saved, tmp_path):
    cli(
        "compile",
        "-m",
        saved(models.add_one()),
        "--virtual",
        "meteor-lake",
        "--virtual",
        "lunar-lake@1.13.0",
        cwd=tmp_path,
    )
    for name in ["meteor-lake", "lunar-lake@1.13.0"]:
        compiled = opennpu.core(virtual=name).import_model((tmp_path / f"add_one.{name}.blob").read_bytes(), "NPU")
        assert (compiled(np.ones((1, 4), np.float32))[0] == 2).all()


def test_a_virtual_blob_is_written_only_on_request(saved, tmp_path):
    words = ["compile", "-m", saved(models.add_one()), "-d", "NPU.4000", "-o", tmp_path / "m.blob"]
    (tmp_path / "npu.conf").write_text("OPENNPU_VIRTUAL lunar-lake")
    assert "opennpu compiler install" in cli(*words, env={"OPENNPU_VIRTUAL": "lunar-lake"}, status=1).stderr
    assert "--virtual" in cli(*words, "-c", tmp_path / "npu.conf", status=1).stderr
    assert (
        "--virtual"
        in cli(*words, env={"OPENNPU_COMPILER_LIBRARY": CLI.parents[1] / "lib/libopennpu_virtual.so"}, status=1).stderr
    )
    assert not (tmp_path / "m.blob").exists()


SETTINGS = {"NPU_TILES": "2", "PERF_COUNT": "YES", "NPU_COMPILATION_MODE_PARAMS": "a=1 b=café#2"}


def read_config(tmp_path, content, profile="lunar-lake", status=0):
    (tmp_path / "npu.conf").write_bytes(content)
    report = cli_json("properties", "-c", tmp_path / "npu.conf", "--virtual", profile, status=status)
    return report["problems"] or {
        key: row["value"] for key, row in report["properties"].items() if row["source"] == "config file"
    }


@st.composite
def config_files(draw):
    def pick(*choices):
        return draw(st.sampled_from(choices))

    lines = []
    for key, value in SETTINGS.items():
        quote = pick("", '"', "'")
        lines += pick([], [""], ["  \t"], ["# NPU_TILES 5"], ["  // a note"], [f"{key} 1"])
        lines += [
            pick("", "  ", "\t")
            + pick(key, key.lower())
            + pick(" ", "\t", "=", " = ", ": ")
            + quote
            + value
            + quote
            + pick("", " ", "  # why")
        ]
    if draw(st.booleans()):
        inner = {**SETTINGS, **pick({}, {"NPU_TILES": 2, "PERF_COUNT": True})}
        lines = json.dumps(
            pick(inner, {"CPU": {"NUM_STREAMS": "9"}, "NPU": inner}), indent=2, ensure_ascii=False
        ).splitlines()
    ending = pick("\n", "\r\n", "\r")
    mark, encoding = pick(("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be"))
    return (mark + ending.join(lines) + pick("", ending)).encode(encoding)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(config_files())
def test_a_config_file_means_the_same_however_it_was_saved(tmp_path, content):
    assert read_config(tmp_path, content) == SETTINGS


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("NPU_TILES", "not a key with a value"),
        ('NPU_TILES "2', "quote is not closed"),
        ("NPU_TILES 2x", "not a value"),
        ("NPU_TILE 2", "did you mean NPU_TILES"),
        ("CACHE_DIR \u201cmy cache\u201d", "typographic quote"),
    ],
)
def test_a_mistake_in_a_config_file_gets_its_file_line_and_cause(compile_tool, tmp_path, line, expected):
    (tmp_path / "npu.conf").write_text(f"PERF_COUNT YES\n\n{line}\n")
    error = compile_tool("-c", "npu.conf", status=1)
    assert all(words in error for words in ["npu.conf", "line 3", expected])


@pytest.mark.parametrize("key", ["CACHE_DIR", "CACHE_PATH"])
def test_checking_a_config_and_reducing_leave_its_cache_alone(machine, saved, tmp_path, key):
    cache = tmp_path / "cache"
    read_config(tmp_path, f"{key} /proc/only/on/the/laptop".encode())
    read_config(tmp_path, f"{key} {cache}".encode())
    assert not cache.exists()
    refusing = machine(faults={"refused_operations": ["Add"]})
    words = [saved(models.add_one()), "-c", tmp_path / "npu.conf", "-o", tmp_path / "part.xml"]
    assert cli_json("reduce", *words, "--virtual", refusing)["nodes"]
    assert not cache.exists()


@pytest.mark.parametrize("key", ["CACHE_DIR", "CACHE_PATH"])
def test_weightless_holds_when_the_config_has_a_cache(saved, tmp_path, key):
    (tmp_path / "npu.conf").write_text(f"{key} {tmp_path / 'cache'}")
    model, blob = saved(models.dense([1, 1 << 15])), tmp_path / "small.blob"
    cli("compile", "-m", model, "-c", tmp_path / "npu.conf", "--virtual", "lunar-lake", "--weightless", "-o", blob)
    assert blob.stat().st_size < model.with_suffix(".bin").stat().st_size / 10


def test_a_config_is_checked_against_a_machine_that_is_not_here(tmp_path):
    assert read_config(tmp_path, b"CACHE_DIR here\nOPENNPU_VIRTUAL meteor-lake") == {"CACHE_DIR": "here"}
    assert read_config(tmp_path, b"NPU_PLATFORM 9999", status=1)[0]["key"] == "NPU_PLATFORM"
    problems = read_config(
        tmp_path, b"NPU_QDQ_OPTIMIZATION YES\nPERF_COUNT YES\nNPU_TRUBO YES", "meteor-lake@1.13.0", status=1
    )
    assert [(problem["line"], problem["key"]) for problem in problems] == [
        (1, "NPU_QDQ_OPTIMIZATION"),
        (3, "NPU_TRUBO"),
    ]
    assert "the target has 2 tiles" in read_config(tmp_path, b"NPU_TILES 4", "meteor-lake", status=1)[0]["message"]
