"""A workload that knows nothing of kernels: sorting a list in pieces, with one way that is wrong and one that dies."""

import heapq
import itertools
import os
import random

from tuner.measure.benchmark import Benchmarked, Runner
from tuner.records import Header, Metric
from tuner.space.space import Space
from tuner.workloads.base import Workload

NAMES = ["PIECES", "WAY"]


class SortRunner(Runner):
    numbers = random.Random(0).sample(range(10**6), 2000)

    def prepare(self, payload):
        self.pieces, self.way = payload

    def reset(self, turn):
        self.result = None

    def run(self):
        if self.way == "crash":
            os.abort()
        pieces = [sorted(self.numbers[start :: self.pieces]) for start in range(self.pieces)]
        self.result = list(heapq.merge(*pieces) if self.way == "merge" else itertools.chain(*pieces))

    def check(self, thorough):
        return "" if self.result == sorted(self.numbers) else "it is not sorted"


class Sort(Workload):
    space = Space.from_configs(NAMES, list(itertools.product([2, 4, 16, 64], ["merge", "join", "crash"])))

    def __init__(self, device):
        self.device = device

    def header(self, compiler):
        return Header("1" * 64, "sort", NAMES, NAMES, Metric.TIME, self.device, check="sorted()")

    def setup(self, products):
        return Benchmarked(SortRunner)
