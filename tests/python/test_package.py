"""The CMake package of a source build. tests/releases has the wheel and the git URL."""

import models
from support import BUILD, PACKAGE, ROOT, run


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
