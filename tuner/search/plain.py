"""The samplers that learn nothing: every point in order, or in a random order."""

from collections.abc import Iterable, Iterator

from tuner.search.sampler import Point, SpaceSampler
from tuner.space.product import Points
from tuner.space.space import Space

_BATCH = 1024


def _rows(chunks: Iterable[Points]) -> Iterator[Point]:
    for chunk in chunks:
        for start in range(0, len(chunk), _BATCH):
            yield from map(tuple, chunk[start : start + _BATCH].tolist())


class GridSampler(SpaceSampler):
    def __init__(self, space: Space, seed: int) -> None:
        super().__init__(space, seed)
        self._points = _rows(self.order())

    def order(self) -> Iterator[Points]:
        return self.space.chunks()

    def propose(self, compiling: bool) -> Point | None:
        return next((point for point in self._points if point not in self.taken), None)


class RandomSampler(GridSampler):
    def order(self) -> Iterator[Points]:
        if self.space.points is not None:
            yield self.rng.permutation(self.space.points)
            return
        while True:
            batch = self.space.sample(self.rng, _BATCH)
            if self.taken.issuperset(_rows([batch])):
                return
            yield batch
