"""A short run of proposals at one shape, each the candidate that promises most for the time that it would take."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from tuner.search.features import Doubles
from tuner.search.history import VOTERS, Consensus
from tuner.search.joint.agenda import Prices
from tuner.search.joint.evidence import Evidence
from tuner.search.joint.model import JointModel
from tuner.search.joint.shape import ShapeState, speeds
from tuner.search.sampler import Point
from tuner.space.product import Points

_POOL = 1024
_LONGEST = 8
_SLOWEST = 0.1
"""The least speed that a candidate is priced at."""

_TAIL, _KNOWN_TAIL = 1.6, 2.0
"""A gain's expectation falls by this power of e for each deviation that it needs. That is slower than under a normal
distribution, since kernels are full of surprises, above all in configs that no like shape has tried."""
_WARINESS = 3
"""It falls by this power of e for each unit of the risk of failure."""
_ADJACENT_GAIN = 0.016
"""The least that is expected of an unknown config one step from the best. A model in a wrong basin sees none there."""
_RIVAL_GAIN = 0.02
"""The same for the best configs of the nearest shapes. Among a bad source's leaders, nothing else shows them up."""
_SECOND_CHANCE = 0.002
"""What is added for a compiled config that only unlike shapes have tried. A tile too large for them may suit this."""
_UNKNOWN = 0.9
"""The least novelty of a config that counts as never tried."""
_USUAL_COMPANY = 3
"""A new variant's gain is also that of the like shapes. With so many in all, it counts once."""

_TRUSTED, _MOST_TRUSTED = 0.115, 800
"""The model is trusted once it knows so many configs for each cubed bit of the space's size."""
_LONELY = 0.7
"""A shape that is like no other needs this much more."""
_HEARSAY = 0.4
"""The most of that which sources can supply."""
_DOUBT = 6
"""Until the model is trusted, an unknown config's gain is raised by this power of the shortage."""
_UNTESTED = 0.5
"""With less than this share of them, the best unknown config is as good as an adjacent one, however sure the model."""
_MOST_HOPED = 0.3
"""Doubt raises no gain beyond this, or a search with a budget would explore and never collect."""


@dataclass
class Builds:
    """The variants of the shapes that share them."""

    asked: set[int] = field(default_factory=set)
    run: set[int] = field(default_factory=set)


def _pool(shape: ShapeState, evidence: Evidence) -> Points:
    """What other shapes have tried, the surroundings of the leaders, and fresh points from anywhere."""
    ranked, candidates = shape.from_common(evidence.leaders[: _POOL // 4]), shape.candidates
    near = [shape.from_common(evidence.rivals), ranked, shape.hopefuls]
    if shape.leader is not None:
        near.append(candidates.neighbours(shape.from_common(shape.leader[None]), _POOL // 4))
    if len(ranked):
        near += [
            candidates.siblings(ranked[:64], _POOL // 8),
            candidates.neighbours(ranked[:8], _POOL // 3),
            candidates.mutants(ranked[:24], _POOL // 3),
        ]
    return candidates.untried(np.concatenate([*near, candidates.scattered(_POOL * 3 // 4, _LONGEST // 2)]))[:_POOL]


def _needed(shape: ShapeState, evidence: Evidence) -> float:
    loneliness = (1 - max(evidence.neighbours.values(), default=0)) ** 3
    return min(_TRUSTED * math.log2(shape.size + 1) ** 3 * (1 + _LONELY * loneliness), _MOST_TRUSTED)


class Visit:
    def __init__(
        self, shape: ShapeState, builds: Builds, prices: Prices, model: JointModel, evidence: Evidence
    ) -> None:
        self._shape, self._builds, self._prices, self._rng = shape, builds, prices, model.rng
        self._pool = _pool(shape, evidence)
        self._common = shape.to_common(self._pool)
        self._variants = shape.variants(self._pool)
        self._new = ~self._among(builds.asked)
        self._open = np.ones(len(self._pool), bool)
        self._speeds, self._own = evidence.speeds, evidence.own
        self._posterior, self._risks = model.assess(evidence, self._common, _LONGEST)

        keys = shape.common.keys(self._common)
        self._novelty = 1 - evidence.credit(keys)
        self._rivals = np.isin(keys, shape.common.keys(evidence.rivals))
        self._needed = _needed(shape, evidence)
        self._known = 1 + evidence.credits.sum() + min(evidence.hearsay, _HEARSAY * self._needed)
        self._reach = (1 + sum(evidence.neighbours.values())) / _USUAL_COMPANY
        self._consensus = Consensus(evidence.leaders, self._common) if len(evidence.leaders) >= VOTERS else None
        self.taken = 0
        self.news = True
        """Whether the shape has results that the model has not learnt."""
        self._assess()
        shape.hopefuls = self._pool[np.argsort(-self._rates)[: _POOL // 8]]

    @property
    def over(self) -> bool:
        return self._posterior.full

    def rate(self, compiling: bool) -> float:
        """The best expected gain in speed for a millisecond, or 0 if there is no candidate."""
        return float(self._allowed(compiling).max(initial=0))

    def take(self, compiling: bool) -> Point:
        """The best candidate, which must become the next row of the shape's history."""
        candidate = self._choose(self._allowed(compiling))
        self.taken += 1
        self._known += self._novelty[candidate]
        self._open[candidate] = False
        self._new &= self._variants != self._variants[candidate]
        self._posterior.add(candidate)
        self._speeds, self._own = np.append(self._speeds, np.nan), np.append(self._own, len(self._shape.history))
        self._assess()
        return tuple(self._pool[candidate].tolist())

    def _choose(self, rates: Doubles) -> int:
        """Half of the unknown configs are challengers, which give up a value that the leaders share."""
        unknown = (self._novelty > _UNKNOWN) & (rates > 0)
        if self._consensus and unknown[rates.argmax()] and self._rng.random() < 0.5:
            challengers = unknown & self._consensus.dissenters(self._common, self._rng)
            rates = rates * challengers if challengers.any() else rates
        return int(rates.argmax())

    def _allowed(self, compiling: bool) -> Doubles:
        if self.news:
            self._assess()
        return np.asarray(self._rates * (self._open & self._among(self._builds.run) if compiling else self._open))

    def _among(self, variants: set[int]) -> NDArray[np.bool_]:
        return np.fromiter(map(variants.__contains__, self._variants.tolist()), bool, len(self._variants))

    def _learn(self) -> None:
        """A failure says nothing about speed, unless there is nothing else to go by."""
        shape, own = self._shape, self._own >= 0
        self._speeds[own] = speeds(shape.history.costs)[self._own[own]]
        passed = self._speeds > 0
        self._posterior.learn(np.where(passed, self._speeds, np.nan) if passed.any() else self._speeds)
        adjacent = shape.common.adjacent(self._common, shape.leader)
        self._least_gains = _ADJACENT_GAIN * adjacent * self._novelty * np.exp(-self._risks)
        self._least_gains += _RIVAL_GAIN * self._rivals
        self.news = False

    def _assess(self) -> None:
        if self.news:
            self._learn()
        mean, deviation = (each.astype(float) for each in self._posterior.predict())
        scale = deviation / (_KNOWN_TAIL + (_TAIL - _KNOWN_TAIL) * self._novelty)
        gains = scale * np.logaddexp(0, np.maximum((mean - 1) / scale, -200)) * np.exp(-_WARINESS * self._risks)
        gains *= self._doubt(gains) ** self._novelty
        second_chance = _SECOND_CHANCE * self._novelty**3 * np.clip(mean, 0, 1) ** 2
        gains = np.where(self._new, gains * self._reach, gains + second_chance)
        prices = self._prices.of(self._shape.launch_ms / np.clip(mean, _SLOWEST, 1), self._new)
        self._rates = np.maximum(gains, self._least_gains) / prices

    def _doubt(self, gains: Doubles) -> float:
        """What an unknown config's gain is multiplied by."""
        if not (top := gains.max(initial=0, where=self._open & (self._novelty == 1))):
            return 1
        least = _ADJACENT_GAIN if self._known < _UNTESTED * self._needed else 0
        return float(max(np.clip((self._needed / self._known) ** _DOUBT, least / top, _MOST_HOPED / top), 1))
