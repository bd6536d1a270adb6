"""Nodes of stand-in gfx942 cards, which have locks, models and paces as the host has not."""

import os
import re

import pytest
from cluster.loopback import Listener
from standin import Machine
from standin.fixtures import wrong_figures

import tuner

pytestmark = pytest.mark.rocm
SPACE = {"BS": 64, "GS": [*range(1, 61)], "UNROLL": 1, "ROW_PER_THREAD": 1, "PADDING": 0, "NONTEMP": 0}


@pytest.fixture
def node(cluster, tmp_path, monkeypatch):
    """Adds a worker, on a machine of its own unless one is named."""

    def add(worker, machine=None, cards="0", **settings):
        with monkeypatch.context() as patch:
            Machine.install(tmp_path / (machine or worker), patch).set(**settings)
            environment = {**os.environ, "HIP_VISIBLE_DEVICES": cards}
        cluster.add(worker, env=environment)

    return add


def run(cluster, listener, **options):
    options = {"mb": 0.25, "set": SPACE, "sampler": "random", **options}
    return tuner.tune("memcpy_stream", cluster=cluster.address, monitor=listener, **options)


def test_a_second_worker_waits_for_the_gpus_and_then_takes_over(cluster, node, hold):
    node("a", "shared", cards="0,1")
    listener = Listener(
        (lambda run: "joins" in run.said, lambda: node("b", "shared", cards="0,1")),
        (lambda run: "GPU 0 is in use by process" in run.said, lambda: cluster.workers["a"].kill()),
    )
    hold(lambda: "is lost" in listener.said)
    assert run(cluster, listener, trials=12).finished
    assert listener.said.count("joins with 2 x") == 2


def test_paces_are_compared_across_nodes_and_another_model_is_refused(cluster, node, hold):
    node("slow", slow=1.04)
    node("fast")
    listener = Listener((lambda run: "joins" in run.said, lambda: node("odd", name="MI325X")))
    hold(lambda: listener.said.count("joins") == 2 and "refused" in listener.said)
    study = run(cluster, listener, arch="gfx942", set={**SPACE, "BS": [64, 128]})

    assert re.search(r"node odd .* is refused: it has .*MI325X .* the study is on", listener.said)
    slowdowns = study.record.progress.slowdowns
    assert sorted(slowdowns.values()) == pytest.approx([1, 1.04], abs=0.005)
    assert {slowdowns[trial.measurement.gpu] for trial in study.record.trials if trial.final} == {1}


def test_a_node_whose_gpus_are_in_use_does_not_hold_the_study_up(cluster, node, hold):
    node("taken", neighbour=4242, activity=99, slow=2)
    node("free")
    listener = Listener()
    hold(lambda: listener.said.count("joins") == 2)
    study = run(cluster, listener, sampler="grid", set={**SPACE, "BS": [64, 128]})

    assert re.search(r"node taken .* GPU 0 is in use by process 4242", listener.said)
    assert (study.finished, len(study.ranked), wrong_figures(study)) == (True, 120, [])
