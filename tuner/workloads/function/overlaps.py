"""Which of a call's arrays share memory. A config that is right with an output of its own may be wrong in place."""

import itertools
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from tuner.workloads.function.arrays import Array, count, is_array, is_tensor
from tuner.workloads.function.origin import is_triton

PLAIN = frozenset([int, float, bool, str, type(None)])
_MOST_PAIRED = 64

Overlap = tuple[int, int, int]
"""Two arrays' places among the call's, and the sign of the distance from the start of one to that of the other."""


def overlaps_of(values: Sequence[Any]) -> tuple[Overlap, ...]:
    if "torch._dynamo" in sys.modules and sys.modules["torch"].compiler.is_dynamo_compiling():
        # Tensors have no addresses there, and `id` would compile anew for each.
        pairs = itertools.combinations(enumerate(_arrays(values)[:_MOST_PAIRED]), 2)
        return (*[(first, second, 0) for (first, one), (second, other) in pairs if one is other],)
    try:  # Every launch pays for this, and most have only numbers, and tensors that each have a storage of their own.
        storages = [each.untyped_storage().data_ptr() for each in values if type(each) not in PLAIN]
        if len({*storages}) == len(storages):
            return ()
    except (AttributeError, RuntimeError):
        pass
    spans = sorted((*_bounds(each), place) for place, each in enumerate(_arrays(values)[:_MOST_PAIRED]))
    found = []
    for at, (start, end, first) in enumerate(spans, 1):
        for later, _, second in itertools.takewhile(lambda span: span[0] < end, spans[at:]):  # noqa: B023
            sign = int(later > start)
            found.append((first, second, sign) if first < second else (second, first, -sign))
    return (*sorted(found),)


def _arrays(values: Sequence[Any]) -> list[Array]:
    found = []
    for each in values:
        if isinstance(each, tuple | list):
            found += _arrays(each[:_MOST_PAIRED])
        elif is_array(each):
            found.append(each)
        elif type(each) not in PLAIN and is_triton(each, "TensorDescriptor"):
            found.append(each.base)
    return found


def _bounds(array: Array) -> tuple[int, int]:
    """As `byte_bounds`, but nothing for one that is empty or has no plain memory."""
    try:
        return byte_bounds(array) if count(array) and (not is_tensor(array) or array.data_ptr()) else (0, 0)
    except RuntimeError:
        return 0, 0


def byte_bounds(array: Array) -> tuple[int, int]:
    """The address of its lowest byte, and that after its highest."""
    if not is_tensor(array):
        return np.lib.array_utils.byte_bounds(array)
    last = sum((side - 1) * stride for side, stride in zip(array.shape, array.stride(), strict=True))
    return array.data_ptr(), array.data_ptr() + (last + 1) * array.element_size()
