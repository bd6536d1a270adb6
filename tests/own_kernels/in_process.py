"""Measures a kernel's configurations on the host with no helper processes, for tests that need hundreds."""

import functools

from tuner.backends import cpu
from tuner.measure.messages import RequestKind
from tuner.records import Status
from tuner.workloads.kernel.workload import KernelWorkload

host = functools.cache(cpu.CpuDevice)


def measured(kernel):
    """Each configuration's measurement."""
    workload, found = KernelWorkload(kernel.section(), info := cpu.devices()[0]), {}
    benchmark = workload.setup({key: build("cpu") for key, build in workload.setup_builds().items()}).open(host(), info)
    for config in workload.space.configs(workload.space.points):
        prepared = workload.prepare(config, workload.build(workload.variant(config))("cpu"))
        found[config] = benchmark.measure(RequestKind.SEARCH, config, prepared.payload)
    return found


def passing(kernel):
    """The values of its only parameter that pass."""
    return [value for (value,), measurement in measured(kernel).items() if measurement.status is Status.OK]
