"""The commands and the loader, in a folder whose name has spaces and letters that no code page holds."""

import json

import numpy as np
import openvino as ov
import pytest

import models
import opennpu
from support import cli, cli_json, on_cpu
from wine import Wine, windows_path

PLATFORMS = ["meteor-lake", "lunar-lake", "panther-lake"]

LOADING = """
import sys, json, numpy as np, openvino as ov, opennpu
model = opennpu.load(ov.Core(), sys.argv[1])
print(json.dumps([model.report.requirements, model(np.ones((1, 256), np.float32))[0].tolist()]))
"""


@pytest.fixture
def bundle(folder):
    """Made on Linux, with a weightless member for each of three platforms."""
    ov.save_model(models.affine(), folder / "model.xml", compress_to_fp16=False)
    machines = [word for name in PLATFORMS for word in ("--virtual", name)]
    cli("compile", "-m", folder / "model.xml", *machines, "--portable", "--weightless", "-o", folder / "model.bundle")
    return folder / "model.bundle"


def report_of(windows, *words, **options):
    return json.loads(windows.cli(*words, "--json", **options).stdout)


@pytest.mark.parametrize("profile", [*PLATFORMS, pytest.param("wildcat-lake", marks=pytest.mark.whole_matrix)])
def test_a_bundle_from_linux_loads_on_each_platform(windows, bundle, profile):
    profile += "@32.0.100.5540"
    member, outputs = json.loads(windows.exec(profile, "-c", LOADING, bundle).stdout)
    assert (member or "portable") == opennpu.check(bundle, profile).member
    assert bool(member) == (profile.partition("@")[0] in PLATFORMS)
    np.testing.assert_allclose(outputs, on_cpu(models.affine())(np.ones((1, 256), np.float32))[0], rtol=2e-3)


def test_files_are_read_and_written_as_on_linux(windows, bundle, folder):
    def alike(*words, **options):
        report = json.dumps(report_of(windows, *words, **options), ensure_ascii=False)
        in_linux_words = report.replace(json.dumps(windows_path(folder) + "\\", ensure_ascii=False)[1:-1], f"{folder}/")
        assert json.loads(in_linux_words) == cli_json(*words, **options)

    alike("inspect", bundle, "--verify")
    alike("check", folder, "--profile", "lunar-lake@32.0.100.4600", "--openvino", "2025.4")
    inventory = "platform;driver;count\r\nLunar Lake;32.0.100.4512;1.200\r\nMeteor Lake;1.23.0;7\r\n"
    (folder / "flotte.csv").write_bytes(inventory.encode("utf-16"))
    alike("check", bundle, "--fleet", folder / "flotte.csv")
    windows.cli("bundle", bundle, "--extract", "0", "-o", folder / "ß.blob")
    cli("bundle", bundle, "--extract", "0", "-o", folder / "linux.blob")
    assert (folder / "ß.blob").read_bytes() == (folder / "linux.blob").read_bytes()
    (folder / "again.bundle").write_text("to be replaced")
    windows.cli("bundle", bundle, "-o", folder / "again.bundle")
    windows.cli("bundle", folder / "again.bundle", "-o", folder / "again.bundle")
    assert (folder / "again.bundle").read_bytes() == bundle.read_bytes()
    like_a_share = "\\\\.\\" + windows_path(folder / "share.bundle")  # It starts with two backslashes too.
    windows.cli("bundle", bundle, "-o", like_a_share)
    assert (folder / "share.bundle").read_bytes() == bundle.read_bytes()
    assert not list(folder.glob(".opennpu-*"))

    opennpu.core(virtual="lunar-lake").compile_model(models.add_one(), "NPU", {"CACHE_DIR": str(folder / "cache")})
    (entry,) = report_of(windows, "cache", folder / "cache", "--profile", "meteor-lake", "--prune")["entries"]
    assert entry["pruned"]
    assert not list((folder / "cache").iterdir())

    windows.cli("profiles", "capture", "--virtual", "panther-lake@32.0.100.5540", "-o", folder / "ü+ö.json")
    captured = report_of(windows, "profiles", "show", windows_path(folder / "ü+ö.json") + "+f32")
    assert (captured["driver"]["version"], captured["precision"]) == (1005540, "f32")
    assert "Jürgen's 模型 🙂" in windows.cli("inspect", folder / "missing", status=2).stderr


def test_what_needs_linux_says_so(windows):
    for words in (
        ["run", "model.xml"],
        ["release"],
        ["compiler", "install"],
        ["exec", "--plugin", "opennpu", "--", "python"],
    ):
        assert "needs Linux" in windows.cli(*words, status=2).stderr
    refused = windows.cli("profiles", "capture", "--virtual", "lunar-lake+real-compiler", status=2)
    assert "needs Linux" in refused.stderr


def test_exec_passes_on_words_and_the_status(windows):
    words = ["", "a b", 'say "hi"', "ends in \\", '\\"', "%PATH% & ^", "日本 🙂"]
    echo = ["--", windows.interpreter, "-c", "import sys, json; print(json.dumps(sys.argv[1:])); sys.exit(7)", *words]
    assert json.loads(windows.cli("exec", "--virtual", "lunar-lake", *echo, status=7).stdout) == words
    idle = windows.cli("exec", "--virtual", "lunar-lake", "--require-npu", "--", "cmd", "/c", "exit", status=1)
    assert "ran no inference" in idle.stderr
    assert "cannot be run" in windows.cli("exec", "--", "no such program", status=127).stderr
    assert "cmd /c" in windows.cli("exec", "--", "script.BAT", "a&b", status=2).stderr


KILLING = """
import subprocess, sys
waiting = [sys.executable, "-c", "import time; print('started', flush=True); time.sleep(600)"]
process = subprocess.Popen([sys.argv[1], "exec", "--virtual", "lunar-lake", "--", *waiting], stdout=subprocess.PIPE)
assert process.stdout.readline().strip() == b"started"
process.kill()
assert process.stdout.read() == b""  # The pipe ends only with the last process that has it.
"""


@pytest.mark.whole_matrix
def test_killing_exec_ends_its_program(windows):
    windows.python("-c", KILLING, windows.folder / "Scripts/opennpu.exe", timeout=120)


@pytest.mark.whole_matrix
def test_a_portable_model_is_judged_by_compiling_it(windows, bundle, folder):
    (folder / "picky.json").write_text('{"base": "wildcat-lake@5540", "faults": {"refused_operations": ["Relu"]}}')
    machines = ["--profile", "wildcat-lake@5540", "--profile", folder / "picky.json"]
    taken, refused = report_of(windows, "check", bundle, *machines, status=1)["blobs"][0]["results"]
    assert (taken["verdict"], taken["member"]) == ("SUPPORTED", "portable")
    assert refused["verdict"] == "UNSUPPORTED"
    assert "of type Relu is not supported" in refused["reasons"][0]["found"]


@pytest.fixture
def laptop(windows, monkeypatch):
    """An installation of its own. A DLL with no drivers stands in System32, where Intel's drivers put the loader."""
    installation = Wine("laptop")
    loader = installation.prefix / "drive_c/windows/system32/ze_loader.dll"
    loader.write_bytes((windows.site / "opennpu/lib/opennpu_binding.dll").read_bytes())
    monkeypatch.setattr(windows, "wine", installation)
    return installation


@pytest.mark.whole_matrix
def test_a_core_has_the_virtual_npu_though_system32_has_a_loader(windows, laptop, bundle):
    in_process = LOADING.replace("ov.Core()", "opennpu.core(virtual='panther-lake')")
    assert "npu=5010" in windows.python("-c", in_process, bundle).stdout
    too_late = "import ctypes; ctypes.WinDLL('ze_loader'); import opennpu; opennpu.core(virtual='lunar-lake')"
    assert "already loaded" in windows.python("-c", too_late, status=1).stderr
    windows.cli("exec", "--virtual", "lunar-lake", "--", windows.interpreter, "-c", too_late)


CLASS = "{f01a9d53-3ff6-48d2-9f97-c8a7004be10c}"
DEVICE = r"HKEY_LOCAL_MACHINE\System\CurrentControlSet\Enum\PCI\VEN_8086&DEV_643E&REV_04"
DRIVER = rf"HKEY_LOCAL_MACHINE\System\CurrentControlSet\Control\Class\{CLASS}\0000"


@pytest.mark.whole_matrix
def test_doctor_walks_from_the_bus_to_the_loader(windows, laptop, folder):
    def first_broken(**options):
        report = report_of(windows, "doctor", status=1, **options)
        return next(f"{each['name']}: {each['finding']}" for each in report["layers"] if not each["healthy"])

    def register(key, **values):
        for name, value in values.items():
            kind = {"ConfigFlags": "REG_DWORD", "HardwareID": "REG_MULTI_SZ"}.get(name, "REG_SZ")
            laptop.run("reg", "add", key, "/f", "/v", name, "/t", kind, "/d", value)

    for key in (DEVICE, DRIVER):
        laptop.run("reg", "delete", key, "/f", status=None)
    assert first_broken() == "PCI device: no Intel NPU is on the PCI bus."
    register(DEVICE + r"\0", ClassGUID=CLASS, HardwareID=r"PCI\VEN_8086&DEV_643E&REV_04", DeviceDesc="AI Boost")
    assert first_broken() == "kernel driver: no driver is installed for the device."
    register(DEVICE + r"\0", Service="npu", Driver=CLASS + r"\0000", ConfigFlags=1)
    register(DRIVER, DriverVersion="32.0.100.4512", LevelZeroDriverPath=folder / "umd.dll")
    assert first_broken() == "device state: the device is disabled."
    register(DEVICE + r"\0", ConfigFlags=0)
    assert first_broken().endswith("🙂\\umd.dll, which is gone.")
    (folder / "umd.dll").touch()
    assert "ZE_ENABLE_ALT_DRIVERS" in first_broken(env={"ZE_ENABLE_ALT_DRIVERS": "other.dll"})
    assert first_broken().startswith("Level Zero: ")
    (laptop.prefix / "drive_c/windows/system32/ze_loader.dll").unlink()
    assert first_broken().startswith("loader: ze_loader.dll is neither in")
