"""The only code that runs inside a Dask worker. It joins one connection to one node, and ends both together."""

import asyncio
import contextlib
import pickle
from collections.abc import Awaitable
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
            await until_one_ends(_inward(comm, child), _outward(comm, child))
    except TuneError as error:
        await write(comm, pickle.dumps(error))
    finally:
        await comm.close()


async def write(comm: Any, payload: bytes) -> None:
    """In frames of its own, since a section's arrays can pass what one message may hold."""
    await comm.write([Serialize(payload)])  # type: ignore[no-untyped-call]


async def read(comm: Any) -> bytes:
    return bytes((await comm.read())[0])


async def until_one_ends(*steps: Awaitable[Any]) -> None:
    tasks = [asyncio.ensure_future(step) for step in steps]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _inward(comm: Any, child: Child) -> None:
    while True:
        child.send(await read(comm))


async def _outward(comm: Any, child: Child) -> None:
    loop, descriptor, readable = asyncio.get_running_loop(), child.fileno(), asyncio.Event()
    while True:
        readable.clear()
        loop.add_reader(descriptor, readable.set)
        try:
            await readable.wait()
        finally:
            loop.remove_reader(descriptor)  # Before a death closes it, and another socket takes its number.
        try:
            payload = child.receive()
        except Died as death:
            if not death.killed:
                await write(comm, pickle.dumps(TuneError(f"its process ended in: {death}")))
            return
        await write(comm, payload)
