"""Kernel Tuner caches, T4 results and T1 spaces."""

import gzip
import json
from pathlib import Path

import pytest

import tuner
from tuner.formats.recordings import read_recording
from tuner.records import Status

CACHE = """{
"tune_params_keys": ["x", "on"],
"cache": {
"1,True": {"x": 1, "on": true, "time": 2.5, "times": [9, 1, 1]},
"2,True": {"x": 2, "on": true, "time": "CompilationFailedConfig"},
"3,True": {"x": 3, "on": true, "__error__": "RuntimeFailedConfig"},
"4,True": {"x": 4, "on": true, "time": "InvalidConfig"},
"5,True": {"x": 5, "on": true, "time": 1.5},"""
WHOLE = CACHE[:-1] + "}}"


def read(content):
    Path("results").write_bytes(content if isinstance(content, bytes) else content.encode())
    measurements = read_recording(Path("results")).measurements
    return {config: each.time_ms if each.times else each.status for config, each in measurements.items()}


def t4(*changes, **metadata):
    plain = {"invalidity": "correct", "correctness": 1, "times": {"runtimes": [1, 3]}}
    results = [{"configuration": {"x": str(x)}, **plain, **change} for x, change in enumerate(changes)]
    return json.dumps({"metadata": metadata, "results": results})


def t1(parameters, *conditions):
    space = {
        "TuningParameters": [{"Name": name, "Values": values} for name, values in parameters.items()],
        "Conditions": [{"Expression": text} for text in conditions],
    }
    Path("t1.json").write_text(json.dumps({"ConfigurationSpace": space}))
    return "t1.json"


@pytest.mark.shared
@pytest.mark.parametrize(
    "name",
    ["spaces/convolution_a100.csv", "formats/kt_cache_convolution_A100.json.gz", "formats/T4_convolution_A100.json.gz"],
)
def test_three_forms_of_a_space_replay_to_one_winner(shared, name):
    study = tuner.replay(shared / name, sampler="grid")
    assert len(study.record.trials) == 4362
    assert round(study.best["time_ms"], 4) == 0.5536
    assert study.winner().config[:7] == (32, 4, 1, 3, 1, 0, 1)


@pytest.mark.shared
@pytest.mark.parametrize(("name", "size"), [("convolution", 4362), ("dedispersion", 11130)])
def test_t1_sizes(tune, shared, name, size):
    done = tune("space", shared / "formats" / f"T1_{name}.json", "--format", "json")
    assert json.loads(done.stdout)[0]["configurations"] == size


@pytest.mark.parametrize(
    "content",
    [
        WHOLE,
        CACHE,
        CACHE + '\n"6,True": {"x": 6, "on": true, "time": 0.',
        gzip.compress(CACHE.encode()),
        gzip.compress(WHOLE.encode())[:-8],
        WHOLE.replace("\n", "\r\n").encode("utf-8-sig"),
        WHOLE.encode("utf-16"),
    ],
    ids=["whole", "interrupted", "cut in an entry", "gzipped", "gzip cut short", "from Windows", "UTF-16"],
)
def test_cache(content):
    assert read(content) == {(1, 1): 2.5, (2, 1): Status.COMPILE, (3, 1): Status.FAULT, (5, 1): 1.5}


def test_t4():
    content = t4(
        {},
        {"measurements": [{"name": "power", "value": 9}, {"name": "time", "value": 4, "unit": "s"}]},
        {"invalidity": "compile", "measurements": [{"name": "time", "value": "CompilationFailedConfig"}]},
        {"correctness": 0},
        {"invalidity": "constraints"},
        timeunit="microseconds",
    )
    assert read(content) == {(0,): 0.002, (1,): 4000, (2,): Status.COMPILE, (3,): Status.WRONG}


def aiming(name, *results, unit=""):
    """The same results, each a time and the objective's figure, as T4 and as a cache."""
    changes = [
        {
            "times": {"runtimes": [time]},
            "objectives": [name],
            "measurements": [{"name": name, "value": v, "unit": unit}],
        }
        for time, v in results
    ]
    entries = {x: {"x": x, "time": time, name: figure} for x, (time, figure) in enumerate(results)}
    return t4(*changes), json.dumps({"tune_params_keys": ["x"], "objective": name, "cache": entries})


def test_another_objective_is_replayed_only_if_it_ranks_as_time_does():
    for content in aiming("GFLOP/s", (30, 2), (10, 6)):
        assert read(content) == {(0,): 30, (1,): 10}
    for content in (*aiming("score", (30, 0.9), (10, 0.1)), *aiming("GB/s", (30, 7), (10, 6))):
        with pytest.raises(tuner.InputError, match=r"was tuned for '(score|GB/s)'"):
            read(content)


def test_a_time_has_its_unit_under_any_name():
    assert read(aiming("Latency", (9, 500), unit="\u00b5s")[0]) == {(0,): 0.5}
    assert read(t4({"measurements": [{"name": "Time", "value": 4, "unit": "sec"}]})) == {(0,): 4000}
    assert read(t4({}, time_unit="s")) == {(0,): 2000}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"results": [', "is not JSON: line 1"),
        ('{"results": []}', "has no results"),
        ('{"results": [3]}', "result 1 is malformed"),
        ('{"a": 1}', "neither a Kernel Tuner cache nor a T4"),
        ('{"ConfigurationSpace": {}}', "give it to --space"),
        (WHOLE.replace("2.5", "NaN"), "the entry 1,True is malformed"),
        (WHOLE.replace('"x": 5, ', ""), "the entry 5,True has no x"),
        (t4({}, timeunit="fortnights"), "not a unit of time"),
        (t4({}, {"configuration": {"y": 1}}), "must have the same"),
        (b"\x1f\x8b" + b"x" * 99, "damaged gzip"),
        ('{"a":' * 100_000, "is not JSON"),
    ],
    ids=range(11),
)
def test_bad_recordings(content, message):
    with pytest.raises(tuner.InputError, match=message):
        read(content)


def test_t1_values_are_expressions():
    path = t1({"a": "[2**i for i in range(4)]", "b": "[true, false]", "c": "['int', 'float']"}, "a > 1 or b")
    assert tuner.describe_space(path, arch="cpu")["configurations"] == 14


def test_t1_text_is_never_run():
    with pytest.raises(tuner.InputError, match="can be called"):
        tuner.describe_space(t1({"a": "__import__('pathlib').Path('ran').touch()"}), arch="cpu")
    assert not Path("ran").exists()


def test_t1_parameters_that_the_section_lacks_become_macros():
    kernel = tuner.Kernel(
        "__global__ void k() { static_assert(extra == 7); }", arguments=[], parameters={"B": [1]}, grid=1, block="B"
    )
    study = tuner.tune(kernel, arch="cpu", space=t1({"B": "[2, 4]", "extra": "[7]"}, "B < extra - 3"))
    assert [trial.config for trial in study.ranked] == [(2, 7)]
