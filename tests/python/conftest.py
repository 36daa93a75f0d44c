import pytest

pytest_plugins = ["pytester", "shared_fixtures"]


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENNPU_HOME", str(tmp_path / "home"))  # The user's own may have Intel's compiler.
    for name in [
        "OPENNPU_VIRTUAL",
        "OPENNPU_COMPILER_LIBRARY",
        "OPENNPU_OPENVINO",
        "OV_NPU_LOG_LEVEL",
        "OV_NPU_COMPILE_LOG_LEVEL",
    ]:
        monkeypatch.delenv(name, raising=False)
