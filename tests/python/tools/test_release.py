"""`opennpu release`, on a virtual NPU. tests/compiler has it with Intel's compiler."""

import json
import shutil
import signal
import subprocess
from xml.etree import ElementTree

import numpy as np
import openvino.opset13 as op
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import models
import opennpu
from releases import MANIFEST, Project, checks_with, save_samples, tagger
from split_cases import dense_layers, islands, refused
from support import CLI, ROOT, cli, on_cpu


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def redone(released):
    return {name: model["redone"] for name, model in released.items()}


def test_a_release_has_bundles_that_run_and_reports_that_agree(project, intel):
    released = project.release()
    assert sorted(project.files()) == ["junit.xml", "report.html", "report.json", "sizer.bundle", "tagger.bundle"]
    members = released["tagger"]["build"]["members"]
    assert [(each["shape"], each["platform"], each["weightless"]) for each in members] == [
        (shape, platform, True) for shape in ("[1,4,32]", "[1,8,32]") for platform in ("3720", "4000")
    ]
    assert [project.report["fleet"][key] for key in ("laptops", "precompiled", "compiles", "fails")] == [100, 92, 8, 0]
    assert released["tagger"]["fleet"]["advice"]["tiles"] == 3
    assert [shape["samples"] for shape in released["tagger"]["accuracy"]["runs"]] == [2, 1]
    assert released["sizer"]["build"]["members"][0]["repairs"][0]["node"] == "size"
    assert list(checks_with(released["sizer"], "not judged")) == ["accuracy [1,8]"]
    assert "do not ship" in project.done.stdout
    assert "tagger: [1,8,32] for platform 4000 is compiled" in project.done.stderr

    x = np.load(project.folder / "samples/2.npz")["x"]
    loaded = opennpu.load(intel, project.out / "tagger.bundle", {"OPENNPU_SHAPE": "[1,8,32]"})
    assert loaded.report.member == 3
    np.testing.assert_allclose(loaded(x)["logits"], on_cpu(tagger())(x)["logits"], atol=1e-4)

    suites = ElementTree.parse(project.out / "junit.xml").getroot()
    cases = [(case.get("classname"), case.get("name")) for case in suites.iter("testcase")]
    assert cases == [(name, check["name"]) for name, model in released.items() for check in model["checks"]]
    assert [suites.get(key) for key in ("tests", "failures", "skipped")] == [str(len(cases)), "0", "1"]


def test_only_what_changed_is_done_again(project, tmp_path_factory):
    everything = ["build", "fleet", "accuracy", "layers"]
    assert redone(first := project.release()) == {"tagger": everything, "sizer": everything}
    before = project.files()
    assert redone(again := project.release()) == {"tagger": [], "sizer": []}
    assert {**again["tagger"], "redone": 0} == {**first["tagger"], "redone": 0}
    assert project.files()["report.html"] == before["report.html"]

    project.edit("0.99", "0.98")
    project.edit("size_mib = 1", "size_mib = 2")
    assert redone(released := project.release()) == {"tagger": [], "sizer": []}
    assert "0.98" in checks_with(released["tagger"], "passed")["cosine of hidden [1,4,32]"]

    save_samples(project.folder, tagger(), [4, 4, 8, 8])
    assert redone(project.release()) == {"tagger": ["accuracy", "layers"], "sizer": []}
    project.edit('"laptops.csv"', '"laptops.csv", "lunar-lake@1.26.0"')
    assert redone(project.release()) == {"tagger": ["fleet"], "sizer": ["fleet"]}

    project.edit('"laptops.csv"', '"laptops.csv", "panther-lake"')
    project.release()
    compiled = [line for line in project.done.stderr.splitlines() if "is compiled" in line]
    assert len(compiled) == 3
    assert all("5010" in line for line in compiled)
    assert opennpu.inspect(project.out / "tagger.bundle", verify=True)["checksum"] == "ok"

    moved = Project(tmp_path_factory.mktemp("moved"))
    shutil.copytree(project.folder, moved.folder, dirs_exist_ok=True)
    assert redone(moved.release()) == {"tagger": [], "sizer": []}

    project.save("tagger", tagger(seed=1))
    assert redone(project.release(status=1)) == {"tagger": everything, "sizer": []}
    assert "is unchanged" not in project.done.stderr


@pytest.mark.parametrize("name", ["tagger.bundle", "report.json"])
def test_a_file_of_the_last_release_that_was_changed_is_not_trusted(project, name):
    project.release()
    path = project.out / name
    path.write_bytes(path.read_bytes().replace(b"[1,8,32]" if name == "report.json" else b"tanh", b"XXXX"))
    assert "build" in project.release()["tagger"]["redone"]
    assert opennpu.inspect(project.out / "tagger.bundle", verify=True)["checksum"] == "ok"


def test_another_virtual_npu_is_another_release(project, machine):
    project.release()
    broken = project.release(virtual=machine(faults={"corrupt_output": True}), status=1)
    assert checks_with(broken["tagger"], "failed")


def wrong_result(project):
    golden = dict(np.load(project.folder / "golden/1.npz"))
    np.savez(project.folder / "golden/1.npz", **{**golden, "hidden": golden["hidden"][:, ::-1]})


def unknown_platform(project):
    with open(project.folder / "laptops.csv", "a") as inventory:
        inventory.write("Nova Lake,32.0.100.5540,,1\n")


@pytest.mark.parametrize(
    ("change", "check", "words"),
    [
        (wrong_result, "cosine of hidden [1,4,32]", "the worst is 1.npz"),
        (lambda project: project.edit("size_mib = 1", "size_mib = 0.01"), "budget size_mib", "budget is 0.01"),
        (lambda project: project.edit("budget", "platforms.4000 = false\nbudget"), "budget precompiled", "4000"),
        (unknown_platform, "fleet", 'line 4: The platform "Nova Lake" is not known'),
    ],
)
def test_each_miss_fails_the_release_and_the_rest_is_still_reported(project, change, check, words):
    change(project)
    released = project.release(status=1)
    assert list(checks_with(released["tagger"], "failed")) == [check]
    assert words in checks_with(released["tagger"], "failed")[check]
    assert words in project.done.stdout
    assert "run [1,8]" in checks_with(released["sizer"], "passed")
    failures = ElementTree.parse(project.out / "junit.xml").iterfind("*[@name='tagger']/testcase[failure]")
    assert [case.get("name") for case in failures] == [check]


def test_a_model_that_does_not_compile_fails_alone_and_keeps_its_last_bundle(project):
    project.release()
    before = project.files()
    project.save("sizer", islands(1, 1))
    released = project.release(status=1)
    assert "earlier release" in checks_with(released["sizer"], "failed")["bundle"]
    assert released["sizer"]["fleet"]["fails"] == 100
    assert released["tagger"]["passed"]
    assert project.files()["sizer.bundle"] == before["sizer.bundle"]


def test_a_platform_that_refuses_the_model_leaves_the_other_members(project):
    project.save("sizer", islands(1, 1))
    project.manifest.write_text(MANIFEST + "config.OPENNPU_SPLIT = true\nplatforms.lunar-lake.OPENNPU_SPLIT = false\n")
    sizer = project.release(status=1)["sizer"]
    assert list(checks_with(sizer, "failed")) == ["compile [1,1,64,64] for 4000", "fleet"]
    assert sizer["fleet"]["fails"] == 90  # Intel's plugin, which the Windows laptops have, splits nothing.
    assert [each["needs"]["platform"] for each in opennpu.inspect(project.out / "sizer.bundle")["members"]] == ["3720"]


def test_properties_freezing_and_splitting_reach_the_bundle(project):
    x, gain = models.parameter([1, 1, 64, 64]), models.parameter([2], name="gain")
    y = refused(dense_layers(op.multiply(x, op.reduce_sum(gain, [0])), 1))
    project.save("sizer", models.model_of({"y": y}, [x, gain]))
    project.manifest.write_text(
        MANIFEST + "freeze = { gain = [1, 2.5] }\nsplit = true\nplatforms.4000 = { npu_tiles = 3 }\n"
    )
    sizer = project.release()["sizer"]
    assert sizer["fleet"]["precompiled"] == 100
    members = opennpu.inspect(project.out / "sizer.bundle")["members"]
    assert [(len(each["inputs"]), each["split"], each["needs"]["tiles"]) for each in members] == [(1, 1, 2), (1, 1, 3)]


@pytest.fixture
def overflowing(project):
    x = models.parameter([1, 8])
    square = op.multiply(x, x, name="square")
    project.save("sizer", models.model_of({"y": op.multiply(square, np.float32(1e-3))}, [x]))
    (project.folder / "loud").mkdir()
    np.save(project.folder / "loud/a.npy", np.full((1, 8), 1000, np.float32))
    project.manifest.write_text(MANIFEST + 'samples = "loud"\n')
    return project


def test_an_overflow_on_a_sample_fails_wherever_the_findings_are_sent(overflowing):
    options = {"status": 1, "env": {"OPENNPU_VIRTUAL_FINDINGS": "/dev/null"}}
    sizer = overflowing.release(**options)["sizer"]
    assert '"square" reached 1e+06' in checks_with(sizer, "failed")["run [1,8]"]
    assert sizer["layers"]["layers"][0]["headroom"] == pytest.approx(0.065504)
    cli("run", "sizer.xml", "-i", "loud/a.npy", "--virtual", "lunar-lake", cwd=overflowing.folder, **options)


def test_a_cure_for_one_platform_does_not_hide_the_fault_on_another(overflowing):
    wide = 'NPU_COMPILATION_MODE_PARAMS = "compute-layers-with-higher-precision=Multiply"'
    overflowing.edit('"loud"', f'"loud"\nplatforms.4000.{wide}')
    sizer = overflowing.release(status=1)["sizer"]
    assert "run [1,8] for 4000" in checks_with(sizer, "passed")
    assert "run [1,8] for 3720" in checks_with(sizer, "failed")


def test_a_change_that_leaves_the_fingerprint_still_makes_new_members(project):
    for layout in (None, "NC"):
        project.save("sizer", models.add_one((2, 4), layout))
        project.release()
    (member, _) = opennpu.inspect(project.out / "sizer.bundle")["members"]
    assert member["metadata"]["input_layouts"] == ["[N,C]"]


def test_inputs_may_have_brackets_in_their_names_or_all_be_frozen(project, intel):
    cache, bias = models.parameter([1, 4], name="kv[0]"), models.parameter([1, 1], name="b")
    project.save("sizer", models.model_of({"y": op.add(cache, bias)}, [cache, bias]))
    shape = project.release()["sizer"]["build"]["members"][0]["shape"]
    assert opennpu.load(intel, project.out / "sizer.bundle", {"OPENNPU_SHAPE": shape}).report.member == 1
    project.manifest.write_text(MANIFEST + 'freeze = { "kv[0]" = 1, b = 2 }\n')
    assert project.release()["sizer"]["build"]["members"][0]["shape"] == ""


def test_a_virtual_release_does_not_replace_one_for_hardware(project):
    project.release()
    (project.out / "report.json").write_text(json.dumps({**project.report, "virtual": False}))
    before = project.files()
    assert "it is for hardware" in project.run(status=2).stderr
    assert project.files() == before


def test_a_budget_that_cannot_be_measured_is_not_called_kept(project):
    project.edit("size_mib = 1", "estimate_ms = 5")
    assert "budget estimate_ms" in checks_with(project.release()["tagger"], "not judged")


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ('"lunar-lake"', '"lunar-lak"', 1, "did you mean lunar-lake?"),
        ("laptops.csv", "fleet.csv", 1, "does not exist"),
        ("[models.tagger]", '[models."../tagger"]', 3, "name of a file"),
        ('"tagger.xml"', '"tager.xml"', 4, "does not exist"),
        ('"tagger.xml"', '"laptops.csv"', 4, "not a model"),
        ('"tagger.xml"', '"models\\my.xml"', 4, "write a path with /"),
        ('"tagger.xml"', "\u201ctagger.xml\u201d", 4, "plain quotes"),
        ("shapes", "shape", 5, "did you mean shapes?"),
        ('"[1,8,32]"', '"[1,8,32"', 5, "bracket"),
        ('"[1,8,32]"', '"[1,8,33]"', 5, "cannot take those shapes"),
        ('"[1,4,32]", "[1,8,32]"', '"[1,4,32], [1,8,32]"', 5, "not one shape"),
        ('shapes = ["[1,4,32]", "[1,8,32]"]', "", 3, "needs fixed sizes"),
        ('"[1,8,32]"', '"1x4x32"', 5, "given twice"),
        ('"[1,8,32]"', '"[1,9,32]"', 6, "fits none of the shapes"),
        ('"golden"', '"samples"', 7, 'no port "x"'),
        ('"golden"', '"."', 7, "has no expected result"),
        ("hidden =", "hiden =", 8, "it has hidden, logits"),
        ("cosine >=", "cosine <=", 8, "greater cosine is better"),
        ("top1", "top5", 8, "not a metric"),
        ("0.9 }", "90 }", 9, "share from 0 to 1"),
        ("size_mib = 1", 'size_mib = "1 MB"', 9, "not a number"),
        ("[models.sizer]", "[models.Tagger]", 11, "more than their case"),
        ('file = "sizer.xml"', "", 11, "has no file"),
        ('"sizer.xml"', '"sizer.xml"\nfreeze = { rate = 1 }', 13, 'no port "rate"'),
        ('"sizer.xml"', '"sizer.xml"\ncut = "nothing"', 13, "nothing"),
        ('"sizer.xml"', '"sizer.xml"\nmetrics = "cosine >= 0.9"', 13, "needs samples"),
        ('"sizer.xml"', '"sizer.xml"\nconfig = { PERFORMANCE_HINT = "FAST" }', 13, "FAST"),
        ('"sizer.xml"', '"sizer.xml"\nconfig = { NPU_PLATFORM = "4000" }', 13, "fleet decides"),
        ('"sizer.xml"', '"sizer.xml"\n\nplatforms.4000 = { NPU_TILES = 9 }', 14, "NPU_TILES"),
        ('"sizer.xml"', '"sizer.xml"\nplatforms.4001 = { NPU_TILES = 1 }', 13, "not a platform"),
        ('"sizer.xml"', '"sizer.xml"\n' + "a." * 50_000 + "a = 1", 13, "limit of 256 dots"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_mistake_is_reported_with_its_line_before_any_work(project, old, new, line, words):
    project.edit(old, new)
    message = project.run(status=2).stderr
    assert f'The manifest "opennpu.toml" was refused.\nDetail: line {line}: ' in message
    assert words in message
    assert "is compiled" not in message
    assert not list(project.out.glob("*"))


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(MANIFEST)), st.integers(0, 6), st.text("[]{}=.,\"'\\#\n a0-\u00e9\0", max_size=4))
def test_any_typing_error_is_refused_with_a_line(project, at, dropped, typed):
    project.manifest.write_text(MANIFEST[:at] + typed + MANIFEST[at + dropped :])
    message = project.run(virtual="", status=2).stderr  # A manifest that is still sound gets as far as the compiler.
    assert "Detail: line " in message or "needs Intel's compiler" in message or "zero byte" in message


def test_a_manifest_as_notepad_saves_it(project):
    (project.folder / "in").mkdir()
    for name in ("sizer.xml", "sizer.bin"):
        (project.folder / name).rename(project.folder / "in" / name)
    text = MANIFEST.replace('"sizer.xml"', r"'in\sizer.xml'").replace("\n", "\r\n")
    project.manifest.write_bytes(text.encode("utf-16"))
    assert project.release()["sizer"]["passed"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_the_last_release_whole(project, machine, number):
    project.release()
    before = project.files()
    project.save("tagger", tagger(seed=1))
    words = [CLI, "release", "--virtual", machine(faults={"latency_ms": 60_000})]
    with subprocess.Popen(words, cwd=project.folder, stderr=subprocess.PIPE, text=True) as running:
        assert any("tagger: running" in line for line in running.stderr)  # Its new bundle has been written by now.
        running.send_signal(number)
        assert running.wait(60) == -number
    assert project.files() == before


def test_a_baseline_shows_what_changed(project):
    project.release()
    project.release("--baseline", "release/report.json")
    assert project.report["changes"] == []
    project.edit("[models.sizer]", "[models.adder]")
    project.edit("budget", "platforms.4000 = { NPU_TILES = 3 }\nbudget")
    project.release("--baseline", "release/report.json")
    changes = {(each["model"], each["what"]): (each["before"], each["after"]) for each in project.report["changes"]}
    assert changes["tagger", "laptops that get a precompiled member"] == ("92", "100")
    assert (changes["adder", "model"][1], changes["sizer", "model"][1]) == ("added", "removed")
    assert ("tagger", "fingerprint") not in changes
    assert "sizer.bundle lies in the folder" in project.done.stdout


def test_a_report_of_each_format_serves_as_a_baseline(project):
    project.release("--baseline", ROOT / "tests/formats/report-1.json")
    assert {"model": "tagger", "what": "check budget size_mib", "before": "failed", "after": "passed"} in (
        project.report["changes"]
    )


@pytest.mark.parametrize("text", ["", "[1]", '{"format": 1}', '{"format": 2}', "[" * 100_000])
def test_a_baseline_that_is_no_report_is_refused_before_any_work(project, text):
    (project.folder / "old.json").write_text(text)
    assert "The baseline" in project.run("--baseline", "old.json", status=2).stderr
    assert not project.out.exists()


def test_json_is_the_report_and_the_folder_can_be_named(project):
    printed = project.run("opennpu.toml", "-o", "a/b", "--json").stdout
    assert json.loads(printed) == json.loads((project.folder / "a/b/report.json").read_text())
