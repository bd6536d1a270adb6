"""Serves one backend's compiler and device to the contract tests.

It needs a process of its own: hip-python loads one ROCm for good, and NumPy's C++ library can be too old for it.
"""

import dataclasses
import functools

from tuner import backends
from tuner.backends.base import Module
from tuner.child import Child
from tuner.errors import TuneError
from tuner.workloads.kernel.builder import Builder


def serve(messages, send):
    info = backends.find_devices(next(messages))[-1]
    builder, device = Builder(info.arch), backends.load(info.backend).open_device(info.index)
    handles = []  # They cannot be pickled, so their places here travel instead.

    def keep(handle):
        handles.append(handle)
        return len(handles) - 1

    def load(binary):
        module = device.load(binary)
        return Module(keep(module), [keep(kernel) for kernel in module.kernels])

    def call(name, arguments):
        return (calls.get(name) or getattr(device, name))(*arguments)

    calls = {
        "capture": lambda steps: keep(device.capture([functools.partial(call, *step) for step in steps])),
        "replay": lambda graph: device.replay(handles[graph]),
        "discard": lambda graph: device.discard(handles[graph]),
        "build": builder.build,
        "load": load,
        "unload": lambda module: device.unload(handles[module.handle]),
        "launch": lambda kernel, *arguments: device.launch(handles[kernel], *arguments),
    }
    send(info)
    for name, arguments in messages:
        try:
            send(call(name, arguments))
        except TuneError as error:
            send(error)


@dataclasses.dataclass
class Remote:
    """Has the methods of `Device`, and `Builder.build`."""

    arch: str

    def __post_init__(self):
        self.child = Child(__name__)
        self.info = self._ask(self.arch)

    def __getattr__(self, name):
        return lambda *arguments: self._ask((name, arguments))

    def _ask(self, message):
        self.child.send(message)
        if isinstance(answer := self.child.receive(), TuneError):
            raise answer
        return answer
