"""Commands that follow from the one that last tuned a study."""

import itertools
import re
import shlex
from collections.abc import Iterator, Mapping

from tuner.errors import InputError
from tuner.records import Record, Value
from tuner.workloads.kernel.settings import split_values

_OF_THE_SEARCH = (
    *("--trials", "--time", "--sampler", "--seed", "--from"),
    *("--study", "--export", "--keep", "--top", "--format", "--set", "--shapes"),
)
_OWN_FILE = "studies/one.db"
"""In the study's own file, so narrow a run would leave every other trial out of its ranking."""


def measuring(record: Record, config: Mapping[str, Value]) -> str:
    """The command that measures this config alone, as the study would. Empty if the study has none to follow."""
    parts = _parts(record)
    if not parts or record.header.swept:
        return ""
    sizes = {name.casefold() for name in record.header.sizes}
    if record.progress.weight is not None:  # The command may give several shapes, of which this is one.
        given = {part[0].partition("=")[0] for part in parts}
        own = {name: size for name, size in record.header.sizes.items() if name != "MB" or "--mb" not in given}
        sizes, config = set(), {**own, **config}
    kept = [part for part in parts if part[0] not in _OF_THE_SEARCH or _setting(part)[0].casefold() in sizes]
    if kept[1:2] == [("all",)]:
        kept[1] = (record.header.section,)
    return _join([*kept, *itertools.starmap(_set, config.items()), ("--study", _OWN_FILE)])


def searching(record: Record, winner: Mapping[str, Value]) -> str:
    """The last run's command, with any value of the winner that its `--set` left out.

    A study of format 1 ranks the trials of all its runs, and so its winner may come from a wider one.
    """
    parts, missing = _parts(record), []
    for name, value in winner.items():
        given = ",".join(text for key, text in map(_setting, parts) if key.casefold() == name.casefold())
        try:
            values = split_values(given, isinstance(value, str))
        except InputError:
            continue
        if values and isinstance(values, list) and value not in values:
            missing.append(_set(name, value))
    return " ".join([record.progress.command, *map(shlex.join, missing)])


def _parts(record: Record) -> list[tuple[str, ...]]:
    """The command's words, with each option of the search beside its value."""

    def paired(words: Iterator[str]) -> Iterator[tuple[str, ...]]:
        for word in words:
            option, equals, value = word.partition("=")
            yield (option, value if equals else next(words, "")) if option in _OF_THE_SEARCH else (word,)

    try:
        words = shlex.split(record.progress.command)
    except ValueError:  # From Python, it can be any text.
        return []
    return list(paired(iter(words))) if words[:1] == ["tune"] else []


def _setting(part: tuple[str, ...]) -> tuple[str, str]:
    name, _, values = part[1].partition("=") if part[0] == "--set" else ("", "", "")
    return name.strip(), values


def _set(name: str, value: Value) -> tuple[str, ...]:
    return "--set", f"{name}={value}" if re.fullmatch(r"[-+.\w]+", str(value)) else f'{name}="{value}"'


def _join(parts: list[tuple[str, ...]]) -> str:
    return shlex.join(itertools.chain.from_iterable(parts))
