"""The process that keeps a coordinator's connection to each of a scheduler's workers.

The scheduler is asked only who its workers are. Like Dask's actors, batches go straight to a worker, over Dask's own
transport and with its TLS settings. Dask's tasks would cost milliseconds each, and outlive a killed coordinator.

As a thread it would wait for the interpreter's lock at every step while the sampler works, and the GPUs would run dry.
"""

import asyncio
import collections
import contextlib
import pickle
import threading
from collections.abc import Iterator
from typing import Any

import dask.config
from distributed.comm.core import connect
from distributed.core import rpc
from distributed.security import Security

from tuner.child import Send
from tuner.errors import InputError, TuneError
from tuner.executors.dask import relay
from tuner.executors.dask.address import is_address, scheduler_address
from tuner.executors.dask.links import Census, HangUp, Heard, Link

_SCHEDULER_TIMEOUT, _WORKER_TIMEOUT = 4.0, 20.0
_CENSUS_SECONDS = 0.5
_VISITS = 3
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
        self._visits: collections.Counter[str] = collections.Counter()
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._outboxes: dict[Link, asyncio.Queue[bytes]] = {}

    async def run(self, messages: Iterator[tuple[Link, bytes | HangUp]]) -> None:
        loop = asyncio.get_running_loop()

        def take() -> None:
            for message in messages:
                loop.call_soon_threadsafe(self._obey, *message)

        threading.Thread(target=take, daemon=True).start()
        await self._watch()

    def _obey(self, link: Link, message: bytes | HangUp) -> None:
        if message is HangUp.FOR_GOOD:
            self._visits[link.address] = _VISITS
        if isinstance(message, bytes) and link in self._outboxes:
            self._outboxes[link].put_nowait(message)
        elif link in self._outboxes:
            self._tasks[link.address].cancel()

    async def _watch(self) -> None:
        while True:
            try:
                address = scheduler_address(self._cluster)  # A restarted scheduler writes its file anew.
                with contextlib.closing(_Calls(address, self._security, _SCHEDULER_TIMEOUT)) as scheduler:
                    while True:
                        self._count(await scheduler.call("identity"))
                        await asyncio.sleep(_CENSUS_SECONDS)
            except Exception as error:  # Whatever else listens at that port can send anything.
                self._send(Census([], _cause(error)))
            await asyncio.sleep(_CENSUS_SECONDS)

    def _count(self, identity: dict[str, Any]) -> None:
        if "workers" not in identity:
            raise TuneError(f"that is a Dask {identity['type'].lower()}, not a scheduler")
        fresh = [
            self._open(address, str(worker["name"]))
            for address, worker in identity["workers"].items()
            if worker["status"] in ("init", "running", "paused")
            and self._visits[address] < _VISITS
            and (address not in self._tasks or self._tasks[address].done())
        ]
        self._send(Census(fresh))

    def _open(self, address: str, name: str) -> Link:
        self._visits[address] += 1
        link = Link(name if name == address else f"{name} ({address})", address, self._visits[address])
        self._outboxes[link] = asyncio.Queue()
        self._tasks[address] = asyncio.create_task(self._visit(link))
        self._tasks[address].add_done_callback(lambda _: self._outboxes.pop(link))
        return link

    async def _visit(self, link: Link) -> None:
        async def speak() -> None:
            while True:
                await relay.write(comm, await self._outboxes[link].get())

        async def listen() -> None:
            while True:
                self._send(Heard(link, await relay.read(comm)))

        try:
            comm = await self._connect(link.address)
        except Exception as error:
            self._visits[link.address] = _VISITS
            self._send(Heard(link, pickle.dumps(TuneError(_obstacle(error)))))
            return
        try:
            await comm.write({"op": relay.OPERATION, "reply": False})
            await relay.until_one_ends(speak(), listen())
        except Exception:  # However it broke, the node is lost.
            self._send(Heard(link, None))
        finally:
            comm.abort()

    async def _connect(self, address: str) -> Any:
        if not is_address(address):
            raise TuneError("only workers at tcp:// and tls:// addresses can be used")
        with contextlib.closing(_Calls(address, self._security, _WORKER_TIMEOUT)) as worker:
            # What `Client.run` sends. The function goes by its name, so it is the worker's own copy that runs.
            await worker.call("run", function=pickle.dumps(relay.install))
        return await connect(address, _WORKER_TIMEOUT, **self._security)  # type: ignore[no-untyped-call]


class _Calls:
    """Requests to one Dask server, each with a time limit."""

    def __init__(self, address: str, security: dict[str, Any], timeout: float) -> None:
        self._server: Any = rpc(address, connection_args=security, timeout=timeout)  # type: ignore[no-untyped-call]
        self._timeout = timeout

    async def call(self, operation: str, **arguments: object) -> Any:
        return await asyncio.wait_for(getattr(self._server, operation)(**arguments), self._timeout + 1)

    def close(self) -> None:
        for comm in list(self._server.comms):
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
