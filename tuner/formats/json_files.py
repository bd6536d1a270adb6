"""Other tuners' JSON files as they are found: plain or gzipped, and perhaps cut short."""

import contextlib
import json
import math
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tuner.errors import InputError
from tuner.files import MB
from tuner.records import Value
from tuner.space.values import parse_value

MAX_FILE = 512 * MB
MAX_TIME_MS = 1e12
_GZIP = b"\x1f\x8b"


def looks_like_json(path: Path) -> bool:
    start = _read(path, 4096)
    return start.startswith(_GZIP) or start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")


def read_json(path: Path, limit: int = MAX_FILE) -> dict[str, Any]:
    data = b"" if path.is_file() and path.stat().st_size > limit else _read(path, limit + 1)
    if data.startswith(_GZIP):
        try:  # Unlike the gzip module, this gives what there is of a file that was cut short.
            data = zlib.decompressobj(wbits=31).decompress(data, limit + 1)
        except zlib.error as error:
            raise InputError(f"{path} is a damaged gzip file: {error}") from None
    if len(data) > limit or path.stat().st_size > limit:
        raise InputError(f"{path} is over the limit of {limit // MB} MB")
    try:
        document = _parse(data.decode(json.detect_encoding(data), errors="replace"))
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not JSON: line {error.lineno}, column {error.colno}: {error.msg}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from None
    if not isinstance(document, dict):
        raise InputError(f"{path} must hold a JSON object")
    return document


def _read(path: Path, size: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        # Kernel Tuner adds an entry a line, and closes its cache only at the end of a run.
        if '"tune_params_keys"' in text:
            for whole in (text, text[: text.rfind("},") + 1]):
                with contextlib.suppress(json.JSONDecodeError):
                    return json.loads(whole.rstrip(", \t\r\n") + "}}")
        raise


@contextlib.contextmanager
def reading(path: Path, part: str) -> Iterator[None]:
    """Turns what a document of the wrong shape raises into a message that says where."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"{path}: {part} has no {error.args[0]}") from None
    except (ValueError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"{path}: {part} is malformed: {error}") from None


def recorded_value(value: Any) -> Value:
    try:
        return parse_value(value)
    except ValueError:
        return value if isinstance(value, str) else json.dumps(value)  # Nothing is compiled, so any text will do.


def recorded_time(value: Any, milliseconds: float = 1) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < MAX_TIME_MS:
        raise ValueError(f"its time must be a number above zero and below {MAX_TIME_MS:g}, not {value!r}")
    return float(value) * milliseconds


class Objectives:
    """A replay ranks by time. Another objective ranks alike only if it is a rate of one fixed amount of work."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._work: dict[str, float] = {}

    def check(self, name: str, figure: Any, time_ms: float) -> None:
        work = figure * time_ms if isinstance(figure, int | float) else math.nan
        if not (work > 0 and math.isclose(work, self._work.setdefault(name, work), rel_tol=1e-4)):
            raise InputError(
                f"{self._path} was tuned for {name!r}, which does not rank its results as time does, and a replay "
                'ranks by time; to do that all the same, change the file\'s objective to "time"'
            )
