"""The search of several shapes together, on made-up families whose optima are known."""

import collections
import csv
import itertools
import math

import numpy as np
import pytest
from support import problem

from tuner.search.joint.search import JointSearch
from tuner.search.source import place
from tuner.search.turns import Outcome, ShapeSpace
from tuner.space.product import Axis
from tuner.space.space import Space

NAMES = ["a", "b", "c", "d"]
CONFIGS = list(itertools.product(range(1, 8), repeat=4))
SPACE = Space([Axis(name, 7, tuple(range(1, 8))) for name in NAMES])
SMALL = Space.from_configs(["a", "b"], list(itertools.product(range(1, 7), repeat=2)))


def bowl(config, centre=(6, 2, 5, 3)):
    return 1 + sum((value - best) ** 2 for value, best in zip(config, centre, strict=False)) / 20


def drifting(shape, config):
    return bowl(config, (2 + shape, 2, 5, 3))


def alike(shape, config):
    return bowl(config)


def shapes(count, space=SPACE):
    return [ShapeSpace(space, {"N": 64 << shape}) for shape in range(count)]


def run(search, cost, in_flight=1, budget=None, launch_ms=lambda shape: 0.01):
    """Each shape's results, once the search has stopped by itself or has nothing left within the budget."""
    results, flying, rng = collections.defaultdict(dict), [], np.random.default_rng(0)

    def has_room(shape):
        return len(results[shape]) < (budget or math.inf)

    while flying or budget or not search.converged():
        while len(flying) < in_flight and (asked := search.ask(False, has_room)):
            assert asked[1] not in results[asked[0]]
            results[asked[0]][asked[1]] = cost(*asked)
            flying.append(asked)
        if not flying:
            assert budget
            break
        shape, config = flying.pop(rng.integers(len(flying)))
        search.tell(shape, config, Outcome(results[shape][config], launch_ms(shape)))
    return [results[shape] for shape in sorted(results)]


def bests(results):
    return [min(filter(None, each.values())) for each in results]


def trials(results):
    return sum(map(len, results))


def recall(search, results):
    for shape, each in enumerate(results):
        search.recall(shape, list(each), [Outcome(cost, 0.01) for cost in each.values()])


@pytest.fixture(scope="module")
def finished():
    return run(JointSearch(shapes(5), 0), drifting)


def test_each_shape_finds_its_own_optimum_with_few_variants(finished):
    assert bests(finished) == [1] * 5
    assert len(set().union(*finished)) < 300  # One search alone goes on for 224 trials after its last gain.


def test_results_may_come_late_and_out_of_order():
    assert bests(run(JointSearch(shapes(5), 0), drifting, in_flight=24)) == [1] * 5


def test_a_seed_decides_the_trials():
    first, same, other = (run(JointSearch(shapes(2), seed), drifting, 4, budget=30) for seed in (1, 1, 2))
    assert [*map(list, first)] == [*map(list, same)] != [*map(list, other)]


def test_opposite_shapes_whose_sizes_are_words_do_not_mislead_each_other():
    centres = [(1, 1, 7, 7), (7, 7, 1, 1), (4, 1, 4, 1)]
    search = JointSearch([ShapeSpace(SPACE, {"layout": word}) for word in ("nn", "nt", "tn")], 0)
    assert bests(run(search, lambda shape, config: bowl(config, centres[shape]), 4)) == [1] * 3


def test_many_like_shapes_take_few_trials_each():
    many = [ShapeSpace(SPACE, {"M": m, "N": n}) for m in range(100, 900, 100) for n in range(100, 600, 100)]
    results = run(JointSearch(many, 0), alike, 8)
    assert bests(results) == [1] * 40
    assert trials(results) < 40 * 25


def test_a_shape_with_slow_launches_gets_fewer_trials_and_still_its_optimum():
    cheap, dear = run(JointSearch(shapes(2), 0), drifting, launch_ms=lambda shape: [0.01, 100][shape])
    assert bests([cheap, dear]) == [1, 1]
    assert 2 * len(dear) < len(cheap)


def test_a_heavier_shape_gets_more_trials():
    def counts(*weights):
        weighted = [ShapeSpace(SPACE, {"N": 64 << shape}, weight) for shape, weight in enumerate(weights)]
        return [*map(len, run(JointSearch(weighted, 0), drifting))]

    first, second = counts(20, 1), counts(1, 20)
    assert first[0] > second[0]
    assert first[1] < second[1]


@pytest.mark.parametrize("in_flight", [1, 16])
@pytest.mark.parametrize(("budget", "expected"), [(1, 1), (5, 5), (30, 30), (100, 36)])
def test_a_budget_is_spent_to_its_end_or_that_of_the_space(budget, expected, in_flight):
    results = run(JointSearch(shapes(3, SMALL), 0), drifting, in_flight, budget)
    assert [*map(len, results)] == [expected] * 3


def test_spaces_may_differ_in_their_values_and_be_tiny():
    configs = [[(1, "x")], [(1, "x"), (2, "y")], [(a, b) for a in range(2, 40) for b in "yz"]]
    spaces = [ShapeSpace(Space.from_configs(["a", "b"], each), {"N": len(each)}) for each in configs]
    results = run(JointSearch(spaces, 0), lambda shape, config: bowl(config[:1], [9]) + (config[1] == "y"))
    assert all(set(found) <= set(each) for found, each in zip(results, configs, strict=True))
    assert bests(results) == [bowl([1], [9]), bowl([1], [9]), 1]


def test_spaces_with_formulas_may_be_too_large_to_list():
    values = {"GS": "[BS // 64, MB * BS // 64, MB * BS]", "BS": list(range(64, 1025, 64))}
    wide = [Axis(name, 1000, tuple(range(1, 1001))) for name in NAMES]
    for spaces in (
        [problem("memcpy_stream", set=values | {"MB": size}).space for size in (2, 64)],
        [Space(wide), Space([Axis("a", 500, tuple(range(2, 1001, 2))), *wide[1:]])],
    ):
        search = JointSearch([ShapeSpace(space, {"N": at + 1}) for at, space in enumerate(spaces)], 0)
        results = run(search, lambda shape, config: 1 + math.log(sum(config)), 4, budget=40)
        assert [space.locate(list(each))[1].sum() for space, each in zip(spaces, results, strict=True)] == [40, 40]
    assert spaces[0].points is None


def test_a_shape_where_little_passes_is_searched_until_something_does():
    def cost(shape, config):
        return bowl(config) if shape == 0 or config[:2] == (1, 7) else None

    assert bests(run(JointSearch(shapes(2), 0), cost, 4)) == [1, bowl((1, 7, 5, 3))]


@pytest.mark.parametrize("passing", [0, 1])
def test_a_shape_where_nothing_passes_is_given_up_at_the_usual_limit(passing):
    search = JointSearch(shapes(2), 0, patience=0.1)
    results = run(search, lambda shape, config: bowl(config) if shape < passing else None)
    assert len(results[1]) == math.ceil(4 * 0.1 * 20 * math.log2(len(CONFIGS) + 1))


@pytest.mark.parametrize("shared", [True, False])
def test_while_compiling_only_variants_that_have_run_are_offered(shared):
    spaces = [ShapeSpace(SPACE, {"N": 64 << shape}, builds=None if shared else shape) for shape in range(3)]
    search, ran, fillers = JointSearch(spaces, 0), set(), 0
    for _ in range(150):
        if filler := search.ask(True, lambda shape: True):
            assert filler[1] in ran
            fillers += 1
        shape, config = filler or search.ask(False, lambda shape: True)
        search.tell(shape, config, Outcome(drifting(shape, config)))
        ran.add(config)
    assert fillers > 10 if shared else not fillers


def test_a_finished_search_with_one_more_shape_spends_little_on_the_others(finished):
    search = JointSearch(shapes(6), 0)
    recall(search, finished)
    assert not search.converged()
    more = collections.defaultdict(dict)
    run(search, lambda shape, config: more[shape].setdefault(config, drifting(shape, config)))
    assert min(more.pop(5).values()) == 1
    assert not any(more[shape].keys() & finished[shape].keys() for shape in more)
    assert trials(more.values()) < trials(finished) / 10


def test_a_corrected_result_leads_the_search_no_further():
    search = JointSearch(shapes(2), 0)
    shape, config = search.ask(False, lambda shape: True)
    search.tell(shape, config, Outcome(0.001))
    search.tell(shape, config, Outcome(None))
    assert bests(run(search, drifting)) == [1, 1]


def source(cost, names=NAMES):
    configs = [config[: len(names)] for config in SPACE.configs(SPACE.sample(np.random.default_rng(0), 800))]
    return place(SPACE, names, configs, [cost(config) for config in configs])


@pytest.mark.parametrize(("sizes", "names"), [({}, NAMES), ({"N": 64}, NAMES), ({"rows": "many"}, NAMES[:3])])
def test_a_like_source_leads_to_good_configs_sooner(sizes, names):
    like = (sizes, source(lambda config: 1000 * bowl(config), names))
    warm, cold = (run(JointSearch(shapes(2), 0, sources=each), alike, budget=10) for each in ([like], []))
    assert sum(bests(warm)) < sum(bests(cold))


@pytest.mark.parametrize("cost", [lambda config: 1 / bowl(config), lambda config: bowl(config, (1, 7, 1, 7))])
def test_a_misleading_source_stops_mattering(cost):
    sources = [(shape.sizes, source(cost)) for shape in shapes(3)]
    misled, cold = (run(JointSearch(shapes(3), 0, sources=each), alike, 4) for each in (sources, []))
    assert bests(misled) == [1] * 3
    assert trials(misled) < 1.5 * trials(cold)


def test_an_optimum_is_found_beside_a_cliff_of_failures():
    def cost(shape, config):
        return None if config[0] * config[2] > 30 - 6 * shape else bowl(config, (6 - shape, 2, 6, 3))

    optima = [min(filter(None, (cost(shape, config) for config in CONFIGS))) for shape in range(3)]
    assert bests(run(JointSearch(shapes(3), 0), cost, 8)) == optima


def test_an_abandoned_shape_holds_nothing_up():
    search = JointSearch(shapes(2), 0)
    shape, _ = search.ask(False, lambda shape: True)
    search.abandon(shape)
    assert bests(run(search, alike)) == [1]


def test_sizes_may_be_any_distance_apart():
    far = [ShapeSpace(SPACE, dict.fromkeys("MNK", size)) for size in (0, 2**40)]
    assert bests(run(JointSearch(far, 0), drifting, 4)) == [1, 1]


@pytest.mark.shared
def test_it_leaves_the_wrong_basin_of_a_recorded_space(shared):
    """The runner-up basin is 19% slower, and like shapes all agree on it."""
    names, *rows = csv.reader((shared / "spaces" / "convolution_a4000.csv").read_text().splitlines())
    times = {tuple(map(int, row[:-1])): float(row[-1]) if row[-1] else None for row in rows}
    space, optimum = Space.from_configs(names[:-1], list(times)), min(filter(None, times.values()))
    searches = (JointSearch(shapes(8, space), seed) for seed in range(10))
    found = [max(bests(run(each, lambda _, config: times[config], 8))) for each in searches]
    assert sum(each < 1.01 * optimum for each in found) >= 8
