"""Numbers as spreadsheets write them, with a decimal point or comma, and perhaps with marks for the thousands."""

import re
from collections.abc import Iterable

_NAMES = {".": "point", ",": "comma"}
_SPACES = " '\u00a0\u2009\u202f\u2019"
_NUMERALS = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}([{other}{_SPACES}])\d{{3}}(?:\1\d{{3}})*)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}


def marks_allowed(cell: str) -> str:
    """The decimal marks with which the text is a number."""
    return "".join(mark for mark, numeral in _NUMERALS.items() if numeral.fullmatch(cell))


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark of the first number that can be read in only one way. Empty if there is none."""
    return next((marks for marks in map(marks_allowed, cells) if len(marks) == 1), "")


def plain_numeral(cell: str, mark: str) -> str:
    """A number as Python spells it, in a file with this decimal mark. Other text stays as it is."""
    if mark and (found := _NUMERALS[mark].fullmatch(cell)):
        return cell.replace(found[1] or "_", "").replace(mark, ".")
    if not marks_allowed(cell):
        return cell
    if mark:
        raise ValueError(f"{cell} does not fit the decimal {_NAMES[mark]} of the other numbers; write them all one way")
    if (with_point := plain_numeral(cell, ".")) != plain_numeral(cell, ","):
        raise ValueError(
            f"the mark in {cell} could be for thousands or decimals; "
            "save the file without thousands marks, and give a fraction other than three decimals"
        )
    return with_point
