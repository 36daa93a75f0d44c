"""Runs the README's examples as they are typed."""

import re
import sys
from pathlib import Path

import pytest

from support import ROOT, run

DECIMAL = r"\d+\.\d+"


def examples(of_the_release):
    """Each command, with the lines that are shown below it. The tests themselves do the set-up of the other two."""
    blocks = re.findall(r"^```console\n(.*?)^```", (ROOT / "README.md").read_text(), re.MULTILINE | re.DOTALL)
    text = "".join(block for block in blocks if ("examples/release" in block) == of_the_release)
    parts = re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]
    assert parts
    return [part.splitlines() for part in parts if not part.startswith(("make compiler", "python examples/"))]


def is_shown_as(printed, shown):
    """A figure may be a little off, since it depends on the processor."""
    figures = [list(map(float, re.findall(DECIMAL, line))) for line in (printed, shown)]
    words = [re.sub(DECIMAL, "#", line).split() for line in (printed, shown)]
    return words[0] == words[1] and figures[0] == pytest.approx(figures[1], rel=0.25)


def assert_prints_as_shown(command, shown, folder):
    status = 2 if any("Detail:" in line for line in shown) else int(any("Hint:" in line for line in shown))
    script = f'PATH="{Path(sys.executable).parent}:$PATH"\n{command}'
    done = run("bash", "-c", script, cwd=folder, env={"PYTHONPATH": ROOT / "tests/python"}, status=status, timeout=1200)
    output = done.stderr if status == 2 else done.stdout
    for line in shown:
        assert line == "..." or any(is_shown_as(each, line) for each in output.splitlines()), f"{line}\n{output}"
