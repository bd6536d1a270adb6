"""Refuses before a search an export that would be refused after it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tuner.commands.recorded_file import RecordedFile
from tuner.formats.exports import check_config, check_table_target, check_target
from tuner.options import SetOptions
from tuner.records import Header, Value


def check_export(
    path: str | Path,
    replayed: str | Path | None = None,
    *,
    header: Header | None = None,
    values: Mapping[str, Sequence[Value]] | None = None,
    several: bool = False,
    shapes: bool = False,
) -> None:
    """Raise now what exporting to this file would raise after a search, or after a replay of the file `replayed`.

    `header` and `values`, as `Monitor.begin` gets them, say which search. With `several`, it is for `tune_all`.
    With `shapes`, the header is that of one of several shapes, which need a table.
    """
    target = Path(path).expanduser()
    if shapes and header:
        check_table_target(target, header, values)
        return
    if several:
        check_config(target)
    if replayed:
        header = RecordedFile(Path(replayed).expanduser(), SetOptions()).whole().header()
    check_target(target, header, values)
