import pytest
from cluster.loopback import Cluster

from tuner.executors.base import Demand
from tuner.executors.dask.executor import DaskExecutor


@pytest.fixture
def cluster(tmp_path):
    """A scheduler with no workers yet."""
    with Cluster(tmp_path / "cluster") as running:
        yield running


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """Two workers, for the tests that leave them as they were."""
    with Cluster(tmp_path_factory.mktemp("pair")) as running:
        running.add("a", "b")
        yield running


@pytest.fixture
def hold(monkeypatch):
    """Has the search start only once a condition holds, however slowly the nodes start."""

    def until(condition):
        demand = DaskExecutor.demand
        monkeypatch.setattr(DaskExecutor, "demand", lambda *args: demand(*args) if condition() else Demand.NONE)

    return until
