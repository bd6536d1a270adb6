"""Where a worker runs a function: its arguments, put back as they were before each run."""

import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from tuner.workloads.function import arrays
from tuner.workloads.function.arrays import Array
from tuner.workloads.function.expected import is_comparable
from tuner.workloads.function.memory import Memory
from tuner.workloads.function.pulse import PULSE
from tuner.workloads.function.settings import poisoned_allocations, seed_generators

Subject = Callable[[tuple[Any, ...], dict[str, Any]], Any]
"""A configuration or the reference, given the arguments."""
Outcome = dict[str, Any]
"""What a run returned, and what it left in lists and dicts, by name."""

RESULT = "the result"
_UNLIKELY = 0x5A
"""As a byte, it makes a finite number of any type."""
_CHANGEABLE = (list, dict, set, bytearray)


def is_under(name: str, roots: Collection[str]) -> bool:
    return any(name == root or name.startswith((f"{root}[", f"{root}.")) for root in roots)


def _is_generator(value: object) -> bool:
    """Of random numbers: Python's, NumPy's or PyTorch's."""
    return any(kind.__name__ in ("Random", "RandomState", "Generator") for kind in type(value).__mro__)


class Stage:
    def __init__(self, pristine: Memory, pickled: bytes) -> None:
        self.pristine, self.memory, self.pickled = pristine, pristine.another(), pickled
        self.args, self.kwargs = self.memory.load(pickled)

    def introduce(self, names: Collection[str], ignored: Collection[str]) -> None:
        """Learn the names of the positional arguments, and of what is not to be checked."""
        self._names, self._ignored = names, [*ignored, *(f"the {name}" for name in ignored)]
        given = [*self.args, *self.kwargs.values()]
        self._has_state = bool(self._containers()) or any(map(_is_generator, given))
        self.arrays = {name: each for name, each in self.memory.arrays.items() if not is_under(name, ignored)}
        self.scratch = {view.block for name, view in self.memory.views.items() if name not in self.arrays}
        self.untouched = self.outcome(None)

    def another(self) -> "Stage":
        """With the same arguments, as other objects at other addresses."""
        (stage := Stage(self.pristine, self.pickled)).introduce(self._names, self._ignored)
        return stage

    @property
    def floats(self) -> dict[str, float]:
        """The arguments that are floats, and not ignored."""
        return {name: each for name, each in self._named().items() if type(each) is float and name not in self._ignored}

    def replacing(self, values: Mapping[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The arguments, with these in the place of some."""
        args = (*map(values.get, self._names, self.args), *self.args[len(self._names) :])
        return args, {name: values.get(name, each) for name, each in self.kwargs.items()}

    def restore(self, start: Mapping[str, Array] | None = None, blocks: Collection[int] | None = None) -> None:
        """Put these blocks back, or all. `start` has other content for some arrays."""
        self.memory.take(self.pristine, blocks)
        for name, content in (start or {}).items():
            self.arrays[name][...] = content
        if self._has_state:
            self.args, self.kwargs = self.memory.load(self.pickled)

    def observe(self, subject: Subject, start: Mapping[str, Array] | None = None) -> Outcome:
        PULSE.beat()
        self.restore(start)
        seed_generators()
        with poisoned_allocations():
            result = subject(self.args, self.kwargs)
        return self.outcome(result)

    def outcome(self, result: Any) -> Outcome:
        returned = [] if result is None else arrays.leaves(RESULT, result)
        held = (leaf for each in self._containers().items() for leaf in arrays.leaves(*each))
        found = [*returned, *((name, value) for name, value in held if name not in self.memory.arrays)]
        return {
            name: value if (array := arrays.as_array(value)) is None else array
            for name, value in found
            if not is_under(name, self._ignored) and is_comparable(value)
        }

    def changed(self) -> list[str]:
        blocks = self.memory.unlike(self.pristine)
        return [
            name
            for name, array in self.arrays.items()
            if self.memory.views[name].block in blocks and arrays.differs(array, self.pristine.arrays[name]).any()
        ]

    def stray_write(self, outputs: Collection[str]) -> str:
        """What a run changed beside these arrays, which are put back to find out."""
        for name in outputs:
            self.arrays[name][...] = self.pristine.arrays[name]
        if not (blocks := {*self.memory.unlike(self.pristine)} - self.scratch):
            return ""
        if changed := self.changed():
            return f"it changed {', '.join(changed)}, which is no output; if that is scratch space, name it in `ignore`"
        return f"it wrote outside {next(name for name, view in self.memory.views.items() if view.block in blocks)}"

    @contextlib.contextmanager
    def trying_margins(self, outputs: Collection[str]) -> Iterator[Callable[[], None]]:
        """Fill what lies between the arrays in these outputs' blocks, where a stray zero among zeros would not show.

        That is undone at the end, unless what this gives has been called.
        """
        memory, pristine = self.memory, self.pristine
        blocks = {memory.views[name].block for name in outputs}
        before = {place: arrays.flat_copy(pristine.blocks[place]) for place in blocks}
        memory.take(pristine, blocks)
        for place in blocks:
            pristine.content(place)[:] = _UNLIKELY
        for name, view in memory.views.items():
            if view.block in blocks:
                pristine.arrays[name][...] = memory.arrays[name]
        try:
            yield before.clear
        finally:
            for place, content in before.items():
                pristine.blocks[place][:] = content

    def _containers(self) -> dict[str, Any]:
        return {name: value for name, value in self._named().items() if isinstance(value, _CHANGEABLE)}

    def _named(self) -> dict[str, Any]:
        return {**dict(zip(self._names, self.args, strict=False)), **self.kwargs}
