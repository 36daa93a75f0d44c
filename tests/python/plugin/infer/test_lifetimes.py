import pytest

from support import BUILD, CLI, WHOLE_MATRIX, python, run

EXITS = 100 if WHOLE_MATRIX else 20
UNDER_EXEC = [CLI, "exec", "--virtual", "lunar-lake", "--"]

EXITING = """
import os, sys, time, models, numpy, opennpu, openvino
core = opennpu.core(virtual="lunar-lake")
compiled = core.compile_model(models.add_one([1 << 18]), "NPU")
requests = [compiled.create_infer_request() for _ in range(4)]
queue = openvino.AsyncInferQueue(compiled, 2)
for request in requests:
    request.start_async()
queue.set_callback(lambda request, job: time.sleep(0.02))
queue.start_async()
tensor = compiled.create_infer_request().get_output_tensor()
"""


@pytest.mark.parametrize("arguments", [[], ["from-a-thread"]])
def test_a_cpp_program_exits_with_requests_in_flight(arguments):
    for _ in range(EXITS):
        assert run(*UNDER_EXEC, BUILD / "bin/opennpu_exiting", *arguments, timeout=60).stderr == ""


def test_a_python_program_exits_with_requests_in_flight():
    for _ in range(EXITS):
        assert python(EXITING, timeout=60).stderr == ""


FORKING = """
for request in [*requests, *queue]:
    request.wait()
if os.fork() == 0:
    try:
        requests[0].infer()
    except RuntimeError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""


def test_a_forked_child_is_refused_and_not_left_to_hang():
    assert "forked process" in python(EXITING + FORKING, timeout=60).stdout


def test_a_forked_child_keeps_the_values_of_the_tensors_that_it_inherits():
    python("""if True:
        import gc, os, numpy as np, openvino as ov, models, opennpu
        core = opennpu.core(virtual="lunar-lake")
        request = core.compile_model(models.stateful(), "NPU").create_infer_request()
        request.infer([np.ones((1, 4), np.float32)])
        large = core.get_default_context("NPU").create_host_tensor(ov.Type.u8, ov.Shape([20 << 20]))
        large.data[:] = 7
        tensors = [request.get_input_tensor(), request.get_output_tensor(), request.query_state()[0].state, large]
        views = [tensor.data for tensor in tensors]
        before, (wait, go) = [view.copy() for view in views], os.pipe()
        if (child := os.fork()) == 0:
            os.read(wait, 1)
            os._exit(not all(map(np.array_equal, views, before)))
        request.infer([np.full((1, 4), 50, np.float32)])
        large.data[:] = 8
        assert not any(map(np.array_equal, views, before))
        del request, large, tensors, views
        gc.collect()
        os.write(go, b"!")
        assert os.waitpid(child, 0)[1] == 0
    """)
