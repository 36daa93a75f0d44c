"""Holds a loader to the cases that bundle_cases.py has written. It needs only NumPy, so it runs on any system.

`python case_runner.py FOLDER` puts them to `opennpu.load` on a stock core, whose NPU must be a virtual Lunar Lake.
"""

import json
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np


@dataclass
class Case:
    """A file, and what a Lunar Lake with six tiles must make of it. Paths are relative to the folder."""

    name: str
    file: str
    # Either the member that is taken, with the requirements that the index has for it, or the kind of the error.
    member: int | str | None = None
    requirements: str = ""
    error: str | None = None
    # The member and the kind of each that is passed over, in the order of the report.
    passed_over: list = field(default_factory=list)
    # The key for `cipher`, the file for WEIGHTS_PATH, and the value of OPENNPU_SHAPE.
    key: int | None = None
    weights: str | None = None
    shape: str | None = None
    # An .npz of inferences on one request, with arrays "<turn>.in.<port>" and "<turn>.out.<port>". A turn without
    # outputs must fail.
    turns: str | None = None


@dataclass
class Outcome:
    member: int | str | None = None
    error: str | None = None
    passed_over: list = field(default_factory=list)
    # The outputs of each turn, or None where it failed.
    results: list = field(default_factory=list)


def cipher(key):
    """It adds a byte, as real ciphers add a tag."""

    def scramble(data):
        return (np.frombuffer(data, np.uint8) ^ np.uint8(key)).tobytes()

    return [lambda plain: b"!" + scramble(plain), lambda text: scramble(text[1:])]


def read_cases(folder):
    return {row["name"]: Case(**row) for row in json.loads((folder / "cases.json").read_text("utf-8"))}


def config_of(case, folder):
    config = {"CACHE_ENCRYPTION_CALLBACKS": cipher(case.key)} if case.key is not None else {}
    config |= {"OPENNPU_SHAPE": case.shape} if case.shape else {}
    return config | ({"WEIGHTS_PATH": str(folder / case.weights)} if case.weights else {})


def turns_of(case, folder):
    """The inputs and the expected outputs of each turn."""
    if case.turns is None:
        return []
    with np.load(folder / case.turns) as arrays:
        count = len({name.partition(".")[0] for name in arrays})
        return [
            [[arrays[name] for name in arrays if name.startswith(f"{turn}.{side}.")] for side in ("in", "out")]
            for turn in range(count)
        ]


def results_of(model, case, folder):
    """The inputs are shared, since Intel's plugin sees a dynamic batch only in a tensor that it is given."""
    request, results = model.create_infer_request(), []
    for inputs, _ in turns_of(case, folder):
        try:
            results.append(list(request.infer(inputs, share_inputs=True).to_tuple()))
        except RuntimeError:
            results.append(None)
    return results


def run_python_loader(loader, core, case, folder):
    """`loader` is a module with `load` and `LoadError`."""
    try:
        model = loader.load(core, folder / case.file, config_of(case, folder))
    except loader.LoadError as error:
        assert "\nDetail: " in str(error) and "\nHint: " in str(error)
        return Outcome(error=error.kind, passed_over=[[each.member, each.kind] for each in error.passed_over])
    passed_over = [[each.member, each.kind] for each in model.report.passed_over]
    return Outcome(model.report.member, None, passed_over, results_of(model, case, folder))


def assert_results(results, case, folder):
    for actual, (_, expected) in zip(results, turns_of(case, folder), strict=True):
        assert (actual is None) == (not expected), "a turn fails if, and only if, it has no outputs"
        for one, other in zip(actual or [], expected, strict=True):
            assert (one.dtype, one.shape) == (other.dtype, other.shape)
            np.testing.assert_allclose(one, other, rtol=0, atol=0.02 if other.dtype.kind == "f" else 0)


def assert_outcome(outcome, case, folder):
    actual, expected = ((each.member, each.error, each.passed_over) for each in (outcome, case))
    assert actual == expected, f"{case.name}: {actual} is not {expected}"
    assert_results(outcome.results, case, folder)


def main(folder):
    import openvino

    import opennpu

    core, cases = openvino.Core(), read_cases(folder)
    for case in cases.values():
        print(case.name, flush=True)
        assert_outcome(run_python_loader(opennpu, core, case, folder), case, folder)
    print(f"{len(cases)} cases passed")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
