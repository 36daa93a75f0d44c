"""These tests run Intel's compilers for Windows under Wine. `make test-compiler` installs Wine for them."""

import os
import shutil

import pytest

from support import ROOT, cli, cli_json

pytest_plugins = ["shared_fixtures"]

RELEASES = {"8.4": "2026.4", "8.5": "2026.5"}


def compilers_for(item):
    """A slow test that says nothing of the release names one, so that the two workers have as much to do."""
    marker = item.get_closest_marker("compiler")
    return marker.args if marker else RELEASES


def pytest_configure(config):
    config.addinivalue_line("markers", "compiler(version): run with this compiler alone")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if item.callspec.params["installed"] in compilers_for(item)]
    for item in items:  # One worker for each compiler, so that two never install the same one.
        item.add_marker(pytest.mark.xdist_group(item.callspec.params["installed"]))


@pytest.fixture(scope="session", params=RELEASES, autouse=True)
def installed(request):
    """Gives the compiler's version, and makes it the one in use. It has no remembered answers."""
    home = ROOT / "build" / "compilers" / request.param
    os.environ["OPENNPU_HOME"] = str(home)
    if not cli_json("compiler", status=None)["found"]:
        cli("compiler", "install", "--release", RELEASES[request.param], timeout=1200)
    shutil.rmtree(home / "answers", ignore_errors=True)
    return request.param
