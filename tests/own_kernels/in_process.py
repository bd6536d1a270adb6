"""Measures a kernel's configurations on the host with no helper processes, for tests that need hundreds."""

import functools

from tuner.backends import cpu
from tuner.engine.compiler import Build, Builder
from tuner.engine.harness import harness_program
from tuner.engine.jobs import Job, Order
from tuner.engine.runner import KernelSetup
from tuner.records import Status
from tuner.spec.problem import Problem


@functools.cache
def host():
    builder = Builder("cpu")
    return builder, cpu.CpuDevice(), cpu.devices()[0]


def measured(kernel):
    """Each configuration's measurement."""
    builder, device, info = host()
    problem = Problem(kernel.section(), info)
    helper = problem.helper() and builder.build(Build(*problem.helper()))
    harness = builder.build(Build(harness_program(problem.plan()), ()))
    bench, found = KernelSetup(problem.plan(), harness, helper).bench(device, info), {}
    for config in problem.space.configs(problem.space.points):
        binary = builder.build(Build(problem.program, variant := problem.variant(config)))
        found[config] = bench.measure(Job(Order(config), problem.launch(config), variant, binary))
    return found


def passing(kernel):
    """The values of its only parameter that pass."""
    return [value for (value,), measurement in measured(kernel).items() if measurement.status is Status.OK]
