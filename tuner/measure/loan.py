"""A device that remembers what is taken from it, so that all of it can be given back at once."""

import contextlib
from typing import Any

from tuner.backends.base import Binary, Device, DeviceError, Module


class Loan:
    def __init__(self, device: Device) -> None:
        self.lender = device
        self._addresses: set[int] = set()
        self._modules: dict[int, Module] = {}

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(self.lender, name))
        return found

    def allocate(self, size: int) -> int:
        self._addresses.add(address := self.lender.allocate(size))
        return address

    def free(self, address: int) -> None:
        self._addresses.remove(address)
        self.lender.free(address)

    def load(self, binary: Binary) -> Module:
        module = self.lender.load(binary)
        self._modules[id(module)] = module
        return module

    def unload(self, module: Module) -> None:
        self.lender.unload(self._modules.pop(id(module)))

    def close(self) -> None:
        with contextlib.suppress(DeviceError):  # A broken device says so again, and this must not hide the cause.
            for address in list(self._addresses):
                self.free(address)
            for module in list(self._modules.values()):
                self.unload(module)
