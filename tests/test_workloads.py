"""The core serves any workload, and gives each of its classes a name of its own."""

import ast
import collections
import json
import subprocess
import sys
from pathlib import Path

import pytest
from toy import Sort, SortRunner

import tuner
from tuner.measure.benchmark import Benchmark
from tuner.measure.messages import RequestKind
from tuner.records import Status


def test_a_new_workload_gets_search_resume_finals_isolation_and_export():
    first = tuner.tune(Sort, arch="cpu", trials=5)
    study = tuner.tune(Sort, arch="cpu", sampler="grid")
    trials = study.record.trials
    assert [each.finished for each in trials[:5]] == [each.finished for each in first.record.trials]
    outcomes = collections.Counter((trial.config[1], trial.measurement.status, trial.final) for trial in trials)
    assert outcomes == {
        ("merge", Status.OK, True): 4,
        ("join", Status.WRONG, False): 4,
        ("crash", Status.FAULT, False): 4,
    }
    tuner.open_study(study.path).export("best.json")
    exported = json.loads(Path("best.json").read_text())
    assert (exported["verified"], tuple(exported["parameters"].values())) == (True, study.winner().config)


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_text()) for path in Path(tuner.__file__).parent.rglob("*.py"))
    names = collections.Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_compile_is_the_function_though_a_folder_has_its_name():
    import tuner.compile.pool

    assert not tuner.compile("memwrite_stream", "cpu")[0].error


def test_a_run_starts_its_processes_before_it_imports_anything_large():
    code = "import sys, tuner.cli; tuner.tune, tuner.replay, tuner.run; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "pydantic", "sqlalchemy", "optuna"}.intersection(loaded)


@pytest.mark.parametrize("option", [{"set": {"PIECES": 2}}, {"mb": 1}, {"space": "small"}, {"objective": "energy"}])
def test_an_option_that_only_sections_have_is_refused(option):
    with pytest.raises(tuner.InputError, match=next(iter(option))):
        tuner.tune(Sort, arch="cpu", **option)


def test_a_monitor_need_not_call_its_base_to_start():
    class Stages(tuner.Monitor):
        def __init__(self, seen):
            self.progress = seen.append

    tuner.tune(Sort, arch="cpu", trials=1, monitor=Stages(seen := []))
    assert seen


def test_a_time_that_the_checked_run_does_not_bear_out_is_checked_itself():
    class Lazy(SortRunner):
        def run(self):
            if not self.pieces:
                return
            super().run()
            self.pieces = 0

    measured = Benchmark(Lazy(None, None)).measure(RequestKind.SEARCH, (), (2, "merge"))
    assert (measured.status, measured.reason) == (
        Status.WRONG,
        "in a timed launch, after others had passed, it is not sorted",
    )
