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
