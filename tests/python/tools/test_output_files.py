"""Users' files stay theirs."""

import resource
import subprocess

import numpy as np
import onnx
import openvino.opset13 as op
import pytest
from onnx import helper

import models
import opennpu
from support import CLI, ELF_COMPILER, cli


@pytest.fixture
def compile_words(saved):
    return ["compile", "-m", saved(models.dense()), "--virtual", "lunar-lake"]


@pytest.mark.parametrize("exists", [True, False])
def test_a_blob_is_written_through_a_link_and_keeps_its_mode(compile_words, tmp_path, exists):
    link, target = tmp_path / "link.blob", tmp_path / "target.blob"
    link.symlink_to("target.blob")
    if exists:
        target.write_text("old")
        target.chmod(0o640)
    cli(*compile_words, "-o", link)
    assert link.is_symlink() and opennpu.inspect(target, verify=True)["checksum"] == "ok"
    assert not exists or target.stat().st_mode & 0o777 == 0o640
    assert not list(tmp_path.glob(".opennpu*"))


@pytest.mark.parametrize("piped", [True, False])
def test_a_blob_on_standard_output(compile_words, tmp_path, piped):
    with (tmp_path / "out.blob").open("wb") as file:
        words = [CLI, *compile_words, "-o", "/dev/stdout"]
        file.write(subprocess.run(words, stdout=subprocess.PIPE if piped else file, check=True).stdout or b"")
    assert opennpu.inspect(tmp_path / "out.blob", verify=True)["checksum"] == "ok"


def test_a_failed_write_names_the_file_and_keeps_the_old_one(compile_words, tmp_path):
    assert '"/dev/full" was not written' in cli(*compile_words, "-o", "/dev/full", status=1).stderr
    (tmp_path / "m.blob").write_text("old")
    done = cli(
        *compile_words[:3],
        "--platform=4000",
        "-o",
        tmp_path / "m.blob",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        env={"OPENNPU_COMPILER_LIBRARY": ELF_COMPILER},
    )
    assert 'm.blob" was not written' in done.stderr and "File too large" in done.stderr
    assert (tmp_path / "m.blob").read_text() == "old"


def test_a_limit_on_file_sizes_that_the_virtual_npu_cannot_meet_is_named(compile_words):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    assert "ulimit -f" in cli(*compile_words, "-o", "/dev/null", status=1, preexec_fn=limit).stderr


def test_several_platforms_are_written_all_or_not_at_all(compile_words, tmp_path):
    (tmp_path / "m.3720.blob").write_text("old")
    (tmp_path / "m.5010.blob").mkdir()
    assert (
        "m.5010.blob" in cli(*compile_words, "--platform", "3720,4000,5010", "-o", tmp_path / "m.blob", status=1).stderr
    )
    assert (tmp_path / "m.3720.blob").read_text() == "old" and not (tmp_path / "m.4000.blob").exists()


def test_saved_outputs_keep_their_names(saved, tmp_path):
    x = models.parameter([1])
    model = models.model_of(
        {"größe": op.relu(x), "输出": op.negative(x), "../up": op.abs(x), "長" * 99: op.exp(x)}, [x]
    )
    cli("run", saved(model), "--virtual", "lunar-lake", "--save", tmp_path / "out")
    assert {path.stem for path in (tmp_path / "out").iterdir()} == {"größe", "输出", "___up", "長" * 66}
    assert np.load(tmp_path / "out/输出.npy") == -np.load(tmp_path / "out/größe.npy")


@pytest.mark.parametrize("suffix", [".onnx", ".pb", ".pdmodel", ".tflite", ".xml", ".txt"])
def test_a_file_that_is_no_model_gets_our_error_alone(tmp_path, suffix):
    path = (tmp_path / "notes").with_suffix(suffix)
    path.write_text("These are notes.\n")
    done = cli("run", path, "--virtual", "lunar-lake", status=2)
    assert done.stdout == "" and done.stderr.startswith(f'opennpu: "{path}" is not a model')


@pytest.mark.parametrize("name", ["part.bin", "./" + "w" * 200 + ".bin"])
def test_a_models_external_data_is_never_an_output(tmp_path, name):
    ports = [helper.make_tensor_value_info(port, onnx.TensorProto.FLOAT, [1024]) for port in "xy"]
    weights = onnx.numpy_helper.from_array(np.ones(1024, np.float32), "w")
    graph = helper.make_graph([helper.make_node("Add", ["x", "w"], ["y"])], "model", ports[:1], ports[1:], [weights])
    model, data = tmp_path / "model.onnx", tmp_path / name
    onnx.save(helper.make_model(graph), model, save_as_external_data=True, location=name)
    data.with_suffix(".xml").touch()
    for words, status in [
        (["compile", "-m", model, "-o", data], 1),
        (["reduce", model, "-o", data.with_suffix(".xml")], 2),
    ]:
        assert "its weights" in cli(*words, "--virtual", "lunar-lake", status=status).stderr
    assert data.stat().st_size == 4096


def test_nor_is_the_external_data_of_a_constant_in_a_subgraph(tmp_path):
    port = helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, [1024])
    constant = helper.make_node("Constant", [], ["y"], value=onnx.numpy_helper.from_array(np.ones(1024, np.float32)))
    branch = helper.make_graph([constant], "branch", [], [port])
    choice = helper.make_node("If", ["c"], ["y"], then_branch=branch, else_branch=branch)
    condition = helper.make_tensor_value_info("c", onnx.TensorProto.BOOL, [])
    graph = helper.make_graph([choice], "model", [condition], [port])
    model, data = tmp_path / "model.onnx", tmp_path / "part.bin"
    onnx.save(helper.make_model(graph), model, save_as_external_data=True, location=data.name, convert_attribute=True)
    assert "its weights" in cli("compile", "-m", model, "-o", data, "--virtual", "lunar-lake", status=1).stderr


def test_reduce_replaces_a_bin_only_with_its_xml(machine, saved, tmp_path):
    refusing = machine(faults={"refused_operations": ["Add"]})
    words = ["reduce", saved(models.add_one()), "--virtual", refusing, "-o", tmp_path / "part.xml"]
    (tmp_path / "part.bin").write_text("mine")
    assert "would be overwritten" in cli(*words, status=2).stderr
    assert (tmp_path / "part.bin").read_text() == "mine"
    (tmp_path / "part.bin").unlink()
    for _ in range(2):
        cli(*words)
