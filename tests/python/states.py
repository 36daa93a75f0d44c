"""The initializers of a state, and a sequence of calls that shows each."""

import numpy as np
import openvino as ov
import openvino.opset13 as op

INITIALIZERS = {
    "constant": lambda x: op.constant(np.float32([[1, -2, 3, 0]])),
    "broadcast": lambda x: op.broadcast(np.float32(7), op.shape_of(x)),
    "from an input": lambda x: op.multiply(x, np.float32(3)),
    "zero": lambda x: op.broadcast(np.float32(0), op.shape_of(x)),
}


def story(compiled):
    """Each result of a request that is reset and set, with another request beside it."""
    request, other, results = compiled.create_infer_request(), compiled.create_infer_request(), []

    def infer(value, on=request):
        results.append(on.infer([np.full((1, 4), value, np.float32)])[0].tolist())

    def set_state(value):
        (state,) = request.query_state()
        state.state = ov.Tensor(np.full((1, 4), value, np.float32))

    infer(1), infer(2), infer(5, other)
    results.append(request.query_state()[0].state.data.tolist())
    request.reset_state()
    infer(4)
    request.query_state()[0].reset()
    set_state(0)
    infer(1), infer(1)
    set_state(9)
    request.reset_state()
    infer(2), infer(1, other)
    return results, [state.name for state in request.query_state()]
