"""unpack_compiler.py FOLDER WHEEL_OR_REQUIREMENT: puts Intel's compiler there, from OpenVINO's wheel for Windows.

`opennpu compiler install` runs it with the user's Python, so that a download goes through the user's pip.
"""

import importlib.util
import re
import shutil
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

LIBRARIES = ["openvino_intel_npu_compiler_loader.dll", "openvino_intel_npu_compiler.dll", "tbb12.dll"]
LARGEST_LIBRARY = 2 << 30


def download(requirement: str, folder: Path) -> Path:
    pip = [sys.executable, "-m", "pip"] if importlib.util.find_spec("pip") else [shutil.which("pip") or "pip3"]
    for_windows = ["--only-binary=:all:", "--platform", "win_amd64", "--python-version", "3.12"]
    quiet = [] if sys.stderr.isatty() else ["--quiet"]
    words = [*pip, "download", "--no-deps", "--disable-pip-version-check", *for_windows, *quiet, "--dest", str(folder)]
    if subprocess.run([*words, requirement], stdout=sys.stderr, check=False).returncode != 0:
        raise ValueError(f"pip could not download {requirement} for Windows")
    return next(folder.glob("*.whl"))


def unpack(wheel: Path, folder: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        releases = [found[1] for name in names if (found := re.match(r"openvino-([\w.]+)\.dist-info/", name))]
        for library in LIBRARIES:
            name = f"openvino/libs/{library}"
            if name not in names or not releases or archive.getinfo(name).file_size > LARGEST_LIBRARY:
                raise ValueError(f"it has no {library}, so it is not a wheel of OpenVINO for Windows with the compiler")
            with archive.open(name) as packed, (folder / library).open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        (folder / "release").write_text(f"{releases[0]} {archive.getinfo(f'openvino/libs/{LIBRARIES[1]}').CRC:08x}\n")


def main(folder: Path, source: str) -> int:
    try:
        unpack(download(source, folder / "wheel") if source.startswith("openvino==") else Path(source), folder)
    except (OSError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        (folder / "error").write_text(f"{error}.", errors="replace")
        return 1
    shutil.rmtree(folder / "wheel", ignore_errors=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2]))
