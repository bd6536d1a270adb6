"""Says which of a study's trials its ranking leaves out."""

from tuner.records import Record
from tuner.report import summary


def heading(record: Record) -> list[str]:
    *lines, counts = summary.heading(record)
    outside = len(record.progress.outside)
    return [*lines, f"{counts}; {outside:,} lie outside this space and are left out" if outside else counts]
