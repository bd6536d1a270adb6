"""The contract that every sampler keeps."""

import itertools

import numpy as np
import pytest

from tuner.options import SAMPLERS
from tuner.search.search import Search
from tuner.space.product import Axis
from tuner.space.space import Space

pytestmark = pytest.mark.parametrize("sampler", SAMPLERS)

CONFIGS = [
    config
    for config in itertools.product([1, 2, 3, 4, 8], [16, 32, 48], ["row", "column", "tile"], [7], [0, 1])
    if config[0] * config[1] <= 192
]


def small():
    return Space.from_configs("abcde", CONFIGS)


def cost(config):
    return None if config[0] == 3 else 1 + abs(config[0] * config[1] - 64) + config[-1] / 2


def drive(search, measure=cost, limit=1000, in_flight=1):
    asked = []
    while len(asked) < limit and (batch := list(itertools.islice(iter(search.ask, None), in_flight))):
        for config in reversed(batch):
            search.tell(config, measure(config))
        asked += batch
    return asked


@pytest.mark.parametrize("in_flight", [1, 8, 1000])
def test_every_valid_config_comes_once(sampler, in_flight):
    assert sorted(drive(Search(small(), sampler, 0), in_flight=in_flight)) == sorted(CONFIGS)


@pytest.mark.parametrize("outcome", [None, 1.0, 0.0])
def test_results_that_are_all_alike_do_no_harm(sampler, outcome):
    assert sorted(drive(Search(small(), sampler, 0), lambda _: outcome)) == sorted(CONFIGS)


def test_a_space_of_one_point(sampler):
    assert drive(Search(Space.from_configs("ab", [(1, 2)]), sampler, 0)) == [(1, 2)]


def test_a_seed_decides_the_order(sampler):
    first, again, other = (drive(Search(small(), sampler, seed), limit=40) for seed in (1, 1, 2))
    assert first == again
    assert first != other or sampler == "grid"


@pytest.mark.parametrize("count", [0, 5, 40, len(CONFIGS)])
def test_recalled_configs_are_not_asked_again(sampler, count):
    search, earlier = Search(small(), sampler, 0), [*CONFIGS[:count], (5, 16, "row", 7, 0)]
    search.recall(earlier, [cost(config) for config in earlier])
    assert sorted(drive(search)) == sorted(CONFIGS[count:])


def test_corrections_bring_no_repeats(sampler):
    search = Search(small(), sampler, 0)
    asked = drive(search, limit=30)
    for config in asked[::2]:
        search.tell(config, None if cost(config) else 0.5)
    assert sorted(asked + drive(search)) == sorted(CONFIGS)


@pytest.mark.parametrize("sizes", [[65536, 65536, 1, 3], [4] * 64], ids=["long axes", "many axes"])
def test_an_unlisted_space(sampler, sizes):
    space = Space([Axis(f"p{index}", size, tuple(range(1, size + 1))) for index, size in enumerate(sizes)])
    assert space.points is None
    asked = drive(Search(space, sampler, 0), sum, limit=24)
    assert len(set(asked)) == 24
    assert np.all(space.locate(asked)[1])
