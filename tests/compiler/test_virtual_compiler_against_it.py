"""What the virtual compiler says of Intel's is held against Intel's."""

import itertools

import pytest

import models
import opennpu

PROFILES = {"meteor-lake": 2, "lunar-lake": 6, "panther-lake": 3, "wildcat-lake": 1}


@pytest.mark.parametrize("profile", PROFILES)
def test_descriptors_are_the_same_for_each_hint_and_tile_count(profile):
    cores = [opennpu.core(virtual=profile + modifier) for modifier in ["", "+real-compiler"]]
    varied = [{"NPU_TILES": tiles} for tiles in range(1, PROFILES[profile] + 1)] + [{}, {"NPU_TURBO": True}]
    for hint, options in itertools.product(["LATENCY", "THROUGHPUT"], varied):
        options = {"PERFORMANCE_HINT": hint, "NPU_DEFER_WEIGHTS_LOAD": True, "NPU_COMPILER_TYPE": "PLUGIN", **options}
        ours, intels = (core.compile_model(models.dense(), "NPU", options) for core in cores)
        assert needs_of(ours) == needs_of(intels), options


def needs_of(compiled):
    return compiled.get_property("RUNTIME_REQUIREMENTS").partition(";npu=")[2]


@pytest.mark.parametrize("name", models.REFUSED_BY_INTEL)
def test_it_refuses_what_strict_refuses(name):
    with pytest.raises(RuntimeError, match="The NPU compiler could not compile"):
        opennpu.core(virtual="lunar-lake+real-compiler").compile_model(models.REFUSED_BY_INTEL[name][0](), "NPU")


@pytest.mark.parametrize("make", models.FOLDED_BY_INTEL)
def test_it_takes_what_strict_lets_pass(make):
    opennpu.core(virtual="lunar-lake+real-compiler").compile_model(make(), "NPU")
