"""fetch_headers.py FOLDER RELEASE...: puts the public headers of each release into FOLDER/RELEASE, if it is new.

They come from the wheels of OpenVINO, through the pip of whoever builds.
"""

import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HEADERS = "openvino/include/"
# Every release has a wheel for this Python, and the headers are the same in all of its wheels.
ANY_WHEEL = ["--python-version=3.11", "--platform=manylinux_2_28_x86_64", "--platform=manylinux2014_x86_64"]


def fetch(release: str, folder: Path) -> None:
    print(f"Downloading the headers of OpenVINO {release}", flush=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        download = ["download", "--quiet", "--no-deps", *ANY_WHEEL, "--dest", scratch, f"openvino=={release}"]
        if subprocess.run([sys.executable, "-m", "pip", *download], check=False).returncode != 0:
            sys.exit(
                f"The headers of OpenVINO {release} were not downloaded.\n"
                "Hint: to build offline for the release that you have, pass --no-build-isolation and "
                "-Ccmake.define.OPENNPU_FAMILIES=installed."
            )
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            wheel.extractall(scratch, [name for name in wheel.namelist() if name.startswith(HEADERS + "openvino/")])
        Path(scratch, HEADERS).rename(folder)  # Whole or not at all.


if __name__ == "__main__":
    folders = {release: Path(sys.argv[1], release) for release in sys.argv[2:]}
    with ThreadPoolExecutor() as pool:
        for download in [pool.submit(fetch, *each) for each in folders.items() if not each[1].is_dir()]:
            download.result()
