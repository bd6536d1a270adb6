"""How unlike two shapes are: guessed from their sizes, then measured on the configs that both have tried.

A *gap* is what a change of shape adds to the squared distance between two points in the Gaussian process.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from tuner.records import Value
from tuner.search.features import Doubles, Floats

_ANY_CHANGE, _A_DOUBLING, _ANOTHER_WORD, _A_SOURCE = 0.03, 0.08, 0.4, 0.1
"""What each adds to the guess. A size that only one of the two has counts as another word."""
_WIDEST_GUESS = 2
"""Only results can show two shapes to be unrelated, or a new shape could have nothing to start from."""
_GUESS_IN_PAIRS = 3
"""The guess counts as much as this many fast configs that were tried at both shapes."""
_UNRELATED_SPEEDS = 0.3
"""The squared difference between a config's speeds at two unrelated shapes, over their mean square."""
_LEAST_CORRELATION = 0.1


class SizeMap:
    """The shapes come first, then the sources."""

    def __init__(self, shapes: Sequence[Mapping[str, Value]], sources: Sequence[Mapping[str, Value]]) -> None:
        names = list(dict.fromkeys(name for sizes in shapes for name in sizes))
        rows = [[sizes.get(name, "") for name in names] for sizes in (*shapes, *sources)]
        codes: dict[Value, int] = {}
        self._codes = np.array([[codes.setdefault(value, len(codes)) for value in row] for row in rows])
        numbers = [[math.nan if isinstance(value, str) else float(value) for value in row] for row in rows]
        self._logs = np.arcsinh(numbers) / math.log(2)
        self._is_source = np.arange(len(rows)) >= len(shapes)
        self.bulk: Doubles = np.nansum(self._logs[: len(shapes)], axis=1)
        """A guess at which shapes take longest."""

    def gaps(self, these: Sequence[int], those: Sequence[int] | slice = slice(None)) -> Doubles:
        """One row for each of `these`."""
        doublings = abs(self._logs[these, None] - self._logs[those])
        words = np.isnan(doublings) & (self._codes[these, None] != self._codes[those])
        gaps = _ANY_CHANGE + _A_DOUBLING * np.nansum(doublings, axis=2) + _ANOTHER_WORD * words.any(axis=2)
        sourced = self._is_source[these, None] | self._is_source[those]
        return np.asarray(np.minimum(gaps + _A_SOURCE * sourced, _WIDEST_GUESS))


def correlation(gaps: Doubles) -> Doubles:
    return 1 / np.sqrt(1 + gaps)


def measured_gaps(guess: Doubles, table: Doubles) -> Doubles:
    """The table has a row of speeds for each shape and a column for each config, with NaN where there is none.

    No gap is narrower than its guess: shapes that agree on one basin may differ on another, which neither has tried.
    """
    known, filled = (~np.isnan(table)).astype(float), np.nan_to_num(table)
    squares = filled**2 @ known.T
    squares += squares.T
    loss = np.maximum(squares - 2 * filled @ filled.T, 0) / _UNRELATED_SPEEDS
    loss = (loss + _GUESS_IN_PAIRS * (1 - correlation(guess))) / (squares / 2 + _GUESS_IN_PAIRS)
    gaps: Doubles = np.maximum(np.maximum(1 - loss, _LEAST_CORRELATION) ** -2 - 1, guess)
    np.fill_diagonal(gaps, 0)
    return gaps


def places(gaps: Doubles) -> Floats:
    """Coordinates for the shapes that keep their gaps from the first exactly, and from each other roughly."""
    lengths = np.sqrt(np.maximum(gaps[0], 1e-9))
    cosines = np.clip((gaps[0] + gaps[0, :, None] - gaps) / (2 * np.outer(lengths, lengths)), -1, 1)
    np.fill_diagonal(cosines, 1)
    values, vectors = np.linalg.eigh(cosines)
    directions = vectors * np.sqrt(np.maximum(values, 0))
    return np.asarray(directions * (lengths / np.linalg.norm(directions, axis=1))[:, None], np.float32)
