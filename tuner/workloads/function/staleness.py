"""Finds a configuration that keeps results from an earlier call. It is fast, and right until the data change."""

import contextlib
from collections.abc import Mapping

from tuner.workloads.function import arrays
from tuner.workloads.function.arrays import Array
from tuner.workloads.function.stage import Outcome, Stage, Subject
from tuner.workloads.function.standard import Standard


def kept_results(stage: Stage, subject: Subject, standard: Standard) -> str:
    """The fault, or empty if there is none.

    Ignoring an input is none by itself, since a call may give one matrix in two layouts for the configs to choose from.
    """

    def results(place: Stage, runner: Subject, changes: Mapping[str, Array]) -> Outcome:
        returned = place.observe(runner, {**standard.start, **changes})
        found = {**{name: place.arrays[name] for name in standard.outputs}, **returned}
        return {
            name: arrays.flat_copy(each).reshape(each.shape) if arrays.is_array(each) else each
            for name, each in found.items()
        }

    with contextlib.suppress(Exception):  # It may refuse the other data, or have no room for them.
        usual, decoys = results(stage, subject, {}), standard.decoys
        ignored = {name: each for name, each in decoys.items() if _same(results(stage, subject, {name: each}), usual)}
        if ignored and (
            not standard.agrees(results(stage.another(), subject, ignored))
            or (len(ignored) == len(decoys) and not standard.agrees(results(stage, standard.subject, ignored)))
        ):
            return (
                f"it keeps results from an earlier call, and missed a change to {' and '.join(ignored)}; "
                "an array that never changes can be named in `ignore`"
            )
    return ""


def _same(one: Outcome, other: Outcome) -> bool:
    return not any(arrays.differs(each, other[name]).any() for name, each in one.items() if arrays.is_array(each))
