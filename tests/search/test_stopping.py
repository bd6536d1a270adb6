import math

import pytest

from tuner.search.stopping import Patience
from tuner.space.product import Axis
from tuner.space.space import Space


def cube(axes):
    return Space([Axis(f"p{index}", 10, tuple(range(10))) for index in range(axes)])


@pytest.fixture
def patience():
    patience = Patience(cube(3))
    patience.record(1.0)
    return patience


def test_it_runs_out_without_progress(patience):
    patience.record(2.0, patience.limit - 1)
    assert not patience.spent
    patience.record(math.inf, 1.5)
    assert patience.spent


def test_small_gains_are_progress_only_together(patience):
    patience.record(0.9985, patience.limit)
    assert patience.spent
    patience.record(0.997)
    assert not patience.spent


def test_a_corrected_fluke_hides_no_progress(patience):
    patience.revise(1.5)
    patience.record(1.2, patience.limit)
    assert not patience.spent


def test_an_extension_gives_back_a_share(patience):
    patience.record(2.0, 10 * patience.limit)
    patience.extend(0.5)
    assert not patience.spent
    patience.record(2.0, 0.51 * patience.limit)
    assert patience.spent


def test_it_waits_longer_for_a_first_success_but_not_for_ever():
    patience = Patience(cube(3))
    patience.record(math.inf, 2 * patience.limit)
    assert not patience.spent
    patience.record(math.inf, 3 * patience.limit)
    assert patience.spent


def test_larger_spaces_get_longer_up_to_a_bound():
    small, large, huge, vast = (Patience(cube(axes)).limit for axes in (2, 4, 20, 60))
    assert small < large < huge == vast
