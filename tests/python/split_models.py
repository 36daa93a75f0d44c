"""Having NPUW split `models.layers`."""

import models
from support import assert_same_outputs, on_cpu, random_inputs

SPLIT = {"NPU_USE_NPUW": "YES", "NPUW_DEVICES": "NPU"}
# NPUW then keeps the weights itself, beside its parts.
FOLDED = {**SPLIT, "NPUW_FOLD": "YES", "NPUW_FUNCALL_FOR_ALL": "YES", "NPUW_ONLINE_PIPELINE": "NONE"}


def assert_right(compiled):
    inputs = random_inputs(models.layers())
    assert_same_outputs(compiled(inputs), on_cpu(models.layers())(inputs))
