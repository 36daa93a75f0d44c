import pytest
from support import BUILD, CLI, python, run

UNDER_EXEC = [CLI, "exec", "--virtual", "lunar-lake", "--"]

EXITING = """
import sys, models, numpy, opennpu, openvino
core = opennpu.core(virtual="lunar-lake")
compiled = core.compile_model(models.add_one([1 << 18]), "NPU")
requests = [compiled.create_infer_request() for _ in range(4)]
queue = openvino.AsyncInferQueue(compiled, 2)
for request in requests:
    request.start_async()
queue.start_async()
tensor = compiled.create_infer_request().get_output_tensor()
"""


@pytest.mark.parametrize("arguments", [[], ["from-a-thread"]])
def test_a_cpp_program_exits_with_requests_in_flight(arguments):
    for _ in range(100):
        assert run(*UNDER_EXEC, BUILD / "bin/opennpu_exiting", *arguments, timeout=60).stderr == ""


def test_a_python_program_exits_with_requests_in_flight():
    for _ in range(100):
        assert python(EXITING, timeout=60).stderr == ""



