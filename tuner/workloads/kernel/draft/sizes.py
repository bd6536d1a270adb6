"""Guesses a problem's sizes, the scalars that carry them, and the shapes of its buffers."""

import contextlib
import math
import re
from collections.abc import Mapping, Sequence

from tuner.workloads.kernel.draft.arithmetic import Unreadable, evaluated, product, replaced, shape_of, tidied
from tuner.workloads.kernel.draft.call import DraftCall
from tuner.workloads.kernel.draft.formulas import ITEM
from tuner.workloads.kernel.draft.host import AXES
from tuner.workloads.kernel.draft.knobs import STRIDE, counts_blocks, is_count
from tuner.workloads.kernel.draft.memory import Allocation, named_allocation
from tuner.workloads.kernel.draft.outline import Outline
from tuner.workloads.kernel.draft.terms import Term
from tuner.workloads.kernel.draft.tokens import is_name

_SIDES = (2**20, 2**14, 1024, 128, 32, 16, 8)
"""A size that the program leaves open is the first of these that comes nearest to keeping within the limits."""
_MOST_ELEMENTS, _MOST_STEPS = 2**23, 2**31
_SMALL = re.compile("(?i)radius|halo|^pad|stride|window|kernel|filter|^n?(um)?_?(iter|repeat)")


class Sizes:
    def __init__(self, outline: Outline, call: DraftCall, scalars: Mapping[str, Term], integers: Sequence[str]) -> None:
        """`scalars` has what the launch or a default gives each scalar parameter."""
        self._outline, self._call, self._host, self._launch = outline, call, call.host, call.geometry
        host, launch, tuned = call.host, call.geometry, call.knobs.defaults
        self.values: dict[str, str] = {}
        """The formulas of the scalars that need no guess."""
        counts = [name for name in integers if is_count(name)]
        unread = (name for name in integers if not (launch.grid or scalars[name].words or STRIDE.fullmatch(name)))
        counts = counts or [*unread]
        for name in dict.fromkeys([*counts, *scalars]):
            with contextlib.suppress(Unreadable):
                probe = host.probe()
                used = probe.sizes_in([probe.formula(scalars[name])])
                if name in counts or host.sizes.keys() & used or all(map(probe.sizes.get, used)):
                    self.values[name] = host.formula(scalars[name])
            if name not in self.values and (name in counts or name in tuned):
                self.values[name] = name if name in tuned else host.size(name)
        counted = {name: self.values[name] for name in counts if host.sizes_in([self.values[name]])}
        self._rows = {axis: host.size(_plural(name, counted)) for axis, name in launch.rows.items()}
        self.sides = self._launched(counted) if launch.grid else self._guessed(counted)
        """A buffer's usual shape, the fastest axis first."""
        self.guessed = [name for name in integers if STRIDE.fullmatch(name) and name not in self.values]
        """The strides whose values come from that shape."""
        for name in self.guessed:
            named = (self.sides.index(self._rows[axis]) for axis, row in launch.rows.items() if row in name)
            self.values[name] = " * ".join(self.sides[: next(named, 1)]) if len(self.sides) > 1 else "1"

    @property
    def grid(self) -> list[str]:
        launch = self._launch
        axes = range(max(len(launch.block), 1 + max(self._rows, default=0)))
        return launch.grid or [
            self._rows.get(axis) or tidied(f"ceil(({self._along[axis]}) / ({launch.reach(axis)}))") for axis in axes
        ]

    def numbers(self, formulas: Sequence[str], lengths: Sequence[str]) -> dict[str, int]:
        """For the sizes in these formulas. Each has the number that the program gives it, if it gives one."""
        used = {*self._host.sizes_in(formulas)}
        outer = {name: 2 for axis, name in self._rows.items() if axis and name not in self.values}
        given = {
            name: number or self._outline.number_for(name) or outer.get(name) or 4 * bool(_SMALL.search(name))
            for name, number in self._host.sizes.items()
            if name in used
        }
        loops = re.findall(r"<=?\s*(\w+)\s*;\s*(?:\w+\s*\+\+|\+\+)", self._call.body)
        threads = product(*self.grid, *self._launch.block)
        limits = dict.fromkeys(lengths, _MOST_ELEMENTS)
        limits |= {product(threads, self.values[name]): _MOST_STEPS for name in loops if name in self.values}
        spanned = self._host.sizes_in([*lengths, *self.grid])
        opened = [each for each in limits if not all(map(given.get, self._host.sizes_in([each])))]

        def with_side(side: int) -> dict[str, int]:
            return {name: number or (side if name in spanned else min(side, 1024)) for name, number in given.items()}

        def excess(side: int) -> float:
            values = {"CUS": 128, **with_side(side), **self._call.knobs.defaults}
            shares = [evaluated(each, values) / limits[each] for each in opened]
            return max([1, *shares]) if all(share > 0 for share in shares) else math.inf

        return with_side(min(_SIDES, key=excess))

    def shape(self, allocation: Allocation | None, name: str, itemsize: int) -> list[str]:
        """That of its allocation. One that only has the buffer's name must follow the sizes that are known."""
        host = self._host
        with contextlib.suppress(Unreadable):
            if not allocation and (named := named_allocation(host.code, name)):
                probe = host.probe()
                used = probe.sizes_in([probe.amount(named.size)])
                allocation = named if used and host.sizes.keys() >= {*used} else None
            if allocation and itemsize:
                return shape_of(replaced(host.amount(allocation.size), {ITEM: itemsize}), itemsize)
        return []

    def _any(self) -> str:
        return self._host.size("SIZE" if "N" in self._outline.macros else "N")

    def _launched(self, counted: Mapping[str, str]) -> list[str]:
        host, launch = self._host, self._launch
        in_grid = host.sizes_in(launch.grid)
        if len(in_grid) >= len(launch.block) > 1 and len(launch.grid) > 1:
            return in_grid[:3]
        has_rows = re.search(r"=\s*blockIdx\.x\s*[;,]", self._call.body)
        in_counts = host.sizes_in(counted.values())
        others = [name for name in in_grid if name not in in_counts and (has_rows or not counts_blocks(name))]
        if sides := [*dict.fromkeys([*[*counted.values()][::-1], *others])][:3]:
            return sides
        with contextlib.suppress(Unreadable):
            return [replaced(product(*launch.grid, *launch.block), self._call.knobs.defaults)]
        return [self._any()]

    def _guessed(self, counted: Mapping[str, str]) -> list[str]:
        call, rows = self._call, [*self._rows.values()]
        names = [name for name in counted if counted[name] not in rows] or [self._any()]
        self._along: list[str] = []
        for letter in AXES[: max(len(self._launch.block), min(2 - bool(rows), len(names)))]:
            # The size that the kernel compares this axis's index with, or else the next.
            index = re.search(rf"\b(\w+)\s*=[^=;,]*blockIdx\.{letter}", call.body)
            bounds = re.findall(rf"\b{index[1]}\s*(?:<|>=)\s*(\w+)", call.body) if index else []
            unused = [name for name in names if name not in self._along]
            self._along.append(next(name for name in [*bounds, *unused, *names] if name in names))
        self._along = [counted.get(name, name) for name in self._along]
        own = [side for axis, side in enumerate(self._along) if not axis or axis not in self._rows]
        return [*own, *rows]


def _plural(index: str, counted: Mapping[str, str]) -> str:
    """The size that an index runs over: a parameter named for it, or else a new one."""
    named = (name for name in counted if len(index) > 2 and index in name.lower() and is_name(counted[name]))
    return next(map(counted.__getitem__, named), index + ("es" if index.endswith(("ch", "s", "x")) else "s"))
