"""One set of bundles and blobs, sound and damaged, to which both loaders and the plugin are held.

`write_cases` fills a folder, and case_runner.py reads it. Expected outputs are the CPU plugin's, from the first model.
"""

import dataclasses
import itertools
import json
import re
import struct
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset15 as op
from xxhash import xxh3_64_intdigest as checksum

import models
import opennpu
from case_runner import Case, cipher
from split_cases import SPLIT, dense_layers, islands, refused
from support import ROOT, cli, exported, intel_trailer, on_cpu, random_inputs

KEY = 0x5A


@dataclass
class Member:
    requirements: str
    blob: bytes
    takes_portable_weights: bool = False
    shape: int = 0


def text(words):
    return struct.pack("<I", len(words.encode())) + words.encode()


def halves_of(blob):
    size = struct.unpack("<Q", blob[-13:-5])[0]
    return [blob[:size], blob[size:]]


def listed(items):
    return struct.pack("<I", len(items)) + b"".join(items)


def inputs_of(**shapes):
    """A size is a number, or its two bounds. Each input also goes by its name in capitals, which is its node's."""
    ports = []
    for name, sizes in shapes.items():
        bounds = [struct.pack("<qq", *(size if isinstance(size, tuple) else (size, size))) for size in sizes]
        ports.append(text(name.upper()) * 2 + listed([text(name)]) + text("f32") + listed(bounds))
    return listed(ports)


def bundle_of(*members, portable=(), options=None, shapes=None, edit_index=bytes):
    """A bundle as docs/formats.md describes one, written apart from the code under test. It refuses nothing.

    With `shapes`, a list of what `inputs_of` gives, it has version 2.
    """
    version = 1 if shapes is None else 2
    parts = [*itertools.chain(*(halves_of(member.blob) for member in members)), *portable]
    index = (listed(shapes) if version == 2 else b"") + struct.pack("<I", len(members))
    for member in members:
        index += text(member.requirements) + bytes([member.takes_portable_weights])
        index += struct.pack("<I", member.shape) if version == 2 else b""
    index += bytes([bool(portable)])
    if portable:
        pairs = (options or {}).items()
        index += struct.pack("<I", len(pairs)) + b"".join(text(key) + text(value) for key, value in pairs) + b"\0"
    index = edit_index(index + b"".join(struct.pack("<QQ", len(part), checksum(part)) for part in parts))
    data = b"OpenNPUb" + struct.pack("<IIQ", version, len(index), checksum(index)) + index
    for position, part in enumerate(parts):
        is_trailer = position % 2 == 1 and position < 2 * len(members)
        data += bytes(0 if is_trailer else -len(data) % 4096) + part
    return data + b"OpenNPUb"


def resealed(payload, trailer):
    """A blob whose block has the checksums of these bytes, so that a reader goes on to parse them."""
    size = struct.unpack("<I", trailer[-37:-33])[0]
    start = max(len(trailer) - 37 - size, 0)
    checked = trailer[:start] + struct.pack("<Q", checksum(payload)) + trailer[start + 8 : -29]
    return payload + checked + struct.pack("<Q8sQ5s", checksum(checked), b"OpenNPU.", len(payload), b"OVNPU")


def flipped(data, position):
    return data[:position] + bytes([data[position] ^ 1]) + data[position:][1:]


def spoiled(data, part):
    """Changes a bit in the middle of that part."""
    return flipped(data, data.index(part) + len(part) // 2)


def with_states():
    """One state lies in the graph, and one in the step after it."""
    x, zeros = models.parameter([1, 1, 64, 64]), op.constant(np.zeros((1, 1, 64, 64), np.float32))
    inside = op.add(op.read_value(zeros, "inside", np.float32, [1, 1, 64, 64]), dense_layers(x, 1))
    outside = refused(op.add(op.read_value(zeros, "outside", np.float32, [1, 1, 64, 64]), inside))
    outside.output(0).set_names({"y"})
    return ov.Model([op.result(outside)], [op.assign(inside, "inside"), op.assign(outside, "outside")], [x], "states")


def with_any_size():
    x = models.parameter([1, 1, -1, -1], layout="NCHW")
    resized = op.interpolate(x, [64, 64], "bilinear_pillow", "sizes", axes=[2, 3])
    return models.model_of({"y": dense_layers(resized, 1), "shape": op.shape_of(x), "x_again": op.relu(x)}, [x], "any")


def with_wide_types():
    types = {"x": np.uint32, "y": np.int16, "z": np.uint64, "real": np.float64}
    x, y, z, real = (models.parameter([2], each, name) for name, each in types.items())
    outputs = {"less": op.less(op.add(x, x), x), "short": op.add(y, y), "long": op.add(z, z), "half": op.tanh(real)}
    return models.model_of(outputs, [x, y, z, real], "wide")


def wide_inputs(x=5, z=7, real=0.5):
    return [np.uint32([1, x]), np.int16([-3, 900]), np.uint64([2, z]), np.float64([-1, real])]


def with_delicate_arithmetic():
    """The CPU plugin alone rounds both sums and loses the bias. Their sizes have no bound, so they run in a step."""
    x, mask = models.parameter([1, 1, 64, 64]), models.parameter([-1], name="mask")
    counts, inner = (models.parameter([-1], np.int32, name) for name in ("counts", "inner"))
    body = ov.Model([op.reduce_sum(inner, [0], True)], [inner])
    other_inner = models.parameter([-1], np.int32, "other")
    other_body = ov.Model([op.reduce_max(other_inner, [0], True)], [other_inner])
    choice = op.if_op(op.greater(op.reduce_max(mask, [0]), np.float32(0)).output(0))
    choice.set_then_body(body)
    choice.set_else_body(other_body)
    choice.set_input(counts.output(0), inner, other_inner)
    outputs = {
        "y": dense_layers(x, 3),
        "sum": op.reduce_sum(counts, [0], True),
        "sum_in_a_body": choice.set_output(body.get_results()[0], other_body.get_results()[0]).get_node(),
        "biased": op.add(op.multiply(op.subtract(np.float32([1]), mask), np.float32([-3e38])), np.float32([5])),
    }
    return models.model_of(outputs, [x, mask, counts], "delicate")


def of_length(length):
    """Its weights do not depend on the length."""
    x, generator = models.parameter([1, length]), np.random.default_rng(3)
    x.set_friendly_name("X")
    spread, weights = (generator.standard_normal(shape).astype(np.float32) / 8 for shape in [(1, 256), (256, 8)])
    hidden = op.tanh(op.matmul(op.unsqueeze(x, np.int64([2])), spread, False, False))
    return models.model_of({"y": op.matmul(hidden, weights, False, False)}, [x], f"length_{length}")


def with_two_inputs(x, y):
    """Takes the shapes as `inputs_of` does."""
    inputs = []
    for name, sizes in [("x", x), ("y", y)]:
        shape = [ov.Dimension(*size) if isinstance(size, tuple) else ov.Dimension(size) for size in sizes]
        inputs.append(models.parameter(shape, name=name))
        inputs[-1].set_friendly_name(name.upper())
    return models.model_of({"a": op.tanh(inputs[0]), "b": op.negative(inputs[1])}, inputs, "pair")


class Writer:
    def __init__(self, folder):
        self.folder, self.cases, self.core = folder, [], opennpu.core(virtual="lunar-lake")

    def member(self, model, **config):
        compiled = self.core.compile_model(model, "NPU", {"NPU_DEFER_WEIGHTS_LOAD": True, **config})
        return Member(compiled.get_property("RUNTIME_REQUIREMENTS"), exported(compiled))

    def saved(self, model, name):
        ov.save_model(model, self.folder / f"{name}.xml", compress_to_fp16=False)
        return self.folder / f"{name}.xml"

    def portable(self, model):
        path = self.saved(model, "scratch")
        return [path.read_bytes(), path.with_suffix(".bin").read_bytes()]

    def compiled(self, model, *flags):
        """A portable bundle, as a user makes it."""
        path = self.folder / "scratch.bundle"
        cli("compile", "-m", self.saved(model, "scratch"), "-o", path, "--virtual", "lunar-lake", "--portable", *flags)
        return path.read_bytes()

    def encrypted(self, data):
        path = self.folder / "scratch.bundle"
        path.write_bytes(data)
        opennpu.bundle(path, path, encrypt=cipher(KEY)[0])
        return path.read_bytes()

    def turns(self, model, *turns, failing=(), exact=None):
        """Writes each turn's inputs and results, then inputs that must fail, and then the last turn again.

        `exact` has the results, by their port, that the CPU plugin gets wrong.
        """
        request, arrays = on_cpu(model).create_infer_request(), {}
        turns = turns or [random_inputs(model)]
        for turn, inputs in enumerate([*turns, *failing, *(turns[-1:] if failing else [])]):
            outputs = [] if 0 <= turn - len(turns) < len(failing) else request.infer(inputs).to_tuple()
            arrays |= {f"{turn}.in.{port}": values for port, values in enumerate(inputs)}
            arrays |= {f"{turn}.out.{port}": (exact or {}).get(port, values) for port, values in enumerate(outputs)}
        name = f"{model.friendly_name}.npz"
        np.savez(self.folder / name, **arrays)
        return name

    def add(self, name, data, turns=None, member=None, *passed_over, file=None, **rest):
        """Each of `passed_over` is a member and a kind, such as "0 unfit"."""
        path = self.folder / (file or name.replace(" ", "-") + (".bundle" if data.startswith(b"OpenNPUb") else ".blob"))
        path.write_bytes(data)
        pairs = [[int(who) if who.isdigit() else who, kind] for who, kind in map(str.split, passed_over)]
        case = Case(name, path.name, member, passed_over=pairs, turns=turns, **rest)
        if isinstance(member, int) and data.startswith(b"OpenNPUb"):
            at = [found.start() for found in re.finditer(b"meta=", data)][member]  # All requirements start so.
            case.requirements = data[at : at + struct.unpack_from("<I", data, at - 4)[0]].decode()
        self.cases.append(case)

    def refuse(self, name, data, kind, *passed_over, **rest):
        self.add(name, data, None, None, *passed_over, error=kind, **rest)


def relabelled(member, old, new):
    assert old in member.requirements
    return replace(member, requirements=member.requirements.replace(old, new))


def write_choices(out):
    model = models.layers()
    turns, portable = out.turns(model), out.portable(model)
    two, four, six = (out.member(model, NPU_TILES=tiles) for tiles in (2, 4, 6))
    other = out.member(model, NPU_PLATFORM="3720")
    out.add("one for each platform", bundle_of(other, four), turns, 1, "0 unfit")
    out.add("any letter in the path", bundle_of(four), turns, 0, file="módel 模型.bundle")
    seven = relabelled(six, "t=6", "t=7")
    out.add("most tiles", bundle_of(two, six, seven, four), turns, 1, "3 outranked", "0 outranked", "2 unfit")
    out.add("newest compiler", bundle_of(relabelled(four, "=8.5", "=8.10"), four), turns, 0, "1 outranked")
    out.add("last of equals", bundle_of(four, relabelled(four, "]", ";{note=1}]")), turns, 1, "0 outranked")
    out.add("unknown requirement", bundle_of(two, relabelled(six, "]", ";other=1]")), turns, 0, "1 unfit")
    out.add(
        "refused by the driver", bundle_of(two, replace(other, requirements=six.requirements)), turns, 0, "1 refused"
    )
    elf = intel_trailer((ROOT / "tests/formats/synthetic.elf").read_bytes())
    real = relabelled(replace(two, blob=elf), ";virtual=1", "")
    out.add("real before virtual", bundle_of(real, six), turns, 1, "0 refused")
    options = {"NPU_TILES": "9", "NPU_QDQ_OPTIMIZATION": "YES", "NPU_OF_TOMORROW": "1", "OPENNPU_REPAIR": "NO"}
    fallback = bundle_of(other, portable=portable, options=options)
    out.add("portable", fallback, turns, "portable", "0 unfit")
    out.refuse("none fits", bundle_of(other, seven), "refused", "1 unfit", "0 unfit")
    out.add("blob", four.blob, turns, 0)
    out.add("blob of Intel", intel_trailer(halves_of(four.blob)[0]), turns, 0)
    out.refuse("blob for another platform", other.blob, "unfit")

    whole, (payload, trailer) = bundle_of(other, two, six, portable=portable), halves_of(six.blob)
    for name, part in [("payload", payload), ("trailer", trailer)]:
        out.add(f"damaged {name}", spoiled(whole, part), turns, 1, "2 damaged", "0 unfit")
    unread = spoiled(spoiled(whole, portable[0]), halves_of(other.blob)[0])
    out.add("damage elsewhere", unread, turns, 2, "1 outranked", "0 unfit")
    members_lost = spoiled(spoiled(whole, payload), two.blob)
    out.add("every member damaged", members_lost, turns, "portable", "2 damaged", "1 damaged", "0 unfit")
    out.refuse("damaged XML", spoiled(fallback, portable[0]), "refused", "0 unfit", "portable damaged")
    out.refuse("damaged weights", flipped(fallback, -100), "refused", "0 unfit", "portable damaged")
    stranger = replace(six, blob=halves_of(four.blob)[0] + trailer)
    out.add("trailer of another payload", bundle_of(two, stranger), turns, 0, "1 damaged")
    later = replace(six, blob=resealed(payload, b"\x08" + trailer[1:]))
    out.add("later metadata", bundle_of(two, later), turns, 0, "1 unsupported-format")
    out.refuse("later bundle", whole[:8] + b"\3" + whole[9:], "unsupported-format")
    out.refuse("damaged index", flipped(whole, 40), "damaged")
    out.refuse("endless index", whole[:12] + b"\xff" * 4 + whole[16:], "damaged")
    out.refuse("endless members", bundle_of(two, edit_index=lambda index: b"\xff" * 4 + index[4:]), "damaged")
    out.refuse("cut short", whole[:-5000], "damaged")
    out.refuse("too long", whole + b"OpenNPUb", "damaged")
    out.refuse("empty", b"", "damaged")
    out.refuse("damaged blob", spoiled(six.blob, payload), "damaged")
    out.refuse("blob cut short", six.blob[:-1], "damaged")
    out.refuse("two models", bundle_of(two, out.member(models.layers(transposed=True))), "mixed-models")

    secret = out.encrypted(bundle_of(four, portable=portable))
    out.add("encrypted", secret, turns, 0, key=KEY)
    out.add("encrypted portable", out.encrypted(fallback), turns, "portable", "0 unfit", key=KEY)
    out.refuse("no key", secret, "refused", "0 encrypted", "portable encrypted")
    out.refuse("wrong key", secret, "refused", "0 encrypted", "portable encrypted", key=KEY + 1)

    model = models.dense([ov.Dimension(1, 8), 16], "NC")
    turns = out.turns(model, *([np.full((rows, 16), 0.25, np.float32)] for rows in (3, 8)))
    out.add("batch", bundle_of(out.member(model, NPU_BATCH_MODE="PLUGIN")), turns, 0)
    model = models.stateful()
    out.add("states", bundle_of(out.member(model)), out.turns(model, *[random_inputs(model)] * 3), 0)


def write_weightless(out):
    model = models.affine()
    turns, whole = out.turns(model), out.compiled(model, "--weightless", "--platform", "3720,4000")
    out.add("weightless", whole, turns, 1, "0 unfit")
    out.add("weightless and encrypted", out.encrypted(whole), turns, 1, "0 unfit", key=KEY)
    out.refuse("weightless and damaged", flipped(whole, -100), "refused", "1 damaged", "0 unfit", "portable damaged")

    blob = out.member(out.saved(model, "affine"), ENABLE_WEIGHTLESS=True).blob
    weights = (out.folder / "affine.bin").read_bytes()
    out.add("weightless blob", blob, turns, 0, weights="affine.bin")
    out.add("weightless blob and XML", blob, turns, 0, weights="affine.xml")
    out.refuse("no weights", blob, "wrong-weights")
    for name, changed in [("outside", flipped(weights, 9)), ("inside", flipped(weights, -9)), ("short", weights[:99])]:
        (out.folder / f"{name}.bin").write_bytes(changed)
        out.refuse(f"wrong weights {name}", blob, "wrong-weights", weights=f"{name}.bin")


def write_shapes(out):
    short, long = (out.turns(of_length(length)) for length in (8, 16))
    both = ["--shapes", "[1,8]", "--shapes", "[1,16]"]
    whole = out.compiled(of_length(8), *both, "--weightless", "--platform", "3720,4000")
    out.add("first shape", whole, short, 1, "0 unfit", shape="[1,8]")
    out.add("second shape", whole, long, 3, "2 unfit", shape="[1,16]")
    for number, shape in enumerate(["1x16", "x[1, 16]", "1,16", "[1,8], x [1x16]", "\u00a0[1,16] "]):
        out.add(f"spelling {number} of a shape", whole, long, 3, "2 unfit", shape=shape)
    out.refuse("no shape chosen", whole, "shape")
    for name, shape in [("other", "[1,9]"), ("blank", " "), ("misnamed", "y[1,16]"), ("unclosed", "x[1,16")]:
        out.refuse(f"{name} shape", whole, "shape", shape=shape)

    fallback = out.compiled(of_length(8), *both, "--platform", "3720")
    out.add("portable of the first shape", fallback, short, "portable", "0 unfit", shape="1x8")
    out.add("portable of the second shape", fallback, long, "portable", "1 unfit", shape="1x16")
    *_, first_xml, _ = re.finditer(b"<net ", fallback)  # A virtual payload has XML too.
    spoilt = flipped(fallback, first_xml.end())
    out.add("damaged XML of another shape", spoilt, long, "portable", "1 unfit", shape="1x16")
    out.refuse("damaged XML of the shape", spoilt, "refused", "0 unfit", "portable damaged", shape="1x8")
    secret = {"shape": "1x16", "key": KEY}
    out.add("encrypted shapes", out.encrypted(whole), long, 3, "2 unfit", **secret)
    out.add("encrypted portable shapes", out.encrypted(fallback), long, "portable", "1 unfit", **secret)
    out.refuse("shapes and no key", out.encrypted(fallback), "refused", "1 unfit", "portable encrypted", shape="1x16")

    first, second = (out.member(of_length(length)) for length in (8, 16))
    second = replace(second, blob=intel_trailer(halves_of(second.blob)[0]), shape=1)
    shapes = [inputs_of(x=[1, 8]), inputs_of(x=[1, 16])]
    mixed = bundle_of(second, first, second, shapes=shapes)
    out.add("shapes in any order", mixed, long, 2, "0 outranked", shape="X[1,16]")
    unfit = bundle_of(first, relabelled(second, "npu=4000", "npu=3720"), shapes=shapes)
    out.refuse("only another shape fits", unfit, "refused", "1 unfit", shape="1x16")
    out.refuse("shapes listed wrongly", bundle_of(first, second, shapes=shapes[::-1]), "shape", shape="1x16")
    sizes = [{"x": [1, length], "y": [(0, 4), (2, -1), (0, -1)]} for length in (8, 16)]
    one, other = (out.member(with_two_inputs(**each), **SPLIT) for each in sizes)
    pairs = bundle_of(one, replace(other, shape=1), shapes=[inputs_of(**each) for each in sizes])
    turns = out.turns(with_two_inputs(**sizes[1]), [np.ones((1, 16), np.float32), np.ones((3, 2, 5), np.float32)])
    out.add("shape of one input", pairs, turns, 1, shape="x[1,16]")
    out.add("shape with bounds", pairs, turns, 1, shape="y[0..4,2..,?],[1,16]")
    out.refuse("ambiguous shape", pairs, "shape", shape="y[0..4,2..,?]")
    for name, data in {
        "damaged list of shapes": flipped(mixed, 40),
        "endless shapes": bundle_of(first, second, shapes=shapes, edit_index=lambda index: b"\xff" * 4 + index[4:]),
        "list of no shapes": bundle_of(first, shapes=[]),
        "list of one shape": bundle_of(first, shapes=shapes[:1]),
        "shape without a member": bundle_of(first, first, shapes=shapes),
        "member without a shape": bundle_of(first, replace(second, shape=2), shapes=shapes),
        "shape with a negative size": bundle_of(first, second, shapes=[shapes[0], inputs_of(x=[-2])]),
        "one XML for two shapes": bundle_of(first, second, shapes=shapes, portable=out.portable(of_length(8))),
    }.items():
        out.refuse(name, data, "damaged", shape="1x8")

    batch = models.dense([ov.Dimension(1, 8), 16], "NC")
    turns, member = out.turns(batch, [np.full((3, 16), 0.25, np.float32)]), out.member(batch, NPU_BATCH_MODE="PLUGIN")
    out.add("only shape with a batch", bundle_of(member), turns, 0, shape="[1..8,16]")
    out.add("only shape", bundle_of(first), short, 0, shape="x[1,8]")
    out.refuse("not the only shape", bundle_of(first), "shape", shape="1x16")
    out.add("only shape of Intel", bundle_of(second), long, 0, shape="x[1,16]")
    out.refuse("not the only shape of Intel", bundle_of(second), "shape", shape="1x8")
    fallback = out.compiled(of_length(8), "--platform", "3720")
    out.add("only portable shape", fallback, short, "portable", "0 unfit", shape="x[1,8]")
    out.refuse("not the only portable shape", fallback, "shape", shape="1x16")
    out.add("blob ignores the shape", first.blob, short, 0, shape="x[1,16")


def write_splits(out):
    model = islands(1, 3, 1)
    turns, member = out.turns(model), out.member(model, **SPLIT)
    out.add("split", bundle_of(member), turns, 0)
    out.add("split and encrypted", out.encrypted(bundle_of(member)), turns, 0, key=KEY)
    out.add("split and weightless", out.compiled(model, "--split", "--weightless", "--platform", "4000"), turns, 0)
    payload, trailer = halves_of(member.blob)
    out.refuse("damaged step", flipped(member.blob, 200), "damaged")
    out.refuse("wire from nowhere", resealed(payload[:25] + b"\7" + payload[26:], trailer), "damaged")
    out.refuse("later steps", resealed(payload[:8] + b"\2" + payload[9:], trailer), "unsupported-format")

    model = with_states()
    out.add("split with states", out.member(model, **SPLIT).blob, out.turns(model, *[random_inputs(model)] * 2), 0)
    model, generator = with_any_size(), np.random.default_rng(0)
    pictures = [[generator.random((1, 1, size, size), np.float32)] for size in (100, 48)]
    out.add("split of any size", out.member(model, **SPLIT).blob, out.turns(model, *pictures), 0)
    # The sum of 2^30 and itself trips a guard. The others are inputs that do not fit.
    model, failing = with_wide_types(), [{"x": 2**30}, {"x": 2**31}, {"z": 2**32}, {"real": 1e39}]
    turns = out.turns(model, wide_inputs(), failing=[wide_inputs(**each) for each in failing])
    out.add("split with wide types", out.member(model, **SPLIT).blob, turns, 0)
    model, total = with_delicate_arithmetic(), np.int32([2**24 + 1])
    inputs = [generator.random((1, 1, 64, 64), np.float32), np.ones(3, np.float32), np.int32([2**24, 1])]
    turns = out.turns(model, inputs, exact={1: total, 2: total, 3: np.float32([5, 5, 5])})
    out.add("split with delicate arithmetic", out.member(model, **SPLIT).blob, turns, 0)


def write_cases(folder):
    """Writes every file, and cases.json. It needs OpenNPU's plugin, so it runs on Linux."""
    folder.mkdir(parents=True, exist_ok=True)
    out = Writer(folder)
    for write in (write_choices, write_weightless, write_shapes, write_splits):
        write(out)
    for scratch in folder.glob("scratch.*"):
        scratch.unlink()
    (folder / "cases.json").write_text(json.dumps([dataclasses.asdict(case) for case in out.cases], indent=1), "utf-8")


if __name__ == "__main__":
    write_cases(Path(sys.argv[1]))
