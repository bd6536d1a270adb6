"""Runs and checks a function's configurations in a worker."""

import contextlib
import functools
import itertools
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from tuner.errors import Inconclusive
from tuner.measure.benchmark import Runner
from tuner.measure.dtypes import TYPES
from tuner.measure.harness import Harness
from tuner.measure.loaded import in_turn
from tuner.measure.timer import CACHES_OUTGROWN, DeviceTimer, Span, Timer, nothing
from tuner.records import Config
from tuner.workloads.function import arrays
from tuner.workloads.function.choices import Choices
from tuner.workloads.function.definition import Checking, Target
from tuner.workloads.function.expected import Accuracy
from tuner.workloads.function.grid import portable
from tuner.workloads.function.memory import Memory
from tuner.workloads.function.reference import BoundReference, bind, call_with
from tuner.workloads.function.settings import poisoned_allocations, seed_generators, synchronize
from tuner.workloads.function.stage import RESULT, Stage, Subject
from tuner.workloads.function.staleness import changes_for, kept_results
from tuner.workloads.function.standard import REFERENCE, Standard

_MOST_IN_A_BATCH = 12
"""So many runs can be enqueued while the device is held. A graph could take more, but not every function fits one."""
_MOST_HELD_MS = 2.0
_QUICK_MS = 100
_KEPT_STANDARDS = 2


@dataclass
class Code:
    """All that a worker needs of a call, but for its arguments."""

    target: Target
    grid: Any
    choices: Choices
    checking: Checking

    def __post_init__(self) -> None:
        self.grid = portable(self.grid)

    def subject(self, config: Config) -> Subject:
        run = functools.partial(self.target.run, self.choices[config], self.grid)
        return (lambda args, kwargs: run(args, kwargs) and None) if self.target.is_kernel else run


class FunctionRunner(Runner):
    standard: Standard | None = None

    def __init__(self, code: Code, pickled_code: bytes, stage: Stage, harness: Harness | None) -> None:
        self._code, self._pickled_code, self._stage, self._harness = code, pickled_code, stage, harness
        self.timer = DeviceTimer(harness, cold=True) if harness else Timer()
        self.has_check = code.checking.verify
        # A function's own allocations are poisoned only in a checked run, as that takes time.
        self.checks_timed_runs = code.target.is_kernel and all(map(self._is_timed, stage.memory.blocks))
        self.coarsest = 0.0
        """The tolerance that the arithmetic of its kernels calls for, whatever the types of their arguments."""
        self.host_ms: dict[Config, float] = {}
        """For each config that has run."""
        self._standards = functools.lru_cache(_KEPT_STANDARDS)(self._learn)
        self._changes = functools.lru_cache(1)(functools.partial(changes_for, stage))
        self._proven: tuple[BoundReference, float] | None = None
        self._copies: list[tuple[Memory, tuple[Any, ...], dict[str, Any]]] = []
        self._result: Any = None

    def try_out(self, config: Config) -> None:
        """Run it for the first time, which compiles and loads."""
        least = math.inf
        for _ in range(3):
            self._stage.restore()
            began = time.perf_counter()
            self._code.subject(config)(self._stage.args, self._stage.kwargs)
            least = min(least, host_ms := 1000 * (time.perf_counter() - began))
            synchronize()
            if not self._harness or 1000 * (time.perf_counter() - began) - host_ms > _QUICK_MS:
                break
        self.host_ms[config] = least

    def prepare(self, payload: tuple[Config, Config | None]) -> None:
        config, baseline = payload
        self._config, self._run, self.standard = config, self._code.subject(config), None
        if self.has_check:
            self._basis = (baseline, 0.0) if baseline else self._proven or self._bind()
            self.standard = self._standards(self._basis[0], max(self._basis[1], self.coarsest))
            if self.standard.blank:
                raise Inconclusive(Inconclusive.PREFIX + self.standard.blank)
        memory, everything = self._stage.memory, range(len(self._stage.memory.blocks))
        self._spoilt = self._blocks(self.standard.in_place) | self._stage.scratch if self.standard else {*everything}
        if self._harness and isinstance(self.timer, DeviceTimer):
            sizes = [len(block) for block in memory.blocks]
            self.timer.expect(
                sum(sizes), sum(sizes[at] for at in self._blocks(self.standard.outputs if self.standard else []))
            )
            # A kernel's configs are launched alike, so the least of their times is the one that nothing disturbed.
            alike = self._code.target.is_kernel and not self._code.choices[config].hook
            held_ms = min(2 * (min(self.host_ms.values()) if alike else self.host_ms[config]), _MOST_HELD_MS)
            self.timer.host_cycles = 1 + round(1000 * held_ms * self._harness.info.clock_mhz)
        self._stage.restore()

    def reset(self, turn: int) -> None:
        self._stage.restore(self.standard.start if self.standard else None)
        self._result = None
        seed_generators()

    def run(self) -> None:
        self._result = self._run(self._stage.args, self._stage.kwargs)
        if not self._harness:
            synchronize()

    def checked(self, turn: int) -> Span:
        def run() -> None:
            with poisoned_allocations():
                self.run()

        return Span(self.run if self.checks_timed_runs else run)

    def check(self, thorough: bool) -> str:
        synchronize()
        if not self.standard:
            return ""
        fault = self.standard.judge(self._stage.outcome(self._result), exact_types=not self._code.checking.reference)
        if not fault and thorough and not self._code.target.is_kernel:
            fault = self._kept_results(self.standard)
        if not fault and isinstance(self._basis[0], BoundReference):
            self._proven = self._basis[0], self._basis[1]
        return fault

    def timed(self) -> Span:
        return Span(self.run, functools.partial(self._stage.restore, blocks=self._spoilt))

    @contextlib.contextmanager
    def batch(self, count: int) -> Iterator[Span]:
        """Each run is on a copy of the arguments, so that it finds them in no cache. The last is on the stage's own."""
        assert self._harness
        stage, single = self._stage, self.timed()
        room = CACHES_OUTGROWN * self._harness.info.last_cache // max(1, sum(map(len, stage.memory.blocks)))
        count = min(count, _MOST_IN_A_BATCH, *([room] if self._spoilt else []))
        if not count:  # There is no room for a copy, so only the events' own time is taken off.
            yield Span(self.run, single.restore, overhead=nothing)
            return
        while len(self._copies) < min(count, room):
            args, kwargs = (memory := stage.pristine.another()).load(stage.pickled)
            self._copies.append((memory, args, kwargs))
        copies = self._copies[: min(count, room)]
        runs: list[Callable[[], Any]] = [functools.partial(self._run, args, kwargs) for _, args, kwargs in copies]
        steps = [*itertools.islice(itertools.cycle([self.run, *runs]), count + 1)][::-1]

        def restore() -> None:
            single.restore()
            for memory, _, _ in copies:
                memory.take(stage.pristine, self._spoilt)

        yield Span(functools.partial(in_turn, steps), restore, count, self.run, overhead_launches=1)

    def _kept_results(self, standard: Standard) -> str:
        def anew() -> tuple[Stage, Subject]:
            stage = self._stage.another()
            return stage, stage.memory.load(self._pickled_code).subject(self._config)

        try:
            return kept_results(self._stage, self._run, standard, self._changes(standard), anew)
        finally:
            self.reset(0)

    def _is_timed(self, block: Any) -> bool:
        """Whether it is restored in step with the runs. The host's memory is not, while a GPU's queue is ahead."""
        return not self._harness or (arrays.is_tensor(block) and block.is_cuda)

    def _blocks(self, names: list[str]) -> set[int]:
        return {self._stage.memory.views[name].block for name in names}

    def _reference(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        target, reference = self._code.target, self._code.checking.reference
        assert reference
        return call_with(reference, {**target.defaults, **target.named(args, kwargs)}, args, kwargs)

    def _bind(self) -> tuple[BoundReference, float]:
        """Until some config has passed, each shows anew what it writes and returns, since it may be wrong."""
        stage = self._stage
        returned = {name: each for name, each in stage.observe(self._run).items() if name.startswith(RESULT)}
        if not (written := stage.changed()) and not returned:
            written = self._standard(self._run, 0, "").outputs
            stage.observe(self._run)
        content = {name: arrays.flat_copy(stage.arrays[name]) for name in written}
        real = [
            TYPES[arrays.type_of(each)].rtol or 0
            for each in returned.values()
            if arrays.is_array(each) and arrays.is_real(each)
        ]
        return bind(self._reference, stage, content, bool(returned)), max(real, default=0)

    def _learn(self, basis: Config | BoundReference, coarsest: float) -> Standard:
        if isinstance(basis, BoundReference):
            return self._standard(basis, coarsest, REFERENCE)
        return self._standard(self._code.subject(basis), coarsest, "the other configurations")

    def _standard(self, subject: Subject, coarsest: float, source: str) -> Standard:
        checking = self._code.checking
        read = [*checking.reset_to_zero, *checking.restore_value]
        return Standard(self._stage, subject, Accuracy(checking.rtol, checking.atol, coarsest), read, source)
