"""What the policies of a cluster decide. They are given nodes that they cannot change."""

from dataclasses import dataclass, replace

import pytest

from tuner.backends import replay
from tuner.errors import InputError, TuneError
from tuner.executors.base import Demand, Request, Result
from tuner.executors.dask.calibration import Calibration
from tuner.executors.dask.links import Census, HangUp
from tuner.executors.dask.membership import Admit, Drop, Membership
from tuner.executors.dask.messages import Load, NodeOffer, Report
from tuner.executors.local.decisions import Say
from tuner.records import Measurement, Status

OFFER, ODD = NodeOffer(replay.device(), 1, "cc 1"), NodeOffer(replay.device(), 1, "cc 2")
IDLE = Load(0, False, Demand.ANY, Demand.ANY)


@dataclass(frozen=True)
class Node:
    name: str = "a"
    offer: NodeOffer | None = OFFER
    load: Load | None = None
    started: bool = False
    heard_at: float = 0
    gpus: int = 1


@pytest.fixture
def membership():
    return Membership("there")


def test_the_kind_with_most_gpus_is_admitted_and_the_others_are_refused(membership):
    assert not list(membership.heard(Node(offer=None), OFFER))
    assert membership.elect([OFFER, ODD, OFFER]) == OFFER
    admitted, refused = membership.recruit([Node(), Node("odd", ODD), Node("late", None)])
    assert admitted == Admit(Node(), OFFER.device)
    assert (refused.node.name, refused.hang_up) == ("odd", HangUp.FOR_GOOD)
    assert list(membership.heard(late := Node("late", None), OFFER)) == [Admit(late, OFFER.device)]


def test_a_node_that_waits_for_its_gpus_may_be_silent(membership):
    nodes = [working := Node(load=IDLE), Node("waiting"), preparing := Node("preparing", None)]
    assert not list(membership.counted(Census([], taken_at=29), nodes))
    assert list(membership.counted(Census([], taken_at=31), nodes)) == [
        Drop(working, HangUp.FOR_NOW, "is lost: it has been silent for 30 s")
    ]
    assert [drop.node for drop in membership.counted(Census([], taken_at=601), nodes)] == [working, preparing]


def test_a_scheduler_must_answer_at_first_and_is_waited_for_later(membership):
    with pytest.raises(TuneError, match="cannot reach"):
        list(membership.counted(Census([], "refused"), []))
    assert list(membership.counted(Census([]), [])) == [Say("waiting for a node to join there")]
    assert [len(list(membership.counted(Census([], "refused"), []))) for _ in range(2)] == [1, 0]


def test_the_run_ends_if_every_node_is_refused_but_not_if_one_was_lost(membership):
    list(membership.heard(Node(), InputError("too few GPUs")))
    with pytest.raises(InputError, match="no node of there can be used: too few GPUs"):
        list(membership.counted(Census([]), []))
    list(membership.heard(Node(), None))
    assert list(membership.counted(Census([]), [])) == [Say("waiting for a node to join there")]


def test_bad_input_on_a_started_node_ends_the_run(membership):
    with pytest.raises(InputError, match="on node a: bad reference"):
        list(membership.heard(Node(started=True), InputError("bad reference")))


def test_each_node_is_asked_for_the_same_configuration_and_again_only_if_it_was_blocked():
    def report(node, request, time_ms):
        result = Result(request, Measurement(Status.OK, [time_ms], gpu=node.name))
        calibration.take(node, Report(IDLE, [result], {node.name: 1}))

    calibration, nodes = Calibration(), [Node("a"), Node("b"), Node("c")]
    report(nodes[0], Request((1,)), 2.0)
    assert not list(calibration.due(nodes))
    report(nodes[1], Request((2,)), 1.0)
    asked = dict(calibration.due(nodes))
    report(nodes[2], Request((3,)), 0.5)
    asked |= dict(calibration.due(nodes))
    assert [asked[node].config for node in nodes] == [(2,)] * 3
    assert not list(calibration.due(nodes))

    calibration.take(nodes[1], Report(replace(IDLE, blocked=True), [], {"b": 1}))
    assert list(calibration.due(nodes)) == [(nodes[1], asked[nodes[1]])]

    for node, time_ms in zip(nodes, (1.0, 2.0, 4.0), strict=True):
        report(node, asked[node], time_ms)
    assert calibration.slowdowns == {"a": 1, "b": 2, "c": 4}
    calibration.forget(nodes[0])
    assert calibration.slowdowns == {"a": 0.5, "b": 1, "c": 2}
