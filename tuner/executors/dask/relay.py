"""The only code that runs inside a Dask worker. It joins one connection to one node, and ends both together."""

import asyncio
import contextlib
import pickle
from collections.abc import Awaitable, Callable
from typing import Any

from distributed.protocol.serialize import Serialize

from tuner.child import Child, Died
from tuner.errors import TuneError

OPERATION = "tune-node"


def install(dask_worker: Any) -> None:
    dask_worker.handlers[OPERATION] = relay


async def relay(comm: Any) -> None:
    """However the coordinator ends, its connection closes, and so the GPUs are let go."""
    try:
        with contextlib.closing(Child("tuner.executors.dask.node")) as child, contextlib.suppress(OSError):
            await exchange(comm, lambda: _receive(child), child.send)
    except Died as death:
        if not death.killed:
            await _write(comm, pickle.dumps(TuneError(f"its process ended in: {death}")))
    except TuneError as error:
        await _write(comm, pickle.dumps(error))
    finally:
        await comm.close()


async def exchange(comm: Any, outgoing: Callable[[], Awaitable[bytes]], incoming: Callable[[bytes], None]) -> None:
    """Carry messages both ways, until either way raises."""

    async def speak() -> None:
        while True:
            await _write(comm, await outgoing())

    async def listen() -> None:
        while True:
            incoming(bytes((await comm.read())[0]))

    try:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(speak())
            tasks.create_task(listen())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


async def _write(comm: Any, payload: bytes) -> None:
    """In frames of its own, since a section's arrays can pass what one message may hold."""
    await comm.write([Serialize(payload)])  # type: ignore[no-untyped-call]


async def _receive(child: Child) -> Any:
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(child.fileno(), readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(child.fileno())  # Before a death closes it, and another socket takes its number.
    return child.receive()
