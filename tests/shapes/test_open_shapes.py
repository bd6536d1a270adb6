"""A worker holds only as many shapes as fit."""

import dataclasses
from types import SimpleNamespace

import pytest
import support as s

from tuner.backends import cpu
from tuner.backends.base import DeviceError
from tuner.measure.benchmark import Benchmarked
from tuner.measure.harness import Harness
from tuner.measure.loan import Loan
from tuner.measure.messages import OPENED, OPENING
from tuner.measure.open_shapes import OpenShapes
from tuner.records import Status


class Shelf:
    """Has the memory for so many shapes."""

    def __init__(self, capacity):
        self.capacity, self.held, self.sent = capacity, set(), []

    def setup(self, shape):
        def open(device, info):
            if len(self.held) >= self.capacity:
                raise DeviceError("out of memory", Status.RETRY)
            self.held.add(shape)
            return SimpleNamespace(measure=lambda *_: shape, close=lambda: self.held.remove(shape))

        return SimpleNamespace(open=open, footprint=100)

    def worker(self, memory):
        info = dataclasses.replace(s.MI300X, memory=memory)
        return OpenShapes([*map(self.setup, range(4))], None, info, self.sent.append)


def test_the_longest_unused_shape_makes_room():
    worker = (shelf := Shelf(4)).worker(memory=2000)
    assert [worker.measure(shape, None, (), None) for shape in (0, 1, 0, 2)] == [0, 1, 0, 2]
    assert shelf.held == {0, 2}
    assert shelf.sent == [OPENING, OPENED] * 3


def test_when_memory_runs_out_sooner_the_other_shapes_go():
    worker = (shelf := Shelf(1)).worker(memory=10**6)
    assert [worker.measure(shape, None, (), None) for shape in (0, 1, 0)] == [0, 1, 0]
    assert shelf.held == {0}
    with pytest.raises(DeviceError, match="out of memory"):
        Shelf(0).worker(memory=10**6).measure(0, None, (), None)


def test_a_closed_shape_gives_all_its_memory_back():
    def runner(device, info):
        device.free(device.allocate(64))
        device.allocate(128)
        return SimpleNamespace(timer=None, has_check=False)

    benchmark = Benchmarked(runner).open(host := cpu.open_device(0), None)
    assert len(host._memory) == 1
    benchmark.close()
    assert not host._memory


def test_shapes_share_one_flush_buffer_which_outlasts_them():
    def address_in(loan):
        harness = Harness.__new__(Harness)
        harness.device, harness.run = loan, lambda *_: None
        return harness.flush_buffer(4096)

    first, second = Loan(host := cpu.open_device(0)), Loan(host)
    address = address_in(first)
    first.close()
    assert [*host._memory] == [address] == [address_in(second)]
