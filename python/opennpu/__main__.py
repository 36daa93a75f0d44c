"""Hands over to the command-line program, which is written in C++."""

import importlib.util
import os
import signal
import sys
from pathlib import Path


def _name_openvino(package: Path) -> None:
    """The program looks beside this package. Python may have OpenVINO elsewhere, as in the user's own site folder."""
    found = importlib.util.find_spec("openvino")
    libraries = Path(found.origin).with_name("libs") if found and found.origin else None
    if libraries and libraries.is_dir() and libraries.parents[1] != package.parent:
        os.environ.setdefault("OPENNPU_OPENVINO", str(libraries))


def main() -> None:
    package = Path(__file__).parent
    _name_openvino(package)
    if sys.argv[1:2] == ["compiler"]:  # Its pip downloads the compiler.
        os.environ.setdefault("OPENNPU_PYTHON", sys.executable)
    # Python ignores these, and a program that is started through `opennpu exec` would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(package / "bin" / "opennpu", ["opennpu", *sys.argv[1:]])


if __name__ == "__main__":
    main()
