"""`doctor` on the files of other systems, and against the real loader."""

import json
import os
import random
import re
import shutil
from pathlib import Path

import pytest

from support import CLI, PACKAGE, cli, cli_json, run

LIBRARIES = "usr/lib/x86_64-linux-gnu"
HEALTHY = {
    "sys/bus/pci/devices/0000:00:0b.0/vendor": "0x8086\n",
    "sys/bus/pci/devices/0000:00:0b.0/device": "0x643e\n",
    "sys/module/intel_vpu/refcnt": "0",
    "lib/firmware/intel/vpu/vpu_40xx_v1.bin.zst": "",
    "dev/accel/accel0": "",
    f"{LIBRARIES}/libze_loader.so.1": Path("libze_loader.so.1.24.2"),
    f"{LIBRARIES}/libze_intel_npu.so.1": Path("libze_intel_npu.so.1.26.0"),
    f"{LIBRARIES}/libze_intel_vpu.so.1": Path("libze_intel_npu.so.1.26.0"),
    f"{LIBRARIES}/libnpu_driver_compiler.so": "",
    f"{LIBRARIES}/libopenvino.so.2641": "",
}
# Permission needs another user than root, and so is in tests/cpp/compat/compat_test.cpp.
BREAKAGES = {
    "PCI device": {"sys/bus/pci/devices/0000:00:0b.0/device": "0x1234\n"},
    "kernel module": {"sys/module/intel_vpu/refcnt": None, "dev/accel/accel0": None},
    "firmware": {
        "lib/firmware/intel/vpu/vpu_40xx_v1.bin.zst": None,
        "lib/firmware/intel/vpu/vpu_37xx_v1.bin": "",
        "dev/accel/accel0": None,
    },
    "device node": {"dev/accel/accel0": None},
    "loader": {f"{LIBRARIES}/libze_loader.so.1": None},
    "loader version": {f"{LIBRARIES}/libze_loader.so.1": Path("libze_loader.so.1.8.12")},
    "user-mode driver": {f"{LIBRARIES}/libze_intel_npu.so.1": None, f"{LIBRARIES}/libze_intel_vpu.so.1": None},
    "leftover driver": {f"{LIBRARIES}/libze_intel_vpu.so.1": Path("libze_intel_vpu.so.1.10.0")},
    "compiler": {f"{LIBRARIES}/libnpu_driver_compiler.so": None},
    "OpenVINO": {"usr/local/lib/libopenvino.so.2530": ""},
}


def lay_out(root, files):
    """A path stands for a symbolic link to it, whose target is made if it is a name beside the link."""
    for name, content in files.items():
        if content is not None:
            (file := root / name).parent.mkdir(parents=True, exist_ok=True)
            if not isinstance(content, Path):
                file.write_text(content)
                continue
            file.symlink_to(content)
            if content.name.startswith("libze") and len(content.parts) == 1:
                (file.parent / content).touch()


def examine(root, changes):
    lay_out(root, {**HEALTHY, **changes})
    done = cli("doctor", "--root", root, "--json", status=None, timeout=60)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["healthy"] else 1)
    return report


def layer(report, name):
    return next(each for each in report["layers"] if each["name"] == name)


def test_doctor_refuses_a_loader_that_cannot_find_the_driver(tmp_path):
    report = examine(tmp_path, {f"{LIBRARIES}/libze_loader.so.1": Path("libze_loader.so.1.16.1")})
    assert report["first_broken"] == "loader version"


def test_doctor_has_a_cause_and_a_fix_for_each_layer(tmp_path):
    healthy = examine(tmp_path / "healthy", {})
    assert healthy["healthy"]
    assert {each["name"] for each in healthy["layers"]} == {*BREAKAGES, "permission"}
    answers = []
    for name, changes in BREAKAGES.items():
        report = examine(tmp_path / name, changes)
        assert report["first_broken"] == name
        answers += [layer(report, name)[part] for part in ("finding", "fix")]
    assert len(set(filter(None, answers))) == 2 * len(BREAKAGES)


def test_doctor_sees_this_machines_bus():
    devices = {file.read_text().strip() for file in Path("/sys/bus/pci/devices").glob("*/device")}
    has_npu = bool(devices & {"0x7d1d", "0xad1d", "0x643e", "0xb03e", "0xfd3e", "0xd71d"})
    assert (cli_json("doctor", status=None)["first_broken"] != "PCI device") == has_npu


NPU = "sys/bus/pci/devices/0000:00:0b.0"
NO_NPU = {f"{NPU}/vendor": None, f"{NPU}/device": None}


def pci_device(address, vendor, device, kind, driver=None):
    """As the kernel shows it: the bus has only links."""
    folder = f"sys/devices/pci/{address}"
    files = {f"{folder}/vendor": vendor, f"{folder}/device": device, f"{folder}/class": kind}
    files = {name: f"{number:#06x}\n" for name, number in files.items()}
    if driver:
        files |= {f"sys/drivers/{driver}/bind": "", f"{folder}/driver": Path(f"../../../drivers/{driver}")}
    return {**files, f"sys/bus/pci/devices/{address}": Path(f"../../../devices/pci/{address}")}


@pytest.mark.parametrize(
    ("files", "healthy", "said"),
    [
        (pci_device("0000:00:0c.0", 0x8086, 0xEE3E, 0x120000), True, "newer than this OpenNPU, 8086:ee3e"),
        (pci_device("0000:07:00.0", 0x8086, 0xEE3E, 0x120000, "intel_vpu"), True, "newer than this OpenNPU"),
        (pci_device("0000:07:00.0", 0x8086, 0x09C4, 0x120000), False, "accelerator 8086:09c4"),
        (pci_device("0000:00:0c.0", 0x1DA3, 0x1020, 0x120000), False, "accelerator 1da3:1020"),
        (pci_device("0000:c4:00.1", 0x1022, 0x17F0, 0x118000), False, "AMD's XDNA"),
        (pci_device("0000:c4:00.1", 0x1022, 0x1FFF, 0x118000, "amdxdna"), False, "AMD's XDNA"),
        (pci_device("0000:00:19.0", 0x8086, 0x1502, 0x020000), False, "no Intel NPU is on the PCI bus."),
        ({"proc/sys/kernel/osrelease": "6.6.87.2-microsoft-standard-WSL2\n"}, False, "WSL"),
        ({"proc/sys/kernel/osrelease": "4.4.0-19041-Microsoft\n"}, False, "WSL"),
        ({"dev/dxg": ""}, False, "WSL"),
    ],
)
def test_what_is_on_the_bus(tmp_path, files, healthy, said):
    report = examine(tmp_path, NO_NPU | files)
    assert report["first_broken"] == (None if healthy else "PCI device")
    assert said in layer(report, "PCI device")["finding"]
    assert healthy or ("BIOS" in layer(report, "PCI device")["fix"]) == (said not in ("WSL", "AMD's XDNA"))


def test_another_makers_device_node_is_not_the_npus(tmp_path):
    other = pci_device("0000:07:00.0", 0x1DA3, 0x1020, 0x120000)
    node = {"sys/class/accel/accel0/device": Path("../../../devices/pci/0000:07:00.0")}
    assert examine(tmp_path / "other", other | node)["first_broken"] == "device node"
    own = {"dev/accel/accel1": "", "sys/class/accel/accel1/device": Path("/", NPU)}
    assert layer(examine(tmp_path / "both", other | node | own), "device node")["finding"] == "/dev/accel/accel1"


DRIVER, LOADER, COMPILER = "libze_intel_npu.so.1", "libze_loader.so.1", "libnpu_driver_compiler.so"
NO_DRIVER = BREAKAGES["user-mode driver"]
SNAP = "snap/intel-npu-driver/current/usr/lib/x86_64-linux-gnu"
CONF, INCLUDE = "etc/ld.so.conf", "include /etc/ld.so.conf.d/*.conf\n"
INCLUDED = "etc/ld.so.conf.d/npu.conf"
# The driver's folder, the linker's settings, whether ldconfig has run, and the fix if one is needed.
PLACES = {
    "the usual folder": (LIBRARIES, {}, False, None),
    "ld.so.conf": ("opt/npu", {CONF: "# Drivers.\n/opt/npu\n"}, True, None),
    "an include": ("opt/npu", {CONF: INCLUDE, INCLUDED: "/opt/npu"}, True, None),
    "before ldconfig": ("opt/npu", {CONF: INCLUDE, INCLUDED: "/opt/npu\n"}, False, "sudo ldconfig"),
    "a comment": ("opt/npu", {CONF: INCLUDE, INCLUDED: "/opt/npu # Ours.\n"}, True, "by itself"),
    "CRLF": ("opt/npu", {CONF: INCLUDE, INCLUDED: "/opt/npu\r\n"}, True, "by itself"),
    "a relative include": (
        "opt/npu",
        {CONF: "include ld.so.conf.d/*.conf\n", INCLUDED: "/opt/npu\n"},
        True,
        "by itself",
    ),
    "a nested include": (
        "opt/npu",
        {CONF: INCLUDE, INCLUDED: "include /opt/*.conf\n", "opt/more.conf": "/opt/npu\n"},
        True,
        "by itself",
    ),
    "the loader's list": ("usr/local/lib64", {}, True, "add /usr/local/lib64 to LD_LIBRARY_PATH"),
    "both lists": ("usr/local/lib64", {CONF: "/usr/local/lib64 # Ours.\n"}, True, None),
    "a snap": (SNAP, {}, True, f"add /{SNAP} to LD_LIBRARY_PATH"),
    "NixOS's folder": ("run/opengl-driver/lib", {}, True, "add /run/opengl-driver/lib to LD_LIBRARY_PATH"),
}


@pytest.fixture(scope="module")
def small_system(tmp_path_factory, real_loader):
    """Enough of a system to run `opennpu` with the real loader. /driver is the virtual driver under Intel's soname."""
    root, virtual = tmp_path_factory.mktemp("system"), PACKAGE / "lib/libopennpu_virtual.so"
    (root / LIBRARIES).mkdir(parents=True)
    (root / "lib").symlink_to("usr/lib")
    lay_out(root, {"proc/self/exe": Path("/opennpu")})
    shutil.copy(PACKAGE / "bin/opennpu", root / "opennpu")
    loader = (real_loader / LOADER).resolve()
    shutil.copy(loader, root / LIBRARIES)
    (root / LIBRARIES / LOADER).symlink_to(loader.name)
    for file in map(Path, re.findall(r"(/\S+) \(0x", run("ldd", PACKAGE / "bin/opennpu", virtual, loader).stdout)):
        folder = root / (file.parent.relative_to("/") if file.name.startswith("ld-") else LIBRARIES)
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, folder)
    (root / "driver").write_bytes(virtual.read_bytes().replace(virtual.name.encode(), DRIVER.encode() + b"\0"))
    return root


def inside(root, *words, status=None, **variables):
    """Runs a program with `root` as its root folder, and with no other variables than these."""
    if not shutil.which("unshare") or run("unshare", "-r", "true", status=None).returncode != 0:
        pytest.skip("this system allows no user namespace")
    settings = [f"{name}={value}" for name, value in variables.items()]
    return run("env", "-i", *settings, shutil.which("unshare"), "-r", f"--root={root}", *words, status=status)


@pytest.mark.parametrize("place", PLACES)
def test_the_driver_is_found_where_the_real_loader_finds_it(small_system, tmp_path, place):
    folder, settings, has_cache, fix = PLACES[place]
    root = shutil.copytree(small_system, tmp_path / "root", symlinks=True, copy_function=os.link)
    lay_out(root, {CONF: "", **settings})
    (root / folder).mkdir(parents=True, exist_ok=True)
    (root / "driver").rename(root / folder / DRIVER)
    if has_cache:
        ldconfig = next(file for file in map(Path, ["/sbin/ldconfig.real", "/sbin/ldconfig"]) if file.exists())
        shutil.copy(ldconfig, root / "ldconfig")
        inside(root, "/ldconfig", "-X", status=0)

    found = layer(cli_json("doctor", "--root", root, status=1), "user-mode driver")
    assert f"/{folder}/{DRIVER}" in found["finding"]
    assert found["healthy"] if fix is None else fix in found["fix"]

    def verdicts(**variables):
        report = json.loads(inside(root, "/opennpu", "doctor", "--json", **variables).stdout)
        return [layer(report, name)["healthy"] for name in ("user-mode driver", "Level Zero")]

    assert verdicts() == [fix is None] * 2
    assert verdicts(LD_LIBRARY_PATH=f"/{folder}") == [True, True]


@pytest.mark.parametrize(
    ("named", "works"),
    [
        ("{virtual}", True),
        ("/nowhere/driver.so,{virtual}", True),
        ("renamed.so", True),
        ("/nowhere/driver.so", False),
        ("libze_intel_gpu.so.1", False),
        ("", False),
    ],
)
def test_the_drivers_that_a_variable_names_replace_the_installed_one(real_loader, tmp_path, named, works):
    virtual = CLI.parents[1] / "lib/libopennpu_virtual.so"
    lay_out(tmp_path, {DRIVER: virtual, "renamed.so": virtual, "libze_intel_gpu.so.1": ""})
    env = {"LD_LIBRARY_PATH": f"{real_loader}:{tmp_path}", "ZE_ENABLE_ALT_DRIVERS": named.format(virtual=virtual)}
    report = cli_json("doctor", env=env, status=None)
    found = layer(report, "user-mode driver")
    assert [found["healthy"], layer(report, "Level Zero")["healthy"]] == [works, works]
    assert "ZE_ENABLE_ALT_DRIVERS" in found["finding"]
    assert works or str(tmp_path / DRIVER) in found["fix"]


@pytest.mark.parametrize(("name", "library"), [("loader", LOADER), ("compiler", COMPILER)])
def test_the_loader_and_the_compiler_are_sought_in_the_same_places(tmp_path, name, library):
    moved = {f"{LIBRARIES}/{library}": None, f"opt/npu/{library}": "", CONF: INCLUDE, INCLUDED: "/opt/npu\n"}
    assert "sudo ldconfig" in layer(examine(tmp_path / "stale", moved), name)["fix"]
    assert examine(tmp_path / "cached", moved | {"etc/ld.so.cache": f"\1/\0\0/opt/npu/{library}\0"})["healthy"]
    in_snap = layer(examine(tmp_path / "snap", {f"{LIBRARIES}/{library}": None, f"{SNAP}/{library}": ""}), name)
    assert (f"/{SNAP}/{library}" in in_snap["finding"], "LD_LIBRARY_PATH" in in_snap["fix"]) == (True, True)


def test_a_loader_before_1_26_leaves_the_search_to_the_linker(tmp_path):
    files = {f"opt/npu/{DRIVER}": "", CONF: "/opt/npu # Ours.\n", "etc/ld.so.cache": f"/opt/npu/{DRIVER}\0"}
    assert examine(tmp_path, NO_DRIVER | files)["healthy"]


def test_nixos(tmp_path):
    files = NO_DRIVER | BREAKAGES["loader"] | BREAKAGES["compiler"]
    files |= {"etc/NIXOS": "", "run/opengl-driver": Path("/nix/store/a-drivers"), f"nix/store/b/{LOADER}.33.1": ""}
    files |= {f"nix/store/a-drivers/lib/{name}": "" for name in (DRIVER, COMPILER)}
    assert examine(tmp_path, files | {f"nix/store/a-drivers/lib/{LOADER}": Path(f"/nix/store/b/{LOADER}.33.1")})[
        "healthy"
    ]


def test_links_and_includes_stay_inside_the_root(tmp_path):
    outside = tmp_path / "outside"
    lay_out(outside, {DRIVER: "", "npu.conf": "/opt/npu\n"})
    escapes = [
        {f"{LIBRARIES}/{DRIVER}": outside / DRIVER},
        {f"{LIBRARIES}/{DRIVER}": Path("../../../../outside", DRIVER)},
        {"usr/lib64": outside},
        {CONF: f"{outside}\n/../outside\n"},
        {CONF: f"include {outside}/*.conf\ninclude ../../outside/npu.conf\n", f"opt/npu/{DRIVER}": ""},
        {CONF: outside / "npu.conf", f"opt/npu/{DRIVER}": ""},
    ]
    for number, files in enumerate(escapes):
        assert (
            "is not installed"
            in layer(examine(tmp_path / str(number), NO_DRIVER | files), "user-mode driver")["finding"]
        )
    within = {f"{LIBRARIES}/{DRIVER}": Path("/opt/npu", DRIVER), f"opt/npu/{DRIVER}": ""}
    assert examine(tmp_path / "within", NO_DRIVER | within)["healthy"]


def test_cycles_and_pipes_end(tmp_path):
    files = {CONF: INCLUDE, INCLUDED: "include /etc/ld.so.conf again/*.conf\n/opt/loop\n/opt/npu\n"}
    files |= {"etc/ld.so.conf.d/again": Path("."), "opt/loop": Path("/opt/loop"), f"opt/npu/{DRIVER}": ""}
    (tmp_path / INCLUDED).parent.mkdir(parents=True)
    os.mkfifo(tmp_path / "etc/ld.so.conf.d/pipe.conf")
    os.mkfifo(tmp_path / "etc/ld.so.cache")
    assert "/opt/npu" in layer(examine(tmp_path, NO_DRIVER | files), "user-mode driver")["finding"]


def test_no_other_line_of_the_settings_hides_a_folder(tmp_path):
    dice = random.Random(1)
    pieces = [
        "include",
        " ",
        "\t",
        "\n",
        "\r",
        "\0",
        "#",
        "/",
        "..",
        "*",
        "[",
        "\\",
        "etc",
        "ld.so.conf",
        "x" * 300,
        "é",
    ]
    for number in range(20):
        noise = ["".join(dice.choices(pieces, k=dice.randrange(200))) for _ in range(3)]
        files = {CONF: f"{noise[0]}\n/opt/npu\n{noise[1]}", "etc/ld.so.cache": noise[2], f"opt/npu/{DRIVER}": ""}
        assert "sudo ldconfig" in layer(examine(tmp_path / str(number), NO_DRIVER | files), "user-mode driver")["fix"]
