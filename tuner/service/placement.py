"""Which waiting jobs start now, and on which GPUs."""

from collections.abc import Collection, Iterator, Sequence

from tuner import api
from tuner.service.models import DeviceStatus, Job, Submission


def choices(request: Submission, devices: Sequence[DeviceStatus]) -> list[list[int]]:
    """For each model of GPU of which there are enough, those that would do. Raises if there is none."""
    models: dict[tuple[str, str, int], list[int]] = {}
    for device in devices:
        wanted = request.devices is None or device.index in request.devices
        if wanted and (request.arch is None or api.Offer.suits(request.arch, device.arch)):
            models.setdefault((device.name, device.arch, device.cus), []).append(device.index)
    if enough := [indices for indices in models.values() if len(indices) >= request.count]:
        return enough
    asked = f"{request.count} x {request.arch or 'one model'}" + (f" at {request.devices}" if request.devices else "")
    present = ", ".join(f"{device.index}: {device.name} ({device.arch})" for device in devices)
    raise api.InputError(f"the server cannot give {asked}; its devices are {present}")


def place(
    waiting: Sequence[Job], devices: Sequence[DeviceStatus], busy: Collection[int]
) -> Iterator[tuple[Job, list[int]]]:
    """First come, first served. No later job takes a GPU that an earlier one waits for, or large jobs would starve."""
    taken = set(busy)
    for job in waiting:
        groups = choices(job.request, devices)
        free = [[index for index in group if index not in taken] for group in groups]
        if chosen := next((group[: job.request.count] for group in free if len(group) >= job.request.count), None):
            taken.update(chosen)
            yield job, chosen
        else:
            taken.update(*groups)
