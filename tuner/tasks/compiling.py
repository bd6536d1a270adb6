"""Compiles a section for an arch that need not be present."""

import contextlib
from dataclasses import dataclass

import numpy as np

from tuner import backends
from tuner.backends.base import CompileError
from tuner.engine.compiler import Build
from tuner.engine.pool import CompilePool
from tuner.errors import InputError
from tuner.files import MB
from tuner.options import Options
from tuner.records import Config, DeviceInfo, Value
from tuner.spec.overrides import parameter_name
from tuner.spec.schema import exact_value
from tuner.spec.section import Section
from tuner.tasks.tuning import chosen_spec, pose

MAX_VARIANTS = 4096
_SAMPLE = 2**16


@dataclass(frozen=True)
class Compiled:
    macros: dict[str, Value]
    resources: dict[str, int]
    assembly: str = ""
    error: str = ""

    def __str__(self) -> str:
        return " ".join(f"{name}={value}" for name, value in self.macros.items())


def compile_section(section: Section, arch: str, options: Options, assembly: bool) -> list[Compiled]:
    """Compile each combination of the values that are set, with the first valid value of the others."""
    arch = backends.normal_arch(arch)
    problem = pose(section, chosen_spec(section, options), imagined_device(arch))
    names, varied = problem.space.names, set()
    for given in options.set:
        with contextlib.suppress(InputError):  # It may be a size.
            varied.add(names.index(parameter_name(section.spec, given)))
    firsts: dict[Config, Config] = {}
    space = problem.space
    points = space.sample(np.random.default_rng(0), _SAMPLE) if space.points is None else space.points
    for config in space.configs(points if varied else points[:1]):
        firsts.setdefault(tuple(config[place] for place in sorted(varied)), config)
    variants = list(dict.fromkeys(map(problem.variant, firsts.values())))
    if len(variants) > MAX_VARIANTS:
        raise InputError(f"these values make {len(variants):,} variants, and the limit is {MAX_VARIANTS:,}")
    with contextlib.closing(CompilePool()) as pool:
        pool.aim(arch)
        products = pool.build(*(Build(problem.program, variant, assembly) for variant in variants))
    macros = [{name: exact_value(value) for name, value in variant} for variant in variants]
    return [
        Compiled(values, {}, error=str(product))
        if isinstance(product, CompileError)
        else Compiled(values, {}, product)
        if assembly
        else Compiled(values, product.resources)
        for values, product in zip(macros, products, strict=True)
    ]


def imagined_device(arch: str) -> DeviceInfo:
    """Enough of a device for a space's expressions. What is compiled depends only on the macros."""
    warp = 64 if arch.startswith("gfx9") else 32
    return DeviceInfo(
        backends.backend_for(arch), arch, arch, cus=64, warp=warp, shared_memory=64 * 1024, last_cache=32 * MB
    )
