"""A GPU kernel autotuner. Its public names are those of `tuner.api`."""

import importlib.util
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tuner.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    """Each worker imports this package, and needs none of the interface."""
    is_module = name.startswith("_") or (name != "compile" and importlib.util.find_spec(f"{__name__}.{name}"))
    if not is_module and name in (api := importlib.import_module("tuner.api")).PUBLIC:
        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        """`tuner.compile` stays the function when the folder of that name is imported."""
        if not (name == "compile" and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
