import concurrent.futures
import os
import shutil
import signal
import subprocess
import sys
import uuid

import numpy as np
import openvino as ov
import openvino.opset13 as op
import pytest

import models
import opennpu
from support import BUILD, CLI, cli, cli_json, eventually, exported, processes_with, python, run

PLATFORMS = {"3720": "meteor-lake", "4000": "lunar-lake", "5010": "panther-lake", "5020": "wildcat-lake"}


@pytest.mark.parametrize(
    "name", [pytest.param("resnet50", marks=pytest.mark.whole_matrix), "minilm", "stateful", "batched", "bounded"]
)
def test_a_model_compiles_for_each_platform(name, installed, minilm_file, tmp_path):
    model = {
        "resnet50": models.resnet50,
        "minilm": lambda: models.minilm(minilm_file()),
        "stateful": models.stateful,
        "batched": lambda: models.convolutional(4),
        "bounded": lambda: models.add_one([1, 16, (1, 32)]),
    }[name]()
    ov.save_model(model, tmp_path / "m.xml")
    shape = ["-shape", "[1,16,1..32]"] if name == "bounded" else []
    blobs = cli_json(
        "compile",
        "-m",
        tmp_path / "m.xml",
        *shape,
        "--platform",
        ",".join(PLATFORMS),
        "-o",
        tmp_path / "m.blob",
        timeout=900,
    )["blobs"]
    for blob, platform in zip(blobs, PLATFORMS, strict=True):
        facts = opennpu.inspect(blob["file"], verify=True)
        assert (facts["payload_format"], facts["checksum"], facts["virtual"]) == ("elf", "ok", False)
        assert facts["descriptor"].startswith(f"compiler={installed};npu={platform};")
        assert facts["metadata"]["batch"] == (4 if name == "batched" else 0)
        assert blob["estimate_ms"] == facts["estimate_ms"] > (0.5 if name in ("resnet50", "minilm") else 0)
    profiles = [word for profile in PLATFORMS.values() for word in ("--profile", profile)]
    chosen = cli_json("check", *(blob["file"] for blob in blobs), *profiles)["machines"]
    assert [machine["best"] for machine in chosen] == [blob["file"] for blob in blobs]


def raw_blob(model, path, **options):
    options = {"NPU_PLATFORM": "4000", "NPU_EXPORT_RAW_BLOB": True, **options}
    path.write_bytes(exported(opennpu.core(virtual="").compile_model(model, "NPU", options)))
    return opennpu.inspect(path)


def ports(facts, side):
    return [(port["name"], port["type"], port["shape"]) for port in facts[side]]


def test_ports_and_states_are_read_from_the_payload_alone(tmp_path):
    facts = raw_blob(models.stateful(), tmp_path / "m.blob")
    assert (ports(facts, "inputs"), ports(facts, "outputs")) == ([("x", "f32", "[1,4]")], [("y", "f32", "[2,4]")])
    assert sorted(ports(facts, "states")) == [("last", "f32", "[1,4]"), ("total", "f32", "[1,4]")]
    assert ports(raw_blob(models.add_one([1, 16, (1, 32)]), tmp_path / "m.blob"), "inputs") == [
        ("x", "f32", "[1,16,1..32]")
    ]
    assert "the compiler's estimate" in cli("inspect", tmp_path / "m.blob").stdout


@pytest.mark.parametrize("kind", ["f16", "bf16", "f64", "i64", "i32", "i16", "u16", "i8", "u8"])
def test_element_types_are_read_from_the_payload(tmp_path, kind):
    x = op.parameter([1, 16], getattr(ov.Type, kind), name="x")
    assert (
        raw_blob(ov.Model([op.convert(x, "f32" if kind == "f16" else "f16")], [x]), tmp_path / "m.blob")["inputs"][0][
            "type"
        ]
        == kind
    )


def test_the_reader_survives_damage_to_real_blobs(tmp_path):
    """The fuzz target starts from these too, when they are there."""
    corpus = BUILD.parent / "fuzz/corpus/fuzz_elf"
    corpus.mkdir(parents=True, exist_ok=True)
    dice, refused = np.random.default_rng(0), 0
    for name, model in [("stateful", models.stateful()), ("bounded", models.add_one([1, 16, (1, 32)]))]:
        raw_blob(model, tmp_path / "m.blob")
        whole = np.fromfile(shutil.copy(tmp_path / "m.blob", corpus / name), np.uint8)
        for _ in range(400):
            damaged = whole[: dice.choice([whole.size, dice.integers(whole.size)])].copy()
            for end in [min(4096, damaged.size), damaged.size]:  # The section table is in the first page.
                damaged[dice.integers(end, size=20)] = dice.choice([0, 1, 127, 255], 20)
            damaged.tofile(tmp_path / "m.blob")
            refused += not opennpu.check(tmp_path / "m.blob", "lunar-lake")
    assert 400 < refused < 800


def test_intels_plugin_compiles_through_the_bridge_to_the_same_payload(tmp_path, saved):
    libraries = CLI.parents[1] / "lib"
    for file in [*libraries.glob("opennpu-compiler*"), libraries / "libopennpu_bridge.so"]:
        shutil.copy(file, tmp_path)
    (tmp_path / "libopennpu_bridge.so").rename(tmp_path / "libopenvino_intel_npu_compiler_loader.so")
    shutil.copy(f"{ov.__path__[0]}/libs/libopenvino_intel_npu_plugin.so", tmp_path)
    (tmp_path / "p.xml").write_text(
        '<ie><plugins><plugin name="NPU" location="libopenvino_intel_npu_plugin.so"/></plugins></ie>'
    )
    code = """
import sys, openvino as ov, opennpu
options = {"NPU_PLATFORM": "4000", "NPU_COMPILER_TYPE": "PLUGIN", "NPU_EXPORT_RAW_BLOB": "YES"}
cores = [ov.Core("p.xml"), opennpu.core(virtual="")]
assert len({core.compile_model(sys.argv[1], "NPU", options).export_model().getvalue() for core in cores}) == 1
"""
    python(code, saved(models.dense()), cwd=tmp_path)


def test_compilers_that_start_together_do_not_wait_for_each_other(saved):
    words = ["compile", "-m", saved(models.add_one()), "--platform", "4000", "-o", "/dev/null"]
    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: cli(*words, timeout=120), range(18)))


def test_a_start_that_wines_server_drops_is_tried_again(saved, tmp_path):
    wine = shutil.which("wine64") or shutil.which("wine")
    (tmp_path / "wine64").write_text(f"""#!/bin/sh
mkdir {tmp_path}/dropped 2>/dev/null && echo "wine client error:0: recvmsg: Connection reset by peer" >&2 && exit 1
exec {wine} "$@"
""")
    (tmp_path / "wine64").chmod(0o755)
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    cli("compile", "-m", saved(models.add_one()), "--platform", "4000", "-o", "/dev/null", env=path)
    assert (tmp_path / "dropped").exists()


def test_a_wine_that_cannot_start_is_blamed_in_its_own_words(saved, tmp_path):
    assert cli_json("compiler")["found"]
    (tmp_path / "wine64").write_text("#!/bin/sh\necho 'wine: the prefix is not owned by you' >&2\nexit 1\n")
    (tmp_path / "wine64").chmod(0o755)
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    words = ["compile", "-m", saved(models.add_one()), "--platform", "4000", "-o", "/dev/null"]
    refusal = cli(*words, env=path, status=1).stderr
    assert "not owned by you" in refusal and "reduce" not in refusal
    assert "not owned by you" in cli("compiler", env=path, status=1).stdout
    assert "not owned by you" in cli("doctor", env=path, status=1).stdout


def test_a_host_that_is_killed_while_compiling_leaves_no_process_and_no_open_pipe(saved):
    mark = uuid.uuid4().hex
    words = [
        "env",
        f"MARK={mark}",
        CLI,
        "compile",
        "-m",
        saved(models.resnet50()),
        "--platform",
        "4000",
        "-o",
        "/dev/null",
    ]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as host:
        assert eventually(lambda: len(processes_with(mark)) > 1)
        host.send_signal(signal.SIGKILL)
        host.communicate(timeout=60)
    assert eventually(lambda: not compilers_with(mark))


@pytest.mark.compiler("8.4")
def test_an_installation_is_whole_or_absent(tmp_path, installed):
    home = {"OPENNPU_HOME": tmp_path / "home", "OPENNPU_PYTHON": sys.executable}
    wheel = shutil.make_archive(tmp_path / "w", "zip", wheel_tree(tmp_path / "tree", installed))
    words = ["env", *(f"{key}={value}" for key, value in home.items()), CLI, "compiler", "install", "--wheel", wheel]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as interrupted:
        assert eventually(lambda: list(tmp_path.glob("home/*/release")))
        interrupted.kill()
    assert not cli_json("compiler", env=home, status=1)["found"]
    assert eventually(lambda: not processes_with(str(tmp_path / "home")))
    run(*words)
    assert cli_json("compiler", env=home)["version"] == installed
    layers = cli_json("doctor", env=home, status=None)["layers"]
    assert next(layer["healthy"] for layer in layers if layer["name"] == "compiler")
    cli("compiler", "remove", env=home)
    assert not list((tmp_path / "home").iterdir())
    assert eventually(lambda: not processes_with(str(tmp_path / "home")))


def test_folders_that_are_not_ascii_work_in_the_locale_c(saved, tmp_path, installed):
    """Wine is given the folders of both the compiler and OpenNPU. A link keeps this from making another prefix."""
    folder = tmp_path / "Zoë 日本"
    shutil.copytree(CLI.parents[1], folder / "opennpu", ignore=shutil.ignore_patterns("families"))
    (folder / "opennpu/lib/families").symlink_to(CLI.parents[1] / "lib/families")
    (folder / "compiler").symlink_to(BUILD.parent / "compilers" / installed / "compiler")
    env = {"LC_ALL": "C", "OPENNPU_HOME": folder, "OPENNPU_OPENVINO": f"{ov.__path__[0]}/libs"}
    words = ["compile", "-m", saved(models.add_one()), "--platform", "4000", "-o", folder / "m.blob"]
    assert "npu=4000" in run(folder / "opennpu/bin/opennpu", *words, env=env).stdout


def test_a_compile_that_would_take_minutes_is_stopped_under_wine(saved):
    model = models.applied(lambda a, b: op.matmul(a, b, False, False), *[[[12000, 12000], np.float16]] * 2)
    mark = uuid.uuid4().hex
    words = ["compile", "-m", saved(model), "--platform", "4000", "-o", "/dev/null", "--timeout", "5"]
    assert "was stopped" in cli(*words, env={"MARK": mark}, status=1).stderr
    eventually(lambda: not compilers_with(mark))


def compilers_with(mark):
    """Wine's server is left out, since other compiles may be sharing it."""
    names = {each: run("cat", f"/proc/{each}/comm", status=None).stdout for each in processes_with(mark)}
    return [each for each, name in names.items() if "wineserver" not in name]


def wheel_tree(folder, installed):
    (folder / "openvino-1.0.dist-info").mkdir(parents=True)
    shutil.copytree(
        BUILD.parent / "compilers" / installed / "compiler",
        folder / "openvino/libs",
        ignore=shutil.ignore_patterns("prefix"),
    )
    return folder
