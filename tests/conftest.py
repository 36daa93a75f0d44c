"""CI takes one case of each slow kind. `make test-all` sets MATRIX=all, and takes the rest too."""

import os


def pytest_configure(config):
    config.addinivalue_line("markers", "whole_matrix: run only with MATRIX=all")


def pytest_collection_modifyitems(config, items):
    if os.environ.get("MATRIX") != "all":
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("whole_matrix")])
        items[:] = [item for item in items if not item.get_closest_marker("whole_matrix")]
