"""How far each element of a floating-point output may be from the right one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuner.measure.dtypes import TYPES

Array = NDArray[Any]

_BINS_AN_OCTAVE = 4
_GAP_OCTAVES = 3
_SURPRISE = 24
"""Where terms cancel, k results all lie g octaves under the others once in 2 ** (k * g) times."""
_REACH = 1000
"""Results over this many times the inputs, or their products, were put there and not computed."""
_ROUNDINGS = 2, 32
_CHUNK = 2**16


@dataclass(frozen=True)
class Tolerance:
    """An element passes if `|found - right| <= atol + rtol * |right|`. `atol` is one number, or one an element."""

    rtol: float
    atol: float | Array


def tolerance(
    right: Array, before: Array | None, rtol: float | None, atol: float | None, input_size: Callable[[], float]
) -> Tolerance:
    """`before` is what a buffer that is updated in place held. `rtol` and `atol` are the user's, if given."""
    rtol = TYPES[right.dtype.name].rtol or 0 if rtol is None else rtol
    if atol is not None:
        return Tolerance(rtol, atol)
    epsilon, right = float(np.finfo(right.dtype).eps), widened(right)
    typical = _typical(right, rtol, input_size)
    if before is None or not before.any():
        return Tolerance(rtol, rtol * typical)
    with np.errstate(all="ignore"):
        size, change = np.abs(right), np.abs(right - widened(before))
        change += _typical(change, rtol, input_size)
        # However small the change, the sum is rounded: once, or once for each part of it.
        least, most = _ROUNDINGS[0] * epsilon, _ROUNDINGS[1] * epsilon
        rounding = np.clip(change / 100, least * size + least / 4 * typical, most * size + most * typical)
        allowed = np.fmin(rtol * size + rtol * typical, rtol * change + rounding)
    return Tolerance(0, np.where(np.isfinite(allowed), allowed, 0))


def widened(array: Array) -> Array:
    """In the type that the device compares it in."""
    return array.astype(np.float64 if array.dtype == np.float64 else np.float32, copy=False)


def usual_size(array: Array) -> float | None:
    """The median magnitude of its smallest group of values, which leaves out zeros and masks."""
    groups = _Histogram(widened(array)).groups
    return groups[0].median if groups else None


@dataclass(frozen=True)
class _Group:
    bins: Array
    median: float


class _Histogram:
    """Magnitudes on a logarithmic scale, in the groups that wide gaps part them into, smallest first."""

    def __init__(self, values: Array) -> None:
        self._bits, self._shift = values.view(f"u{values.itemsize}"), np.finfo(values.dtype).nmant - 2
        self.length = 2 ** (8 * values.itemsize - 1 - self._shift)
        counts = np.zeros(self.length, np.int64)
        for start in range(0, values.size, _CHUNK):
            counts += np.bincount(self.bins(slice(start, start + _CHUNK)), minlength=self.length)
        self.has_zeros = bool(counts[0])
        used = 1 + np.flatnonzero(counts[1:-_BINS_AN_OCTAVE])  # The last octave holds infinity and NaN.
        cuts, below = [], 0
        for place, gap in enumerate((np.diff(used) - 1) / _BINS_AN_OCTAVE):
            below += counts[used[place]]
            if gap >= _GAP_OCTAVES and gap * below >= _SURPRISE:
                cuts.append(place + 1)
                below = 0
        self.groups = []
        for bins in np.split(used, cuts) if used.size else ():
            running = np.cumsum(counts[bins])
            middle = int(bins[np.searchsorted(running, running[-1] / 2)])
            centre = np.array((2 * middle + 1) << (self._shift - 1), self._bits.dtype).view(values.dtype)
            self.groups.append(_Group(bins, float(centre)))

    def bins(self, part: slice) -> Array:
        return np.asarray((self._bits[part] >> self._shift) & (self.length - 1), np.intp)


def _typical(values: Array, rtol: float, input_size: Callable[[], float]) -> float | Array:
    """Where terms cancel, an element's error follows the size of others like it and not its own.

    A mask's values are not like the rest, so each group has its own size. But a group may also be only the
    rounding errors of results that should be zero, and is then as large as the group that they come from.
    """
    histogram = _Histogram(values)
    sizes = np.zeros(histogram.length, values.dtype)
    above: _Group | None = None
    for group in reversed(histogram.groups):
        size = group.median
        if above and above.median <= _REACH * (unit := input_size()) * max(1, unit):
            size = max(size, min(above.median, unit) / 10)
            if group.median <= rtol * size:
                sizes[group.bins] = _size_of_zero(above, input_size)
                continue
        sizes[group.bins], above = size, group
    used = [group.bins[0] for group in histogram.groups]
    if above and histogram.has_zeros:
        sizes[0] = _size_of_zero(above, input_size)
        used.append(0)
    return sizes[histogram.bins(slice(None))] if len(set(sizes[used])) > 1 else float(sizes.max())


def _size_of_zero(above: _Group, input_size: Callable[[], float]) -> float:
    """Values that are all much the same may be a mask's, and say nothing about the zeros beside them."""
    return above.median if len(above.bins) > _BINS_AN_OCTAVE else min(above.median, input_size())
