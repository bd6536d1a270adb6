"""What a Python caller may pass, and what a mistake raises."""

from pathlib import Path

import numpy as np
import pytest
import support as s

import tuner


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sampler": None}, "unknown sampler"),
        ({"set": "BLOCK=32"}, "set must be a dict"),
        ({"devices": 0}, "devices must be a list"),
        ({"study": 3}, "study must be a path"),
        ({"monitor": tuner.Monitor}, "monitor must be an instance"),
        ({"monitor": print}, "monitor must be an instance"),
        ({"trails": 3}, "did you mean trials"),
        ({"trials": np.float64(2.5)}, "whole number"),
    ],
)
def test_a_mistake_is_an_input_error(options, cause):
    calls = (
        (tuner.tune, "memcpy_stream"),
        (tuner.replay, "a.csv"),
        (tuner.sweep, "memcpy_stream", "MB=1"),
        (tuner.tune_all,),
    )
    for function, *arguments in calls:
        with pytest.raises(tuner.InputError, match=cause):
            function(*arguments, **options)


def test_numpys_numbers_are_numbers():
    study = tuner.replay(s.recorded(), trials=np.int64(2), set={"p0": np.arange(2)}, study=Path("a.db"))
    assert len(study.record.trials) == 2


@pytest.mark.parametrize(
    ("verb", "arguments", "unused"),
    [
        (tuner.sweep, ("memcpy_stream", "MB=1"), "cluster trials time sampler seed"),
        (tuner.tune_all, (), "cluster"),
        (tuner.replay, ("a.csv",), "mb arch devices space objective timeout cluster"),
        (tuner.compile, ("memcpy_stream", "cpu"), "gpus devices trials time sampler seed study timeout cluster"),
        (tuner.describe_space, ("memcpy_stream",), "gpus devices trials time sampler study objective cluster"),
        (tuner.describe_space, ("t1.json",), "mb space"),
        (tuner.burn, (1,), "mb trials cluster"),
    ],
)
def test_an_option_that_a_verb_would_ignore_is_refused_by_name(verb, arguments, unused):
    words = {"arch": "cpu", "devices": [0, 1], "sampler": "grid", "objective": "energy"}
    values = {**words, **dict.fromkeys(["space", "study", "cluster"], "absent.json")}
    for name in unused.split():
        with pytest.raises(tuner.InputError, match=name):
            verb(*arguments, **{name: values.get(name, 2)})


def test_an_option_at_its_default_is_no_mistake():
    assert tuner.replay(s.recorded(), trials=1, mb=None, cluster=None).ranked


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: tuner.tune("memcpy_stream", mb=1, set={"mb": 2}), "both --mb and --set MB"),
        (lambda: tuner.tune("memcpy_stream", mb=1, MB=2), "given twice"),
        (lambda: tuner.burn(1, devices=[]), "at least one GPU"),
        (lambda: tuner.burn(1, gpus=0), "at least 1"),
        (lambda: next(tuner.run(arch="cpu", values={"UNROL": 2})), "did you mean UNROLL"),
        (lambda: next(tuner.run(arch="cpu", section="memread_stream", values={"PADDING": 4})), "PADDING is not a"),
        (lambda: tuner.replay(s.recorded(), trials=1).export("a.t4.json", trial=0), "--trial cannot"),
    ],
)
def test_a_value_that_would_be_dropped_is_refused(call, cause):
    with pytest.raises(tuner.InputError, match=cause):
        call()


@pytest.mark.parametrize("line", ["show a.db --failed --top 3", "compile memcpy_stream --arch cpu --asm --format csv"])
def test_a_flag_that_another_would_override_is_refused(tune, line):
    assert f"no use for {line.split()[-2]}" in tune(*line.split(), status=2).stderr


def test_a_server_passes_on_the_objective_time():
    models = pytest.importorskip("tuner.service.models")
    assert models.Submission(section="by_energy", objective="time").options() == {"objective": "time"}
