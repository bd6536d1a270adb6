"""membench's config.json. Each section's file names its own keys there."""

import functools
import json
import math
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

from tuner import files
from tuner.errors import InputError
from tuner.records import Header, Value
from tuner.space.expression import Expression, Scope
from tuner.space.values import parse_value
from tuner.workloads.kernel.section import load_spec, section_files

DEFAULT_MB = 1750
_FILE = "config.json"
_VECTORS_A_PIXEL_MB = 2**18
_STEP_FACTORS = ("BS", "GS", "UNROLL", "INNER", "ROW_PER_THREAD")


def defaults(cus: int) -> dict[str, Value]:
    """Those of membench's build.sh."""
    return {"BS": 1024, "GS": cus, "UNROLL": 4, "INNER": 1, "NONTEMP": 0, "ROW_PER_THREAD": 1, "PADDING": 0}


@functools.cache
def section_keys() -> dict[str, dict[str, str]]:
    """For each of membench's sections, the key that holds each value."""
    specs = {name: load_spec(path) for name, path in section_files().items()}
    return {name: spec.membench.keys for name, spec in specs.items() if spec.membench}


def whole_steps(values: Mapping[str, Any], pixels_mb: float) -> float:
    """membench handles no tail, so its size is rounded up to whole grids of tiles."""
    step = Fraction(math.prod(values[name] for name in _STEP_FACTORS), _VECTORS_A_PIXEL_MB)
    return float(math.ceil(Fraction(pixels_mb) / step) * step)


def load(path: Path) -> dict[str, Any]:
    """The file, with membench's sections and keys spelt as membench spells them."""
    text = files.read_text(path)
    try:
        config = json.loads(text, object_pairs_hook=functools.partial(_without_repeats, path)) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}, column {error.colno}: {error.msg}") from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path} cannot be read as JSON: {error}") from None
    if not isinstance(config, dict):
        raise InputError(f"{path} must hold a JSON object with a key for each section")
    config = _respell(path, config, list(section_keys()))
    for name in config.keys() & section_keys():
        if not isinstance(config[name], dict):
            raise InputError(f"{path}: {name} must be a JSON object")
        config[name] = _respell(path, config[name], list(section_keys()[name].values()))
    return config


def read(path: Path, only: str | None) -> dict[str, dict[str, Value]]:
    """The values of each enabled section, or of the one named."""
    config, sections = load(path), {}
    for name in [only] if only else [name for name in config if name in section_keys()]:
        keys = section_keys()[name]
        number = functools.partial(_number, path, name, config.get(name, {}))
        if only or number(keys["ENABLE"]):
            sections[name] = {value: number(key) for value, key in keys.items() if value not in ("ENABLE", "VERIFY")}
    if not sections:
        raise InputError(f"{path} enables no section; set an ENABLE_ key to 1, or name a section with -k")
    return sections


def section_of(header: Header, path: Path, complete: bool = True) -> str:
    keys = header.places.get(_FILE, {}).get("keys")
    section = next((name for name, own in section_keys().items() if own == keys), None)
    if section is None or not complete:
        raise InputError(f"{header.section} is not one of membench's sections, so {path} has no place for it")
    return section


def export(path: Path, header: Header, values: Mapping[str, Value]) -> list[str]:
    """Write a configuration into its section and enable it. Returns what the user should know."""
    section, place = section_of(header, path, {*_STEP_FACTORS, "PIXELS_MB"} <= values.keys()), header.places[_FILE]
    keys = place["keys"]
    measured = float(values["PIXELS_MB"])
    values = {**values, "ENABLE": 1, "PIXELS_MB": whole_steps(values, measured)}
    config = load(path) if path.exists() else {}
    blank = {**defaults(header.device.cus), "ENABLE": 0, "VERIFY": 0}
    blank["PIXELS_MB"] = whole_steps(blank, DEFAULT_MB / 4)
    for name, own in section_keys().items():
        if own["ENABLE"] not in config.get(name, {}):
            config[name] = {own["ENABLE"]: "0", **config.get(name, {})}
        for value, key in own.items():
            config[name].setdefault(key, str(blank[value]))
    config[section].update({key: _spell(values[value]) for value, key in keys.items() if value in values})
    files.replace(path, (json.dumps(config, indent=4, ensure_ascii=False) + "\n").encode(errors="backslashreplace"))

    caveats = place["caveats"]
    notes = [note for test, note in caveats.items() if Expression(test, values)(Scope(values))]
    if (rounded := float(values["PIXELS_MB"])) != measured:
        change = f"{4 * rounded:.10g} MB, {rounded / measured - 1:.2%} above the {4 * measured:.10g} MB measured"
        notes.insert(0, f"membench runs whole grids of tiles, so PIXELS_MB is {_spell(rounded)}: {change}")
    return notes


def _spell(value: Value) -> str:
    """In full, and never with an exponent."""
    return (
        f"{value:.18f}".rstrip("0").replace(".", ".0", value.is_integer()) if isinstance(value, float) else str(value)
    )


def _number(path: Path, section: str, table: Mapping[str, Any], key: str) -> Value:
    if key not in table:
        raise InputError(f"{path}: {section} has no {key}")
    try:
        if not isinstance(number := parse_value(table[key]), str):
            return number
    except ValueError:
        pass
    raise InputError(f"{path}: {key} must be a number, not {table[key]!r}")


def _without_repeats(path: Path, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if table.setdefault(key, value) != value:
            raise InputError(f"{path} gives {key} twice, with different values")
    return table


def _respell(path: Path, table: dict[str, Any], known: list[str]) -> dict[str, Any]:
    spelling = {name.casefold(): name for name in known}
    return _without_repeats(path, [(spelling.get(key.strip().casefold(), key), value) for key, value in table.items()])


def is_config(path: Path) -> bool:
    """It is updated in place, so its edits are kept. One that does not parse raises, with the line at fault."""
    if path.stat().st_size > files.MB:
        return False
    config = load(path)
    tables = [(config[name], keys) for name, keys in section_keys().items() if name in config]
    return not config or any(not table or table.keys() & keys.values() for table, keys in tables)
