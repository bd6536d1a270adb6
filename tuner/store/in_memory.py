"""A study as an Optuna study in memory. Built from the record, it takes a fraction of `optuna.load_study`'s time."""

import datetime

import optuna
from optuna.distributions import json_to_distribution
from optuna.storages import InMemoryStorage
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from tuner.records import Record, Status
from tuner.store.codec import Domain


class _Template(FrozenTrial):
    def __deepcopy__(self, memo: object) -> FrozenTrial:
        """The storage copies each trial that it is given, which is most of its work. Nothing else holds this one."""
        self.__class__ = FrozenTrial  # type: ignore[assignment]
        return self


def to_optuna(record: Record) -> optuna.Study:
    header, storage = record.header, InMemoryStorage()
    columns = zip(header.parameters, zip(*(trial.config for trial in record.trials), strict=True), strict=False)
    distributions = {name: json_to_distribution(Domain(values).json) for name, values in columns}
    direction = StudyDirection.MAXIMIZE if header.metric.maximize else StudyDirection.MINIMIZE
    study_id = storage.create_new_study([direction], header.name)
    for trial in record.trials:
        found, finished = trial.measurement, datetime.datetime.fromtimestamp(trial.finished)
        frozen = _Template(
            number=trial.number,
            trial_id=trial.number,
            state=TrialState.COMPLETE if found.status is Status.OK else TrialState.FAIL,
            value=header.metric.figure(found.cost) if found.status is Status.OK else None,
            datetime_start=finished - datetime.timedelta(milliseconds=sum(found.times)),
            datetime_complete=finished,
            params=dict(zip(header.parameters, trial.config, strict=True)),
            distributions=dict(distributions),
            user_attrs={"status": found.status.value, "reason": found.reason, **found.resources},
            system_attrs={},
            intermediate_values={},
        )
        storage.create_new_trial(study_id, frozen)
    return optuna.load_study(study_name=header.name, storage=storage)
