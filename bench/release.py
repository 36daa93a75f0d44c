"""The benchmark's group `release`: what users wait for, as ratios of whole commands that take turns in one run.

It needs Intel's compiler, and downloads the models of examples/release.
"""

import functools
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import opennpu

CLI = Path(opennpu.__file__).parent / "bin/opennpu"
EXAMPLE = Path(__file__).parent.parent / "examples/release"
PLATFORMS = ["3720", "4000", "5010", "5020"]
VIRTUAL = ["--virtual", "lunar-lake"]


@dataclass
class Cost:
    seconds: float
    peak_mib: float
    """That of the largest process."""


def cost_of(*words: str) -> Cost:
    start = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        child = subprocess.Popen([CLI, *words], stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        if child.returncode != 0:
            raise RuntimeError(f"opennpu {' '.join(words)} failed:\n{log.read().decode()}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


class Table:
    def __init__(self) -> None:
        self.has_miss = False
        print("| Work | Ours | Peer | Ratio | Target |\n|---|---|---|---|---|")

    def add(self, work: str, unit: str, target: float, pairs: list[tuple[float, float]]) -> None:
        ours, peer = (statistics.median(side) for side in zip(*pairs, strict=True))
        ratio = statistics.median(one / other for one, other in pairs)
        self.has_miss |= ratio > target
        verdict = ", **missed**" if ratio > target else ""
        print(f"| {work} | {ours:.4g} {unit} | {peer:.4g} {unit} | {ratio:.3g} | {target}{verdict} |", flush=True)

    def add_growth(self, work: str, large: Callable[[], Cost], small: Callable[[], Cost]) -> None:
        rounds = [(large(), small()) for _ in range(2)]
        self.add(work, "s", 11, [(one.seconds, other.seconds) for one, other in rounds])
        self.add(f"{work}: memory", "MiB", 11, [(one.peak_mib, other.peak_mib) for one, other in rounds])


def first_release(manifest: str, *flags: str) -> Cost:
    shutil.rmtree("release", ignore_errors=True)
    return cost_of("release", manifest, *flags)


def unchanged_release(table: Table) -> None:
    first = first_release("opennpu.toml").seconds
    again = [(cost_of("release").seconds, first) for _ in range(5)]
    table.add("The example's release with nothing changed, against the first", "s", 0.05, again)


def four_platforms(table: Table) -> None:
    def compile_for(platforms: str) -> float:
        return cost_of("compile", "-m", "models/minilm.onnx", "-shape", "[1,128]", "--platform", platforms).seconds

    rounds = [(compile_for(",".join(PLATFORMS)), sum(map(compile_for, PLATFORMS))) for _ in range(3)]
    table.add("MiniLM for four platforms, against four compiles in turn", "s", 0.65, rounds)


def portable_memory(table: Table) -> None:
    """The peak is counted above that of a virtual compile of a model with next to no weights."""
    words = ["compile", "--portable", "--platform", ",".join(PLATFORMS)]
    idle = cost_of(*words, *VIRTUAL, "-m", "models/silero_vad.onnx", "-shape", "input[1,576],state[2,1,128]").peak_mib
    weights = Path("models/minilm.onnx").stat().st_size / 2**20
    for name, flags in [("virtual", VIRTUAL), ("Intel's compiler", []), ("that with --weightless", ["--weightless"])]:
        peak = cost_of(*words, *flags, "-m", "models/minilm.onnx", "-shape", "[1,128]").peak_mib - idle
        work = f"The peak of `compile --portable` for four platforms, against the weights: {name}"
        table.add(work, "MiB", 4, [(peak, weights)])


def with_later_build(row: str, step: int) -> str:
    return re.sub(r"(?<=100\.)\d+", lambda build: str(int(build[0]) + step), row)


def write_tenfold_manifests() -> None:
    manifest = Path("opennpu.toml").read_text()
    fleet, _, models = manifest.partition("[models.")
    copies = (re.sub(r"\[models\.(\w+)", rf"[models.\g<1>{copy}", "[models." + models) for copy in range(10))
    Path("models.toml").write_text(fleet + "".join(copies))

    # Later builds of each Windows driver make ten times the kinds of laptop.
    heading, *rows = Path("laptops.csv").read_text().splitlines()
    more = dict.fromkeys(with_later_build(row, step) for step in range(20) for row in rows)
    Path("more.csv").write_text("\n".join([heading, *list(more)[: 10 * len(rows)]]))
    Path("machines.toml").write_text(manifest.replace("laptops.csv", "more.csv"))

    for file in [*Path("samples").glob("*/*"), *Path("golden").glob("*/*")]:
        for copy in range(10):
            (folder := Path(f"more-{file.parent}")).mkdir(parents=True, exist_ok=True)
            (folder / f"{copy}-{file.name}").symlink_to(file.absolute())
    Path("samples.toml").write_text(re.sub('"(samples|golden)/', r'"more-\1/', manifest))


def growth(table: Table) -> None:
    os.environ["OPENNPU_HOME"] = "empty"  # Intel's compiler would time the layers, and its time would hide ours.
    write_tenfold_manifests()
    for name in ("models", "machines", "samples"):
        table.add_growth(
            f"A virtual release with ten times the example's {name}",
            functools.partial(first_release, f"{name}.toml", *VIRTUAL),
            lambda: first_release("opennpu.toml", *VIRTUAL),
        )
    kinds = [row.rpartition(",")[0] for row in Path("more.csv").read_text().splitlines()[1:]]
    for count in (10_000, 100_000):
        rows = (f"laptop-{row},{kinds[row % len(kinds)]}\n" for row in range(count))
        Path(f"{count}.csv").write_text("name,platform,driver,tiles\n" + "".join(rows))
    table.add_growth(
        "`check --fleet` of 100,000 rows, against 10,000",
        lambda: cost_of("check", "release/encoder.bundle", "--fleet", "100000.csv"),
        lambda: cost_of("check", "release/encoder.bundle", "--fleet", "10000.csv"),
    )


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("fetch.py", "laptops.csv", "opennpu.toml"):
            shutil.copy(EXAMPLE / name, folder)
        os.chdir(folder)
        subprocess.run([sys.executable, "fetch.py"], check=True)
        table = Table()
        for group in (unchanged_release, four_platforms, portable_memory, growth):
            group(table)
    return int(table.has_miss)


if __name__ == "__main__":
    sys.exit(main())
