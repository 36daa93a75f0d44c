"""The way to tests/cpp/programs/loader.cpp, which holds the C++ loader."""

import json
import subprocess
import typing

import numpy as np
import openvino as ov

from case_runner import Outcome, turns_of
from opennpu.loader import Kind
from support import CLI, PROGRAMS

KINDS = typing.get_args(Kind)  # `LoadProblem` has the same order.


def array_of(tensor):
    type_name, shape, data = tensor
    return np.frombuffer(bytes(data), getattr(ov.Type, type_name).to_dtype()).reshape(shape)


class CppLoader:
    def __init__(self, profile, plugin, scratch, cli=CLI, programs=PROGRAMS):
        words = [cli, "exec", "--virtual", profile, "--plugin", plugin, "--", programs / "opennpu_loader"]
        self.process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.scratch = scratch

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=60)
        assert self.process.returncode == 0

    def ask(self, *words):
        self.process.stdin.write("\t".join(map(str, words)).encode() + b"\n")
        self.process.stdin.flush()
        answer = json.loads(next(line for line in self.process.stdout if line.startswith(b"="))[1:])
        if isinstance(answer, dict):
            answer["text"] = bytes(answer["text"]).decode(errors="replace")
            answer["error"] = KINDS[answer["error"]] if "error" in answer else None
            answer["passed_over"] = [[member, KINDS[kind]] for member, kind in answer["passed_over"]]
        return answer

    def words_for(self, values):
        values.tofile(self.scratch / "input")
        return list(values.shape), self.scratch / "input"

    def infer(self, inputs, *how):
        """Gives the outputs, or None if the inference has failed."""
        for index, values in enumerate(inputs):
            assert self.ask("set", index, *self.words_for(values)) is None
        answer = self.ask(*(how or ["infer"]))
        return None if isinstance(answer, dict) else [array_of(tensor) for tensor in answer]

    def load(self, case, folder):
        config = ["KEY", case.key] if case.key is not None else []
        config += ["WEIGHTS_PATH", folder / case.weights] if case.weights else []
        config += ["OPENNPU_SHAPE", case.shape] if case.shape else []
        return self.ask("load", folder / case.file, *config)

    def run(self, case, folder, *how):
        answer = self.load(case, folder)
        assert not answer["error"] or ("\nDetail: " in answer["text"] and "\nHint: " in answer["text"])
        assert answer["error"] or "member" in answer, answer["text"]
        results = [] if answer["error"] else [self.infer(inputs, *how) for inputs, _ in turns_of(case, folder)]
        return Outcome(answer.get("member"), answer["error"], answer["passed_over"], results)
