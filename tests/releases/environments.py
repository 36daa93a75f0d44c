import functools
import json
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).parents[2]
WHOLE_MATRIX = os.environ.get("MATRIX") == "all"


def wheel():
    (only,) = (ROOT / "build/tested-wheel").glob("opennpu-*.whl")
    return only


class Environment:
    def __init__(self, *requirements):
        self.folder = ROOT / "build/releases" / "+".join(requirements).replace("==", "-")
        self.python = self.folder / "bin/python"
        self.site = self.folder / f"lib/python{sys.version_info[0]}.{sys.version_info[1]}/site-packages"
        if not self.python.exists():
            venv.create(self.folder, symlinks=True)
        self.pip("install", "--no-compile", *requirements, "pytest", "hypothesis")

    def run(self, *words, status=0, env=None, timeout=900):
        """Away from the checkout, and with nothing of the caller's OpenNPU or Python."""
        variables = {
            key: value for key, value in os.environ.items() if not key.startswith(("OPENNPU", "PYTEST", "PYTHON"))
        }
        variables |= {"CI": "true", "ORT_DISABLE_TELEMETRY": "1", "PATH": f"{self.folder}/bin:{os.environ['PATH']}"}
        variables |= {key: str(value) for key, value in (env or {}).items()}
        words = [str(word) for word in words]
        done = subprocess.run(
            words, capture_output=True, text=True, env=variables, cwd=self.folder, timeout=timeout, check=False
        )
        assert done.returncode == status, (
            f"Status {done.returncode} from {words}\n{done.stdout[-8000:]}\n{done.stderr[-4000:]}"
        )
        return done

    def pip(self, *words):
        return self.run(sys.executable, "-m", "pip", "--python", self.python, *words, timeout=2400).stdout

    def versions(self):
        return {row["name"]: row["version"] for row in json.loads(self.pip("list", "--format=json"))}

    def install_opennpu(self, *words):
        self.pip("uninstall", "--yes", "opennpu")
        self.pip("install", *words)

    def pytest(self, *words, under=(), env=None):
        options = ["-q", "-p", "no:cacheprovider", "-o", f"pythonpath={ROOT}/tests/python"]
        return self.run(*under, self.python, "-m", "pytest", *options, *words, env=env).stdout

    def build_programs(self):
        """As a C++ user does, with find_package(OpenNPU). Gives their folder."""
        build = self.folder / "programs"
        self.run(
            "cmake",
            "-GNinja",
            "-S",
            ROOT / "tests/releases/programs",
            "-B",
            build,
            f"-DCMAKE_PREFIX_PATH={self.site}/opennpu",
        )
        self.run("cmake", "--build", build, "-j", 1)
        return build


@functools.cache
def environment_with(*requirements):
    """A client's environment, with the tested wheel in it."""
    made = Environment(*requirements)
    made.install_opennpu(wheel())
    return made
