"""The top of a stored study's ranking, which is quick to read however large the study is."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tuner.errors import InputError
from tuner.records import LEADERS, Record
from tuner.report import table
from tuner.report.rows import Row, column_names, make_rows
from tuner.store.reader import read_leaders


@dataclass(frozen=True)
class Leaders:
    record: Record
    """It holds the leaders alone, best first."""

    @classmethod
    def read(cls, path: str | Path, top: int = LEADERS) -> Self | None:
        """The first `top` of the file's latest study, or None if it has no study yet."""
        if top < 1:
            raise InputError(f"top must be 1 or more, not {top}")
        file = Path(path).expanduser()
        record = read_leaders(file, top) if file.exists() else None
        return cls(record) if record else None

    def rows(self) -> list[Row]:
        return make_rows(self.record.header, self.record.trials, next(iter(self.record.trials), None))

    def render(self, format: str = "table") -> str:
        return table.render(column_names(self.record.header), self.rows(), format)

    def views(self) -> str:
        """The report's winner and ranking, as a piece of HTML."""
        from tuner.report import page

        return page.leaders(self.record)
