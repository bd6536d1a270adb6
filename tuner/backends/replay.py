"""A recorded space in the place of a device."""

import functools
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tuner.records import Config, DeviceInfo, Measurement


@dataclass(frozen=True)
class Recording:
    name: str
    parameters: Sequence[str]
    measurements: Mapping[Config, Measurement]

    @functools.cached_property
    def digest(self) -> str:
        times = [each.times for each in self.measurements.values()]
        return hashlib.sha256(json.dumps([self.parameters, list(self.measurements), times]).encode()).hexdigest()


def device(index: int = 0) -> DeviceInfo:
    return DeviceInfo(backend="replay", name="replay", arch="replay", index=index, uuid=f"replay-{index}")
