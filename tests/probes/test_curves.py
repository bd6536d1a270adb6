"""A sweep's values, its cliffs and its plots."""

from pathlib import Path

import numpy as np
import pytest

from tuner.errors import InputError
from tuner.report.cliffs import Curve, Point, find_cliffs
from tuner.report.plot import draw_picture, draw_text
from tuner.space.steps import parse_steps


def curve(places, figures, error=0.0):
    return Curve("a $title", "MB", "GB/s", [Point(*pair, error) for pair in zip(places, figures, strict=True)])


def edges(found):
    return [(cliff.before.at, cliff.after.at) for cliff in find_cliffs(found)]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("MB=1:10:3", [1, 4, 7, 10]),
        (" MB = 1 : 10 : X2 ", [1, 2, 4, 8]),
        ("MB=0.1:0.3:0.1", [0.1, 0.2, 0.3]),
        ("MB=0.25:1:x2", [0.25, 0.5, 1]),
        ("MB=1:4:x1.5", [1, 2, 3]),
        ("MB=0.5:1:x1.2", [0.5, 0.6, 0.72, 0.864]),
        ("MB=64,1:4:x2,2,", [1, 2, 4, 64]),
        ("MB=wt,cs", ["wt", "cs"]),
    ],
)
def test_steps(text, values):
    assert parse_steps(text) == ("MB", values)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("MB", "takes the form"),
        ("=1:2:1", "takes the form"),
        ("MB=1:2", "three parts"),
        ("MB=1:2:", "not a number"),
        ("MB=1GB:2GB:1", "not a number"),
        ("MB=1:inf:1", "not a number"),
        ("MB=4:1:1", "above HI"),
        ("MB=1:4:0", "above zero"),
        ("MB=0:4:x2", "above zero"),
        ("MB=1:4:x1", "above 1"),
        ("MB=1:1e15:1", "at most 1,000"),
        ("MB=1:2:x1.0000000001", "at most 1,000"),
        ("P=a;b", "not a number, a name or a type"),
    ],
)
def test_bad_steps(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_steps(text)


def test_each_level_of_a_staircase_ends_in_one_cliff():
    stairs = curve([2**n for n in range(10)], [900, 905, 890, 500, 200, 198, 201, 195, 100, 99])
    assert edges(stairs) == [(4, 16), (128, 256)]
    assert find_cliffs(stairs)[0].describe(stairs) == "between MB = 4 and 16, GB/s falls 78%, from 890 to 200"


def test_a_fine_sweep_finds_the_same_cliff():
    places = list(range(100, 160))
    assert edges(curve(places, np.interp(places, [120, 140], [200, 100]))) == [(120, 140)]


def test_a_notch_is_a_fall_and_a_rise():
    assert [round(cliff.ratio, 1) for cliff in find_cliffs(curve(range(5), [10, 10, 5, 10, 10]))] == [0.5, 2]


def test_noise_and_gentle_slopes_are_not_cliffs():
    places = [2**n for n in range(20)]
    assert not edges(curve(places, [100 * 0.95**n for n in range(20)]))
    assert not edges(curve(places, np.random.default_rng(0).normal(100, 2, 20)))
    assert not edges(curve([1, 2], [100, 70], error=0.2))
    assert not edges(curve(["wb", "cs"], [100, 10]))


def test_the_text_plot_puts_points_in_their_places():
    lines = draw_text(curve([1, 10, 100], [1000, 100, 10])).splitlines()
    rows = [line.split("|") for line in lines if "*" in line]
    assert [(label.strip(), row.index("*")) for label, row in rows] == [("1,000", 0), ("100", 32), ("10", 63)]
    assert lines[-1].split() == ["1", "MB", "(log)", "100"]


@pytest.mark.parametrize(
    ("name", "places", "mark"),
    [("a.PNG", [1, 2, 64], b"\x89PNG"), ("b/a.svg", [0, 1, 2], b"<svg"), ("a.pdf", ["wb", "cs", "wt"], b"%PDF")],
)
def test_pictures(name, places, mark):
    draw_picture(curve(places, [100, 99, 3]), Path(name))
    assert mark in Path(name).read_bytes()[:300]
