"""`compiler install` gets its wheel with whichever installer the environment has. Here a folder is the only index."""

import os
import sys
import zipfile
import zlib
from pathlib import Path

import pytest

from support import PACKAGE, run, unavailable

LIBRARIES = ["openvino_intel_npu_compiler_loader.dll", "openvino_intel_npu_compiler.dll", "tbb12.dll"]
SCRIPT = PACKAGE / "lib/unpack_compiler.py"


@pytest.fixture
def index(tmp_path):
    """A folder with a release that no public index has."""
    (tmp_path / "index").mkdir()
    with zipfile.ZipFile(tmp_path / "index/openvino-1.2.3-cp312-cp312-win_amd64.whl", "w") as wheel:
        for library in LIBRARIES:
            wheel.writestr(f"openvino/libs/{library}", library)
        about = "openvino-1.2.3.dist-info"
        wheel.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: openvino\nVersion: 1.2.3\n")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: cp312-cp312-win_amd64\n")
        wheel.writestr(f"{about}/RECORD", "")
    return tmp_path / "index"


def assert_downloads(environment, **variables):
    folder = environment.with_name("Zoë")
    folder.mkdir()
    run(environment / "bin/python", SCRIPT, folder, "openvino==1.2.*", env={"LC_ALL": "C", **variables})
    assert sorted(os.listdir(folder)) == sorted([*LIBRARIES, "release"])
    assert (folder / "release").read_text() == f"1.2.3 {zlib.crc32(LIBRARIES[1].encode()):08x}\n"


def test_an_environment_of_uv_uses_uv_and_its_settings_even_with_a_pip_on_the_path(index, tmp_path):
    programs = Path(sys.executable).parent
    if not (programs / "uv").exists():
        unavailable("uv is not installed")
    (tmp_path / "uv.toml").write_text(f'no-index = true\nfind-links = ["{index}"]\nno-cache = true\n')
    settings = {"UV_CONFIG_FILE": tmp_path / "uv.toml", "PIP_NO_INDEX": "1"}
    run(programs / "uv", "venv", "--python", sys.executable, tmp_path / "env", env=settings)
    assert_downloads(tmp_path / "env", PATH=programs, **settings)


def test_with_no_installer_at_all_the_pip_that_python_carries_is_used(index, tmp_path, monkeypatch):
    monkeypatch.delenv("UV", raising=False)
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    assert_downloads(tmp_path / "env", PATH=tmp_path / "env/bin", PIP_NO_INDEX="1", PIP_FIND_LINKS=index)
