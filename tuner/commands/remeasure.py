"""Gives a study of several shapes that was opened from its file the means to measure more."""

import dataclasses
from collections.abc import Callable
from pathlib import Path

from tuner.commands.recorded_file import RecordedFile
from tuner.commands.replay import ReplayOptions, replay_file
from tuner.commands.tune import Errand, tune_section
from tuner.errors import InputError, TuneError
from tuner.monitor import Monitor
from tuner.options import COLD, Options, SetOptions
from tuner.store.reader import read_records
from tuner.study.shapes_result import ShapesStudy, Wanted


def measurer_of(study: ShapesStudy, monitor: Monitor) -> Callable[[Wanted], ShapesStudy] | None:
    """None for a function or a `Kernel`. It raises `TuneError` if the source has changed or the device is absent."""
    if study.measurer:
        return study.measurer
    if not (posed := [record.progress for record in study.records if record.progress.origin]):
        return None
    given = dict(max(posed, key=lambda progress: progress.updated).origin)
    verb, subject = given.pop("verb"), given.pop("file", None) or given.pop("section")
    headers = {record.header.identity: record.header for record in study.records}
    recorded = RecordedFile(Path(subject), SetOptions(set=given["set"]))

    def measure(wanted: Wanted) -> ShapesStudy:
        given.update(shapes=[headers[identity].sizes for identity in wanted], study=study.path, from_=COLD)
        try:
            if verb == "replay":
                replayed = ReplayOptions(**given)
                replay_file(recorded, (), replayed, Errand(replayed, monitor, wanted))
            else:
                chosen = Options(**given)
                tune_section(subject, chosen, Errand(chosen, monitor, wanted))
        except InputError as error:
            raise TuneError(str(error)) from None
        records = read_records(study.path, headers).values()
        return dataclasses.replace(ShapesStudy.of(study.path, list(records)), measurer=measure)

    return measure
