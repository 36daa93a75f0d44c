"""The `npu_core` fixture, which runs a test on each chosen profile. See docs/testing.md."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

import opennpu

if TYPE_CHECKING:
    import openvino

_HARDWARE = "hardware"


def pytest_addoption(parser: pytest.Parser) -> None:
    choices = f'a profile\'s name or file, "all" for every platform, or "{_HARDWARE}" for the real NPU'
    parser.addoption("--npu", action="append", metavar="PROFILE", help=f"run npu_core tests on this: {choices}")
    parser.addini("npu_profiles", f"what npu_core tests run on without --npu: {choices}", type="args")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "npu(*profiles): run this test's npu_core on these profiles, and no others")
    try:
        for name in _chosen(config, None) if config.getoption("npu") or config.getini("npu_profiles") else []:
            if name != _HARDWARE:
                opennpu.profile(name)
    except opennpu.Error as error:
        raise pytest.UsageError(str(error)) from None


def _chosen(config: pytest.Config, marker: pytest.Mark | None) -> list[str]:
    """In a fixed order, since every pytest-xdist worker must collect the same tests."""
    if marker is not None:
        if marker.kwargs or not marker.args:  # Else the test would have no profile, and be skipped in silence.
            pytest.fail('The npu mark takes profiles as plain arguments: npu("meteor-lake").', pytrace=False)
        given, folder = [str(name) for name in marker.args], config.rootpath
    elif config.getoption("npu"):
        given = [name for names in config.getoption("npu") for name in names.split(",")]
        folder = config.invocation_params.dir
    else:
        given, folder = config.getini("npu_profiles") or ["lunar-lake"], config.rootpath
    names: list[str] = []
    for name in given:
        names += opennpu.profiles() if name == "all" else [str(folder / name) if (folder / name).is_file() else name]
    return list(dict.fromkeys(names))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "npu_profile" in metafunc.fixturenames:
        names = _chosen(metafunc.config, metafunc.definition.get_closest_marker("npu"))
        metafunc.parametrize("npu_profile", names, ids=[name.rpartition("/")[2] for name in names], indirect=True)


@pytest.fixture
def npu_profile(request: pytest.FixtureRequest) -> str:
    """The profile that this run of the test is on."""
    return str(request.param)


@pytest.fixture
def npu_core(npu_profile: str) -> openvino.Core:
    """A new `openvino.Core` whose "NPU" is OpenNPU on that profile."""
    core = opennpu.core(virtual="" if npu_profile == _HARDWARE else npu_profile)
    if npu_profile == _HARDWARE and not core.get_property("NPU", "AVAILABLE_DEVICES"):
        pytest.skip("there is no NPU here; `opennpu doctor` says why")
    return core
