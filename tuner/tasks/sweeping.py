"""Varies one size or parameter of a section and holds the rest. Every point is measured as a finalist is."""

import contextlib
import dataclasses
import functools
import hashlib
import itertools
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tuner.engine.crew import Crew
from tuner.engine.finals import visit
from tuner.engine.ledger import Ledger
from tuner.engine.rig import Rig, Withdrawn, measure_only
from tuner.engine.supply import KernelSupply
from tuner.errors import Cancelled, InputError, choose
from tuner.options import Monitor, Options, Snapshot, monitor_or_default
from tuner.records import Config, DeviceInfo, Header, Measurement, Record, State, Status, Value
from tuner.report.plot import picture_format
from tuner.spec.floats import is_whole_float
from tuner.spec.overrides import with_settings
from tuner.spec.plan import CheckKind, Launch, Macros, Plan, Program
from tuner.spec.problem import Problem
from tuner.spec.schema import Spec
from tuner.spec.section import Section, load_section
from tuner.spec.steps import parse_steps
from tuner.store.reader import resume_study
from tuner.store.writer import Writer, exclusive
from tuner.tasks.conduct import (
    bring_forward,
    doubted_leader,
    is_current,
    leaving_out,
    reconsider_hangs,
    stopping_on_signals,
    verify_again,
)
from tuner.tasks.holding import Holding, Stop, stored_winner
from tuner.tasks.sweep_result import Sweep
from tuner.tasks.tuning import chosen_spec, default_path, local_rig, pose

_VISITS = 5
_READER_PATIENCE = 10
_TIMEOUT = 120
"""The adaptive limit follows the first points' times, and a sweep's last point can take a million times as long."""


def sweep(
    section: str | Path,
    over: str,
    *,
    hold: str | Path | None = None,
    plot: str | Path | None = None,
    monitor: Monitor | None = None,
    **options: Any,
) -> Sweep:
    """Sweep a section `over` values like "MB=1:1024:x2", or resume that sweep. `options` are those of `Options`.

    The rest is held at the winner of the study file `hold`, or else of the section's study under studies/.
    Ctrl-C raises `KeyboardInterrupt`, once the points measured have been saved.
    """
    chosen, monitor = Options.of(options, "sweep"), monitor_or_default(monitor)
    if max(chosen.gpus or 1, len(chosen.devices or ())) > 1:
        raise InputError("a sweep measures every point on one GPU, so gpus and --devices cannot ask for more")
    given, values = parse_steps(over)
    if plot:
        picture_format(Path(plot).expanduser())
    with Crew(chosen.arch, chosen.gpus, chosen.devices) as crew:
        crew.pool.grow(2)
        loaded = load_section(section)
        spec = chosen_spec(loaded, chosen)
        name = _swept_name(spec, given, chosen)
        if name in spec.sizes and (word := next((value for value in values if isinstance(value, str)), None)):
            raise InputError(f"{name} is a size, so its values are numbers; not {word!r}")
        device, compiler = crew.candidates[0], crew.compiler()
        usual = pose(loaded, spec, device)
        _refuse_several_values(usual, chosen)
        winner = stored_winner(usual.header(compiler), _path(hold), _path(chosen.study))
        if not winner:
            monitor.say(f"{loaded.name} has not been tuned here, so the sweep holds its first configuration")
        stops = Holding(loaded, spec, device, name, winner).stops(values)
        if not any(stop.problem for stop in stops):
            raise InputError(f"no point of the sweep is valid; at {name} = {stops[0].value}, {stops[0].reason}")
        header = _header(loaded, spec, name, values, usual, compiler)
        path = _path(chosen.study) or default_path(header)
        keyed = {_key(header, name, stop): stop for stop in stops if stop.problem}
        record = _Run(crew, name, chosen, monitor, path).complete(header, keyed)
    trials = {keyed[trial.config].value: trial for trial in record.trials if trial.config in keyed}
    points = {stop.value: trials.get(stop.value) or stop.reason or "not measured yet" for stop in stops}
    origin = f"the winner of {winner.path}" if winner else "the first configuration"
    result = Sweep(path, header, loaded.name, name, points, origin, not monitor.cancelled.is_set(), record.verified)
    if plot and result.finished and result.passed:
        result.plot(plot)
    return result


def _path(given: str | Path | None) -> Path | None:
    return Path(given).expanduser() if given else None


def _meaning(spec: Spec, given: str) -> str:
    name = choose(given, dict.fromkeys([*spec.parameters, *spec.aliases, *spec.sizes]), "parameter or size")
    return spec.aliases.get(name, name)


def _swept_name(spec: Spec, given: str, options: Options) -> str:
    name = _meaning(spec, given)
    held = {_meaning(spec, other) for other in options.set if other.upper() not in spec.define}
    if name in held:
        raise InputError(f"{name} cannot be both swept and held with --set")
    return name


def _refuse_several_values(problem: Problem, options: Options) -> None:
    spec = problem.section.spec
    named = {spec.aliases.get(name.upper(), name).casefold() for name in options.set}
    for axis in problem.space.axes:
        if axis.name.casefold() in named and axis.size > 1:
            raise InputError(f"a sweep holds {axis.name} at one value, but --set gives it {axis.size}")


def _header(section: Section, spec: Spec, name: str, values: Sequence[Value], usual: Problem, compiler: str) -> Header:
    """One study serves all sweeps over a name, so a wider or a finer one measures only its new points."""
    is_size = name in spec.sizes
    posed = pose(section, with_settings(spec, {name: 1}), usual.device) if is_size else usual
    header = posed.header(compiler)
    # 2 and 2.0 are one key in a study, and two kernels.
    whole = [value for value in values if isinstance(value, int) or is_whole_float(value)]
    floats = not is_size and name in usual.names.reach(usual.macros) and any(map(is_whole_float, whole))
    kinds = f" with floats but {[value for value in whole if isinstance(value, int)]}" if floats else ""
    return dataclasses.replace(
        header,
        identity=hashlib.sha256(f"{header.identity} over {name}{kinds}".encode()).hexdigest(),
        section=f"{section.name}-over-{name.lower()}",
        parameters=(name, *header.parameters) if is_size else header.parameters,
        columns=list(dict.fromkeys([name, *header.columns])),
        sizes={size: value for size, value in usual.names.sizes.items() if size != name},
        membench=None,
        swept=name,
    )


def _key(header: Header, name: str, stop: Stop) -> Config:
    """A point's config in the sweep's study, where a size that is swept is one more parameter."""
    assert stop.problem
    values = {**dict(zip(stop.problem.names.parameters, stop.config, strict=True)), name: stop.value}
    return tuple(values[parameter] for parameter in header.parameters)


class _Leg(Problem):
    """Points that share one worker. It starts with the first one's buffers, and allocates anew as they grow."""

    def __init__(self, stops: Mapping[Config, Stop]) -> None:
        self._points = {key: (stop.problem, stop.config) for key, stop in stops.items() if stop.problem}
        self._first = next(iter(self._points.values()))[0]
        super().__init__(self._first.section, self._first.device, self._first.names.parameters)

    def helper(self) -> tuple[Program, Macros] | None:
        return self._first.helper()

    def plan(self) -> Plan:
        return self._first.plan()

    def launch(self, config: Config) -> Launch:
        problem, own = self._points[config]
        return problem.launch(own)

    def variant(self, config: Config, macros: Sequence[str] | None = None) -> Macros:
        problem, own = self._points[config]
        return problem.variant(own, macros)


@dataclasses.dataclass(frozen=True)
class _Run:
    crew: Crew
    name: str
    options: Options
    monitor: Monitor
    path: Path

    def complete(self, header: Header, stops: Mapping[Config, Stop]) -> Record:
        with exclusive(self.path):
            record = resume_study(self.path, header)
            record = leaving_out(record, (trial.number for trial in record.trials if trial.config not in stops))
            values = dict(zip(header.parameters, zip(*stops, strict=True), strict=True))
            bring_forward(self.path, record, values)
            outcomes = {trial.config: trial.measurement.status for trial in record.trials}
            # Where nothing has ever passed, the cause may lie in the machine and have been put right since.
            doubted = {Status.RETRY} if Status.OK in outcomes.values() and is_current(record) else set(Status)
            if self._timeout > record.progress.timeout:
                doubted.add(Status.TIMEOUT)
            wanted = {key: stop for key, stop in stops.items() if outcomes.get(key, Status.RETRY) in doubted}
            if leader := doubted_leader(record):
                with contextlib.suppress(Cancelled), self._rig({leader.config: stops[leader.config]}) as rig:
                    verify_again(rig, leader, self.path, self.monitor)
            if not wanted:
                return record
            writer = Writer(self.path, record, values)
            ledger, signalled = Ledger(record, writer), threading.Event()
            with stopping_on_signals(self.monitor, signalled):
                try:
                    reconsider_hangs(ledger, self._timeout)
                    ledger.renew()
                    ledger.update(state=State.UNFINISHED, command=self.options.command)
                    self._measure(ledger, wanted)
                    ledger.update(state=State.FINISHED, weak_check=False)
                except Cancelled:
                    ledger.update()
                finally:
                    writer.close(_READER_PATIENCE)
        if signalled.is_set():
            raise KeyboardInterrupt
        return ledger.record

    @property
    def _timeout(self) -> float:
        return self.options.duration("timeout") or _TIMEOUT

    @functools.cached_property
    def _devices(self) -> list[DeviceInfo]:
        return self.crew.claim(self.monitor.say, self.monitor.cancelled.is_set)[:1]

    def _rig(self, leg: Mapping[Config, Stop]) -> contextlib.closing[Rig]:
        options = dataclasses.replace(self.options, timeout=self.options.timeout or _TIMEOUT)
        devices, supply = self._devices, KernelSupply(_Leg(leg), self.crew.pool)
        return contextlib.closing(local_rig(self.crew, supply, devices, options, self.monitor.say))

    def _measure(self, ledger: Ledger, stops: Mapping[Config, Stop]) -> None:
        total = len(ledger.numbers.keys() | stops.keys())

        def tick() -> bool:
            header, counts = ledger.header, (len(ledger.trials), ledger.failed, total)
            self.monitor.progress(
                Snapshot(self.path, header.name, "sweeping", *counts, ledger.elapsed, None, header.metric)
            )
            return self.monitor.cancelled.is_set()

        for _, keys in itertools.groupby(stops, lambda key: self._setting(stops[key])):
            leg = {key: stops[key] for key in keys}
            with self._rig(leg) as rig:
                _visit_all(ledger, rig, leg, tick)

    def _setting(self, stop: Stop) -> Hashable:
        """Differs where a point needs a worker of its own: for right answers, or a check, made for its size."""
        problem = stop.problem
        assert problem
        if self.name not in problem.names.sizes:
            return None
        if problem.check not in (CheckKind.NONE, CheckKind.KERNEL):
            return stop.value
        return (helper := problem.helper()) and helper[1]


def _visit_all(ledger: Ledger, rig: Rig, configs: Iterable[Config], tick: Callable[[], bool]) -> None:
    waiting = dict.fromkeys(configs)
    while waiting:
        config = next(iter(waiting))
        try:
            measurement = visit([config], _VISITS, lambda orders: measure_only(rig, orders, tick))[config]
        except Withdrawn as withdrawal:
            for spoilt in {order.config for order in withdrawal.earlier} - waiting.keys():
                ledger.enter(spoilt, Measurement(Status.RETRY, reason="the GPU was busy or throttled"))
                waiting[spoilt] = None
        else:
            ledger.enter(config, measurement, final=measurement.status is Status.OK)
            del waiting[config]
