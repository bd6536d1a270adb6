"""A recorded space as CSV: one row a configuration, with its parameters and `time_ms`, empty where it failed."""

import csv
import io
import math
import operator
import re
from collections.abc import Collection
from pathlib import Path

from tuner.backends.replay import Recording
from tuner.errors import InputError
from tuner.files import MB, read_text
from tuner.formats.json_files import MAX_TIME_MS, recorded_value
from tuner.formats.numerals import decimal_mark, marks_allowed, plain_numeral
from tuner.records import Config, Measurement, Metric, Status, Value
from tuner.workloads.kernel.schema import MAX_PARAMETERS

MAX_FILE = 256 * MB
_TIME = "time_ms"
_HEADER = re.compile(r'^(?=.*[,;\t])(?:.*[,;\t])?[ "]*time[ _-]?ms[ "]*(?:[,;\t].*)?$', re.IGNORECASE | re.MULTILINE)
_NO_TIME = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "inf"}
_RESULTS = {*Metric, "error_pct"}
_FAILED = Measurement(Status.FAULT, reason="it failed when the space was recorded")


def read_csv(path: Path) -> Recording:
    text = read_text(path, MAX_FILE)
    if not (header := _HEADER.search(text[: 2**14])):
        raise InputError(f"{path} has no header row with the parameters' names and {_TIME}")
    delimiter = max(",;\t", key=header[0].count)
    reader = csv.reader(io.StringIO(text[header.start() :]), delimiter=delimiter, skipinitialspace=True)
    measurements: dict[Config, Measurement] = {}
    line = 0
    try:
        names = [name.strip() for name in next(reader)]
        when = next(place for place, name in enumerate(names) if re.fullmatch("time[ _-]?ms", name, re.IGNORECASE))
        places = [place for place, name in enumerate(names) if name and place != when]
        if not 0 < len({names[place] for place in places}) == len(places) <= MAX_PARAMETERS:
            raise ValueError(f"there must be 1 to {MAX_PARAMETERS} parameters, with different names")
        if results := [names[place] for place in places if names[place] in _RESULTS]:
            raise ValueError(f"{results[0]} is a result and not a parameter; keep only the parameters and {_TIME}")
        rows = [(reader.line_num, row) for row in reader if "".join(row).strip()]
        width = min((len(row) for _, row in rows), default=0)
        mark = _decimal_mark([row for _, row in rows], when, delimiter)
        columns = [_Column(names[place], mark) for place in places]
        for line, row in rows:  # noqa: B007
            if len(row) != len(names):
                _fit(row, len(names), when, may_be_split=delimiter == "," and len(row) > max(width, len(names)))
            if (time := row[when].strip()) != names[when]:
                config = tuple(map(operator.getitem, columns, map(row.__getitem__, places)))
                measurement = _measurement(time, mark)
                earlier = measurements.setdefault(config, measurement)
                if earlier is not measurement and earlier != measurement:
                    raise ValueError("its configuration is also in an earlier row, with another time")
    except (ValueError, csv.Error) as error:
        line = text.count("\n", 0, header.start()) + (line or reader.line_num)
        raise InputError(f"{path}, line {line}: {error}") from None
    if not measurements:
        raise InputError(f"{path} has no rows")
    return Recording(path.stem, [names[place] for place in places], measurements)


def _fit(row: list[str], count: int, when: int, may_be_split: bool) -> None:
    """Some tools drop a last cell that is empty, but it may as well be a parameter that is missing."""
    last = row[-1].strip()
    unclear = len(row) <= when and (last.lower() in _NO_TIME or marks_allowed(last))
    split = may_be_split and re.search(r"(^|,)\d{1,3},\d{3}\b", ",".join(row))
    if unclear or split or "".join(row[count:]).strip():
        hint = f"; a failure needs an empty cell for {_TIME}" if unclear else ""
        raise ValueError(f"it has {len(row)} values, but the header has {count}{hint}")
    row += [""] * (count - len(row))


def _decimal_mark(rows: Collection[list[str]], when: int, delimiter: str) -> str:
    """The whole file's. Empty if a number like 1.024 could be read either way."""
    cells = [cell.strip() for row in rows for cell in row if "." in cell or "," in cell]
    if mark := decimal_mark(cells):
        return mark
    usual, other = ",." if delimiter == ";" else ".,"
    numbers = [cell for cell in cells if marks_allowed(cell)]
    times = [time for row in rows if len(row) > when and marks_allowed(time := row[when].strip())]
    # Where every time has three decimals and nothing else has a mark, the delimiter settles it.
    return usual if (delimiter == "," or numbers == times) and other not in "".join(numbers) else ""


class _Column(dict[str, Value]):
    """A parameter's values by their text, each parsed once."""

    def __init__(self, name: str, mark: str) -> None:
        self._name, self._mark = name, mark

    def __missing__(self, cell: str) -> Value:
        if not cell.strip():
            raise ValueError(f"{self._name} is empty")
        value = self[cell] = recorded_value(plain_numeral(cell.strip(), self._mark))
        # Text among numbers is more likely a spreadsheet's error than a value.
        if isinstance(value, str) != isinstance(first := next(iter(self.values())), str):
            raise ValueError(f"{self._name} has both numbers and text: {first!r} and {value!r}")
        return value


def _measurement(cell: str, mark: str) -> Measurement:
    if cell.lower() in _NO_TIME:
        return _FAILED
    numeral = plain_numeral(cell, mark)
    try:
        time_ms = float(numeral)
    except ValueError:
        time_ms = math.nan
    if not 0 < time_ms < MAX_TIME_MS:
        raise ValueError(
            f"{_TIME} must be a number above zero and below {MAX_TIME_MS:g}, or empty for a failure; not {cell!r}"
        )
    return Measurement(Status.OK, [time_ms])
