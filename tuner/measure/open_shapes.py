"""The shapes whose data a worker holds. It makes them as they are needed, and lets go of the longest unused."""

import collections
from collections.abc import Sequence
from typing import Any

from tuner.backends.base import DeviceError
from tuner.child import Send
from tuner.errors import NoRoom
from tuner.measure.messages import OPENED, OPENING, Measurer, RequestKind, Setup, Unbuilt
from tuner.records import Config, DeviceInfo, Measurement, Status

_MOST_OPEN = 64
_SHARE_OF_MEMORY = 0.5
_COPIES, _CACHES = 4, 8
"""A shape takes about so many times its buffers for checks, and so many times the last cache for cold launches."""


class OpenShapes:
    def __init__(self, setups: Sequence[Setup], device: Any, info: DeviceInfo, send: Send) -> None:
        self._setups, self._device, self._info, self._send = setups, device, info, send
        self._open: collections.OrderedDict[int, Measurer] = collections.OrderedDict()
        if len(setups) == 1:
            self._measurer(0)

    def measure(self, shape: int, kind: RequestKind, config: Config, payload: Any) -> Measurement | Unbuilt:
        try:
            return self._measurer(shape).measure(kind, config, payload)
        except (DeviceError, NoRoom) as error:
            if self._open.keys() <= {shape} or (isinstance(error, DeviceError) and error.status is not Status.RETRY):
                raise
        while self._open:  # It may be the other shapes that have the memory.
            self._open.popitem()[1].close()
        return self._measurer(shape).measure(kind, config, payload)

    def _measurer(self, shape: int) -> Measurer:
        if shape not in self._open:
            self._send(OPENING)
            while self._open and not self._has_room_for(shape):
                self._open.popitem(last=False)[1].close()
            self._open[shape] = self._setups[shape].open(self._device, self._info)
            self._send(OPENED)
        self._open.move_to_end(shape)
        return self._open[shape]

    def _has_room_for(self, shape: int) -> bool:
        info, shapes = self._info, [shape, *self._open]
        needed = sum(_COPIES * self._setups[each].footprint + _CACHES * info.last_cache for each in shapes)
        return len(shapes) <= _MOST_OPEN and needed <= _SHARE_OF_MEMORY * info.memory
