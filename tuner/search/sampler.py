"""The base of every sampler: an Optuna sampler that stays inside a space and never repeats itself."""

import abc
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from optuna.distributions import BaseDistribution, IntDistribution
from optuna.samplers import BaseSampler
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from tuner.space.space import Space

Point = tuple[int, ...]


class SpaceSampler(BaseSampler, abc.ABC):
    """Subclasses write `propose` and, if they learn, `observe`. Optuna sees each axis as its positions."""

    adaptive: ClassVar[bool] = False
    """Whether results steer it, so that asking far ahead makes its proposals worse."""

    def __init__(self, space: Space, seed: int) -> None:
        self.space = space
        self.rng = np.random.default_rng(seed)
        self.taken: set[Point] = set()
        """The points that have been proposed or measured."""
        self.distributions: dict[str, BaseDistribution] = {
            axis.name: IntDistribution(0, axis.size - 1) for axis in space.axes
        }
        self._next: Point | None = None

    @abc.abstractmethod
    def propose(self, compiling: bool) -> Point | None:
        """A valid point that is not taken, or None if there is none to give now.

        With `compiling`, every compiler is busy and a GPU is about to idle: only a point that shares its
        variant with one already observed can run at once.
        """

    def observe(self, point: Point, cost: float | None) -> None:
        """Learn a taken point's cost, or None if it failed. A later call for the same point corrects it."""

    def converged(self) -> bool:
        """Whether more search is unlikely to pay."""
        return False

    def reopen(self) -> None:
        """Learn that the space has grown since the results so far were measured."""

    def recall(self, points: Sequence[Point], costs: Sequence[float | None]) -> None:
        """Learn what earlier runs measured, oldest first."""
        self.taken.update(points)
        for point, cost in zip(points, costs, strict=True):
            self.observe(point, cost)

    def prepare(self, compiling: bool = False) -> bool:
        """Choose the next trial's point, since Optuna has no way to ask and be given nothing."""
        if self._next is None:
            self._next = self.propose(compiling)
        return self._next is not None

    def point_of(self, params: dict[str, Any]) -> Point:
        return tuple(params[name] for name in self.space.names)

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        return self.distributions

    def before_trial(self, study: Study, trial: FrozenTrial) -> None:
        if not self.prepare():
            raise LookupError("every configuration has been tried")
        assert self._next is not None
        self._current, self._next = self._next, None
        self.taken.add(self._current)

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        return dict(zip(self.space.names, self._current, strict=True))

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        raise LookupError(f"{param_name} is not a parameter of the space")

    def after_trial(self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None) -> None:
        self.observe(self.point_of(trial.params), values[0] if values else None)
