"""How the executor shares requests out, with nodes that are only played."""

import pickle
from types import SimpleNamespace

from tuner.backends import replay
from tuner.executors.base import Demand, Request, Result
from tuner.executors.dask.executor import DaskExecutor
from tuner.executors.dask.messages import Load, NodeOffer, Report
from tuner.executors.dask.node_handle import NodeHandle
from tuner.records import Measurement, Status


class PlayedMembership:
    def __init__(self, count):
        self.working, self.sent, self._news = [], {}, []
        for _ in range(count):
            self.join()

    def join(self):
        sent = []
        node = NodeHandle("node", lambda payload: sent.extend(pickle.loads(payload)))
        node.offer, self.sent[node] = NodeOffer(replay.device(), 2), sent
        self.working.append(node)
        self.report(node)
        return node

    def report(self, node, *results, busy=True):
        node.take(report := Report(Load(len(self.sent[node]), busy, Demand.ANY, Demand.ANY), results, {}))
        self._news.append((node, report))

    def lose(self, node):
        self.working.remove(node)
        self._news.append((node, None))

    def recruit(self):
        pass

    def poll(self, timeout):
        news, self._news = self._news, []
        return news


def executor_of(membership, *configs):
    """A config's first value is its variant."""
    executor = DaskExecutor(membership).start(SimpleNamespace(variant=lambda config: config[0]))
    for config in configs:
        executor.submit(Request(config))
    executor.poll(1)
    return executor


def test_a_variant_goes_to_the_node_that_compiled_it():
    executor_of(membership := PlayedMembership(2), *[(variant, size) for variant in "xy" for size in range(4)])
    assert sorted("".join(request.config[0] for request in sent) for sent in membership.sent.values()) == [
        "xxxx",
        "yyyy",
    ]


def test_one_variant_does_not_leave_the_other_nodes_idle():
    executor_of(membership := PlayedMembership(2), *[("x", size) for size in range(50)])
    assert all(membership.sent.values())


def test_a_withdrawn_result_is_measured_elsewhere_if_its_node_is_lost():
    executor = executor_of(membership := PlayedMembership(1), ("x", 1), ("x", 2), ("x", 3))
    first, passed = membership.working[0], Measurement(Status.OK, [1.0])
    kept, withdrawn, unanswered = membership.sent[first]
    membership.report(
        first, Result(kept, passed), Result(withdrawn, passed), Result(withdrawn, Measurement(Status.RETRY))
    )
    membership.lose(first)
    assert len(executor.poll(1)) == 3
    assert executor.busy
    second = membership.join()
    executor.poll(1), executor.poll(1)
    assert set(membership.sent[second]) == {withdrawn, unanswered}


def test_an_order_that_keeps_going_down_with_its_node_is_left_for_a_later_run():
    executor, results, losses = executor_of(membership := PlayedMembership(1), ("x", 1)), [], 0
    while not results and losses < 10:
        membership.lose(membership.working[0])
        membership.join()
        results, losses = executor.poll(1), losses + 1
    assert [(each.request.config, each.measurement.status) for each in results] == [(("x", 1), Status.RETRY)]
    assert losses == 4
