"""The fault and drift policies, as functions from events to decisions."""

import random

import pytest

from tuner.executors.base import Request, Result, Task
from tuner.executors.local.decisions import Avoid, Confirm, Hold, Inspect, Invalidate, Retire, Retry, Say
from tuner.executors.local.drift import DriftPolicy
from tuner.executors.local.drift_state import PATIENCE
from tuner.executors.local.fault_policy import FaultPolicy
from tuner.executors.local.worker_handle import Contention, Loss
from tuner.measure.messages import RequestKind
from tuner.records import Measurement, Status

OK, WRONG = Measurement(Status.OK, [1.0]), Measurement(Status.WRONG, reason="differs")
JOBS = [Task(Request((number,)), None) for number in range(40)]
PROBE = Task(Request((0,), RequestKind.PROBE), None)


def only(kind, decisions):
    return [each for each in decisions if type(each) is kind]


def requests(kind, decisions):
    return [request.config[0] for each in only(kind, decisions) for request in each.requests]


def statuses(decisions):
    return [each.measurement.status for each in only(Result, decisions)]


def fault(task, *behind):
    return Loss(Status.FAULT, "fault", task, list(behind))


def test_only_the_running_job_is_blamed_for_a_fault():
    decisions = list(FaultPolicy([0]).lost(0, fault(*JOBS[:3])))
    assert only(Retry, decisions) == [Retry(JOBS[2]), Retry(JOBS[1])]
    assert [(each.request, each.measurement.status) for each in only(Result, decisions)] == [
        (Request((0,)), Status.FAULT)
    ]


def test_a_second_try_goes_to_another_gpu_while_there_is_one():
    policy, task = FaultPolicy([0, 1]), JOBS[0]
    assert list(policy.lost(0, fault(task))) == [Retry(task)]
    assert [policy.allows(task.request, gpu, [0, 1]) for gpu in (0, 1)] == [False, True]
    assert policy.allows(task.request, 0, [0])
    assert statuses(policy.lost(1, fault(task))) == [Status.FAULT]


def test_a_killed_worker_counts_against_nothing():
    policy = FaultPolicy([0])
    assert list(policy.lost(0, Loss(Status.RETRY, "killed", JOBS[0], [], killed=True))) == [Retry(JOBS[0], "killed")]
    assert not policy.strikes[0]


def test_a_failing_probe_pardons_the_accused_and_five_retire_the_gpu():
    policy = FaultPolicy([0])
    list(policy.lost(0, fault(JOBS[3])))
    rounds = [list(policy.lost(0, fault(PROBE))) for _ in range(5)]
    assert requests(Invalidate, rounds[0]) == [3]
    assert [len(only(Retire, each)) for each in rounds] == [0, 0, 0, 0, 1]


def test_three_faults_that_pass_elsewhere_retire_a_gpu():
    policy = FaultPolicy([0, 1])
    decisions = [each for task in JOBS[:3] for each in (*policy.lost(0, fault(task)), *policy.measured(1, task, OK))]
    assert statuses(decisions) == [Status.OK] * 3
    assert [each.gpu for each in only(Retire, decisions)] == [0]


@pytest.mark.parametrize("always", [True, False])
def test_a_gpu_with_wrong_answers_is_retired_but_they_are_pardoned_only_if_it_gave_no_right_one(always):
    policy, decisions = FaultPolicy([0, 1]), []
    for task in JOBS[:6]:
        if not always:
            list(policy.measured(0, JOBS[-1], OK))
        decisions += [*policy.measured(0, task, WRONG), *policy.measured(1, task, OK)]
    assert statuses(decisions) == [Status.WRONG] * 6
    assert [each.gpu for each in only(Retire, decisions)] == [0]
    assert requests(Invalidate, decisions) == (list(range(6)) if always else [])
    assert statuses(policy.measured(1, JOBS[0], OK)) == [Status.OK if always else Status.WRONG]


@pytest.mark.parametrize("chance", [0.1, 0.5, 0.9])
def test_a_race_that_was_seen_is_never_ranked(chance):
    rng = random.Random(0)
    for _ in range(50):
        policy = FaultPolicy([0, 1])
        for task in JOBS:
            gpu, answers = rng.randrange(2), rng.choices([WRONG, OK], [chance, 1 - chance], k=2)
            decisions = list(policy.measured(gpu, task, answers[0]))
            if only(Retry, decisions):
                decisions = list(policy.measured(1 - gpu, task, answers[1]))
            assert statuses(decisions) == [answers[0].status]
            assert not requests(Invalidate, decisions)


def probe(policy, gpu, time_ms, now):
    return list(policy.passed(gpu, policy.probe_for(gpu, now, draining=True, doubted=False), time_ms, now))


def settled(*paces):
    """Each GPU has passed the task of its own number, and has a pace."""
    policy = DriftPolicy(range(len(paces)))
    for gpu, pace in enumerate(paces):
        list(policy.passed(gpu, JOBS[gpu], pace, 0))
    for gpu, pace in 2 * [*enumerate(paces)]:
        probe(policy, gpu, pace, 0)
    return policy


def test_a_result_is_held_until_a_probe_confirms_it():
    policy = settled(1)
    assert only(Hold, policy.passed(0, JOBS[5], 1, 0.1)) == [Hold(Request((5,)))]
    assert policy.probe_for(0, 0.1, draining=False, doubted=False) is None
    assert requests(Confirm, probe(policy, 0, 1.02, 1)) == [5]


def test_a_host_is_not_watched():
    policy = DriftPolicy([0], watched=False)
    assert list(policy.passed(0, JOBS[0], 1, 0)) == []
    assert policy.probe_for(0, 9, draining=True, doubted=False) is None


def test_a_slow_probe_invalidates_what_is_unconfirmed_and_asks_for_the_cause():
    policy = settled(1)
    list(policy.passed(0, JOBS[5], 1, 1))
    decisions = probe(policy, 0, 1.5, 1)
    assert (requests(Invalidate, decisions), requests(Confirm, decisions)) == ([5], [])
    assert only(Inspect, decisions)
    assert not only(Inspect, probe(policy, 0, 1.5, 1.1))


def test_a_load_that_begins_before_the_first_probe_confirms_nothing():
    policy = DriftPolicy([0])
    list(policy.passed(0, JOBS[0], 1, 0))
    decisions = probe(policy, 0, 2, 0) + probe(policy, 0, 2, 0)
    assert (requests(Invalidate, decisions), requests(Confirm, decisions)) == ([0], [])
    assert only(Inspect, decisions)


def test_a_faster_probe_invalidates_what_was_confirmed_at_the_slower_pace():
    policy = settled(2)
    list(policy.passed(0, JOBS[5], 1, 1))
    assert sorted(requests(Invalidate, probe(policy, 0, 1, 1))) == [0, 5]


def test_a_lone_throttled_gpu_goes_on_at_its_new_pace():
    policy = settled(1)
    list(policy.passed(0, JOBS[5], 1, 1))
    probe(policy, 0, 2, 1)
    assert "going on at that pace" in only(Say, probe(policy, 0, 2, 1 + PATIENCE))[0].message


def test_waiting_for_another_process_never_makes_its_pace_the_usual_one():
    policy = settled(1)
    list(policy.passed(0, JOBS[5], 1, 1))
    probe(policy, 0, 2, 1)
    assert only(Avoid, policy.contended(0, Contention([], "process 7")))
    assert only(Say, policy.ready(0))
    list(policy.passed(0, JOBS[5], 2, 100))
    assert requests(Invalidate, probe(policy, 0, 2, 100)) == [5]
    assert policy.states[0].pace == 1


def test_a_passing_load_costs_what_is_unconfirmed_and_no_message():
    policy = settled(1)
    list(policy.passed(0, JOBS[5], 1, 1))
    decisions = [*policy.contended(0, Contention([JOBS[6]])), *policy.ready(0)]
    assert (requests(Invalidate, decisions), only(Retry, decisions)) == ([5], [Retry(JOBS[6])])
    assert not only(Avoid, decisions) + only(Say, decisions)


def test_a_gpu_far_slower_than_another_is_left_out_unless_that_one_is_in_use():
    policy = settled(2, 1)
    assert [state.usable for state in policy.states.values()] == [False, True]
    list(policy.contended(1, Contention([], "process 7")))
    probe(policy, 0, 2, 1)
    assert [state.usable for state in policy.states.values()] == [True, False]
