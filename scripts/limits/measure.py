"""measure.py HOME...: asks Intel's compilers about each probe, and adds what they refuse to the table.

Each HOME is an OPENNPU_HOME in which one release of the compiler is installed, the newest last. Every probe is put to
that one, for each platform. One that fails, in two sizes, is then put to each compiler for each platform.

A probe that has a row is not asked again, so a run that was stopped loses nothing. Delete the rows to measure afresh.
"""

import argparse
import functools
import re
from collections.abc import Iterator
from pathlib import Path

import openvino as ov
from intel import PLATFORMS, Compiler
from probes import FORMS, WITH_BODIES, Probe, build, variations

TABLE = Path(__file__).parents[2] / "src/compat/limits/measured_limits.inc"
ELEMENT_TYPES = ["f32", "f16", "i32", "i64", "u8", "i8", "boolean", "f64", "bf16", "i16", "u16", "u32", "u64"]
# The probes of these fail, but other forms were seen to compile: a Pad that adds nothing, a FakeQuantize whose limits
# are all inputs, and a DeformableConvolution with a mask.
NOT_ALWAYS_REFUSED = [
    r'"Pad", 12,.*variable_input = 3',
    r'"FakeQuantize".*variable_input',
    r'"DeformableConvolution", 8',
]
# Most of a small compile's time goes into starting it, so this many probes share one model until that is refused.
PROBES_IN_A_MODEL = 12


@functools.cache
def exists(probe: Probe) -> bool:
    try:
        return all(port.partial_shape.rank.is_static for size in [4, 8] for port in build(probe, size)[0].outputs)
    except (RuntimeError, ValueError, TypeError):
        return False


@functools.cache
def conditions_of(probe: Probe) -> str:
    if probe.attribute:
        return f', {{.attribute = "{probe.attribute[0]}", .value = "{probe.attribute[1]}"}}'
    if probe.variable_input is not None:
        return f", {{.variable_input = {probe.variable_input}}}"
    if probe.rank is not None:
        return f", {{.rank = {probe.rank}}}"
    node = build(probe, 4)[1]
    kind = getattr(ov.Type, probe.element_type)
    typed = next(index for index, source in enumerate(node.input_values()) if source.element_type == kind)
    usual = build(Probe(probe.operation, "f32"), 4)[1] if exists(Probe(probe.operation, "f32")) else None
    if usual is not None and probe.element_type != "f32":
        typed = next(
            index
            for index, source in enumerate(node.input_values())
            if source.element_type != usual.input_value(index).element_type
        )
    return f', {{.typed_input = {typed}, .element_type = "{probe.element_type}"}}'


def row(probe: Probe, versions: list[str], platforms: str, conditions: str) -> str:
    name, opset = probe.operation.split("-")
    return f'{{"{name}", {opset}, {versions[0]}, {versions[-1]}, "{platforms}"{conditions}}},'


def side_by_side(probes: list[Probe]) -> ov.Model:
    parts = [build(probe, 4)[0] for probe in probes]
    results = [result for part in parts for result in part.get_results()]
    return ov.Model(results, [parameter for part in parts for parameter in part.get_parameters()])


class Survey:
    """Of one platform."""

    def __init__(self, compilers: list[Compiler], platform: str) -> None:
        self.compilers, self.platform = compilers, platform
        self.rows = TABLE.read_text().splitlines()[1:]

    def has_row(self, probe: Probe) -> bool:
        name, opset = probe.operation.split("-")
        ends = ('"},', f'"{conditions_of(probe)}}},')
        start = f'{{"{name}", {opset},'
        return any(each.startswith(start) and each.endswith(ends) and self.platform in each for each in self.rows)

    def refused_among(self, probes: list[Probe], is_refused: bool = False) -> list[Probe]:
        """Halves them until the refused ones are alone. `is_refused` says that one of them is known to be."""
        if not probes or not (is_refused or self.compilers[-1].refuses(side_by_side(probes), self.platform)):
            return []
        if len(probes) == 1:
            return probes
        first = self.refused_among(probes[: len(probes) // 2])
        return first + self.refused_among(probes[len(probes) // 2 :], is_refused=not first)

    def newly_refused(self, probes: list[Probe]) -> Iterator[Probe]:
        new = [probe for probe in probes if not self.has_row(probe) and not is_excepted(probe)]
        for start in range(0, len(new), PROBES_IN_A_MODEL):
            yield from self.refused_among(new[start : start + PROBES_IN_A_MODEL])
        print(f"{self.platform}: {len(new)} probes were asked", flush=True)

    def add_rows(self, probe: Probe, conditions: str) -> None:
        if not self.compilers[-1].refuses(build(probe, 8)[0], self.platform):
            return
        model, by_platforms = build(probe, 4)[0], dict[str, list[str]]()
        for compiler in self.compilers:
            refusing = " ".join(platform for platform in PLATFORMS if compiler.refuses(model, platform))
            by_platforms.setdefault(refusing, []).append(compiler.version)
        found = [row(probe, versions, names, conditions) for names, versions in by_platforms.items() if names]
        print(*found, sep="\n", flush=True)
        self.rows = sorted(dict.fromkeys(self.rows + found), key=lambda each: each.split('"')[1])
        TABLE.write_text("\n".join(["// Generated by scripts/limits/measure.py.", *self.rows, ""]))

    def run(self, element_types: list[str]) -> None:
        typed = {
            operation: [probe for kind in element_types if exists(probe := Probe(operation, kind))]
            for operation in sorted([*FORMS, *WITH_BODIES])
        }
        refused = set(self.newly_refused([probe for probes in typed.values() for probe in probes]))
        varied = []
        for probes in filter(None, typed.values()):
            usual = next((probe for probe in probes if probe not in refused and not self.has_row(probe)), None)
            others = [probe for probe in variations(usual or probes[0]) if exists(probe)]
            if usual is not None:
                varied += others
                for probe in filter(refused.__contains__, probes):
                    self.add_rows(probe, conditions_of(probe))
            elif refused.issuperset(probes) and self.refused_among(others) == others:
                self.add_rows(probes[0], "")
        for probe in self.newly_refused(varied):
            self.add_rows(probe, conditions_of(probe))


def is_excepted(probe: Probe) -> bool:
    return any(re.search(each, row(probe, [""], "", conditions_of(probe))) for each in NOT_ALWAYS_REFUSED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homes", nargs="+")
    parser.add_argument("--platforms", nargs="+", default=PLATFORMS)
    parser.add_argument("--types", nargs="+", default=ELEMENT_TYPES)
    arguments = parser.parse_args()
    compilers = [Compiler(home) for home in arguments.homes]
    for platform in arguments.platforms:
        Survey(compilers, platform).run(arguments.types)


if __name__ == "__main__":
    main()
