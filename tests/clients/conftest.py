"""Each client has an environment of its own, since each pins another OpenVINO."""

import pytest

from environments import ROOT, environment_with


@pytest.fixture(params=["opennpu", pytest.param("intel", marks=pytest.mark.whole_matrix)])
def plugin(request):
    return request.param


@pytest.fixture
def client(request, plugin):
    """Runs one of the programs, and fails unless it has used the NPU. With no profile it runs as it is."""
    environment = environment_with(*request.module.REQUIREMENTS)

    def run(program, *arguments, profile="lunar-lake", **options):
        under = ["opennpu", "exec", "--require-npu", "--virtual", profile, "--plugin", plugin, "--"] if profile else []
        return environment.run(*under, "python", ROOT / "tests/clients/programs" / program, *arguments, **options)

    run.environment = environment
    return run
