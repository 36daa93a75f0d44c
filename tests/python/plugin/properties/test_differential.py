"""Both plugins answer the same calls on the same virtual NPU. docs/differences.md has every difference."""

import collections
import json
import random
import re

import pytest

import opennpu
from support import CLI, COMPILER_TYPES, PROGRAMS, RELEASE, ROOT, run

SINCE_2026_5 = tuple(map(int, RELEASE.split("."))) >= (2026, 5)

REPORT = json.loads(opennpu.core(virtual="lunar-lake").get_property("NPU", "OPENNPU_PROPERTY_REPORT"))
KEYS = [*REPORT, "NETWORK_NAME", "PRIVATE_KNOB", "NO_SUCH_KEY", "CACHING_WITH_MMAP", "NPU_DPU_GROUPS"]
WITH_KNOB = {"options": [*opennpu.profile("lunar-lake")["compiler"]["options"], "PRIVATE_KNOB"]}

MACHINES = {
    **{name: {"base": name} for name in opennpu.profiles()},
    **{
        name: {"base": name}
        for name in ["meteor-lake@1.2.0", "lunar-lake@1.13.0", "lunar-lake@1.26.0", "panther-lake@1.32.1"]
    },
    "private option": {"base": "lunar-lake", "compiler": WITH_KNOB, "plugin_compiler": WITH_KNOB},
    "short option list": {"base": "lunar-lake", "plugin_compiler": {"options": ["NPU_PLATFORM", "NPU_TILES"]}},
    "no extensions": {
        "base": "lunar-lake",
        "extensions": {"ZE_extension_command_queue_npu": None, "ZE_extension_context_npu": None},
    },
    "no compiler": {"base": "lunar-lake", "compiler": None, "plugin_compiler": None},
    "no device": {"base": "lunar-lake", "driver": None},
    "nothing": {"base": "lunar-lake", "driver": None, "plugin_compiler": None},
}

# Values that both plugins take, wherever the key is available.
VALUES = {
    "CACHE_MODE": ["optimize_speed"],
    "COMPILATION_NUM_THREADS": ["1", "7"],
    "EXECUTION_MODE_HINT": ["ACCURACY", "PERFORMANCE"],
    "INFERENCE_PRECISION_HINT": ["i8", "f16"],
    "LOG_LEVEL": ["LOG_NONE", "LOG_ERROR"],
    "MODEL_PRIORITY": ["HIGH", "LOW", "DEFAULT"],
    "NPU_ALLOW_BYTECODE": ["NO"],
    "NPU_BACKEND_COMPILATION_PARAMS": ["a=1 b=2"],
    "NPU_BATCH_COMPILER_MODE_SETTINGS": ["c=3"],
    "NPU_BATCH_MODE": ["AUTO", "COMPILER", "PLUGIN"],
    "NPU_BYPASS_UMD_CACHING": ["YES", "false"],
    "NPU_COMPILATION_MODE": ["DefaultHW"],
    "NPU_COMPILATION_MODE_PARAMS": ["x=1 y=2", ""],
    "NPU_COMPILER_DYNAMIC_QUANTIZATION": ["1", "NO"],
    "NPU_COMPILE_LOG_LEVEL": ["LOG_NONE"],
    "NPU_DEFER_WEIGHTS_LOAD": ["YES", "NO"],
    "NPU_DISABLE_IDLE_MEMORY_PRUNING": ["YES", "NO"],
    "NPU_DMA_ENGINES": ["1"],
    "NPU_DYNAMIC_SHAPE_TO_STATIC": ["YES"],
    "NPU_ENABLE_STRIDES_FOR": [""],
    "NPU_PROFILING_TYPE": ["INFER", "MODEL"],
    "NPU_QDQ_OPTIMIZATION": ["YES"],
    "NPU_QDQ_OPTIMIZATION_AGGRESSIVE": ["YES"],
    "NPU_RUN_INFERENCES_SEQUENTIALLY": ["YES", "NO"],
    "NPU_SHARED_COMMON_QUEUE": ["YES", "NO"],
    "NPU_STEPPING": ["2"],
    "NPU_TILES": ["1", "-1"],
    "NPU_TURBO": ["YES", "NO"],
    "NPU_USE_NPUW": ["NO"],
    "NUM_STREAMS": ["AUTO", "2", "0"],
    "PERFORMANCE_HINT": ["THROUGHPUT", "LATENCY", "CUMULATIVE_THROUGHPUT"],
    "PERFORMANCE_HINT_NUM_REQUESTS": ["0", "4"],
    "PERF_COUNT": ["YES", "NO", *(["ON", "OFF"] if SINCE_2026_5 else [])],
    "PRIVATE_KNOB": ["two words", "1"],
    "WORKLOAD_TYPE": ["EFFICIENT", "default"],
}
REFUSED_BY_BOTH = [
    {"NPU_TILES": "many"},
    {"PERF_COUNT": "maybe"},
    {"INFERENCE_PRECISION_HINT": "f32"},
    {"NPU_COMPILER_TYPE": "MLIR"},
    {"COMPILATION_NUM_THREADS": "0"},
    {"NO_SUCH_KEY": "1"},
    {"FULL_DEVICE_NAME": "mine"},
]
TAKEN_BY_INTEL_ALONE = [
    {"NPU_TILES": "2x"},
    {"NPU_TILES": "-5"},
    {"NPU_COMPILATION_MODE_PARAMS": 'a"b'},
]
REQUIREMENTS = [
    "",
    "garbage",
    "meta=2.8;ov=2026.4.0;desc=[npu=4000;virtual=1]",
    "meta=2.7;ov=2026.4.0",
    "meta=2.5;ov=2026.4.0;desc=[npu=4000;virtual=1]",
    "meta=2.7;ov=2026.4.0;other=1;desc=[npu=4000;virtual=1]",
    "meta=2.7;ov=2026.4.0;{desc=[npu=4000;virtual=1]}",
    "meta=2.7;ov=1.0.0;ws_inits=1;batch=3;desc=[npu=4000;t=6;virtual=1]",
    "meta=2.6;ov=2026.4.0;desc=[npu=4000;t=7;virtual=1]",
    "meta=2.6;ov=2026.4.0;desc=[npu=4000;t=1]",
    "meta=2.7;ov=2026.4.0;batch=-1;desc=[npu=4000;virtual=1]",
]

Difference = collections.namedtuple("Difference", "machine step key ours intel")


def absent(reading):
    return "error" in reading and "listed" not in reading


def only_ours_has(difference, *keys):
    return difference.key in keys and absent(difference.intel) and "error" not in difference.ours


def value_differs(difference, key):
    return difference.key == key and alike({**difference.ours, "value": 0}, {**difference.intel, "value": 0})


def intel_says(difference, words):
    return "error" not in difference.ours and words in difference.intel.get("error", "")


EXPLANATIONS = {
    "Own keys": lambda d: (
        d.key.startswith(("OPENNPU_", "NPU_PART_OF_SPLIT_MODEL", "NPU_PART_OF_ENCRYPTED_MODEL")) and absent(d.intel)
    ),
    "Unreadable keys": lambda d: absent(d.ours) and "error" in d.intel and "listed" in d.intel,
    "Stale availability": lambda d: (
        (d.machine, d.key, d.step.get("with")) == ("no device", "NPU_TURBO", {"NPU_COMPILER_TYPE": "DRIVER"})
    ),
    "Strict values": lambda d: d.step.get("with") in TAKEN_BY_INTEL_ALONE and "was refused" in d.ours.get("error", ""),
    "Requirements version": lambda d: (
        d.key == "RUNTIME_REQUIREMENTS"
        and d.ours == {**d.intel, "value": d.intel.get("value", "").replace("meta=2.7", "meta=2.6")}
    ),
    "Old drivers": lambda d: "@" in d.machine and only_ours_has(d, "RUNTIME_REQUIREMENTS", "COMPATIBILITY_CHECK"),
    "Dynamic batch": lambda d: value_differs(d, "COMPATIBILITY_CHECK") and "batch=-1" in str(d.step.get("with")),
    "Model name": lambda d: value_differs(d, "NETWORK_NAME") and d.ours["value"] == "add_one",
    "Imported compiler type": lambda d: (
        d.key == "NPU_COMPILER_TYPE" and d.step["call"] in ("import", "set_on_model") and absent(d.ours)
    ),
    "Imported request count": lambda d: (
        value_differs(d, "OPTIMAL_NUMBER_OF_INFER_REQUESTS") and (d.step["call"], d.ours["value"]) == ("import", "4")
    ),
    "Private options on import": lambda d: d.step["call"] == "import" and intel_says(d, "PRIVATE_KNOB"),
    "Export after import": lambda d: intel_says(d, "Model export is not allowed anymore"),
    "Cache key": lambda d: value_differs(d, "CACHING_PROPERTIES"),
    "Mapped cache": lambda d: value_differs(d, "INTERNAL_SUPPORTED_PROPERTIES"),
    "Batch mode": lambda d: (
        flags_differ_by(d, NPU_BATCH_MODE=("PLUGIN", "COMPILER"))
        or (on_model(d, "NPU_BATCH_MODE") and d.ours.get("value") == "PLUGIN" and intel_reads(d, "COMPILER"))
    ),
    "Unused arguments": lambda d: d.step["call"] in ("get", "list") and bool(d.step.get("with")) and intel_says(d, " "),
    "Another platform on 3720": lambda d: (
        d.machine in ("meteor-lake", "arrow-lake")
        and (intel_says(d, "Could not find a valid NPU device") or "needs platform 4000" in d.ours.get("error", ""))
    ),
    "Allocated memory": lambda d: value_differs(d, "NPU_DEVICE_ALLOC_MEM_SIZE"),
}


ON_MODEL = ("compile", "import", "set_on_model")
DEVICE_FIGURES = ("NPU_MAX_TILES", "NPU_STEPPING")


def on_device(difference, *keys):
    return difference.key in keys and difference.step["call"] in ("list", "get")


def on_model(difference, *keys):
    return difference.key in keys and difference.step["call"] in ON_MODEL


def intel_reads(difference, value):
    return difference.intel.get("value") == value


def flags_differ_by(difference, **pairs):
    """Whether the compiler got the same but for these pairs of values, and for the figures that only we add."""
    if difference.step["call"] != "flags" or {**difference.ours, "options": 0} != {**difference.intel, "options": 0}:
        return False
    ours, intel = difference.ours["options"], difference.intel["options"]
    keys = {*ours, *intel} - (set(DEVICE_FIGURES) - set(intel) if SINCE_2026_5 else set())
    return {key: (ours.get(key), intel.get(key)) for key in keys if ours.get(key) != intel.get(key)} == pairs


# What Intel changed in 2026.5. We answer as before.
CHANGES = {
    "Dropped device keys": lambda d: (
        on_device(d, "EXECUTION_DEVICES", "OPTIMAL_NUMBER_OF_INFER_REQUESTS") and only_ours_has(d, d.key)
    ),
    "Readable internal keys": lambda d: (
        on_device(d, "CACHING_WITH_MMAP", "LOADED_FROM_CACHE") and absent(d.ours) and "listed" not in d.intel
    ),
    "Default device": lambda d: on_device(d, "DEVICE_ID") and value_differs(d, d.key) and intel_reads(d, "0"),
    "Default compiler": lambda d: (
        on_device(d, "NPU_COMPILER_TYPE") and d.ours.get("value") == "DRIVER" and intel_reads(d, "PREFER_PLUGIN")
    ),
    "Model pointer": lambda d: d.key == "MODEL_PTR" and d.intel.get("type") == "empty" and "error" not in d.ours,
    "Arguments of a read": lambda d: on_device(d, *d.step.get("with", {})) and d.key not in DEVICE_FIGURES,
    "Device figures": lambda d: (
        flags_differ_by(d)
        or (on_device(d, *DEVICE_FIGURES) and "error" not in d.intel)
        or (d.step["call"] == "set" and "NPU_STEPPING is not available" in d.ours.get("error", ""))
        or intel_says(d, "Option 'NPU_STEPPING' is not supported")
    ),
    "Timed inferences": lambda d: d.step.get("profiling") == "INFER" and flags_differ_by(d, PERF_COUNT=("YES", "NO")),
    "Idle pruning": lambda d: (
        on_device(d, "NPU_DISABLE_IDLE_MEMORY_PRUNING") and value_differs(d, d.key) and intel_reads(d, "YES")
    ),
    "Offline models": lambda d: (
        d.machine in ("no device", "nothing")
        and (
            only_ours_has(d, "MODEL_PRIORITY")
            or intel_says(d, "key: MODEL_PRIORITY")
            or (on_model(d, "OPTIMAL_NUMBER_OF_INFER_REQUESTS") and intel_reads(d, "0"))
        )
    ),
    "Execution devices": lambda d: on_model(d, "EXECUTION_DEVICES") and d.ours["value"] == "NPU",
    "Defaults on a model": lambda d: (
        (on_model(d, "CACHE_MODE", "COMPILATION_NUM_THREADS", "NPU_COMPILE_LOG_LEVEL") and only_ours_has(d, d.key))
        or (
            on_model(d, "EXECUTION_MODE_HINT", "INFERENCE_PRECISION_HINT", "NPU_BATCH_MODE")
            and set(d.intel) == {"type", "value"}
            and (absent(d.ours) or d.ours["value"] == d.intel["value"])
        )
        or (on_model(d, "NUM_STREAMS") and absent(d.ours) and intel_reads(d, "AUTO"))
    ),
    "Listed private keys": lambda d: (
        on_model(d, *REPORT) and not REPORT[d.key]["public"] and d.intel == {**d.ours, "listed": "read-only"}
    ),
}
# The differences that Intel's 2026.5 no longer has.
ENDED = {
    "Unused arguments",
    "Another platform on 3720",
    "Unreadable keys",
    "Stale availability",
    "Imported compiler type",
    "Imported request count",
}
if SINCE_2026_5:
    EXPECTED = {name: matches for name, matches in {**EXPLANATIONS, **CHANGES}.items() if name not in ENDED}
else:
    EXPECTED = EXPLANATIONS


def explain(difference):
    return next((name for name, matches in EXPECTED.items() if matches(difference)), None)


def outcomes(plugin, profile, steps, tmp_path):
    """The outcome of each step, with what the compiler was given in it."""
    trace = tmp_path / f"{plugin}.jsonl"
    trace.write_text("")
    words = [CLI, "exec", "--virtual", profile, "--plugin", plugin, "--", PROGRAMS / "opennpu_probe", trace]
    done = run(
        *words, input=json.dumps([{"keys": KEYS, **step} for step in steps]), env={"OPENNPU_VIRTUAL_TRACE": trace}
    )
    compiles = [
        [event for event in map(json.loads, lines.splitlines()) if event["event"] == "compile"]
        for lines in trace.read_text().split("step\n")[1:]
    ]
    return zip(json.loads(done.stdout.splitlines()[-1]), compiles, strict=True)


def alike(ours, intel):
    """Two refusals are alike whatever their words."""
    return {**ours, "error": "error" in ours} == {**intel, "error": "error" in intel}


def differences(name, steps, tmp_path):
    profile = tmp_path / "machine.json"
    profile.write_text(json.dumps({**MACHINES[name], "execute": False}))
    ours, intel = (outcomes(plugin, profile, steps, tmp_path) for plugin in ("opennpu", "intel"))
    found = []
    for step, (our, our_compiles), (their, their_compiles) in zip(steps, ours, intel, strict=True):
        if "SUPPORTED_PROPERTIES" in our and "SUPPORTED_PROPERTIES" in their:
            keys = sorted({*our, *their})
            pairs = [(key, our.get(key, {"error": ""}), their.get(key, {"error": ""})) for key in keys]
        else:
            pairs = [(step.get("key", ""), our, their)]
        found += [Difference(name, step, *pair) for pair in pairs if not alike(*pair[1:])]
        if "error" not in their:  # From 2026.5 on, it refuses an unknown key only after it has compiled.
            flags = zip(our_compiles, their_compiles, strict=True)
            made = {"call": "flags", "profiling": their.get("NPU_PROFILING_TYPE", {}).get("value")}
            found += [Difference(name, made, "", *pair) for pair in flags if pair[0] != pair[1]]
    return found


def survey():
    steps = []
    for chosen in [{}, *({"NPU_COMPILER_TYPE": name} for name in COMPILER_TYPES)]:
        steps += [{"call": "list", "with": chosen}, {"call": "compile", "with": chosen}]
        steps += [{"call": "compile", "with": {**chosen, "NPU_PLATFORM": "NPU4000"}, "batch": 3}, {"call": "import"}]
    for chosen in [{"NPU_BATCH_MODE": "PLUGIN"}, {"PERF_COUNT": "YES", "NPU_PROFILING_TYPE": "INFER"}]:
        steps.append({"call": "compile", "with": chosen, "batch": 2})
    for key, texts in VALUES.items():
        steps += [{"call": "get", "key": key, "with": {key: text}} for text in texts]
        steps += [{"call": "compile", "with": {key: texts[0]}}, {"call": "import", "with": {key: texts[0]}}]
        steps += [{"call": "set_on_model", "with": {key: texts[0]}}]
    steps += [
        {"call": "get", "key": "COMPATIBILITY_CHECK", "with": {"RUNTIME_REQUIREMENTS": text}} for text in REQUIREMENTS
    ]
    steps += [{"call": "get", "key": "PERF_COUNT", "with": {"NO_SUCH_KEY": "1"}}, {"call": "list"}]
    return steps + [{"call": "set", "with": bad} for bad in REFUSED_BY_BOTH + TAKEN_BY_INTEL_ALONE]


def random_walk(seed):
    generator = random.Random(seed)
    choices = {**VALUES, "NPU_COMPILER_TYPE": [*COMPILER_TYPES, "PREFER_PLUGIN"]}
    steps = []
    for _ in range(150):
        call = generator.choice(["set", "set", "get", "get", "compile", "list"])
        keys = generator.sample(sorted(choices), generator.randrange(3) if call != "set" else 1)
        given = {key: generator.choice(choices[key]) for key in keys}
        step = {"call": call, "with": generator.choice(REFUSED_BY_BOTH) if generator.random() < 0.1 else given}
        steps.append(
            {**step, "key": generator.choice(sorted(choices))}
            if call == "get"
            else {**step, "batch": generator.choice([1, 2])}
        )
    return steps


def assert_explained(found):
    assert [difference for difference in found if explain(difference) is None][:10] == []


@pytest.mark.parametrize("name", MACHINES)
def test_keys_types_values_and_flags(name, tmp_path):
    assert_explained(differences(name, survey(), tmp_path))


@pytest.mark.parametrize(
    ("name", "seed"), [("private option", 1), ("short option list", 2), ("lunar-lake@1.13.0", 3), ("meteor-lake", 4)]
)
def test_a_random_sequence_of_calls(name, seed, tmp_path):
    assert_explained(differences(name, random_walk(seed), tmp_path))


def test_each_documented_difference_is_real(tmp_path):
    page = (ROOT / "docs/differences.md").read_text().partition("## Other differences")[0]
    seen = {
        explain(each)
        for name in MACHINES
        if name not in opennpu.profiles()[1:]
        for each in differences(name, survey(), tmp_path)
    }
    assert set(re.findall(r"^\| \*\*(.+?)\*\* \|", page, re.MULTILINE)) == {*EXPLANATIONS, *CHANGES}
    assert seen == set(EXPECTED)
