import json

import pytest
from huggingface_hub import hf_hub_download

REQUIREMENTS = ["onnxruntime-openvino==1.24.1"]
PROGRAM = "with_onnx_runtime.py"
EXACT = "lunar-lake+f32"


@pytest.fixture(scope="module")
def minilm():
    return hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")


@pytest.mark.parametrize("profile", ["lunar-lake", EXACT])
def test_minilm_matches_the_cpu_provider(client, minilm, profile):
    client(PROGRAM, minilm, profile=profile)


@pytest.mark.parametrize(
    "embed", ["0", pytest.param("1", marks=pytest.mark.whole_matrix)], ids=["external", "embedded"]
)
def test_an_ep_context_is_written_judged_and_loaded(client, minilm, tmp_path, embed):
    context = tmp_path / "context.onnx"
    client(PROGRAM, minilm, "--write", context, "--embed", embed, profile=EXACT)
    machines = ["--profile", "lunar-lake", "--profile", "meteor-lake"]
    report = json.loads(
        client.environment.run("opennpu", "check", context, "--verify", "--json", *machines, status=1).stdout
    )
    assert [result["verdict"] for result in report["blobs"][0]["results"]] == ["SUPPORTED", "UNSUPPORTED"]
    client(PROGRAM, minilm, "--load", context, profile=EXACT)
    assert "INVALID_GRAPH" in client(PROGRAM, minilm, "--load", context, profile="meteor-lake", status=1).stderr


def test_tensors_from_its_npu_allocator_are_not_copied(client, minilm, tmp_path):
    printed = client("with_npu_allocator.py", minilm, env={"OPENNPU_VIRTUAL_TRACE": tmp_path / "trace"}).stdout
    events = map(json.loads, (tmp_path / "trace").read_text().splitlines())
    (executed,) = (event for event in events if event["event"] == "execute")
    assert sorted(executed["addresses"]) == sorted(map(int, printed.split()))
