"""One Gaussian process kernel for all the shapes, over a config's traits and a shape's place among its neighbours."""

from collections.abc import Sequence

import numpy as np

from tuner.search.failures import Failures
from tuner.search.features import Doubles, Features, Floats
from tuner.search.gaussian_process import Covariance, Posterior
from tuner.search.joint.evidence import WINDOW, Evidence
from tuner.space.product import Axis, Points

_ROUGHNESS = 3
"""Traits are expected to matter this much more than in a single search: the model must stay unsure to go on."""
_SHAPE_SHARE = 0.2
_FITTED = 112
_FIRST_STEPS = (6, 6, 6, 6)
"""Of the fit, which takes one step for each later model."""


class ShapeFeatures(Features):
    """For common points with one more column, the shape's row in `places`."""

    def __init__(self, axes: Sequence[Axis]) -> None:
        super().__init__(axes)
        self.places = np.zeros((WINDOW, WINDOW), np.float32)
        self.owners = np.append(self.owners, np.full(WINDOW, len(self.shares)))
        self.shares = np.append(_ROUGHNESS * self.shares, _SHAPE_SHARE)

    def __call__(self, points: Points) -> Floats:
        return np.hstack([super().__call__(points[:, :-1]), self.places[points[:, -1]]])


class JointModel:
    def __init__(self, axes: Sequence[Axis], rng: np.random.Generator) -> None:
        self._features, self.rng = ShapeFeatures(axes), rng
        self._kernel, self._failures = Covariance(self._features), Failures(self._features)
        self._steps = iter(_FIRST_STEPS)

    def assess(self, evidence: Evidence, pool: Points, room: int) -> tuple[Posterior, Doubles]:
        """The speeds and the risks of failure, for a pool of common points at the evidence's shape."""
        self._features.places = np.pad(evidence.places, (0, WINDOW - len(evidence.places)))
        if len(passed := self.rng.permutation(np.flatnonzero(evidence.speeds > 0))[:_FITTED]):
            self._kernel.fit(evidence.points[passed], evidence.speeds[passed], next(self._steps, 1))
        self._failures.fit(evidence.judged, np.where(evidence.passed, 1, np.inf))
        pool = np.pad(pool, ((0, 0), (0, 1)))
        return Posterior(self._kernel, evidence.points, pool, room), self._failures.risk(pool).astype(float)
