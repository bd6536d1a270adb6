"""A recorded space as a workload: a worker takes its time over each config, and answers from the recording."""

import time
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from tuner.backends import replay
from tuner.measure.messages import RequestKind
from tuner.records import Config, DeviceInfo, Header, Measurement, Metric
from tuner.workloads.base import Prepared, Workload

if TYPE_CHECKING:
    from tuner.space.space import Space


@dataclass(frozen=True)
class Delay:
    seconds: float
    harness = None

    def open(self, device: None, info: DeviceInfo) -> Self:
        return self

    def measure(self, kind: RequestKind, config: Config, payload: Measurement) -> Measurement:
        if kind is RequestKind.SEARCH:
            time.sleep(self.seconds)
        return payload


@dataclass(frozen=True)
class ReplayWorkload(Workload):
    recording: replay.Recording
    chosen: "Space"
    delay: float = 0

    def on(self, device: DeviceInfo) -> Self:
        return self

    @property
    def space(self) -> "Space":
        return self.chosen

    def header(self, compiler: str = "") -> Header:
        names = self.recording.parameters
        return Header(self.recording.digest, self.recording.name, names, names, Metric.TIME, replay.device())

    def setup(self, products: Mapping[Hashable, Any]) -> Delay:
        return Delay(self.delay)

    def prepare(self, config: Config, product: Any) -> Prepared:
        return Prepared(self.recording.measurements[config])
