"""Turns orders into jobs, compiling each variant once."""

import collections
import dataclasses
from collections.abc import Sequence
from typing import Protocol

from tuner.backends.base import Binary, CompileError, CompilerKilled
from tuner.engine.child import Child
from tuner.engine.compiler import MISMATCH, Build
from tuner.engine.harness import harness_program
from tuner.engine.jobs import Job, Order, Result, Setup
from tuner.engine.pool import CompilePool
from tuner.engine.runner import KernelSetup
from tuner.engine.variables import is_stateful, unfilled
from tuner.errors import InputError, TuneError
from tuner.records import Measurement, Status
from tuner.spec.plan import Macros, Program
from tuner.spec.problem import Problem

_KEPT_VARIANTS = 2048
_MAX_REASON = 2000
_SETUP_PARTS = ("harness", "helper")


class Supply(Protocol):
    setup: Setup | None
    """What workers need before any job; None until it has been compiled."""
    pending: int
    """Orders that are waiting for a compile."""

    @property
    def children(self) -> list[Child]: ...

    @property
    def free_compilers(self) -> int: ...

    def request(self, order: Order) -> Job | Result | None:
        """The order's job, or why it cannot run, or None if `collect` will give that later."""

    def collect(self, ready: list[Child]) -> list[Job | Result]: ...

    def cancel(self) -> None:
        """Forget the pending orders."""


class KernelSupply:
    def __init__(self, problem: Problem, pool: CompilePool) -> None:
        self._problem, self._pool = problem, pool
        self._built: collections.OrderedDict[Macros, Binary | CompileError] = collections.OrderedDict()
        self._waiting: dict[Macros, list[Job]] = {}
        self.pending = 0
        self.setup: Setup | None = None
        self._parts: dict[str, Binary | None] = {}
        helper = problem.helper()
        in_check = self._unfilled(*helper) if helper else ""
        in_kernel = (
            self._unfilled(problem.program, Problem.variant(problem, problem.baseline))
            if problem.check and not in_check
            else ""
        )
        plan = problem.plan()
        pool.submit((self, "harness"), Build(harness_program(plan), ()))
        if helper:
            pool.submit((self, "helper"), Build(*helper))
        else:
            self._parts["helper"] = None
        self._plan = dataclasses.replace(
            plan, stateful=is_stateful(problem.program.source), unfilled=in_kernel, unfilled_in_check=in_check
        )

    @property
    def children(self) -> list[Child]:
        return self._pool.children

    @property
    def free_compilers(self) -> int:
        return self._pool.size - self._pool.load

    def request(self, order: Order) -> Job | Result | None:
        try:
            job = Job(order, self._problem.launch(order.config), self._problem.variant(order.config))
        except InputError as error:
            return Result(order, Measurement(Status.RESOURCE, reason=str(error)))
        if job.variant in self._built:
            self._built.move_to_end(job.variant)
            return self._complete(job)
        if job.variant not in self._waiting:
            self._pool.submit((self, job.variant), Build(self._problem.program, job.variant))
        self._waiting.setdefault(job.variant, []).append(job)
        self.pending += 1
        return None

    def collect(self, ready: list[Child]) -> list[Job | Result]:
        done: list[Job | Result] = []
        for (owner, key), product in self._pool.collect(ready):
            if owner is self and key in _SETUP_PARTS:
                self._accept_part(key, product)
            elif owner is self:
                self._built[key] = product
                jobs = self._waiting.pop(key, [])
                self.pending -= len(jobs)
                done += map(self._complete, jobs)
                if len(self._built) > _KEPT_VARIANTS:
                    self._built.popitem(last=False)
        return done

    def cancel(self) -> None:
        self._pool.cancel({(self, variant) for variant in self._waiting})
        self._waiting.clear()
        self.pending = 0

    def _unfilled(self, program: Program, macros: Macros) -> str:
        def compiles(programs: Sequence[Program]) -> list[bool]:
            return [isinstance(each, Binary) for each in self._pool.build(*(Build(each, macros) for each in programs))]

        return unfilled(program, compiles)

    def _accept_part(self, part: str, product: Binary | CompileError) -> None:
        if isinstance(product, CompileError):
            kind = InputError if str(product).startswith(MISMATCH) else TuneError
            raise kind(f"{self._plan.check if part == 'helper' else 'the harness'} does not compile:\n{product}")
        self._parts[part] = product
        if (harness := self._parts.get("harness")) and "helper" in self._parts:
            self.setup = KernelSetup(self._plan, harness, self._parts["helper"])

    def _complete(self, job: Job) -> Job | Result:
        product = self._built[job.variant]
        if isinstance(product, CompileError):
            status = Status.RETRY if isinstance(product, CompilerKilled) else Status.COMPILE
            return Result(job.order, Measurement(status, reason=str(product)[:_MAX_REASON]))
        return Job(job.order, job.launch, job.variant, product)
