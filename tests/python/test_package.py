"""What a user installs: a wheel, a git URL, and a CMake package."""

import os
import sys
import venv

import pytest

import models
from support import BUILD, PACKAGE, ROOT, run, unavailable

USE_IT = "import opennpu; assert opennpu.core(virtual='lunar-lake').get_property('NPU', 'NPU_MAX_TILES') == 6"
slow = pytest.mark.skipif(not os.environ.get("CI"), reason="it builds the project again; set CI=1 to run it")


@slow
def test_a_wheel_from_a_git_url_works_in_a_new_environment(saved, tmp_path):
    if not (ROOT / ".git").exists():
        unavailable("this is not a git checkout")
    unoptimized = "-Ccmake.define.CMAKE_CXX_FLAGS_RELEASE=-O0"  # To keep CI short.
    run(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        unoptimized,
        "-w",
        tmp_path,
        f"git+{ROOT.as_uri()}",
        timeout=1200,
    )
    venv.create(tmp_path / "new", with_pip=True)
    programs = tmp_path / "new/bin"
    run(programs / "pip", "install", *tmp_path.glob("opennpu-*-py3-none-*.whl"))
    run(programs / "python", "-c", USE_IT, cwd="/")
    assert "matches the CPU" in run(programs / "opennpu", "run", saved(models.dense()), "--compare-cpu", cwd="/").stdout
    run(programs / "pip", "uninstall", "--yes", "openvino")
    assert "OpenVINO is missing" in run(programs / "opennpu", "doctor", status=2).stderr


def test_the_cpp_example_builds_against_the_package_and_makes_the_round_trip(saved, tmp_path):
    # Beside OpenVINO's package, as in any Python environment.
    (tmp_path / "openvino").symlink_to(PACKAGE.parent / "openvino")
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "opennpu")
    run(
        "cmake", "-S", ROOT / "examples/round_trip", "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={tmp_path}/opennpu"
    )
    run("cmake", "--build", tmp_path / "build")
    program, files = tmp_path / "build/round_trip", [saved(models.convolutional()), tmp_path / "model.blob"]
    run(program, "export", *files, env={"OPENNPU_VIRTUAL": "lunar-lake"})
    assert "matches" in run(program, "import", *files, env={"OPENNPU_VIRTUAL": "lunar-lake"}).stdout
    assert (
        "NPU_PLATFORM=3720" in run(program, "import", *files, env={"OPENNPU_VIRTUAL": "meteor-lake"}, status=1).stdout
    )
