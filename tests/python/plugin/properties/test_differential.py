"""Our plugin and Intel's of OpenVINO 2026.5 answer the same calls on the same virtual NPU."""

import collections
import functools
import json
import random
import re
import tempfile
from pathlib import Path

import pytest

import opennpu
from support import CLI, COMPILER_TYPES, PROGRAMS, ROOT, run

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
    "PERF_COUNT": ["YES", "NO", "ON", "OFF"],
    "PRIVATE_KNOB": ["two words", "1"],
    "WORKLOAD_TYPE": ["EFFICIENT", "default"],
}
REFUSED_BY_BOTH = [
    {"NPU_TILES": "many"},
    {"NPU_TILES": "2x"},
    {"PERF_COUNT": "maybe"},
    {"INFERENCE_PRECISION_HINT": "f32"},
    {"NPU_COMPILER_TYPE": "MLIR"},
    {"COMPILATION_NUM_THREADS": "0"},
    {"NO_SUCH_KEY": "1"},
    {"FULL_DEVICE_NAME": "mine"},
]
TAKEN_BY_INTEL_ALONE = [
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

# What differs by nature among the keys that Intel's plugin lists: the key, and the part of its value that may differ.
BY_NATURE = {
    # It counts the plugin's own allocations.
    "NPU_DEVICE_ALLOC_MEM_SIZE": r"^\d+$",
    # It starts with the version of the blob format that the plugin writes.
    "RUNTIME_REQUIREMENTS": r"^meta=2\.[67];",
    # Intel's blob stores no name, so its import makes one up from a counter.
    "NETWORK_NAME": r"^(net\d+|add_one)$",
}

# One answer of each plugin. `key` is the key that was read, the option that the compiler got in the call "flags", or
# the keys that were passed to a call which only one plugin refused.
Answers = collections.namedtuple("Answers", "machine call key ours intel given")
# `ours` and `intel` are patterns for `described` answers. `machine` and `given` narrow the case, or are None.
Excuse = collections.namedtuple("Excuse", "row call key ours intel machine given")


def excuses(row, calls, keys, ours, intel, machines=(None,), given=None):
    """`row` names a row of docs/differences.md. Each call, key and machine is an excuse that must be needed."""
    return [
        Excuse(row, call, key, ours, intel, machine, given)
        for call in calls.split()
        for key in keys.split()
        for machine in machines
    ]


ON_MODEL = "compile import set_on_model"
OLD_DRIVERS = ["meteor-lake@1.2.0", "lunar-lake@1.13.0", "lunar-lake@1.26.0", "panther-lake@1.32.1"]
OFFLINE = ["no device", "nothing"]
ABSENT = "refused: .*"
BAD_VALUE = "RW refused: .*not a value.*"
OWN_LISTED = (
    "OPENNPU_COMPATIBILITY_REPORT OPENNPU_COMPILER_LIBRARY OPENNPU_KEEP_PAYLOAD OPENNPU_PROPERTY_REPORT "
    "OPENNPU_COMPILE_TIMEOUT OPENNPU_REPAIR OPENNPU_SHAPE OPENNPU_SPLIT OPENNPU_VERIFY_BLOB OPENNPU_VIRTUAL"
)
OWN_PRIVATE = (
    "OPENNPU_CACHE_IDENTITY OPENNPU_FORCED_REPAIRS OPENNPU_PORTABLE_ONLY NPU_PART_OF_ENCRYPTED_MODEL "
    "NPU_PART_OF_SPLIT_MODEL"
)
EXCUSES = [
    *excuses("Own keys", "list", OWN_LISTED, "R[OW] .*", ABSENT),
    *excuses("Own keys", ON_MODEL, "OPENNPU_MODEL_REPORT", "RO .*", ABSENT),
    *excuses("Own keys", "list", OWN_PRIVATE, "unlisted .*", ABSENT),
    *excuses("Strict values", "set", "NPU_TILES", "refused: .*not a value.*", "done", given="-5"),
    *excuses("Strict values", "set", "NPU_COMPILATION_MODE_PARAMS", "refused: .*no escapes.*", "done", given='a"b'),
    *excuses("Checked arguments", "list", "NPU_TILES", BAD_VALUE, r"RW -?\d", given="2x"),
    *excuses("Checked arguments", "list", "NPU_TILES", BAD_VALUE, r"RW -?\d", given="many"),
    *excuses("Checked arguments", "list", "PERF_COUNT", BAD_VALUE, "RW (?:YES|NO)", given="maybe"),
    *excuses("Checked arguments", "list", "INFERENCE_PRECISION_HINT", BAD_VALUE, "RW i8", given="f32"),
    *excuses("Checked arguments", "get", "PERF_COUNT", "refused: .*NPU_COMPILER_TYPE.*", "unlisted YES", given="MLIR"),
    *excuses("Checked arguments", "get", "PRIVATE_KNOB", "unlisted (?:two words|1)", ABSENT, ["private option"]),
    *excuses("Requirements version", ON_MODEL, "RUNTIME_REQUIREMENTS", r"RO meta=2\.6;(.*)", r"RO meta=2\.7;(.*)"),
    *excuses("Old drivers", "compile", "RUNTIME_REQUIREMENTS", "RO meta=.*", ABSENT, OLD_DRIVERS),
    *excuses("Old drivers", "import set_on_model", "RUNTIME_REQUIREMENTS", "RO meta=.*", ABSENT, OLD_DRIVERS),
    *excuses("Old drivers", "list", "COMPATIBILITY_CHECK", "RO NOT_APPLICABLE", ABSENT, OLD_DRIVERS),
    *excuses("Old drivers", "get", "COMPATIBILITY_CHECK", "unlisted [A-Z_]+", ABSENT, OLD_DRIVERS),
    *excuses(
        "Dynamic batch",
        "get",
        "COMPATIBILITY_CHECK",
        "unlisted SUPPORTED",
        "unlisted UNSUPPORTED",
        given=REQUIREMENTS[-1],
    ),
    *excuses("Model name", "import set_on_model", "NETWORK_NAME", "RO add_one", r"RO net\d+"),
    *excuses(
        "Private options on import", "import", "PRIVATE_KNOB", "done", "refused: .*PRIVATE_KNOB.*", ["private option"]
    ),
    *excuses("Cache key", "list", "CACHING_PROPERTIES", "unlisted OPENNPU_CACHE_IDENTITY .*", "unlisted .*"),
    *excuses(
        "Mapped cache",
        "list",
        "INTERNAL_SUPPORTED_PROPERTIES",
        "unlisted CACHING_PROPERTIES CACHE_HEADER_ALIGNMENT",
        "unlisted CACHING_PROPERTIES CACHING_WITH_MMAP CACHE_HEADER_ALIGNMENT",
    ),
    *excuses("Mapped cache", "list", "CACHING_WITH_MMAP", ABSENT, "unlisted YES"),
    *excuses("Batch mode", "compile", "NPU_BATCH_MODE", "unlisted PLUGIN", "unlisted COMPILER"),
    *excuses("Batch mode", "flags", "NPU_BATCH_MODE", "sent PLUGIN", "sent COMPILER"),
    *excuses("Device figures", "flags", "NPU_MAX_TILES NPU_STEPPING", r"sent \d+", "not sent"),
    *excuses(
        "Unknown stepping",
        "compile",
        "NPU_STEPPING",
        "done",
        "refused: .*NPU_STEPPING.*",
        ["short option list", "meteor-lake@1.2.0"],
    ),
    *excuses("Timed inferences", "flags", "PERF_COUNT", "sent YES", "sent NO"),
    *excuses("Idle pruning", "list", "NPU_DISABLE_IDLE_MEMORY_PRUNING", "RW NO", "RW YES"),
    *excuses("Offline priority", "list", "MODEL_PRIORITY", "RW MEDIUM", ABSENT, OFFLINE),
    *excuses("Offline priority", "get", "MODEL_PRIORITY", "unlisted MEDIUM", ABSENT, OFFLINE),
    *excuses("Offline priority", "compile", "MODEL_PRIORITY", "RW MEDIUM", ABSENT, ["no device"]),
    *excuses("Offline priority", "set_on_model", "MODEL_PRIORITY", "done", ABSENT, ["no device"]),
    *excuses("Allocated memory", "list", "NPU_DEVICE_ALLOC_MEM_SIZE", r"RO \d+", r"RO \d+"),
]


def described(answer):
    if "error" in answer:
        return f"{answer.get('listed', '')} refused: {answer['error']}".lstrip()
    if "sent" in answer:
        return "not sent" if answer["sent"] is None else f"sent {answer['sent']}"
    return f"{answer.get('listed', 'unlisted')} {answer['value']}" if "value" in answer else "done"


def covers(excuse, answers):
    """What the two patterns capture must be equal, and so must the types of two values."""
    if (excuse.call, excuse.key) != (answers.call, answers.key) or excuse.machine not in (None, answers.machine):
        return False
    ours = re.fullmatch(excuse.ours, described(answers.ours), re.DOTALL)
    intel = re.fullmatch(excuse.intel, described(answers.intel), re.DOTALL)
    types = {answer["type"] for answer in (answers.ours, answers.intel) if "type" in answer}
    is_the_case = excuse.given in (None, *answers.given.values())
    return bool(ours and intel and is_the_case and len(types) < 2 and ours.groups() == intel.groups())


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


def answers_of_call(step, our, their):
    """Each key with its two answers."""
    if "SUPPORTED_PROPERTIES" in our and "SUPPORTED_PROPERTIES" in their:
        return [
            (step["call"], key, our.get(key, {"error": ""}), their.get(key, {"error": ""}))
            for key in sorted({*our, *their})
        ]
    if step["call"] == "get":
        return [("get", step["key"], our, their)]
    ours, theirs = ({"error": each["error"]} if "error" in each else {} for each in (our, their))
    # A refusal may be about an earlier step: the export before an import, or a key that was set on the plugin.
    if step["call"] == "import" and "Model export is not allowed" in theirs.get("error", ""):
        return [("export", "-", ours, theirs)]
    named = re.search(r"Option '(\w+)' is not supported", theirs.get("error", ""))
    return [(step["call"], named[1] if named else " ".join(step.get("with", {})), ours, theirs)]


def answers_of_compile(our, their):
    """What the compiler was given: each option, and then everything else."""
    options = sorted({*our["options"], *their["options"]})
    pairs = [(key, our["options"].get(key), their["options"].get(key)) for key in options]
    pairs.append(("", {**our, "options": None}, {**their, "options": None}))
    return [("flags", key, {"sent": ours}, {"sent": theirs}) for key, ours, theirs in pairs]


def all_answers(name, steps):
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder, "machine.json")
        profile.write_text(json.dumps({**MACHINES[name], "execute": False}))
        ours, intel = (outcomes(plugin, profile, steps, Path(folder)) for plugin in ("opennpu", "intel"))
    for step, (our, our_compiles), (their, their_compiles) in zip(steps, ours, intel, strict=True):
        found = answers_of_call(step, our, their)
        if "error" not in their:  # Intel's plugin refuses an unknown key only after it has compiled.
            for pair in zip(our_compiles, their_compiles, strict=True):
                found += answers_of_compile(*pair)
        yield from (Answers(name, *each, step.get("with", {})) for each in found)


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


RUNS = [(name, None) for name in MACHINES]
RUNS += [("private option", 1), ("short option list", 2), ("lunar-lake@1.13.0", 3), ("meteor-lake", 4)]


@functools.cache
def differences(name, seed):
    """Those of the survey, or with a seed those of a random sequence of calls."""
    steps = survey() if seed is None else random_walk(seed)
    return [each for each in all_answers(name, steps) if not alike(each.ours, each.intel)]


@pytest.mark.parametrize("name", MACHINES)
def test_every_key_that_intel_lists_has_the_same_mutability_and_value(name):
    """On the plugin, a compiled model and an imported one: with the defaults, and as one key after another is set."""
    look = [{"call": "list"}, {"call": "compile"}, {"call": "import"}]
    steps = [*look, {"call": "compile", "with": {"NPU_PLATFORM": "NPU5010", "NPU_COMPILER_TYPE": "PLUGIN"}}]
    values = {**VALUES, "NPU_COMPILER_TYPE": ["DRIVER"]}
    # The stepping comes last: once it is set, Intel's plugin compiles nothing with a compiler that lacks it.
    for key in sorted(values, key=lambda key: key == "NPU_STEPPING"):
        steps += [{"call": "set", "with": {key: values[key][0]}}, *look]

    def comparable(key, answer):
        if key in BY_NATURE and "value" in answer:
            return {**answer, "value": re.sub(BY_NATURE[key], "<by nature>", answer["value"])}
        return answer

    listed = [each for each in all_answers(name, steps) if "listed" in each.intel]
    assert len(listed) > 100
    assert [each for each in listed if not alike(comparable(each.key, each.ours), comparable(each.key, each.intel))][
        :10
    ] == []


@pytest.mark.parametrize(("name", "seed"), RUNS)
def test_every_difference_has_an_excuse(name, seed):
    assert [each for each in differences(name, seed) if not any(covers(excuse, each) for excuse in EXCUSES)][:10] == []


def test_every_excuse_is_needed():
    found = [
        each for name, seed in RUNS if name not in opennpu.profiles()[1:] or seed for each in differences(name, seed)
    ]
    assert [excuse for excuse in EXCUSES if not any(covers(excuse, each) for each in found)] == []


def test_the_excuses_are_the_rows_of_the_page():
    page = (ROOT / "docs/differences.md").read_text()
    assert set(re.findall(r"^\| \*\*(.+?)\*\* \|", page, re.MULTILINE)) == {excuse.row for excuse in EXCUSES}
