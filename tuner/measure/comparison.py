"""Compares one output with its right content on the device, and says how it differs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuner.measure.buffers import DeviceBuffer
from tuner.measure.harness import Harness, comparer
from tuner.measure.tolerance import Tolerance, widened

MISMATCH_WORDS = 3
"""The 64-bit words of the harness's `Mismatch`."""
_INDEX_MASK = 2**40 - 1


class Comparison:
    def __init__(self, harness: Harness, found: DeviceBuffer, right: NDArray[Any], tolerance: Tolerance | None) -> None:
        """Integers have no `tolerance`."""
        self._harness, self._found, self.name = harness, found, found.buffer.name
        self._count, self._right = right.size, self._upload(right)
        self._rtol = self._atol = 0.0
        self._atols, self._atol_type = 0, widened(right[:0]).dtype
        if tolerance and isinstance(tolerance.atol, np.ndarray):
            self._rtol, self._atols = tolerance.rtol, self._upload(tolerance.atol.astype(self._atol_type, copy=False))
        elif tolerance:
            self._rtol, self._atol = tolerance.rtol, float(tolerance.atol)
        self.is_constant = right.size > 1 and bool(right[0] == right[-1] and (right == right[0]).all())

    def enqueue(self, mismatch: int) -> None:
        dtype, atols = self._found.dtype, (self._atols or self._right, self._atols > 0)
        tolerance = (self._rtol, self._atol, *atols) if dtype.kind == "f" else ()
        self._harness.run(comparer(dtype.name), self._found.address, self._right, self._count, *tolerance, mismatch)

    def describe(self, count: int, first: int, worst: int) -> str:
        first, worst = ~first & _INDEX_MASK, worst & _INDEX_MASK
        found, right = self._pair(worst)
        atol = float(self._element(self._atols, worst, self._atol_type)) if self._atols else self._atol
        allowed = atol + (self._rtol * abs(float(right)) if np.isfinite(right) else 0)
        error = f"{abs(found.item() - right.item()):.3g}"
        largest = f"the largest error is {error} at {self._place(worst)}, against a tolerance of {allowed:.3g}"
        if np.isnan(found):
            largest = f"{self._place(worst)} is NaN, as an unwritten element is, and no tolerance passes that"
        found, right = self._pair(first)
        return (
            f"{count:,} of {self._count:,} elements differ; "
            f"the first is {self._place(first)} = {found!s}, not {right!s}; {largest}"
        )

    def _place(self, index: int) -> str:
        return f"{self.name}[{', '.join(map(str, np.unravel_index(index, self._found.buffer.shape)))}]"

    def _pair(self, index: int) -> list[Any]:
        return [self._element(array, index, self._found.dtype) for array in (self._found.address, self._right)]

    def _element(self, address: int, index: int, dtype: np.dtype[Any]) -> Any:
        return np.frombuffer(self._harness.device.download(address + index * dtype.itemsize, dtype.itemsize), dtype)[0]

    def _upload(self, array: NDArray[Any]) -> int:
        address = self._harness.device.allocate(array.nbytes + 15)  # It is read in whole vectors.
        self._harness.device.upload(address, array.tobytes())
        return address
