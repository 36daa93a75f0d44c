"""Environments with one OpenVINO release each. They are kept in build/releases, and the wheel is installed anew."""

import pytest

from environments import Environment, wheel


@pytest.fixture(scope="module")
def environment(request):
    made = Environment(*request.param)
    made.install_opennpu(wheel())
    return made
