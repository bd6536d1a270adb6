"""The process that keeps a coordinator's connection to each of a scheduler's workers.

The scheduler is asked only who its workers are. Like Dask's actors, batches go straight to a worker, over Dask's own
transport and with its TLS settings. Actors themselves cost more, and need a thread of the worker to be free.
These calls are not Dask's public interface, so pyproject.toml caps its version.

As a thread it would wait for the interpreter's lock at every step while the sampler works, and the GPUs would run dry.
"""

import asyncio
import collections
import contextlib
import pickle
import threading
from collections.abc import AsyncIterator, Iterator
from typing import Any

import dask.config
from distributed.comm.core import connect
from distributed.core import send_recv
from distributed.security import Security

from tuner.child import Send
from tuner.errors import InputError, TuneError
from tuner.executors.dask import relay
from tuner.executors.dask.address import is_address, scheduler_address
from tuner.executors.dask.links import Census, HangUp, Heard, Link

_SCHEDULER_TIMEOUT, _WORKER_TIMEOUT = 4.0, 20.0
_CENSUS_SECONDS = 0.5
_ATTEMPTS = 3
"""How often to connect to a worker that drops its connection and yet stays in the cluster."""


def serve(messages: Iterator[Any], send: Send) -> None:
    cluster, settings = next(messages)
    dask.config.update(dask.config.config, settings)
    asyncio.run(Switchboard(cluster, send).run(messages))


class Switchboard:
    def __init__(self, cluster: str, send: Send) -> None:
        self._cluster, self._send, address = cluster, send, scheduler_address(cluster)
        try:
            self._security = Security().get_connection_args("client")  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"Dask's TLS settings (distributed.comm.tls) cannot be used: {error}") from None
        if address.startswith("tls:") and not self._security["ssl_context"]:
            raise InputError(f"{address} needs Dask's TLS settings: distributed.comm.tls.ca-file and client")
        self._attempts: collections.Counter[str] = collections.Counter()
        self._open: dict[Link, tuple[asyncio.Task[None], asyncio.Queue[bytes]]] = {}
        """Each link's task, and what it has yet to send."""

    async def run(self, messages: Iterator[tuple[Link, bytes | HangUp]]) -> None:
        loop = asyncio.get_running_loop()

        def take() -> None:
            for message in messages:
                loop.call_soon_threadsafe(self._obey, *message)

        threading.Thread(target=take, daemon=True).start()
        while True:
            try:
                # A restarted scheduler writes its file anew.
                async with self._connected(scheduler_address(self._cluster), _SCHEDULER_TIMEOUT) as comm:
                    while True:
                        self._count(await asyncio.wait_for(send_recv(comm, op="identity"), _SCHEDULER_TIMEOUT))
                        await asyncio.sleep(_CENSUS_SECONDS)
            except Exception as error:  # Whatever else listens at that port can send anything.
                self._send(Census([], _cause(error)))
            await asyncio.sleep(_CENSUS_SECONDS)

    def _obey(self, link: Link, message: bytes | HangUp) -> None:
        if message is HangUp.FOR_GOOD:
            self._attempts[link.address] = _ATTEMPTS
        if link in self._open:
            task, outbox = self._open[link]
            if isinstance(message, bytes):
                outbox.put_nowait(message)
            else:
                task.cancel()

    def _count(self, identity: dict[str, Any]) -> None:
        if "workers" not in identity:
            raise TuneError(f"that is a Dask {identity['type'].lower()}, not a scheduler")
        self._open = {link: each for link, each in self._open.items() if not each[0].done()}
        linked = {link.address for link in self._open}
        fresh = [
            self._link(address, str(worker["name"]))
            for address, worker in identity["workers"].items()
            if worker["status"] in ("init", "running", "paused")
            and self._attempts[address] < _ATTEMPTS
            and address not in linked
        ]
        self._send(Census(fresh))

    def _link(self, address: str, name: str) -> Link:
        self._attempts[address] += 1
        link = Link(name if name == address else f"{name} ({address})", address, self._attempts[address])
        outbox = asyncio.Queue[bytes]()
        self._open[link] = asyncio.create_task(self._carry(link, outbox)), outbox
        return link

    async def _carry(self, link: Link, outbox: asyncio.Queue[bytes]) -> None:
        try:
            async with self._connected(link.address, _WORKER_TIMEOUT) as comm:
                # What `Client.run` sends. The function goes by its name, so it is the worker's own copy that runs.
                await asyncio.wait_for(send_recv(comm, op="run", function=pickle.dumps(relay.install)), _WORKER_TIMEOUT)
                with contextlib.suppress(Exception):  # However it breaks from here on, the node is lost.
                    await comm.write({"op": relay.OPERATION, "reply": False})
                    await relay.exchange(comm, outbox.get, lambda payload: self._send(Heard(link, payload)))
            self._send(Heard(link, None))
        except Exception as error:
            self._attempts[link.address] = _ATTEMPTS
            self._send(Heard(link, pickle.dumps(TuneError(_obstacle(error)))))

    @contextlib.asynccontextmanager
    async def _connected(self, address: str, timeout: float) -> AsyncIterator[Any]:
        if not is_address(address):
            raise TuneError("only workers at tcp:// and tls:// addresses can be used")
        comm = await asyncio.wait_for(connect(address, timeout, **self._security), timeout + 1)  # type: ignore[no-untyped-call]
        try:
            yield comm
        finally:
            comm.abort()


def _obstacle(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name == "tuner":
        return "tune is not installed there"
    if isinstance(error, ImportError | AttributeError):
        return f"it has another version of tune, or a broken one ({error})"
    return str(error) if isinstance(error, TuneError) else f"it cannot be reached from here: {_cause(error)}"


def _cause(error: BaseException) -> str:
    """Dask wraps the error that says why in several that do not."""
    while error.__cause__ and str(error.__cause__) not in ("", "Stream is closed"):
        error = error.__cause__
    return str(error).rpartition(">: ")[2] or "no answer"
