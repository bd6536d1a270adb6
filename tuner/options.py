"""What a caller asks of a run, and how it follows one."""

import logging
import math
import os
import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from types import UnionType
from typing import Any, Self

from tuner.errors import InputError, check_type, choose
from tuner.records import Header, Metric, Value

SAMPLERS = ("auto", "grid", "random", "tpe")
_SECONDS = {"ms": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600}
_FORMS: dict[str, tuple[type | UnionType, str]] = {
    "arch": (str | None, 'a name like "gfx942"'),
    "devices": (list | range | set | None, "a list like [0, 2]"),
    "space": (str | None, "a name or a path"),
    "set": (Mapping, 'a dict like {"BS": [256, 512]}'),
    "study": (str | None, "a path"),
    "cluster": (str | None, "an address or a path"),
    "command": (str, "text"),
}
"""Of the options whose values have no check of their own."""
_SPACE = ("mb", "space", "set")
_SEARCH = ("sampler", "trials", "time", "seed")
_MACHINE = ("arch", "gpus", "devices")
_STUDY = ("study", "timeout", "command")
_TAKEN = {
    "tune": (*_SPACE, *_SEARCH, *_MACHINE, *_STUDY, "objective", "cluster"),
    "tune_all": (*_SPACE, *_SEARCH, *_MACHINE, *_STUDY, "objective"),
    "sweep": (*_SPACE, *_MACHINE, *_STUDY, "objective"),
    "replay": ("set", *_SEARCH, "gpus", "study", "command"),
    "replay with a delay": ("set", *_SEARCH, "gpus", *_STUDY, "cluster"),
    "compile": _SPACE,
    "describe_space": (*_SPACE, "arch"),
    "describe_space of a T1 file": ("set", "arch"),
    "burn": _MACHINE,
}
"""The options that each verb acts on. Any other must be left at its default."""


def plain(value: Any) -> Any:
    """Python's own types, for NumPy's, for paths and for any other mapping or sequence."""
    if hasattr(type(value), "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def seconds(duration: str | float, option: str) -> float:
    """`30`, `30s`, `2m`, `1h30m` and `10ms`."""
    text = str(duration).lower().replace(" ", "")
    part = rf"(\d+\.?\d*|\.\d+)({'|'.join(sorted(_SECONDS, key=len, reverse=True))}|$)"
    total = sum(float(number) * _SECONDS[unit or "s"] for number, unit in re.findall(part, text[:100]))
    if not re.fullmatch(f"(?:{part})+", text[:100]) or not 0 < total < math.inf:
        raise InputError(f"{option} takes a time above zero, like 30s, 5m or 1h; not {duration!r}")
    return total


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of the verbs. Each is the command line's option of the same name."""

    mb: float | None = None
    arch: str | None = None
    gpus: int | None = None
    devices: Sequence[int] | None = None
    space: str | Path | None = None
    set: Mapping[str, Value | Sequence[Value]] = field(default_factory=dict)
    sampler: str = "auto"
    trials: int | None = None
    time: str | float | None = None
    seed: int = 0
    study: str | Path | None = None
    timeout: str | float | None = None
    objective: str | None = None
    cluster: str | None = None
    command: str = ""
    """Stored with the study, as the way to reproduce it."""

    @classmethod
    def of(cls, given: Mapping[str, Any], verb: str = "tune") -> Self:
        """From the keywords that a Python caller gave to this verb."""
        names = [each.name for each in fields(cls)]
        options = {choose(name, names, "option"): plain(value) for name, value in given.items()}
        if len(options) < len(given):
            raise InputError(f"an option is given twice, in different letter case, among: {', '.join(given)}")
        for name, value in options.items():
            if name in _FORMS:
                check_type(name, value, *_FORMS[name])
        chosen, default = cls(**options), cls()
        for name in options:
            if name not in _TAKEN[verb] and getattr(chosen, name) != getattr(default, name):
                raise InputError(f"{verb} has no use for the option {name}; it takes {', '.join(_TAKEN[verb])}")
        return chosen

    def __post_init__(self) -> None:
        object.__setattr__(self, "sampler", choose(self.sampler, SAMPLERS, "sampler"))
        if self.objective is not None:
            object.__setattr__(self, "objective", choose(self.objective, ("time", "energy"), "objective"))
        if self.mb is not None and not (isinstance(self.mb, int | float) and 0 < self.mb < 2**40):
            raise InputError(f"--mb must be a number above zero and below 2**40, not {self.mb!r}")
        if self.mb is not None and any(str(name).strip().upper() == "MB" for name in self.set):
            raise InputError("the size is given by both --mb and --set MB; leave one out")
        if self.devices is not None and not self.devices:
            raise InputError("--devices must name at least one GPU")
        if str(self.study).endswith("/"):
            raise InputError(f"--study takes a file's name, and not a folder's like {self.study}")
        for name, least in (("gpus", 1), ("trials", 1), ("seed", 0)):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int) and value >= least):
                raise InputError(f"--{name} must be a whole number of at least {least}, not {value!r}")
        for name in ("time", "timeout"):
            self.duration(name)

    def duration(self, name: str) -> float | None:
        return None if getattr(self, name) is None else seconds(getattr(self, name), f"--{name}")


@dataclass(frozen=True)
class Snapshot:
    """A run at one moment."""

    study: Path
    name: str
    stage: str
    tried: int
    failed: int
    total: int | None
    """The most trials that there will be, where that is known."""
    elapsed: float
    best: float | None
    metric: Metric


class Monitor:
    """Follows a run. Override any of the first three methods; `cancel` may be called from any thread."""

    def __init__(self) -> None:
        self.cancelled = threading.Event()

    def begin(self, header: Header, values: Mapping[str, Sequence[Value]]) -> None:
        """Called before a search measures or stores anything, with each parameter's values. It may raise to stop it."""

    def say(self, message: str) -> None:
        logging.getLogger("tuner").warning(message)

    def progress(self, snapshot: Snapshot) -> None:
        """Called about ten times a second."""

    def cancel(self) -> None:
        """Have the run save its work and return."""
        self.cancelled.set()


def monitor_or_default(monitor: Monitor | None) -> Monitor:
    check_type("monitor", monitor, Monitor | None, "an instance of tuner.Monitor or of a subclass")
    return monitor or Monitor()
