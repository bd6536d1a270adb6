"""Rows as a text table, CSV or JSON."""

import csv
import io
import json
from collections.abc import Sequence
from decimal import Decimal

from tuner.errors import choose
from tuner.records import Value
from tuner.report.rows import Row

FORMATS = ("table", "csv", "json")
_MAX_DECIMALS = 5
_TINY = 1e-4
"""Below this, the decimals would show one digit or none."""
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def render(names: Sequence[str], rows: Sequence[Row], form: str) -> str:
    form = choose(form, FORMATS, "format")
    if form == "json":
        return "[" + ",".join(f"\n  {json.dumps(row)}" for row in rows) + "\n]\n"
    return _csv(names, rows) if form == "csv" else _text(names, rows)


def printable(text: str) -> str:
    """Text from a file must not be able to steer a terminal."""
    return "".join(character if character.isprintable() or character in "\n\t" else "?" for character in text)


def _csv(names: Sequence[str], rows: Sequence[Row]) -> str:
    def cell(value: Value | None) -> Value | None:
        return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(cell, names))
    writer.writerows([cell(row[name]) for name in names] for row in rows)
    return text.getvalue()


def _text(names: Sequence[str], rows: Sequence[Row]) -> str:
    """Laid out like a pandas frame: the index has no heading."""
    columns = [_column("" if name == "trial" else name, [row[name] for row in rows]) for name in names]
    return "".join("  ".join(cells).rstrip() + "\n" for cells in zip(*columns, strict=True))


def _column(heading: str, values: Sequence[Value | None]) -> list[str]:
    reals = {value for value in values if isinstance(value, float)}
    needed = max((-int(Decimal(repr(value)).as_tuple().exponent) for value in reals), default=0)
    decimals = min(max(needed, 0), _MAX_DECIMALS)

    def cell(value: Value | None) -> str:
        if value is None or isinstance(value, str):
            return printable(value or "-")
        if 0 < abs(value) < _TINY:
            return f"{value:.{_MAX_DECIMALS}g}"
        return f"{value:.{decimals}f}" if reals else str(value)

    cells = [printable(heading), *map(cell, values)]
    width = max(map(len, cells))
    wordy = not heading or (bool(values) and all(isinstance(value, str) for value in values))
    return [text.ljust(width) if wordy else text.rjust(width) for text in cells]
