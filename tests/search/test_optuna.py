"""Optuna's samplers and a user's own, given as instances."""

import itertools
import math
from pathlib import Path

import optuna
import pytest
from optuna import samplers

import tuner
from tuner.search.search import Search
from tuner.space.expression import Expression
from tuner.space.product import Axis, Constraint
from tuner.space.space import Space

pytestmark = pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")

VALUES = {"BS": [64, 128, 256], "UNROLL": [1, 2, 3, 4], "KIND": ["row", "tile"]}
TIMES = {c: 1 + c[1] + c[0] / 1000 for c in itertools.product(*VALUES.values()) if c[0] * c[1] <= 512}


class Recorder(samplers.RandomSampler):
    def __init__(self, stop_at=None):
        super().__init__(seed=0)
        self.stop_at, self.told, self.shown = stop_at, [], None

    def before_trial(self, study, trial):
        if self.shown is None:
            self.shown = [(tuple(each.params.values()), each.value) for each in study.trials[:-1]]

    def after_trial(self, study, trial, state, values):
        self.told.append((trial.params, values and values[0]))
        if len(self.told) == self.stop_at:
            study.stop()


def replay(sampler, **options):
    rows = [[*VALUES, "time_ms"], *([*config, time] for config, time in TIMES.items())]
    Path("space.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return tuner.replay("space.csv", sampler=sampler, **options)


def tried(study):
    return [trial.config for trial in study.record.trials]


@pytest.mark.parametrize("gpus", [1, 8])
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("TPESampler", {}),
        ("RandomSampler", {}),
        ("NSGAIISampler", {"population_size": 4}),
        ("GridSampler", {"search_space": VALUES}),
        ("BruteForceSampler", {}),
        ("QMCSampler", {}),
        ("CmaEsSampler", {"warn_independent_sampling": False}),
    ],
)
def test_each_measures_every_valid_config_once_across_a_resume(name, settings, gpus):
    first = replay(getattr(samplers, name)(seed=0, **settings), gpus=gpus, trials=7)
    whole = replay(getattr(samplers, name)(seed=0, **settings), gpus=gpus)
    assert tried(whole)[:7] == tried(first)
    assert sorted(tried(whole)) == sorted(TIMES)


def test_it_is_told_real_names_values_and_costs():
    replay(sampler := Recorder())
    assert all(list(params) == list(VALUES) for params, _ in sampler.told)
    told = [(tuple(params.values()), cost) for params, cost in sampler.told if cost]
    assert all(cost == pytest.approx(TIMES.get(config, math.inf)) for config, cost in told)
    assert {cost == math.inf for _, cost in told} == {True, False}


def test_a_resume_shows_it_the_earlier_results():
    earlier = tried(replay("grid", study="a.db", trials=5))
    replay(sampler := Recorder(), study="a.db", trials=6)
    assert sampler.shown == [(config, pytest.approx(TIMES[config])) for config in earlier]


def test_another_instance_finds_the_study_finished():
    first, again = replay(Recorder(), trials=5), replay(sampler := Recorder(), trials=5)
    assert first.path.name == "space-replay-Recorder0.db"
    assert (again.record.progress.request, sampler.shown) == (first.record.progress.request, None)


def test_it_may_stop_the_study():
    study = replay(Recorder(stop_at=3))
    assert study.finished
    assert len(tried(study)) <= 3


def test_a_grid_is_never_left():
    grid = {"BS": [256], "UNROLL": [1, 2, 3, 4], "KIND": ["row", "tile"]}
    replay(samplers.GridSampler(grid), trials=3)
    assert sorted(tried(replay(samplers.GridSampler(grid)))) == [config for config in TIMES if config[0] == 256]


def test_one_that_suggests_only_the_forbidden_gets_its_neighbours():
    fixed = samplers.PartialFixedSampler({"BS": 256, "UNROLL": 4, "KIND": "row"}, samplers.RandomSampler())
    assert sorted(tried(replay(fixed, trials=4))) == [(64, 4, "row"), (128, 4, "row"), (256, 1, "row"), (256, 2, "row")]


def test_its_error_is_named_and_the_trials_are_kept():
    class Broken(Recorder):
        def before_trial(self, study, trial):
            if trial.number == 4:
                raise KeyError("oops")

    with pytest.raises(tuner.InputError, match=r"Broken raised KeyError\('oops'\)"):
        replay(Broken(), study="a.db")
    assert tried(tuner.open_study("a.db"))


@pytest.mark.parametrize("wrong", [samplers.TPESampler, optuna.pruners.NopPruner(), 3])
def test_other_objects_are_refused(wrong):
    with pytest.raises(tuner.InputError, match="an instance of an Optuna sampler"):
        replay(wrong)


def test_one_instance_cannot_serve_every_section():
    with pytest.raises(tuner.InputError, match="serves one space"):
        tuner.tune_all(sampler=Recorder())


def test_formulas_show_their_values_and_one_without_a_choice_is_not_asked_for():
    axes = [
        Axis("a", 4, (0, 1, 2, 4)),
        Axis("b", 1, formula=Expression("64 // a", ["a"]), follows=frozenset("a")),
        Axis("c", 2, formula=Expression("[b, 2 * b]", ["b"]), follows=frozenset("b")),
    ]
    space = Space(axes, [Constraint(Expression("a > 0", ["a"]), {1}, "a > 0")])
    search = Search(space, sampler := Recorder(), 0)
    asked = list(iter(search.ask, None))
    for config in asked:
        search.tell(config, 1.0)
    assert sorted(asked) == sorted(space.configs(space.points))
    measured = {(params["a"], 64 // params["a"], params["c"]) for params, cost in sampler.told if cost == 1}
    assert set() < measured <= set(asked)
    assert all(list(params) == ["a", "c"] for params, _ in sampler.told)


@pytest.mark.parametrize("seed", range(5))
def test_a_fixed_value_is_kept_while_it_has_untried_configs(seed):
    fixed = samplers.PartialFixedSampler({"BS": 128}, samplers.RandomSampler(seed))
    assert {config[0] for config in tried(replay(fixed, trials=8))} == {128}


def test_a_grid_that_is_all_forbidden_is_an_error():
    with pytest.raises(tuner.InputError, match="outside the space"):
        replay(samplers.GridSampler({"BS": [256], "UNROLL": [3, 4], "KIND": ["row"]}))
