"""What a right run does to a call's arguments, learnt by watching the reference or the baseline."""

import contextlib
import copy
import dataclasses
from collections.abc import Collection

import numpy as np

from tuner.measure.dtypes import TYPES
from tuner.measure.tolerance import usual_size
from tuner.workloads.function import arrays
from tuner.workloads.function.arrays import Array, wide
from tuner.workloads.function.expected import Accuracy, Expected, same_value, sketch
from tuner.workloads.function.other_data import decoy, find_noise, sample
from tuner.workloads.function.stage import Outcome, Stage, Subject, is_under

REFERENCE = "the reference"
_MOST_PROBES = 24


class Standard:
    """`blank` says why the arguments cannot tell right from wrong, and is empty if they can."""

    def __init__(self, stage: Stage, subject: Subject, accuracy: Accuracy, read: Collection[str], source: str) -> None:
        """The arrays named in `read` may be read though this subject only writes them. `source` names the subject."""
        self._stage, self.subject, self._source, self._initial = stage, subject, source, stage.pristine.arrays
        self.start: dict[str, Array] = {}
        """For a checked run: poison for outputs, and data that vary for inputs that do not."""
        self._written: dict[str, Array] = {}
        """The elements that are written and never read, of each array that has no others that matter."""
        self._stirred: set[str] = set()
        """The arrays that changed when any had other data."""
        self._nudged = False
        outcome = stage.observe(subject)
        self.outputs = stage.changed()
        self._accuracy = self._fitted(accuracy)
        self._expect(outcome, in_place=())
        self.blank = self._learn()
        self.in_place = [name for name in self.outputs if name not in self._written or is_under(name, read)]
        if not self.blank:
            self._poison()

    @property
    def gaps(self) -> int:
        unwritten = sum(int((~each).sum()) for each in self._written.values())
        return unwritten + sum(int((wide(each.right) != wide(each.right)).sum()) for each in self._expected.values())

    def judge(self, outcome: Outcome, exact_types: bool) -> str:
        """What is wrong with the last run; empty if nothing. Like faults share the first line."""
        found = self._found(outcome)
        if unlike := self._misfit(found, exact_types):
            return unlike
        found = {name: arrays.beside(found[name], each.right) for name, each in self._expected.items()}
        wrong = {name: arrays.flat_copy(found[name]) for name in found if not self._expected[name].passes(found[name])}
        replaced = [name for name in self.start if name not in self.outputs]
        if damaged := [name for name in replaced if arrays.differs(self._stage.arrays[name], self.start[name]).any()]:
            return f"it changed {', '.join(damaged)}, which is no output"
        if stray := self._stage.stray_write([*self.outputs, *replaced]):
            return stray
        if wrong and not self._nudged and all(self._expected[name].is_nearly_right(wrong[name]) for name in wrong):
            self._find_noise()
            wrong = {name: each for name, each in wrong.items() if not self._expected[name].passes(each)}
        details = [self._expected[name].describe(each) for name, each in wrong.items()]
        return "\n".join([f"{', '.join(wrong)} differed from {self._source}", *details]) if wrong else ""

    def _misfit(self, found: Outcome, exact_types: bool) -> str:
        if odd := sorted(found.keys() ^ {*self._expected, *self._values}):
            return f"only one of it and {self._source} gives {odd[0]}"
        for name, value in found.items():
            if right := self._expected.get(name):
                fits = arrays.is_array(value) and tuple(value.shape) == right.shape
                if not fits or (exact_types and arrays.type_of(value) != arrays.type_of(right.right)):
                    wanted = sketch(right.right.reshape(right.shape))
                    return f"{name} differed from {self._source}\nit is {sketch(value)}, not {wanted}"
            elif arrays.is_array(value) or not same_value(value, self._values[name]):
                return f"{name} differed from {self._source}\nit is {sketch(value)}, not {sketch(self._values[name])}"
        return ""

    def _fitted(self, accuracy: Accuracy) -> Accuracy:
        data = {name: self._initial[name] for name, each in self._stage.arrays.items() if arrays.is_real(each)}
        inputs = [each for name, each in data.items() if name not in self.outputs] or data.values()
        sizes = [usual_size(sample(each)) for each in inputs if arrays.count(each)]
        coarsest = max([accuracy.coarsest, *(TYPES[arrays.type_of(each)].rtol or 0 for each in data.values())])
        return dataclasses.replace(accuracy, coarsest=coarsest, input_size=min(filter(None, sizes), default=1.0))

    def _expect(self, outcome: Outcome, in_place: Collection[str]) -> None:
        self._values = {name: copy.copy(value) for name, value in outcome.items() if not arrays.is_array(value)}
        self._expected = {
            name: Expected(
                name, array, self._accuracy, self._initial[name] if name in in_place else None, self._written.get(name)
            )
            for name, array in self._found(outcome).items()
            if name not in self._values
        }

    def _learn(self) -> str:
        """Put other data in each array in turn. That shows what is read, and what is written even if it was right."""
        sized = {name: self._initial[name] for name, each in self._stage.arrays.items() if arrays.count(each)}
        flat = [name for name, each in sized.items() if arrays.count(each) > 1 and arrays.is_constant(each)]
        # Integers may be indices, which other values could send astray.
        probed = [name for name, each in sized.items() if arrays.is_real(each)]
        probed = sorted(probed, key=lambda name: (name not in self.outputs, -arrays.count(sized[name])))[:_MOST_PROBES]
        idle = [name for name in probed if not self._matters(name)]
        whole = [name for name in sized if not arrays.is_real(sized[name]) and name not in self.outputs]
        stirred, has_effect = {*self._stirred}, self._has_effect()
        idle += [name for name in whole if (name in stirred or not has_effect) and not self._matters(name)]
        self.flat_inputs = [name for name in flat if name not in self.outputs]
        if not self._has_effect():
            return self._why_idle()
        if self._expected and not self._values and all(map(self._is_uniform, self._expected.values())):
            return f"every element of {' and '.join(self._expected)} comes out the same"
        read = [name for name in sized if name not in idle and arrays.count(sized[name]) > 1]
        read = [name for name in read if name in probed or name not in self.outputs]
        if read and all(name in flat for name in read):
            return f"every element of {' and '.join(read)} is the same"
        self._vary([name for name in read if name in flat and name in probed and name not in self.outputs])
        unused = [name for name in idle if self.start and name not in (*flat, *self.outputs)]
        if hidden := [name for name in unused if self._matters(name)]:
            return f"{' and '.join(hidden)} has no effect while every element of {' and '.join(self.start)} is the same"
        return ""

    def _why_idle(self) -> str:
        subject = REFERENCE if self._source == REFERENCE else "the function"
        if self._stage.scratch:
            return f"{subject} gives nothing to compare but what `ignore` names; if that is all, give `verify=False`"
        return f"{subject} changes no array, and returns nothing that can be compared"

    def _has_effect(self) -> bool:
        return bool(self.outputs) or not self.agrees(self._stage.untouched)

    def _is_uniform(self, expected: Expected) -> bool:
        written = self._written.get(expected.name)
        values = wide(expected.right) if written is None else wide(expected.right)[written.reshape(-1)]
        numbers = values[values == values]
        return not len(numbers) or (len(numbers) > 1 and arrays.is_constant(numbers))

    def _matters(self, name: str) -> bool:
        array, other = self._stage.arrays[name], decoy(self._initial[name])
        try:
            outcome = self._stage.observe(self.subject, {**self.start, name: other})
        except Exception:
            return True
        self._stirred.update(self._stage.changed())
        others_agree, written = self.agrees(outcome, but=name), arrays.differs(array, other)
        if name not in self.outputs and not written.any():
            return not others_agree
        if name not in self.outputs:
            self.outputs.append(name)
            self._expected[name] = Expected(name, self._initial[name], self._accuracy)
        right = self._expected[name].right.reshape(array.shape)
        written |= arrays.differs(right, self._initial[name])
        results = Expected(name, right, self._accuracy, written=written)
        if not (others_agree and results.passes(arrays.library(array).where(written, wide(array), wide(right)))):
            return True
        self._written[name], self._expected[name] = written, results
        return False

    def agrees(self, outcome: Outcome, but: str = "", exact_types: bool = True) -> bool:
        found = self._found(outcome)
        others = (each for name, each in self._expected.items() if name != but)
        return not self._misfit(found, exact_types) and all(each.passes(found[each.name]) for each in others)

    def _vary(self, names: list[str]) -> None:
        """A bias of zeros, say, would hide a config that drops it. The function may not take other data, though."""
        in_place = [name for name in self.outputs if name not in self._written]
        if names:
            gaps, self.start = self.gaps, {name: decoy(self._initial[name]) for name in names}
            with contextlib.suppress(Exception):
                self._expect(self._stage.observe(self.subject, self.start), in_place)
                if self.gaps <= gaps and {*self._stage.changed()} <= {*self.outputs, *names}:
                    return
            self.start = {}
        if names or in_place:
            self._expect(self._stage.observe(self.subject), in_place)

    def _poison(self) -> None:
        plain = dict(self.start), dict(self._expected)
        for name in self._written.keys() - {*self.in_place}:
            array, written = self._initial[name], self._written[name]
            where, other = arrays.library(array).where, wide(decoy(array))
            start = where(written, np.nan, other) if arrays.is_real(array) else other
            self.start[name] = arrays.converted(start, array.dtype)
            if not written.all():  # The rest may hold what another config would write, and so hide that it does.
                right = where(written, wide(self._expected[name].right).reshape(array.shape), other)
                right = arrays.converted(right, array.dtype)
                self._expected[name] = Expected(name, right, self._accuracy, written=written)
        if plain[0] and not self._repeats():  # Which elements it writes may depend on the inputs that were varied.
            self.start, self._expected = plain
        with self._stage.trying_margins(self.outputs) as keep:
            if self._repeats():
                keep()
        self._stage.restore(self.start)
        if self.agrees(self._stage.untouched):
            self.blank = "the function changes its arguments by less than the tolerance"

    def _repeats(self) -> bool:
        with contextlib.suppress(Exception):
            return self.agrees(self._stage.observe(self.subject, self.start))
        return False

    def _find_noise(self) -> None:
        self._nudged = True
        data = {name: self.start.get(name, self._initial[name]) for name in self._stage.arrays}
        read = {name: each for name, each in data.items() if arrays.is_real(each) and name not in self._written}

        def run(start: dict[str, Array]) -> Outcome:
            return self._found(self._stage.observe(self.subject, {**self.start, **start}))

        with contextlib.suppress(Exception):
            find_noise([each for each in self._expected.values() if arrays.is_real(each.right)], read, run)

    def _found(self, outcome: Outcome) -> Outcome:
        return {**{name: self._stage.arrays[name] for name in self.outputs}, **outcome}
