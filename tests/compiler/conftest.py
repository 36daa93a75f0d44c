"""These tests run Intel's compilers for Windows under Wine. `make test-compiler` installs Wine for them."""

import os
import shutil

import pytest

from support import ROOT, cli, cli_json

pytest_plugins = ["shared_fixtures"]

RELEASES = {"8.4": "2026.4", "8.5": "2026.5"} if os.environ.get("MATRIX") == "all" else {"8.5": "2026.5"}


def home_of(compiler):
    return ROOT / "build" / "compilers" / compiler


def pytest_configure(config):
    config.addinivalue_line("markers", "compiler(version): with several compilers, run with this one alone")


def pytest_sessionstart(session):
    """Before the workers start, so that two never install the same compiler."""
    if hasattr(session.config, "workerinput"):
        return
    for compiler, release in RELEASES.items():
        env = {"OPENNPU_HOME": home_of(compiler)}
        if not cli_json("compiler", status=None, env=env)["found"]:
            cli("compiler", "install", "--release", release, timeout=1200, env=env)
        shutil.rmtree(home_of(compiler) / "answers", ignore_errors=True)


def is_wanted(item):
    """A slow test that says nothing of the release names one."""
    marker = item.get_closest_marker("compiler")
    return len(RELEASES) == 1 or not marker or item.callspec.params["installed"] in marker.args


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    items[:] = filter(is_wanted, items)


@pytest.fixture(scope="session", params=RELEASES, autouse=True)
def installed(request):
    """Gives the compiler's version, and makes it the one in use. It has no answers from an earlier run."""
    os.environ["OPENNPU_HOME"] = str(home_of(request.param))
    return request.param
