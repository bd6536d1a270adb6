"""Writes a study's winner in the form that a file's name calls for, and never over a file of another kind."""

import contextlib
import enum
import json
import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from tuner import files
from tuner.errors import InputError
from tuner.formats import membench, t4
from tuner.records import Header, Record, Trial, Value
from tuner.spec.schema import parse_value

_TOOL = {"written_by": "tune"}
_BANNER = "// Written by tune:"
_START = 4096


class Kind(enum.StrEnum):
    HEADER = "a header that tune wrote"
    FLAGS = "a list of -D flags"
    JSON = "a winner that tune wrote"
    T4 = "a T4 file that tune wrote"
    MEMBENCH = "membench's configuration"


_NAMES = {
    Kind.HEADER: r".*\.(h|hh|hpp|cuh)",
    Kind.FLAGS: r".*\.(flags|rsp|txt)",
    Kind.T4: r"(.*[._-])?t4([._-].*)?\.json",
    Kind.JSON: r".*\.json",
}
_BEST = r"(.*[._-])?best([._-].*)?\.json"


def check_target(path: Path) -> None:
    """Refuse before a search what would be refused after it, whatever the section."""
    named, held = _named(path), _held(path)
    if held is Kind.MEMBENCH:
        membench.load(path)
    if held not in (None, named) and (named, held) != (Kind.JSON, Kind.MEMBENCH):
        raise InputError(f"{path} is {held}, but its name calls for {named}; export to another file")
    folder = next(parent for parent in Path(os.path.realpath(path)).parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {path}: {folder} is not a folder that you can write to")


def holds_every_trial(path: Path) -> bool:
    return _named(path) is Kind.T4


def check_names(path: Path, read_names: Callable[[], Iterable[str]]) -> None:
    """Refuse before a replay the parameters that the file could not define. They are read only if it matters."""
    if _named(path) in (Kind.HEADER, Kind.FLAGS):
        _as_macros(dict.fromkeys(read_names(), 0))


def export(record: Record, trial: Trial, path: Path) -> list[str]:
    """Returns what the user should know about the file."""
    check_target(path)
    header, kind, held = record.header, _named(path), _held(path)
    if held is Kind.MEMBENCH and not header.membench:
        raise InputError(f"{header.section} is not one of membench's sections, so {path} has no place for it")
    plain = held is Kind.JSON or (held is None and re.fullmatch(_BEST, path.name.lower()))
    if kind is Kind.JSON and header.membench and not plain:
        return membench.export(path, header, header.values_of(trial))
    notes = [] if record.verified or header.device.backend == "replay" else ["the results are unverified"]
    if kind is Kind.T4:
        text = t4.render(record, _facts(record))
        notes.append("a T4 file holds every trial of the study")
    elif kind is Kind.JSON:
        figures = {"time_ms": trial.measurement.time_ms, header.metric: header.metric.figure(trial.measurement.cost)}
        winner = {"trial": trial.number, **figures, "parameters": _values(header, trial)}
        text = json.dumps({**_facts(record), **winner}, indent=4) + "\n"
    elif kind is Kind.FLAGS:
        text = shlex.join(f"-D{name}={value}" for name, value in _macros(header, trial).items()) + "\n"
    else:
        about = re.sub(r"[^\w ().,:+-]", "_", f"{header.section} on {header.device.model}, trial {trial.number}")
        defines = [f"#define {name} {value}" for name, value in _macros(header, trial).items()]
        text = "\n".join([f"{_BANNER} {about}", "#pragma once", "", *defines, ""])
    files.replace(path, text.encode())
    return notes


def _named(path: Path) -> Kind:
    for kind, pattern in _NAMES.items():
        if re.fullmatch(pattern, path.name.lower()):
            return kind
    forms = "NAME.h for a header, NAME.flags for compiler flags, NAME.json, or NAME.t4.json for T4"
    raise InputError(f"cannot tell what to write to {path}; name it {forms}")


def _held(path: Path) -> Kind | None:
    """What the file holds now: None if nothing. Raises if it is none of an export's kinds."""
    if not path.exists():
        return None
    if not path.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        start = file.read(_START)
    if not start.strip() and len(start) < _START:
        return None
    if start.startswith(_BANNER):
        return Kind.HEADER
    if ours := re.match(r'\s*\{\s*("schema_version"[^{]*\{\s*)?"written_by":\s*"tune"', start):
        return Kind.T4 if ours[1] else Kind.JSON
    with contextlib.suppress(ValueError):
        if all(word.startswith("-D") for word in shlex.split(start)):
            return Kind.FLAGS
    if _named(path) is Kind.JSON and _is_membench(path):
        return Kind.MEMBENCH
    raise InputError(f"{path} exists and is not an earlier export; remove it, or export to another file")


def _is_membench(path: Path) -> bool:
    """A config.json that does not parse raises, with the line at fault."""
    if path.name.lower() == "config.json":
        return True
    if path.stat().st_size > files.MB:
        return False
    config = membench.load(path)
    return not config or bool(config.keys() & membench.section_keys())


def _facts(record: Record) -> dict[str, Any]:
    header = record.header
    device = {"device": header.device.name, "arch": header.device.arch, "compiler": header.compiler}
    return {**_TOOL, "section": header.section, **device, "sizes": header.sizes, "verified": record.verified}


def _values(header: Header, trial: Trial) -> dict[str, Value]:
    """The parameters, and the macros that follow from them."""
    values = header.values_of(trial)
    return {name: values[name] for name in (*header.parameters, *header.macros)}


def _macros(header: Header, trial: Trial) -> dict[str, Value]:
    return _as_macros(_values(header, trial))


def _as_macros(values: Mapping[str, Value]) -> dict[str, Value]:
    """A replayed space may hold any text, which must not get into a program."""
    try:
        if odd := [name for name in values if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)]:
            raise ValueError(f"{odd[0]!r} is not a name")
        return {name: parse_value(value) for name, value in values.items()}
    except ValueError as error:
        raise InputError(f"the winner cannot be written as macros: {error}; export it as JSON") from None
