"""A recorded space as a command's options narrow it, whole or as several shapes."""

import collections
import functools
import operator
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tuner.backends.replay import Recording
from tuner.errors import InputError, choose
from tuner.options import SetOptions, ShapeOptions
from tuner.records import Config, Measurement, Value
from tuner.workloads.base import ShapeSet
from tuner.workloads.replay import ReplayWorkload

if TYPE_CHECKING:
    from tuner.space.space import Space


class RecordedFile:
    """It is read and divided once, however many rounds of measurements a study goes on to want."""

    def __init__(self, path: Path, options: SetOptions, delay: float = 0) -> None:
        self.path, self._set, self.delay = path, options.set, delay
        self._divided: dict[tuple[str, ...], dict[Config, Callable[[], ReplayWorkload]]] = {}

    @functools.cached_property
    def recording(self) -> Recording:
        from tuner.formats.recordings import read_recording

        return read_recording(self.path)

    def whole(self) -> ReplayWorkload:
        return ReplayWorkload(self.recording, _space(self.recording.parameters, self._allowed()), self.delay)

    def shapes(self, given: Sequence[str], options: ShapeOptions) -> ShapeSet:
        """A shape for each combination of these columns' values, or for each that `--shapes` lists."""
        from tuner.formats.shape_lists import read_shapes, require_few
        from tuner.report.summary import describe_shape

        title, columns = self.recording.name, self.recording.parameters
        named = {choose(name, columns, "column") for name in given}
        known = sorted(named, key=columns.index) or columns
        rows = None if options.shapes is None else read_shapes(options.shapes, known)
        sizes = tuple(name for name in columns if name in (named or (rows[0].sizes if rows else ())))
        found = self._divided[sizes] = self._divided.get(sizes) or self._divide(sizes)
        weights = dict.fromkeys(found, 1.0)
        settings = {choose(name, columns, "parameter"): values for name, values in self._set.items()}
        for place, name in enumerate(sizes):
            asked = _listed(name, settings.pop(name)) if name in settings else ()
            present = {shape[place] for shape in found}
            if unknown := [size for size in asked if size not in present]:
                raise InputError(f"{title} has no results at {name} = {unknown[0]}")
        if rows:
            if lacking := [name for name in sizes if name not in rows[0].sizes]:
                raise InputError(f"the shapes give no value for the size {lacking[0]}")
            if absent := [row for row in rows if tuple(row.sizes[name] for name in sizes) not in found]:
                raise InputError(f"{title} has no results at {describe_shape(absent[0].sizes)}")
            weights = {tuple(row.sizes[name] for name in sizes): row.weight for row in rows}
        require_few(len(weights))
        origin = {"verb": "replay", "file": str(self.path.absolute()), "set": settings}
        return ShapeSet([found[shape]() for shape in weights], list(weights.values()), origin)

    def _allowed(self) -> list[Config]:
        configs, columns = list(self.recording.measurements), self.recording.parameters
        for given, values in self._set.items():
            name = choose(given, columns, "parameter")
            wanted, place = set(_listed(name, values)), columns.index(name)
            if not (configs := [config for config in configs if config[place] in wanted]):
                raise InputError(f"the space is empty: no recorded configuration meets --set {name}={values}")
        return configs

    def _divide(self, sizes: Sequence[str]) -> dict[Config, Callable[[], ReplayWorkload]]:
        title, columns, count = self.recording.name, self.recording.parameters, len(sizes)
        if not (parameters := [name for name in columns if name not in sizes]):
            raise InputError(f"every column of {title} is a size, so there is no parameter to tune")
        order = operator.itemgetter(*map(columns.index, [*sizes, *parameters]))
        recorded = collections.defaultdict[Config, dict[Config, Measurement]](dict)
        allowed = collections.defaultdict(list)
        for config, measurement in self.recording.measurements.items():
            recorded[(row := order(config))[:count]][row[count:]] = measurement
        for row in map(order, self._allowed()):
            allowed[row[:count]].append(row[count:])
        kin = Recording(title, [title, *sizes, "", *parameters], {}).digest

        @functools.cache
        def workload(shape: Config) -> ReplayWorkload:
            recording, space = Recording(title, parameters, recorded[shape]), _space(parameters, allowed[shape])
            return ReplayWorkload(recording, space, self.delay, dict(zip(sizes, shape, strict=True)), kin)

        return {shape: functools.partial(workload, shape) for shape in allowed}


def _space(names: Sequence[str], configs: Sequence[Config]) -> "Space":
    from tuner.space.space import Space

    return Space.from_configs(names, configs)


def _listed(name: str, values: Any) -> Sequence[Value]:
    from tuner.workloads.kernel.schema import SpaceSpec
    from tuner.workloads.kernel.section import validate
    from tuner.workloads.kernel.settings import split_values

    listed = split_values(values, words=True) if isinstance(values, str) else values
    return validate(SpaceSpec, {"parameters": {"values": listed}}, f"--set {name}").parameters["values"]
