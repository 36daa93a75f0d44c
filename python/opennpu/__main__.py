"""Hands over to the command-line program, which is written in C++."""

import os
import signal
import sys
from pathlib import Path


def _explain_missing_openvino(folder: Path) -> None:
    """The program cannot even start without its release, and the dynamic loader's message would not say why."""
    from importlib import metadata

    wanted = next(line for line in metadata.requires("opennpu") or [] if line.startswith("openvino=="))
    print(
        f"opennpu: OpenVINO is missing, or is another release.\nDetail: OpenNPU needs {wanted} in {folder}.\n"
        f"Hint: run `pip install --ignore-installed {wanted}` in that environment.",
        file=sys.stderr,
    )
    sys.exit(2)


def main() -> None:
    package = Path(__file__).parent
    if not (package.parent / "openvino/libs" / (package / "lib/openvino_soname").read_text()).exists():
        _explain_missing_openvino(package.parent)
    # Python ignores these, and a program that is started through `opennpu exec` would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(package / "bin" / "opennpu", ["opennpu", *sys.argv[1:]])


if __name__ == "__main__":
    main()
