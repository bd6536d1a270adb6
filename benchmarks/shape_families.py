"""Families of shapes for the benchmark of the joint search: recorded ones, and invented ones with different traits."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from landscapes import Times, invented, quirks, recorded, space_of

from tuner.search.turns import ShapeSpace
from tuner.space.space import Space


@dataclass
class Family:
    shapes: list[ShapeSpace]
    times: list[Times]

    def only(self, chosen: Sequence[int]) -> "Family":
        return Family([self.shapes[each] for each in chosen], [self.times[each] for each in chosen])

    def changed(self, name: str, values: Sequence[object]) -> "Family":
        pairs = zip(self.shapes, values, strict=True)
        return Family([dataclasses.replace(shape, **{name: value}) for shape, value in pairs], self.times)


def family(sizes: Sequence[dict], times: list[Times]) -> Family:
    """Every parameter is compiled in, and no size."""
    spaces = []
    for index, each in enumerate(times):
        if index and each.keys() == times[index - 1].keys():
            spaces.append(spaces[-1])
            continue
        listed = space_of(each)
        spaces.append(Space([dataclasses.replace(axis, compiled=True) for axis in listed.axes], points=listed.points))
    return Family([ShapeSpace(space, each) for space, each in zip(spaces, sizes, strict=True)], times)


@functools.cache
def recordings(folder: Path) -> dict[str, Times]:
    return dict(recorded(folder))


def matmul(shared: Path) -> Family:
    by_size: dict[int, Times] = {}
    for (size, *config), time in recordings(shared / "shapes")["matmul_h100"].items():
        by_size.setdefault(size, {})[tuple(config)] = time
    return family([{"M": size} for size in by_size], list(by_size.values()))


def devices(shared: Path, kernel: str) -> Family:
    """One kernel on several GPUs, which pose as very unlike shapes whose sizes are words."""
    found = {name: times for name, times in recordings(shared / "spaces").items() if name.startswith(kernel)}
    return family([{"device": name} for name in found], list(found.values()))


def _columns(times: Times) -> tuple[np.ndarray, np.ndarray]:
    return np.array(list(times)), np.array([time or np.nan for time in times.values()])


def _rows(like: Times, times: np.ndarray) -> Times:
    return {config: None if np.isnan(time) else time for config, time in zip(like, times.tolist(), strict=True)}


def sgemm(sizes: Sequence[tuple[int, int, int]]) -> Family:
    """The recording of `gemm_f32` at 2048, moved to other sizes by a model of waves of blocks on 132 SMs."""
    base = recordings(Path(__file__).with_name("spaces"))["gemm"]
    configs, measured = _columns(base)
    tile_m, tile_n, tile_k, work_m, work_n = configs.T[:5]
    threads = tile_m * tile_n / (work_m * work_n)
    resident = np.clip(65536 // (threads * (40 + 1.4 * work_m * work_n)), 1, 2048 // threads)
    drift = np.log(quirks(configs, 1))

    def model(m: int, n: int, k: int) -> np.ndarray:
        blocks = np.ceil(np.ceil(m / tile_m) * np.ceil(n / tile_n) / 132)
        stalls = 1 + 128 / (threads * np.minimum(blocks, resident))
        return blocks * tile_m * tile_n * (k + 4 * tile_k) * stalls * np.exp(drift * np.log2(m * n * k) / 24)

    scale = measured / model(2048, 2048, 2048)
    times = [0.004 + scale * model(*size) * quirks(configs, sum(size)) ** 0.1 for size in sizes]
    return family([dict(zip("MNK", size, strict=True)) for size in sizes], [_rows(base, each) for each in times])


def drifting(count: int) -> Family:
    """One invented landscape that turns into another, and then into a third, as the size grows."""
    ends = [invented([12, 6, 6, 5, 4, 3, 2], seed) for seed in (11, 12, 13)]
    base = {config: time for config, time in ends[0].items() if all(config in end for end in ends)}
    logs = [np.log([end[config] or 30 for config in base]) for end in ends]
    fails = np.where([time is None for time in base.values()], np.nan, 0.05)
    shares = [np.maximum(0, 1 - abs(at - np.arange(3))) for at in np.linspace(0, 2, count)]
    times = [_rows(base, fails * np.exp(share @ logs)) for share in shares]
    return family([{"N": 64 << index} for index in range(count)], times)


def jagged(count: int) -> Family:
    """The recording of the heat stencil, with quirks of its own at each size. Near sizes are no more alike than far."""
    base = recordings(Path(__file__).with_name("spaces"))["heat"]
    configs, measured = _columns(base)
    times = [_rows(base, measured * quirks(configs, index) ** 0.5) for index in range(count)]
    return family([{"N": 1000 + index} for index in range(count)], times)


def plateau(shared: Path, count: int) -> Family:
    """The recording of a copy, where many configurations are within a few percent, with small quirks at each size."""
    base = recordings(shared / "spaces")["copy_h100"]
    configs, measured = _columns(base)
    ranks = np.column_stack([np.unique(column, return_inverse=True)[1] for column in configs.T])
    times = [_rows(base, measured * 2.0 ** (index - count) * quirks(ranks, index) ** 0.1) for index in range(count)]
    return family([{"MB": 2 << index} for index in range(count)], times)


def starved(base: Times, count: int = 8) -> Family:
    """A recording as the largest size. At smaller ones its optimum's side of the space is slow, as large tiles are."""
    configs, measured = _columns(base)
    ranks = np.column_stack([np.unique(column, return_inverse=True)[1] for column in configs.T])
    places, best = (ranks - ranks.mean(0)) / np.maximum(ranks.std(0), 1e-9), np.nanargmin(measured)
    work = places @ np.sign(places[best])
    excess = (work - work[best]) / work.std() + 2.5
    slowdowns = [np.maximum(1, 2 ** (1.5 * (excess - 0.6 * index))) for index in range(count)]
    times = [_rows(base, 0.01 * 2.5**index * each * measured / measured[best]) for index, each in enumerate(slowdowns)]
    return family([{"N": 512 << index} for index in range(count)], times)


def scattered(count: int) -> Family:
    return sgemm((64 * np.round(2 ** np.random.default_rng(0).uniform(2, 6, (count, 3)))).astype(int).tolist())


def families(shared: Path) -> dict[str, Callable[[], Family]]:
    return {
        "matmul": lambda: matmul(shared),
        "matmul_2": lambda: matmul(shared).only([2, 10]),
        "matmul_3": lambda: matmul(shared).only([5, 6, 7]),
        "matmul_words": lambda: matmul(shared).changed("sizes", [{"case": letter} for letter in "abcdefghijkl"]),
        "matmul_weights": lambda: matmul(shared).changed("weight", [1, 1, 1, 1, 1, 30, 1, 1, 30, 1, 1, 1]),
        "matmul_unshared": lambda: matmul(shared).changed("builds", range(12)),
        "convolution": lambda: devices(shared, "convolution"),
        "dedispersion": lambda: devices(shared, "dedispersion"),
        "sgemm": lambda: sgemm([(n, n, n) for n in (512, 768, 1024, 1536, 2048, 4096, 6144, 8192)]),
        "sgemm_mnk": lambda: sgemm(list(itertools.product((128, 1024, 4096), (512, 4096), (64, 512, 4096)))),
        "drifting": lambda: drifting(8),
        "jagged": lambda: jagged(6),
        "plateau": lambda: plateau(shared, 6),
        "starved_convolution": lambda: starved(recordings(shared / "spaces")["convolution_a4000"]),
        "starved_pnpoly": lambda: starved(recordings(shared / "spaces")["pnpoly_rtx3090"]),
        "sgemm_50": lambda: scattered(50),
        "sgemm_200": lambda: scattered(200),
    }
