"""A compile ends though Wine hangs. Scripts play that Wine, but only a build with MinGW starts one."""

import os
import sys
import uuid

import numpy as np
import openvino as ov
import openvino.opset13 as op
import pytest

import models
from support import cli, eventually, processes_with

# The stand-in greets its host as our Windows program does. Its answer has VCL 7.10, compiler 8.5 and one option.
ANSWERS_QUESTIONS = r"""
import os, struct, time
os.write(0, b"\1")
while (head := struct.unpack("<I36xQQ", os.read(0, 56)))[0] < 2:
    [os.read(0, size) for size in head[1:] if size]
    os.write(0, struct.pack("<I4HIQQQ", 0x78000003 * head[0], 7, 10, 8, 5, 0, 0, 0, 14) + b"x\nNPU_PLATFORM")
time.sleep(600)
"""
WINES = {
    "did not start under Wine": "sleep 600 & sleep 600",
    "did not answer a question": r"printf '\1' >&0; sleep 600 & sleep 600",
    "had not finished": f"sleep 600 & {sys.executable} -S server.py",
}


@pytest.mark.compiler("8.5")
@pytest.mark.parametrize("words", WINES)
def test_a_silent_wine_is_stopped_with_all_that_it_started(saved, tmp_path, words):
    """The model is larger than a socket's buffer, so the last of them leaves its host stuck in sending."""
    (tmp_path / "home/compiler/prefix").mkdir(parents=True)
    (tmp_path / "home/compiler/release").write_text("2026.5.1 0\n")
    (tmp_path / "server.py").write_text(ANSWERS_QUESTIONS)
    (tmp_path / "wine64").write_text(f"#!/bin/sh\n{WINES[words]}\n")
    (tmp_path / "wine64").chmod(0o755)
    x = models.parameter([1, 1 << 20])
    model = saved(ov.Model([op.add(x, np.arange(1 << 20, dtype=np.float32))], [x], "large"))
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "OPENNPU_HOME": tmp_path / "home", "MARK": uuid.uuid4().hex}
    said = cli("compile", "-m", model, "--platform", "4000", "-timeout", "2", env=env, cwd=tmp_path, status=1).stderr
    assert "Intel's compiler was stopped" in said and words in said
    eventually(lambda: not processes_with(env["MARK"]))
