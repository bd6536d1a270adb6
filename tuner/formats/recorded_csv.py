"""A recorded space as CSV: one row a configuration, with its parameters and `time_ms`, empty where it failed."""

import csv
import io
import math
import operator
import re
from pathlib import Path

from tuner.backends.replay import Recording
from tuner.errors import InputError
from tuner.files import MB, read_text
from tuner.records import Config, Measurement, Status, Value
from tuner.spec.schema import MAX_PARAMETERS, parse_value

MAX_FILE = 256 * MB
_TIME = "time_ms"
_HEADER = re.compile(r'^(?=.*[,;\t])(?:.*[,;\t])?[ "]*time[ _-]?ms[ "]*(?:[,;\t].*)?$', re.IGNORECASE | re.MULTILINE)
_NO_TIME = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "inf"}
_FAILED = Measurement(Status.FAULT, reason="it failed when the space was recorded")


def read_csv(path: Path) -> Recording:
    text = read_text(path, MAX_FILE)
    if not (header := _HEADER.search(text[: 2**14])):
        raise InputError(f"{path} has no header row with the parameters' names and {_TIME}")
    delimiter = max(",;\t", key=header[0].count)
    reader = csv.reader(io.StringIO(text[header.start() :]), delimiter=delimiter, skipinitialspace=True)
    measurements: dict[Config, Measurement] = {}
    try:
        names = [name.strip() for name in next(reader)]
        when = next(place for place, name in enumerate(names) if re.fullmatch("time[ _-]?ms", name, re.IGNORECASE))
        places = [place for place, name in enumerate(names) if name and place != when]
        if not 0 < len({names[place] for place in places}) == len(places) <= MAX_PARAMETERS:
            raise ValueError(f"there must be 1 to {MAX_PARAMETERS} parameters, with different names")
        columns = [_Column(names[place], delimiter) for place in places]
        for row in reader:
            if len(row) != len(names):
                # Some tools drop a last cell that is empty, but it may as well be a parameter that is missing.
                unclear = len(row) <= when and "".join(row).strip() and _may_be_time(row[-1].strip())
                if unclear or "".join(row[len(names) :]).strip():
                    hint = f"; a failure needs an empty cell for {_TIME}" if unclear else ""
                    raise ValueError(f"it has {len(row)} values, but the header has {len(names)}{hint}")
                row += [""] * (len(names) - len(row))
            if (time := row[when].strip()) != names[when] and (time or "".join(row).strip()):
                config = tuple(map(operator.getitem, columns, map(row.__getitem__, places)))
                measurement = _measurement(time, delimiter)
                earlier = measurements.setdefault(config, measurement)
                if earlier is not measurement and earlier != measurement:
                    raise ValueError("its configuration is also in an earlier row, with another time")
    except (ValueError, csv.Error) as error:
        line = text.count("\n", 0, header.start()) + reader.line_num
        raise InputError(f"{path}, line {line}: {error}") from None
    if not measurements:
        raise InputError(f"{path} has no rows")
    return Recording(path.stem, [names[place] for place in places], measurements)


class _Column(dict[str, Value]):
    """A parameter's values by their text, each parsed once."""

    def __init__(self, name: str, delimiter: str) -> None:
        self._name, self._delimiter = name, delimiter

    def __missing__(self, cell: str) -> Value:
        value = self[cell] = _value(cell.strip(), self._name, self._delimiter)
        # Text among numbers is more likely a spreadsheet's error than a value.
        if isinstance(value, str) != isinstance(first := next(iter(self.values())), str):
            raise ValueError(f"{self._name} has both numbers and text: {first!r} and {value!r}")
        return value


def _value(cell: str, name: str, delimiter: str) -> Value:
    if not cell:
        raise ValueError(f"{name} is empty")
    if re.fullmatch(r"-?\d+,\d+", cell):
        if delimiter != ";" and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell):
            raise ValueError(f"in {name}, the comma in {cell} could mark thousands or decimals; save it without one")
        cell = cell.replace(",", ".")
    try:
        return parse_value(cell)
    except ValueError:
        return cell  # Nothing is compiled, so any text will do.


def _may_be_time(cell: str) -> bool:
    return cell.lower() in _NO_TIME or bool(re.fullmatch(r"[-+]?[.,]?\d[-+.,\de]*", cell, re.IGNORECASE))


def _measurement(cell: str, delimiter: str) -> Measurement:
    if cell.lower() in _NO_TIME:
        return _FAILED
    time_ms: Value
    try:
        time_ms = float(cell)
    except ValueError:
        time_ms = _value(cell, _TIME, delimiter)
    if isinstance(time_ms, str) or not 0 < time_ms < math.inf:
        raise ValueError(f"{_TIME} must be a number above zero, or empty for a failure; not {cell!r}")
    return Measurement(Status.OK, [float(time_ms)])
