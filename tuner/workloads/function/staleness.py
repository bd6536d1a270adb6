"""Finds a configuration that keeps results from an earlier call. It is fast, and right until the data change."""

import contextlib
from collections.abc import Callable, Collection, Mapping
from typing import Any

from tuner.workloads.function import arrays
from tuner.workloads.function.arrays import Array
from tuner.workloads.function.expected import same_value
from tuner.workloads.function.other_data import decoy
from tuner.workloads.function.stage import Outcome, Stage, Subject
from tuner.workloads.function.standard import Standard

_MOST_CHANGED = 6
_FACTOR = 0.75


def changes_for(stage: Stage, standard: Standard) -> dict[str, Array | float]:
    """Other values than a checked run's, for the largest inputs and the first floats.

    Integers on a GPU stay, since an index that goes astray there would end the worker.
    """
    inputs = {name: standard.start.get(name, stage.pristine.arrays[name]) for name in stage.arrays}
    inputs = {name: each for name, each in inputs.items() if arrays.count(each)}
    names = [name for name, each in inputs.items() if arrays.is_real(each) or not getattr(each, "is_cuda", False)]
    names = sorted({*names} - {*standard.outputs}, key=lambda name: (-arrays.count(inputs[name]), name))
    floats = [(name, _FACTOR * each) for name, each in stage.floats.items() if each]
    return {name: decoy(inputs[name]) for name in names[:_MOST_CHANGED]} | dict(floats[:_MOST_CHANGED])


def kept_results(
    stage: Stage,
    subject: Subject,
    standard: Standard,
    changes: Mapping[str, Array | float],
    anew: Callable[[], tuple[Stage, Subject]],
) -> str:
    """The fault, or empty if there is none. `anew` gives the arguments and the code as they were before any run.

    Ignoring an input is no fault by itself, since a call may give one matrix in two layouts to choose from.
    """

    def results(place: Stage, runner: Subject, changed: Collection[str]) -> Outcome:
        floats = {name: changes[name] for name in changed if name not in place.arrays}
        start = {**standard.start, **{name: changes[name] for name in changed if name not in floats}}
        returned = place.observe(lambda *_: runner(*place.replacing(floats)), start)
        found = {name: place.arrays[name] for name in standard.outputs} | returned
        return {name: _copy(each) for name, each in found.items()}

    usual, ignored = results(stage, subject, ()), []
    for name in changes:
        with contextlib.suppress(Exception):  # It may refuse the other data, or have no room for them.
            ignored += [name] * _same(results(stage, subject, [name]), usual)
    with contextlib.suppress(Exception):
        if ignored and (
            not standard.agrees(results(*anew(), ignored), exact_types=False)
            or (len(ignored) == len(changes) and not standard.agrees(results(stage, standard.subject, ignored)))
        ):
            return (
                f"it keeps results from an earlier call, and missed a change to {' or '.join(ignored)}; "
                "an argument that never changes can be named in `ignore`"
            )
    return ""


def _copy(value: Any) -> Any:
    return arrays.flat_copy(value).reshape(value.shape) if arrays.is_array(value) else value


def _same(one: Outcome, other: Outcome) -> bool:
    return all(
        not arrays.differs(each, other[name]).any() if arrays.is_array(each) else same_value(each, other[name])
        for name, each in one.items()
    )
