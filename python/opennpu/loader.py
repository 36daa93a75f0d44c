"""Loads an OpenNPU bundle or a blob on any `openvino.Core`, under Intel's NPU plugin or OpenNPU's.

This file can be copied into an application by itself. It needs the packages `openvino` (2025.4 to 2026.5) and `xxhash`.
It is part of OpenNPU, under the Apache License 2.0. There, docs/loading.md is its manual, docs/formats.md has the bytes
that it reads, and include/opennpu/loader.hpp is its twin for C++.
"""

from __future__ import annotations

import contextlib
import ctypes
import itertools
import logging
import math
import mmap
import os
import re
import struct
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent import futures
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import openvino as ov
import xxhash
from openvino.utils.data_helpers import OVDict

__all__ = ["LoadError", "LoadReport", "LoadedModel", "PassedOver", "SplitModel", "SplitRequest", "load"]

Kind = Literal[
    "unreadable",
    "damaged",
    "unsupported-format",
    "mixed-models",
    "no-device",
    "device-lost",
    "unfit",
    "encrypted",
    "wrong-weights",
    "refused",
    "outranked",
    "shape",
]

_PAGE = 4096
_MOST_PORTS = 1 << 16
_MOST_WEIGHTS = 1 << 19
_LONGEST_TRAILER = 16 << 20
_CALLBACKS = "CACHE_ENCRYPTION_CALLBACKS"
_SHAPE = "OPENNPU_SHAPE"
_BLANKS = " \t\n\v\f\r\u00a0\u2007\u202f\u200b\ufeff"  # The plugin also trims what comes with pasted text.
_DIGITS, _MARKS = re.compile("[0-9]+"), re.compile(r"[;\[\]{}]")
_checksum = xxhash.xxh3_64_intdigest


@dataclass(frozen=True)
class PassedOver:
    """A member that was not taken. Members are counted from 0, as `opennpu inspect` lists them."""

    member: int | Literal["portable"]
    kind: Kind
    reason: str

    def __str__(self) -> str:
        return f"{_name_of(self.member)}: {self.reason}"


@dataclass(frozen=True)
class LoadReport:
    """Which member was taken, and why. A single blob counts as member 0."""

    member: int | Literal["portable"]
    requirements: str
    fingerprint: str | None
    reason: str
    passed_over: tuple[PassedOver, ...]
    notes: tuple[str, ...]

    def __str__(self) -> str:
        lines = [f"Passed over {each}" for each in self.passed_over] + [f"Note: {note}" for note in self.notes]
        return "\n".join([f"Took {_name_of(self.member)}: {self.reason}", *lines])


class LoadError(RuntimeError):
    """Says what was refused, why, and what to try. The words are for people, and `kind` is for code."""

    def __init__(self, kind: Kind, summary: str, detail: str, hint: str, passed_over: Sequence[PassedOver] = ()):
        super().__init__(kind, summary, detail, hint, passed_over)
        self.kind, self.summary, self.detail, self.hint, self.passed_over = kind, summary, detail, hint, passed_over

    def __str__(self) -> str:
        return f"{self.summary}\nDetail: {self.detail}\nHint: {self.hint}"


def _name_of(member: int | str) -> str:
    return "the portable model" if member == "portable" else f"member {member}"


def _damaged(why: str) -> LoadError:
    return LoadError("damaged", "The file is damaged.", why, "copy it again, or compile the model again.")


def _unsupported(why: str) -> LoadError:
    return LoadError("unsupported-format", "The format is not supported.", why, "update OpenVINO and this loader.")


def _words_of(error: Exception) -> str:
    """An error of OpenVINO's on one line, without the places in its source."""
    return " ".join(re.sub(r"(?m)^Exception from .*:\d+:$", "", str(error)).split())


@contextlib.contextmanager
def _refusing(summary: str, hint: str, kind: Kind = "refused") -> Iterator[None]:
    """Turns an error of OpenVINO's into a `LoadError`."""
    try:
        yield
    except LoadError:
        raise
    except RuntimeError as error:
        # Only text passes through OpenVINO's core, and both plugins put the name of Level Zero's code into it.
        if "ZE_RESULT_ERROR_DEVICE_LOST" in str(error):
            hint = "release the core and its models, and load the file with a new core."
            raise LoadError("device-lost", "The NPU was lost.", _words_of(error), hint) from error
        raise LoadError(kind, summary, _words_of(error), hint) from error


@contextlib.contextmanager
def _explained_by(checks: Callable[[], object]) -> Iterator[None]:
    """After a refusal by OpenNPU's plugin, runs the checks that were left to it, so that the error has their kind."""
    try:
        yield
    except LoadError as error:
        if error.kind == "refused":
            checks()
        raise


# The formats.


class _Reader:
    """A cursor that checks each length and count before it is used."""

    def __init__(self, data: memoryview, at: int = 0):
        self.data, self.at = data, at

    def take(self, size: int) -> memoryview:
        if size > len(self.data) - self.at:
            raise _damaged(f"a field of {size} bytes at offset {self.at} passes the end, at {len(self.data)}.")
        self.at += size
        return self.data[self.at - size : self.at]

    def number(self, size: int, most: int = 1 << 64) -> int:
        value = int.from_bytes(self.take(size), "little")
        if value > most:
            raise _damaged(f"a field has the value {value}, and its limit is {most}.")
        return value

    def text(self, size: int = 4) -> str:
        return str(self.take(self.number(size)), "utf-8", "replace")

    def items(self, most: int, size: int = 4) -> range:
        return range(self.number(size, most))


@dataclass
class _Port:
    name: str
    node: str
    tensor_names: list[str]
    type: str
    shape: list[tuple[int, int]]

    def shape_text(self) -> str:
        def size_text(least: int, most: int) -> str:
            if most == -1:
                return f"{least}.." if least else "?"
            return str(most) if least == most else f"{least}..{most}"

        return f"[{','.join(size_text(*size) for size in self.shape)}]"


def _read_port(reader: _Reader) -> _Port:
    port = _Port(reader.text(), reader.text(), [reader.text() for _ in reader.items(_MOST_PORTS)], reader.text(), [])
    for _ in reader.items(64):
        least, most = struct.unpack("<qq", reader.take(16))
        if least < 0 or (most < least and most != -1):
            raise _damaged(f"a dimension runs from {least} to {most}.")
        port.shape.append((least, most))
    return port


def _read_ports(reader: _Reader) -> list[_Port]:
    return [_read_port(reader) for _ in reader.items(_MOST_PORTS)]


def _read_summary(reader: _Reader) -> list[list[_Port]]:
    """Gives the inputs and the outputs."""
    reader.text()
    for _ in range(2 * reader.number(4, _MOST_PORTS)):
        reader.text()
    return [_read_ports(reader) for _ in range(2)]


@dataclass
class _Block:
    """What OpenNPU records in a blob. Intel's plugin writes none."""

    payload_checksum: int
    ports: list[list[_Port]]
    outside_checksum: int = 0
    fingerprint: int = 0
    inside_ranges: list[tuple[int, int]] = field(default_factory=list)
    inside_checksum: int = 0


def _read_block(reader: _Reader, version: int) -> _Block:
    payload_checksum, _writer, _compiler_type = reader.number(8), reader.text(), reader.text()
    block = _Block(payload_checksum, _read_summary(reader))
    if version >= 2:
        for _ in reader.items(_MOST_PORTS):
            reader.text()
        block.outside_checksum = reader.number(8)
    if version >= 3:
        block.fingerprint, _inputs_checksum = reader.number(8), reader.number(8)
        block.inside_ranges = [(reader.number(8), reader.number(8)) for _ in reader.items(_MOST_WEIGHTS)]
        block.inside_checksum = reader.number(8)
    return block


class _Blob:
    """A blob whose trailer has been read. Its payload has not been verified."""

    def __init__(self, data: memoryview):
        if len(data) < 13 or bytes(data[-5:]) != b"OVNPU":
            hint = "copy the file again. Pass a raw, NPUW or HETERO blob to import_model."
            raise LoadError("damaged", "This is no bundle and no whole NPU blob.", "it lacks their magic.", hint)
        size = _Reader(data[-13:]).number(8, len(data) - 13)
        self.data, self.payload, trailer = data, data[:size], data[size:-13]
        if size == 0 or len(trailer) > _LONGEST_TRAILER:
            raise _damaged(f"it has {size} bytes of payload and {len(trailer)} of metadata.")
        self.block = None
        if len(trailer) >= 24 and bytes(trailer[-8:]) == b"OpenNPU.":
            footer = _Reader(trailer[-24:])
            start, version = len(trailer) - 24 - footer.number(4, len(trailer) - 24), footer.number(4)
            if footer.number(8) != _checksum(trailer[:-16]):
                raise _damaged("the checksum of its metadata does not match.")
            self.block, trailer = _read_block(_Reader(trailer[start:-24]), version), trailer[:start]
        self._read_metadata(_Reader(trailer))

    def _read_metadata(self, reader: _Reader) -> None:
        minor, major = reader.number(2), reader.number(2)
        if major != 2 or minor > 7:
            raise _unsupported(f"its metadata has version {major}.{minor}, and this loader reads 2.0 to 2.7.")
        self.minor, _release = minor, reader.take(6)
        self.init_sizes = [reader.number(8) for _ in reader.items(4096, 8)] if minor >= 1 else []
        self.batch = struct.unpack("<q", reader.take(8))[0] if minor >= 2 else 0
        if not -1 <= self.batch <= 4096:
            raise _damaged(f"its batch is {self.batch}.")
        start = reader.at
        sides = [reader.items(_MOST_PORTS, 8) if minor >= 3 else range(0) for _ in range(2)]
        self.layouts = [[reader.text(2) for _ in side] for side in sides]
        self.stored_layouts = bytes(reader.data[start : reader.at])
        self.compiler = reader.number(4) if minor >= 4 else 0
        self.is_encrypted = minor >= 5 and reader.number(1) != 0
        self.descriptor = bytes(reader.take(reader.number(8, 1 << 16))) if minor >= 6 else b""
        self.type = reader.number(1, 2) if minor >= 7 else 0
        if bytes(reader.data[reader.at :]).strip(b"\0"):
            raise _damaged("what follows its metadata is neither padding nor OpenNPU's block.")

    def trailer_for(self, release: tuple[int, ...], payload_size: int, is_split: bool) -> bytes:
        """The trailer of the plain graph, as Intel's plugin of that release reads one. It is never longer than ours."""
        minor = min(self.minor, 3 if release < (2026, 2) else 6 if release < (2026, 4) else 7)
        if self.type != 0 and minor < 7:
            raise _unsupported("it is host-executed, which needs OpenVINO 2026.4.")
        fields = [
            struct.pack("<5H", minor, 2, *release),  # 2025.4 takes only blobs that name its own release.
            struct.pack(f"<Q{len(self.init_sizes)}Q", len(self.init_sizes), *self.init_sizes),
            struct.pack("<q", self.batch),
            bytes(16) if is_split else self.stored_layouts,  # Those of a split blob are not the graph's.
            struct.pack("<I", self.compiler),
            b"\0",
            struct.pack("<Q", len(self.descriptor)) + self.descriptor,
            bytes([self.type]),
        ]
        return b"".join(fields[: minor + 1]) + struct.pack("<Q", payload_size) + b"OVNPU"


def _items_of(text: str) -> dict[str, str]:
    """The items of requirements, without those that are optional. A list keeps its brackets."""
    items, depth, start = {}, 0, 0
    for mark in _MARKS.finditer(text + ";"):
        if mark[0] != ";":
            depth += 1 if mark[0] in "[{" else -1
        elif depth == 0:
            name, _, value = text[start : mark.start()].partition("=")
            start = mark.end()
            if name and not name.startswith("{"):
                items[name] = value
    return items


def _numbers_in(text: str) -> tuple[int, ...]:
    return tuple(int(digits[:9]) for digits in _DIGITS.findall(text))


class _Needs:
    """What a descriptor asks of a machine. Only the driver can judge its ELF and firmware versions."""

    def __init__(self, descriptor: str):
        items = _items_of(descriptor)
        self.platform, self.tiles = items.get("npu", ""), (*_numbers_in(items.get("t", "")), 0)[0]
        self.merit = (items.get("virtual") != "1", self.tiles, _numbers_in(items.get("compiler", "")))
        self.unknown = sorted(items.keys() - {"compiler", "npu", "t", "elf", "mi", "virtual"})


@dataclass
class _Part:
    data: memoryview
    checksum: int

    def verified(self, name: str) -> memoryview:
        if _checksum(self.data) != self.checksum:
            raise _damaged(f"the checksum of {name} does not match.")
        return self.data


@dataclass
class _Member:
    requirements: str
    needs: _Needs
    takes_portable_weights: bool
    blob: _Blob | LoadError
    payload_checksum: int | None
    shape: int = 0


@dataclass
class _Portable:
    options: dict[str, str]
    is_encrypted: bool
    xmls: list[_Part]  # One for each shape. They share the weights.
    weights: _Part


def _read_bundle(file: memoryview) -> tuple[list[list[_Port]], list[_Member], _Portable | None]:
    """Verifies the index and each member's trailer. A damaged trailer spoils only its own member.

    The first result has the inputs of each shape. It is empty for a bundle of one shape, which does not record them.
    """
    reader = _Reader(file, 8)
    if (version := reader.number(4)) not in (1, 2):
        raise _unsupported(f"the bundle has version {version}, and this loader reads 1 and 2.")
    size, checksum = reader.number(4, _LONGEST_TRAILER), reader.number(8)
    index = _Reader(_Part(reader.take(size), checksum).verified("its index"))

    def next_part(alignment: int) -> _Part:
        reader.take(-reader.at % alignment)
        return _Part(reader.take(index.number(8)), index.number(8))

    shapes = [_read_ports(index) for _ in index.items(256)] if version == 2 else []
    rows = [(index.text(), index.number(1, 1) == 1, index.number(4) if version == 2 else 0) for _ in index.items(256)]
    if version == 2 and (len(shapes) < 2 or {shape for _, _, shape in rows} != set(range(len(shapes)))):
        raise _damaged("its index contradicts itself.")
    has_portable = index.number(1, 1) == 1
    options = {index.text(): index.text() for _ in index.items(1024)} if has_portable else {}
    is_encrypted = has_portable and index.number(1, 1) == 1
    members = []
    for requirements, takes_weights, shape in rows:
        payload, trailer = next_part(_PAGE), next_part(1)
        if len(requirements) > 1 << 17 or (takes_weights and not has_portable):
            raise _damaged("its index contradicts itself.")
        blob: _Blob | LoadError
        try:
            blob = _Blob(file[reader.at - len(trailer.verified("its metadata")) - len(payload.data) : reader.at])
            if len(blob.payload) != len(payload.data) or (
                blob.block and blob.block.payload_checksum != payload.checksum
            ):
                raise _damaged("its metadata belongs to another payload.")
        except LoadError as error:
            blob = LoadError(*error.args)  # Without the traceback, whose frames would keep the file mapped.
        needs = _Needs(_items_of(requirements).get("desc", "")[1:-1])
        members.append(_Member(requirements, needs, takes_weights, blob, payload.checksum, shape))
    xmls = [next_part(_PAGE) for _ in range(max(len(shapes), 1))] if has_portable else []
    portable = _Portable(options, is_encrypted, xmls, next_part(_PAGE)) if has_portable else None
    if not members or index.at != size or bytes(file[reader.at :][:9]) != b"OpenNPUb":
        raise _damaged("it does not end where its index says.")
    return shapes, members, portable


def _only_member(file: memoryview) -> _Member:
    blob = _Blob(file)
    descriptor = str(blob.descriptor.partition(b"\0")[0], "utf-8", "replace")
    return _Member(descriptor, _Needs(descriptor), False, blob, blob.block.payload_checksum if blob.block else None)


def _fingerprint_of(members: list[_Member]) -> str | None:
    blocks = [member.blob.block for member in members if isinstance(member.blob, _Blob)]
    found = sorted({f"{block.fingerprint:016x}" for block in blocks if block and block.fingerprint})
    if len(found) > 1:
        detail = f"they have the fingerprints {', '.join(found)}."
        raise LoadError("mixed-models", "The bundle's members are of different models.", detail, "make it again.")
    return found[0] if found else None


class _Steps:
    """What the CPU does around the graph of a split model. A wire is the stage that gives a tensor, and its number."""

    def __init__(self, payload: memoryview):
        head = _Reader(payload, 8)
        if (version := head.number(4)) != 1:
            raise _unsupported(f"its steps have version {version}, and this loader reads 1.")
        self.size = head.number(8, len(payload) - 1)
        if self.size % _PAGE != 0:
            raise _damaged("its steps do not end on a page.")
        reader = _Reader(payload[: self.size], head.at)
        *self.sources, self.outputs, self.guards = [
            [(reader.number(1, latest), reader.number(4)) for _ in reader.items(_MOST_PORTS)]
            for latest in (0, 1, 2, 3, 3)
        ]
        self.before, self.after = [(reader.take(reader.number(8)), reader.take(reader.number(8))) for _ in range(2)]


def _inputs_of_elf(elf: memoryview) -> Iterator[tuple[str, int]]:
    """The name and the bits of each input, from the records that Intel's compiler writes."""
    bits = [0, 64, 32, 16, 8, 64, 32, 16, 8, 64, 32, 16, 8, 4, 0, 0, 1, 0, 0, 16, 4, 8, 8]  # By the code of a type.
    table = _Reader(elf, _Reader(elf, 40).number(8))
    for _ in _Reader(elf, 60).items(0xFFFF, 2):
        kind, offset, size = struct.unpack("<4xI16xQQ24x", table.take(64))
        if kind == 0x8AAAAAAA:  # The metadata is a chain of records, and the third has the inputs.
            section, following = _Reader(elf, offset).take(size), 0
            for _ in range(3):
                start, following, count, _size = struct.unpack("<4Q", _Reader(section, following).take(32))
            records = _Reader(section, start)
            for _ in range(count):
                *shape, name, code, rank = struct.unpack("<72x8I256s8xII8x", records.take(384))
                each = bits[code] if code < len(bits) else 0
                yield str(name.partition(b"\0")[0], "utf-8", "replace"), each * math.prod(shape[:rank])
            return


def _weights_read_by(init: memoryview) -> Iterator[tuple[int, int]]:
    """The offset and the size of each weight that an init graph reads. The size is 0 if its type is not known."""
    if bytes(init[:8]) == b"OpenNPUv":
        reader = _Reader(init, 56)
        reader.text()
        ports = _read_summary(reader)[0]
        inputs = [(port.name, _type_of(port).bitwidth * math.prod(most for _, most in port.shape)) for port in ports]
    else:
        inputs = list(_inputs_of_elf(init))
    for name, bits in inputs:
        if match := re.fullmatch("vpux_ow_([0-9]{1,19})", name):
            yield int(match[1]), (bits + 7) // 8


def _type_of(port: _Port) -> ov.Type:
    found = getattr(ov.Type, port.type, None)
    if not isinstance(found, ov.Type):
        raise _unsupported(f"a port has the type {port.type!r}.")
    return found


def _require_weights(weights: memoryview, ranges: list[tuple[int, int]], recorded: int) -> None:
    sums = {offset: _checksum(weights[offset : offset + size]) for offset, size in ranges}
    if recorded != 0 and _checksum(b"".join(struct.pack("<QQ", *each) for each in sorted(sums.items()))) != recorded:
        hint = "pass the very weights that the blob was compiled from."
        raise LoadError("wrong-weights", "The weights are not this blob's.", "their checksum differs.", hint)


# The choice of a shape.


def _parse_shapes(text: str) -> dict[str, str]:
    """The shapes in a value of OPENNPU_SHAPE, by the name of an input. The name "" stands for all other inputs."""
    text = text.strip(_BLANKS)
    bracketed = f"[{text}]" if text and "[" not in text else text
    given: dict[str, str] = {}
    for item in filter(None, (each.strip(_BLANKS).removeprefix(",") for each in bracketed.split("]"))):
        name, bracket, sizes = item.rpartition("[")
        if not bracket or not bracketed.endswith("]"):
            summary = f'The shapes "{text}" were refused.'
            raise LoadError("shape", summary, "a bracket is missing.", "write a[1,3],b[1,4].")
        if (name := name.strip(_BLANKS)) or "" not in given:
            given[name] = f"[{','.join(size.strip(_BLANKS) for size in re.split('[x,]', sizes))}]"
    return given


def _describes(given: dict[str, str], inputs: list[_Port]) -> bool:
    """Whether each name is that of an input, and each input has the shape that is given for it, if one is."""
    found = {""}
    for port in inputs:
        names = [name for name in (*port.tensor_names, port.name, port.node) if name and name in given]
        found.update(names)
        if given.get(names[-1] if names else "") not in (None, port.shape_text()):
            return False
    return given.keys() <= found


def _shapes_text(inputs: list[_Port]) -> str:
    if len({port.shape_text() for port in inputs}) == 1:
        return inputs[0].shape_text()
    return ",".join((*port.tensor_names, port.name)[0] + port.shape_text() for port in inputs)


def _choose_shape(shapes: list[list[_Port]], wanted: str) -> int:
    listed = [_shapes_text(inputs) for inputs in shapes]
    if wanted in listed:  # A bracket in an input's name would mislead the parser.
        return listed.index(wanted)
    given = _parse_shapes(wanted)
    found = [index for index, inputs in enumerate(shapes) if _describes(given, inputs)]
    if len(found) == 1:
        return found[0]
    summary = "The bundle has several shapes, and none was chosen."
    if wanted.strip(_BLANKS):
        summary = f'The bundle has {"more than one" if found else "no"} shape "{wanted}".'
    detail = f"it has {' and '.join(listed)}."
    raise LoadError("shape", summary, detail, f"name one of those with {_SHAPE}.")


def _inputs_of(model: LoadedModel | SplitModel, member: _Member | None) -> list[_Port]:
    """A member's own record comes first, since Intel's plugin does not show the bounds of a batch."""
    if member and isinstance(member.blob, _Blob) and member.blob.block:
        return member.blob.block.ports[0]
    inputs = []
    for port in model.inputs:
        sizes = [(size.min_length, size.max_length) for size in port.partial_shape]
        inputs.append(_Port(port.get_node().get_friendly_name(), "", sorted(port.names), "", sizes))
    return inputs


# Memory.


def _map(path: Path) -> memoryview:
    """The mapping is copy-on-write, since OpenVINO takes no array that is read-only. The file never changes."""
    try:
        with open(path, "rb") as file:
            is_empty = os.fstat(file.fileno()).st_size == 0
            return memoryview(b"" if is_empty else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    except (OSError, ValueError) as error:
        raise LoadError("unreadable", f'"{path}" cannot be read.', f"{error}.", "check its path.") from error


def _as_the_plugin_reads(path: Path) -> str:
    """From 2026.3 on, Intel's plugin for Windows takes this UTF-8 for the system's code page. A short name is ASCII."""
    if sys.platform == "win32" and not str(path).isascii():
        short = ctypes.create_unicode_buffer(1 << 15)
        if ctypes.windll.kernel32.GetShortPathNameW(str(path.absolute().parent), short, len(short)):
            return str(Path(short.value, path.name))
    return str(path)


def _view(data: memoryview) -> ov.Tensor:
    return ov.Tensor(np.frombuffer(data, np.uint8), shared_memory=True)


def _copy(*pieces: bytes | memoryview) -> ov.Tensor:
    """A tensor that owns its bytes. They start on a page, so that a driver can use them in place."""
    size = sum(map(len, pieces))
    room = ov.Tensor(ov.Type.u8, [size + _PAGE])
    start = at = -room.data.ctypes.data % _PAGE
    for piece in pieces:
        room.data[at : at + len(piece)] = np.frombuffer(piece, np.uint8)
        at += len(piece)
    return ov.Tensor(room, [start], [at])


def _keep_mapped(compiled: ov.CompiledModel, file: memoryview) -> None:
    """Ties the mapping to the C++ object, which a request or a queue may hold for longer than Python's object lives.

    A tensor does not keep its array, but a constant does, and a port's rt_info can hold a model with that constant.
    """
    constant = ov.op.Constant(np.frombuffer(file[:1], np.uint8), shared_memory=True)
    compiled.output(0).get_node().set_rt_info(ov.Model([constant.output(0)], []), "opennpu_mapping")


def _read_ir(core: ov.Core, xml: memoryview, weights: memoryview) -> ov.Model:
    """Weights that are read-only are copied. The model points into any others, which must lie in the mapped file."""
    # OpenVINO's reader refuses empty weights, even for a constant that is empty too.
    tensor = _copy(weights or b"\0") if weights.readonly or not weights else _view(weights)
    return core.read_model(bytes(xml), tensor)


class _AsWritten(ov.Op):  # type: ignore[misc]
    """Stands for `original`. The CPU plugin does not know this type, so it cannot rewrite it, and calls `evaluate`."""

    def __init__(self, inputs: list[Any], original: ov.Node, family: list[_AsWritten]):
        super().__init__(self)
        self.original, self.family = original, family
        family.append(self)
        self.set_arguments(inputs)
        self.constructor_validate_and_infer_types()

    def validate_and_infer_types(self) -> None:
        self.set_output_type(0, self.get_input_element_type(0), self.original.get_output_partial_shape(0))

    def clone_with_new_inputs(self, inputs: list[Any]) -> _AsWritten:
        return _AsWritten(inputs, self.original, self.family)

    def visit_attributes(self, visitor: Any) -> bool:
        return True

    def has_evaluate(self) -> bool:
        return True

    def evaluate(self, outputs: list[ov.Tensor], inputs: list[ov.Tensor]) -> bool:
        return bool(self.original.evaluate(list(outputs), list(inputs)))


class _ExactArithmetic:
    """Edits models so that the CPU plugin computes them as they are written. It must outlive their requests.

    That plugin reduces integers in f32, which rounds above 2^24. It also merges the constants of neighbouring sums and
    products, so that (1 - mask) * -3e38 + bias loses the bias.
    """

    def __init__(self) -> None:
        self._family: list[_AsWritten] = []

    def keep_in(self, model: ov.Model) -> ov.Model:
        known: set[str] = set()
        for node in model.get_ordered_ops():
            if isinstance(node, ov.op.if_op):
                self.keep_in(node.get_function(0))
                self.keep_in(node.get_function(1))
            elif isinstance(node, ov.op.loop | ov.op.tensor_iterator):
                self.keep_in(node.get_function())
            kind, are_known = node.get_type_name(), [each.get_node().name in known for each in node.input_values()]
            if kind in ("Constant", "ShapeOf") or (kind != "ReadValue" and are_known and all(are_known)):
                known.add(node.name)
            elif any(are_known) and node.get_output_size() == 1 and self._may_round(kind, node.get_element_type()):
                stand_in = _AsWritten(node.input_values(), node, self._family)
                stand_in.set_friendly_name(node.get_friendly_name())
                node.output(0).replace(stand_in.output(0))
        return model

    @staticmethod
    def _may_round(kind: str, element_type: ov.Type) -> bool:
        if element_type in (ov.Type.i32, ov.Type.i64):
            return kind in ("ReduceMax", "ReduceMin", "ReduceProd", "ReduceSum")
        return element_type in (ov.Type.f16, ov.Type.f32) and kind in ("Add", "Subtract", "Multiply", "Divide")

    def __del__(self) -> None:
        # The binding ties a node and its Python object to each other for ever, and so the weights before the node.
        for node in self._family:
            node.set_arguments([])
            del node.original


# What `load` returns.


class LoadedModel(ov.CompiledModel):  # type: ignore[misc]
    """An `openvino.CompiledModel` with a `report`."""

    report: LoadReport


class SplitModel:
    """A split member under Intel's plugin, which cannot run one. It has the usual methods of a compiled model."""

    report: LoadReport

    def __init__(self, core: ov.Core, graph: ov.CompiledModel, steps: _Steps, blob: _Blob):
        if blob.block is None:
            raise _damaged("it is split, and lacks the block that has the model's own ports.")
        # These make the CPU compute in f32, and keep the steps of an encrypted model out of the cache.
        exact = {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": "0", "LP_TRANSFORMS_MODE": False}
        config = {**exact, "CACHE_DIR": ""}
        hint = "add its custom operations to the core with add_extension, and ship OpenVINO's CPU plugin."
        self._exact = _ExactArithmetic()
        with _refusing("The part of the split model that runs on the CPU was refused.", hint):
            before, after = (
                core.compile_model(self._exact.keep_in(_read_ir(core, xml, weights.toreadonly())), "CPU", config)
                if xml
                else None
                for xml, weights in (steps.before, steps.after)
            )
            self._front, self._back = (
                core.compile_model(_model_with_inputs(ports, layouts), "CPU", config)
                for ports, layouts in zip(blob.block.ports, blob.layouts, strict=True)
            )
        self._graph, self._stages = graph, [before, graph, after]
        self._sources, self._results, self._guards = steps.sources, steps.outputs, steps.guards
        self.inputs, self.outputs = self._front.inputs, self._back.inputs
        self.input, self.output, self.get_property = self._front.input, self._back.input, graph.get_property
        self._request: SplitRequest | None = None

        given = [len(self.inputs), *(len(stage.outputs) if stage else 0 for stage in self._stages)]
        taken = [*(len(stage.inputs) if stage else 0 for stage in self._stages), len(self.outputs), len(steps.guards)]
        for wires, count in zip([*steps.sources, steps.outputs, steps.guards], taken, strict=True):
            if len(wires) != count or any(index >= given[stage] for stage, index in wires):
                raise _damaged("its steps do not fit each other, or its ports.")

    def create_infer_request(self) -> SplitRequest:
        return SplitRequest(self)

    def infer_new_request(self, inputs: Any = None) -> OVDict:
        return self.create_infer_request().infer(inputs)

    def __call__(self, inputs: Any = None, share_inputs: bool = True, share_outputs: bool = False) -> OVDict:
        return self._own_request().infer(inputs, share_inputs, share_outputs)

    def query_state(self) -> list[ov.VariableState]:
        return self._own_request().query_state()

    def reset_state(self) -> None:
        self._own_request().reset_state()

    def _own_request(self) -> SplitRequest:
        self._request = self._request or self.create_infer_request()
        return self._request


def _model_with_inputs(ports: list[_Port], layouts: list[str]) -> ov.Model:
    """A model that computes nothing. Its requests hold and check the application's tensors as OpenVINO always does."""
    parameters = []
    for index, port in enumerate(ports):
        parameter = ov.op.Parameter(_type_of(port), ov.PartialShape([ov.Dimension(*size) for size in port.shape]))
        parameter.set_friendly_name(port.node or port.name)
        parameter.output(0).set_names(set(port.tensor_names))
        if index < len(layouts):
            parameter.set_layout(ov.Layout(layouts[index]))
        parameters.append(parameter)
    return ov.Model([ov.op.Constant(np.zeros(1, np.float32)).output(0)], parameters)


def _require_fit(tensor: ov.Tensor, label: str) -> None:
    """The steps compute wider types in 32 bits."""
    if tensor.element_type == ov.Type.f64:
        misfits = np.isfinite(tensor.data) & (np.abs(tensor.data) > np.finfo(np.float32).max)
    elif tensor.element_type in (ov.Type.u32, ov.Type.u64, ov.Type.i64):
        misfits = (tensor.data > 2**31 - 1) | (tensor.data.astype(np.int64, copy=False) < -(2**31))
    else:
        return
    if misfits.any():
        detail = f"{label} has the value {tensor.data[misfits][0]}, which does not fit the 32 bits of the split model."
        raise LoadError("refused", "The inference was refused.", detail, "give it smaller values.")


def _pass_on(source: ov.Tensor, port: ov.ConstOutput, destination: ov.Tensor) -> None:
    """Copies a tensor along a wire, into the type and the shape of the port that reads it."""
    if port.partial_shape.is_dynamic:
        destination.shape = source.shape
    values, types = source.data, {source.element_type.to_string(), destination.element_type.to_string()}
    pairs = [{"i32", each} for each in ("i16", "u16", "u32", "u64")] + [{"f32", "bf16"}, {"f32", "f64"}]
    if source.size != destination.size or (len(types) == 2 and types not in [*pairs, {"u8", "boolean"}]):
        raise _damaged(f"one step gives {source.element_type} {source.shape}, and the next takes {port}.")
    if types == {"f32", "bf16"} and source.element_type == ov.Type.bf16:  # NumPy shows its bits as f16.
        values = (values.view(np.uint16).astype(np.uint32) << np.uint32(16)).view(np.float32)
    elif types == {"f32", "bf16"}:
        bits = values.view(np.uint32)  # They are rounded as `ov::bfloat16` does it.
        values = ((bits + ((bits >> np.uint32(1)) & np.uint32(0x8000))) >> np.uint32(16)).astype(np.uint16)
        values = values.view(destination.data.dtype)
    np.copyto(destination.data, values.reshape(destination.data.shape), casting="unsafe")


class SplitRequest:
    """Runs a step on the CPU, the graph on the NPU, and a step on the CPU. It has the usual methods of a request."""

    def __init__(self, model: SplitModel):
        self._sources, self._results, self._guards = model._sources, model._results, model._guards
        self._exact = model._exact
        self._front, self._back = model._front.create_infer_request(), model._back.create_infer_request()
        self._stages = [stage.create_infer_request() if stage else None for stage in model._stages]
        self._worker = futures.ThreadPoolExecutor(1)
        self._starting = threading.Lock()
        self._running: futures.Future[None] | None = None
        self._is_busy = False
        self._callback: Callable[[Any], object] | None = None
        self.userdata: Any = None
        self.model_inputs, self.model_outputs = model.inputs, model.outputs
        self.get_input_tensor, self.set_input_tensor = self._front.get_input_tensor, self._front.set_input_tensor
        self.get_output_tensor, self.set_output_tensor = self._back.get_input_tensor, self._back.set_input_tensor
        self.set_input_tensors, self.set_output_tensors = self._front.set_input_tensors, self._back.set_input_tensors

    @property
    def input_tensors(self) -> list[ov.Tensor]:
        return list(self._front.input_tensors)

    @property
    def output_tensors(self) -> list[ov.Tensor]:
        return list(self._back.input_tensors)

    @property
    def results(self) -> OVDict:
        return self._outputs(share=False)

    def get_tensor(self, port: str | ov.ConstOutput) -> ov.Tensor:
        return self._holder_of(port).get_tensor(port)

    def set_tensor(self, port: str | ov.ConstOutput, tensor: ov.Tensor) -> None:
        self._holder_of(port).set_tensor(port, tensor)

    def query_state(self) -> list[ov.VariableState]:
        return [state for stage in self._stages if stage for state in stage.query_state()]

    def reset_state(self) -> None:
        for state in self.query_state():
            state.reset()

    def infer(self, inputs: Any = None, share_inputs: bool = False, share_outputs: bool = False) -> OVDict:
        self._take(inputs, share_inputs)
        self._run()
        return self._outputs(share_outputs)

    def set_callback(self, callback: Callable[[Any], object], userdata: Any) -> None:
        self._callback, self.userdata = callback, userdata

    def start_async(self, inputs: Any = None, userdata: Any = None, share_inputs: bool = False) -> None:
        self._take(inputs, share_inputs)
        self.userdata = self.userdata if userdata is None else userdata
        with self._starting:  # A callback may start the next inference before this one has been noted.
            self._is_busy = True
            self._running = self._worker.submit(self._run_and_call_back)

    def wait(self) -> None:
        if self._running:
            self._running.result()

    def wait_for(self, timeout: int) -> bool:
        """`timeout` is in milliseconds."""
        if self._running and futures.wait([self._running], timeout / 1000).not_done:
            return False
        self.wait()
        return True

    def _holder_of(self, port: str | ov.ConstOutput) -> ov.InferRequest:
        is_input = any(port in each.names if isinstance(port, str) else port == each for each in self.model_inputs)
        return self._front if is_input else self._back

    def _outputs(self, share: bool) -> OVDict:
        pairs = zip(self.model_outputs, self.output_tensors, strict=True)
        return OVDict({port: tensor.data if share else tensor.data.copy() for port, tensor in pairs})

    def _take(self, inputs: Any, share: bool) -> None:
        if self._is_busy:
            raise LoadError("refused", "The inference was refused.", "the request is busy.", "call wait first.")
        self._front.infer(inputs, share)

    def _run_and_call_back(self) -> None:
        try:
            self._run()
        finally:
            self._is_busy = False
        if self._callback:
            self._callback(self.userdata)

    def _run(self) -> None:
        given = [self.input_tensors]
        for request, sources in zip(self._stages, self._sources, strict=True):
            # What the application and the first step give is all checked before a later step changes a state.
            for stage, index in itertools.chain(*self._sources):
                if stage == len(given) - 1 and stage < 2:
                    _require_fit(given[stage][index], "a tensor between two steps" if stage else f"input {index}")
            if request:
                self._fill(request, sources, given)
                request.infer(share_outputs=True)
            given.append(request.output_tensors if request else [])
        if any((given[stage][index].data < 0).any() for stage, index in self._guards):
            detail = "an unsigned value inside the model fell below 0 or reached 2147483648, which i32 does not hold."
            hint = "give it smaller values. If the model has states, reset or set them, since they have moved on."
            raise LoadError("refused", "The inference has no result.", detail, hint)
        self._fill(self._back, self._results, given)

    @staticmethod
    def _fill(request: ov.InferRequest, wires: list[tuple[int, int]], given: list[list[ov.Tensor]]) -> None:
        for (stage, index), port, tensor in zip(wires, request.model_inputs, request.input_tensors, strict=True):
            _pass_on(given[stage][index], port, tensor)


# The choice of a member.


class _Loader:
    def __init__(self, core: ov.Core, file: memoryview, portable: _Portable | None, config: Mapping[str, Any]):
        self.core, self.file, self.portable = core, file, portable
        with _refusing("OpenVINO finds no NPU.", "install the NPU driver, or use another device.", "no-device"):
            self.platform = str(core.get_property("NPU", "DEVICE_ARCHITECTURE"))
            self.tiles = int(core.get_property("NPU", "NPU_MAX_TILES"))
            self.is_ours = core.get_versions("NPU")["NPU"].description == "OpenNPU"
        self.release = _numbers_in(ov.get_version())[:3]
        self.decrypt = config[_CALLBACKS][1] if _CALLBACKS in config else None
        # The first two would hide the metadata from the plugin. Intel's plugin is given only what is decrypted.
        unwanted = ["NPU_IMPORT_RAW_BLOB", "NPU_DISABLE_VERSION_CHECK"]
        unwanted += [] if self.is_ours else [_CALLBACKS, "OPENNPU_"]
        self.config = {key: value for key, value in config.items() if not key.startswith(tuple(unwanted))}
        self.notes: list[str] = []
        self.model: ov.Model | None = None
        self.shape = 0

    def choose_shape(self, shapes: list[list[_Port]], config: Mapping[str, Any]) -> str:
        """Sets `shape`, and returns the text that has asked for it."""
        asks_core = _SHAPE not in config and self.is_ours and self.has_option(_SHAPE, "")
        wanted = str(self.core.get_property("NPU", _SHAPE) if asks_core else config.get(_SHAPE, ""))
        self.shape = _choose_shape(shapes, wanted) if shapes else 0
        if self.is_ours and wanted:  # `load` checks a bundle of one shape itself, so that the error has its kind.
            self.config[_SHAPE] = wanted if shapes else ""
        return wanted

    def misfit(self, needs: _Needs) -> LoadError | None:
        summary = "It does not fit this NPU."
        # A plugin gives no number for a device that it does not know. Only the driver can judge then.
        if needs.platform and self.platform.isdigit() and needs.platform != self.platform:
            detail = f"it needs platform {needs.platform}; found {self.platform}."
            return LoadError("unfit", summary, detail, f"compile the model with NPU_PLATFORM={self.platform}.")
        if needs.tiles > self.tiles > 0:
            detail = f"it needs {needs.tiles} tiles; found {self.tiles}."
            return LoadError("unfit", summary, detail, f"compile the model with NPU_TILES={self.tiles}.")
        if needs.unknown:
            detail = f"it needs a loader that knows {', '.join(needs.unknown)}."
            return LoadError("unfit", summary, detail, "compile the model again, or update this loader.")
        return None

    def decrypted(self, data: memoryview) -> memoryview:
        if self.decrypt is None:
            raise LoadError("encrypted", "It is encrypted.", "no decrypt callback was given.", f"pass {_CALLBACKS}.")
        try:
            return memoryview(self.decrypt(bytes(data)) if data else b"").toreadonly()
        except Exception as error:
            detail = f"the decrypt callback raised {error!r}."
            raise LoadError("encrypted", "It was not decrypted.", detail, "check its key.") from error

    def portable_model(self, portable: _Portable) -> ov.Model:
        if self.model is None:
            xml = portable.xmls[self.shape]
            halves = [xml.verified("the model's XML"), portable.weights.verified("the model's weights")]
            if portable.is_encrypted:
                halves = [self.decrypted(half) for half in halves]
                _require_decrypted(halves[0], b"<")
            with _refusing("The bundle's model cannot be read.", "use an OpenVINO as new as the one that wrote it."):
                self.model = _read_ir(self.core, *halves)
        return self.model

    def import_member(self, member: _Member) -> LoadedModel | SplitModel:
        blob, config = member.blob, dict(self.config)
        self.notes = []
        if isinstance(blob, LoadError):
            raise LoadError(*blob.args)
        if member.payload_checksum is None:
            self.notes.append("it has no checksum, since OpenNPU did not write it.")
        else:
            _Part(blob.payload, member.payload_checksum).verified("its payload")
        if member.takes_portable_weights and self.portable:
            config["MODEL_PTR"] = self.portable_model(self.portable)
        if self.is_ours:  # That plugin decrypts, compares weights and runs the steps of a split by itself.
            with _explained_by(lambda: self.opened(member, blob, config)):
                return self.imported(_view(blob.data), {**config, "OPENNPU_VERIFY_BLOB": False})
        payload, steps = self.opened(member, blob, config)
        start = steps.size if steps else 0
        trailer = blob.trailer_for(self.release, len(payload) - start, steps is not None)
        if blob.is_encrypted:
            tensor = _copy(payload[start:], trailer)
        else:  # The mapping is copy-on-write, so this copies only the pages of the trailer.
            blob.data[len(payload) : len(payload) + len(trailer)] = trailer
            tensor = _view(blob.data[start : len(payload) + len(trailer)])
        graph = self.imported(tensor, config)
        return SplitModel(self.core, graph, steps, blob) if steps else graph

    def opened(self, member: _Member, blob: _Blob, config: dict[str, Any]) -> tuple[memoryview, _Steps | None]:
        """The plain payload and its steps, once its weights are found to be right."""
        payload = blob.payload
        if blob.is_encrypted:
            payload = self.decrypted(payload)
            _require_decrypted(payload, b"\x7fELF", b"OpenNPU", b"NPUByte")
        steps = _Steps(payload) if bytes(payload[:8]) == b"OpenNPUs" else None
        if 0 in blob.init_sizes or sum(blob.init_sizes) >= len(payload) - (steps.size if steps else 0):
            raise _damaged("its init graphs leave no room for the main one.")
        if blob.init_sizes and not member.takes_portable_weights:
            self.check_weights(blob, payload, config)
        return payload, steps

    def check_weights(self, blob: _Blob, payload: memoryview, config: dict[str, Any]) -> None:
        """Intel's plugin takes any weights that are long enough, and then computes nonsense."""
        if "MODEL_PTR" not in config and not config.get("WEIGHTS_PATH"):
            hint = "pass the model's .bin or .onnx file as WEIGHTS_PATH, or the model as MODEL_PTR."
            raise LoadError("wrong-weights", "The blob needs its weights.", "it is weightless.", hint)
        path = Path(config.get("WEIGHTS_PATH", ""))
        if "MODEL_PTR" in config or path.suffix.lower() == ".onnx" or blob.block is None:
            self.notes.append("its weights were not verified. That takes a .bin, and a blob that OpenNPU wrote.")
            return
        path = path.with_suffix(".bin") if path.suffix.lower() == ".xml" else path
        config["WEIGHTS_PATH"], weights = _as_the_plugin_reads(path), _map(path)
        inits = _Reader(payload, len(payload) - sum(blob.init_sizes))
        outside = [weight for size in blob.init_sizes for weight in _weights_read_by(inits.take(size))]
        _require_weights(weights, blob.block.inside_ranges, blob.block.inside_checksum)
        if all(size for _, size in outside):
            _require_weights(weights, outside, blob.block.outside_checksum)
        else:
            self.notes.append("its weights were not verified, since one has a type that this loader does not know.")

    def imported(self, tensor: ov.Tensor, config: dict[str, Any]) -> LoadedModel:
        with _refusing("The plugin refused it.", "update the NPU driver, or compile the model again for this one."):
            compiled = LoadedModel(self.core.import_model(tensor, "NPU", config))
        _keep_mapped(compiled, self.file)
        return compiled

    def has_option(self, key: str, value: str) -> bool:
        if key == "NPU_TILES":
            return not _numbers_in(value) > (self.tiles,)
        try:
            self.core.get_property("NPU", key)
        except TypeError:  # The plugin has answered, with a type that the binding cannot convert.
            return True
        except RuntimeError:
            return False
        return True

    def compile_portable(self, portable: _Portable) -> LoadedModel:
        self.notes = []
        if self.is_ours:  # That plugin knows which options its compiler has, and caches the result.
            with _explained_by(lambda: self.portable_model(portable)):
                return self.imported(_view(self.file), {**self.config, "OPENNPU_PORTABLE_ONLY": True})
        model, config = self.portable_model(portable), dict(self.config)
        for key, value in sorted(portable.options.items()):
            if key not in config and self.has_option(key, value):
                config[key] = value
            elif key not in config:
                self.notes.append(f"it was compiled without {key}={value}, which this machine or its plugin lacks.")
        if portable.is_encrypted:  # A cache would hold it in the clear.
            config["CACHE_DIR"] = ""
            if self.has_option("NPU_BYPASS_UMD_CACHING", ""):
                config["NPU_BYPASS_UMD_CACHING"] = True
        with _refusing("The plugin refused it.", f"add a member for platform {self.platform} to the bundle."):
            compiled = LoadedModel(self.core.compile_model(model, "NPU", config))
            if "NPU_DEFER_WEIGHTS_LOAD" not in config:
                compiled.create_infer_request()  # Only now does Intel's plugin tell if the driver refused the result.
        _keep_mapped(compiled, self.file)
        return compiled


def _require_decrypted(plain: memoryview, *starts: bytes) -> None:
    if not bytes(plain[:8]).startswith(starts):
        detail = "what the decrypt callback returned is no model."
        raise LoadError("encrypted", "It was not decrypted.", detail, "use the key that it was encrypted with.")


def load(
    core: ov.Core, file: str | os.PathLike[str], config: Mapping[str, Any] | None = None
) -> LoadedModel | SplitModel:
    """Load the best member of a bundle that runs on this NPU, or else its portable model. `file` may also be one blob.

    `config` has the properties of `import_model`. A bundle of several shapes needs OPENNPU_SHAPE, under either plugin.
    The result's `report` says which member was taken, and why. The file stays mapped while the model or one of its
    requests lives, and must not be written to. Raises `LoadError`.
    """
    data = _map(Path(file))
    is_bundle = bytes(data[:8]) == b"OpenNPUb"
    shapes, members, portable = _read_bundle(data) if is_bundle else ([], [_only_member(data)], None)
    fingerprint = _fingerprint_of(members)
    loader = _Loader(core, data, portable, config or {})
    wanted = loader.choose_shape(shapes, config or {}) if is_bundle else ""

    def rank(index: int) -> tuple[object, ...]:
        needs = members[index].needs
        return loader.misfit(needs) is None, needs.platform == loader.platform, needs.merit, index

    ranked = sorted((index for index, each in enumerate(members) if each.shape == loader.shape), key=rank, reverse=True)
    candidates: list[int | Literal["portable"]] = [*ranked, "portable"] if portable else [*ranked]
    passed_over, hint = [], ""
    for place, candidate in enumerate(candidates):
        try:
            model: LoadedModel | SplitModel
            if candidate == "portable":
                assert portable
                model = loader.compile_portable(portable)
                requirements, reason = "", "no member runs on this NPU."
            elif misfit := loader.misfit(members[candidate].needs):
                raise LoadError(*misfit.args)
            else:
                model, requirements = loader.import_member(members[candidate]), members[candidate].requirements
                reason = f"it is the best that runs on platform {loader.platform} with {loader.tiles} tiles."
        except LoadError as error:
            # A lost device is no fault of this member, so trying the next one would only hide it.
            if error.kind == "device-lost" or not is_bundle:
                raise
            passed_over.append(PassedOver(candidate, error.kind, f"{error.summary[:-1]}: {error.detail}"))
            hint = error.hint if candidate == "portable" or not hint else hint
            continue
        if wanted:  # The index of a bundle of one shape does not say which that is, and another's may be wrong.
            _choose_shape([_inputs_of(model, None if candidate == "portable" else members[candidate])], wanted)
        for index in ranked[place + 1 :]:
            misfit = loader.misfit(members[index].needs)
            why = f"{misfit.summary[:-1]}: {misfit.detail}" if misfit else f"It ranks below member {candidate}."
            passed_over.append(PassedOver(index, "unfit" if misfit else "outranked", why))
        model.report = LoadReport(candidate, requirements, fingerprint, reason, (*passed_over,), (*loader.notes,))
        logging.getLogger("opennpu").info("%s: %s", file, model.report)
        return model
    detail = "\n  ".join(map(str, passed_over))
    hint += "" if portable else " Or make the bundle with --portable."
    raise LoadError("refused", "No member of the bundle runs on this NPU.", detail, hint, passed_over)
