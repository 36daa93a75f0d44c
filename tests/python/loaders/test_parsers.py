"""The two loaders' parsers agree on bytes that were changed behind their checksums, and neither crashes."""

import itertools
import re

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from xxhash import xxh3_64_intdigest as checksum

import opennpu
from bundle_cases import Member, bundle_of, halves_of, inputs_of, resealed, with_two_inputs
from split_cases import SPLIT
from support import KINDEST, WHOLE_MATRIX, exported

examples = settings(max_examples=600 if WHOLE_MATRIX else 25, suppress_health_check=list(HealthCheck))
edits = st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 2), st.binary(max_size=2)), min_size=1, max_size=3)


def edited(data, changes):
    for position, removed, added in changes:
        position %= len(data)
        data = data[:position] + added + data[position + removed :]
    return data


@pytest.fixture
def verdict(intel, cpp, tmp_path):
    """Gives what both loaders make of these bytes, which must be the same."""

    def of(data, shape=None):
        cpp.ask("release")
        (path := tmp_path / "edited").unlink(missing_ok=True)
        path.write_bytes(data)
        config = {"OPENNPU_SHAPE": shape} if shape else {}
        try:
            found = opennpu.load(intel, path, config).report
        except opennpu.LoadError as error:
            found = error
        ours = [getattr(found, "member", None), getattr(found, "kind", None)]
        ours.append([[each.member, each.kind] for each in found.passed_over])
        answer = cpp.ask("load", path, *itertools.chain(*config.items()))
        assert [answer.get("member"), answer["error"], answer["passed_over"]] == ours, f"{answer['text']}\n{found}"
        return found

    return of


@pytest.fixture(scope="module")
def shaped():
    """Members of four shapes, and the list of those. Their requirements differ, which tells which one was taken."""
    core, members, shapes = opennpu.core(virtual=KINDEST), [], []
    for index, (x, y) in enumerate([([8], [8]), ([1, 8], [(0, 4)]), ([1, 8], [(2, -1)]), ([(0, -1)], [])]):
        compiled = core.compile_model(with_two_inputs(x, y), "NPU", {"NPU_TILES": index + 1, **SPLIT})
        members.append(Member(compiled.get_property("RUNTIME_REQUIREMENTS"), exported(compiled), shape=index))
        shapes.append(inputs_of(x=x, y=y))
    assert len({member.requirements for member in members}) == len(members)
    return members, shapes


def test_the_cpp_checksum_is_the_librarys_at_every_class_of_length(cpp, tmp_path):
    sizes = [*range(2200), 4096, 65537, (1 << 20) - 1]
    for data in [np.random.default_rng(0).bytes(1 << 20), b"\xff" * (1 << 20)]:
        (tmp_path / "data").write_bytes(data)
        assert cpp.ask("checksums", tmp_path / "data", *sizes) == [checksum(data[:size]) for size in sizes]


@examples
@given(changes=edits)
def test_an_index(verdict, cases, folder, changes):
    blob = (folder / cases["blob"].file).read_bytes()
    members = [Member(f"meta=2.6;desc=[compiler=8.5;npu=4000;t={tiles};{{a=[b=1|c=2]}}]", blob) for tiles in (4, 7)]
    verdict(bundle_of(*members, edit_index=lambda index: edited(index, changes)))


@examples
@given(changes=edits, shape=st.sampled_from([None, "8", "y[0..4]"]))
def test_an_index_with_shapes(verdict, shaped, changes, shape):
    members, shapes = shaped
    verdict(bundle_of(*members[:2], shapes=shapes[:2], edit_index=lambda index: edited(index, changes)), shape)


@examples
@given(
    words=st.lists(st.sampled_from([*"[],xyX8 \u00a0", "[8]", "[1,8]", "1x8", "[0..4]", "[?]", "y[2..]"]), max_size=5)
)
@example(words=["[8],[?]"])
@example(words=["y[8],Y[0..4],y[2..]"])
@example(words=["x[?],y[]"])
def test_the_text_of_a_shape_means_what_it_does_to_the_plugin(verdict, core, shaped, words):
    (members, shapes), wanted = shaped, "".join(words)
    found = verdict(data := bundle_of(*members, shapes=shapes), wanted)
    if isinstance(found, opennpu.LoadError):
        assert found.kind == "shape"
        with pytest.raises(RuntimeError, match=re.escape(f"Detail: {found.detail}")):
            core.import_model(data, "NPU", {"OPENNPU_SHAPE": wanted})
    else:
        compiled = core.import_model(data, "NPU", {"OPENNPU_SHAPE": wanted})
        assert compiled.get_property("OPENNPU_BUNDLE_MEMBER") == found.requirements


@examples
@given(
    descriptors=st.lists(
        st.lists(st.sampled_from([*"=;[]{}|.047", "npu", "t", "compiler", "virtual=1"])), min_size=1, max_size=3
    )
)
def test_requirements(verdict, cases, folder, descriptors):
    blob = (folder / cases["blob"].file).read_bytes()
    verdict(bundle_of(*(Member(f"desc=[{''.join(words)}]", blob) for words in descriptors)))


@examples
@given(changes=edits)
def test_a_trailer(verdict, cases, folder, changes):
    payload, trailer = halves_of((folder / cases["blob"].file).read_bytes())
    verdict(resealed(payload, edited(trailer[:-37], changes) + trailer[-37:]))


@examples
@given(changes=edits)
def test_the_steps_of_a_split(verdict, cases, folder, changes):
    payload, trailer = halves_of((folder / cases["split with wide types"].file).read_bytes())
    verdict(resealed((edited(payload[:120], changes) + bytes(6))[:120] + payload[120:], trailer))


@examples
@given(position=st.integers(0, 1 << 20), bit=st.integers(0, 7))
def test_damage_to_an_index_with_shapes_is_refused(verdict, cases, folder, position, bit):
    sound = (folder / cases["second shape"].file).read_bytes()
    position %= 24 + int.from_bytes(sound[12:16], "little")
    found = verdict(sound[:position] + bytes([sound[position] ^ 1 << bit]) + sound[position + 1 :], "1x16")
    assert found.kind in ("damaged", "unsupported-format")


@examples
@given(position=st.integers(0, 1 << 20), bit=st.integers(0, 7), is_cut=st.booleans())
def test_damage_is_refused_unless_it_lies_in_padding(verdict, cases, folder, position, bit, is_cut):
    sound = (folder / cases["any letter in the path"].file).read_bytes()
    position %= len(sound)
    changed = sound[:position] + (b"" if is_cut else bytes([sound[position] ^ 1 << bit]) + sound[position + 1 :])
    is_padding = 24 + int.from_bytes(sound[12:16], "little") <= position < 4096
    assert isinstance(verdict(changed), opennpu.LoadError) == (is_cut or not is_padding)
