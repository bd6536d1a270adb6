"""The tables of Optuna's revision v3.2.0.a. A test holds them equal to those that Optuna creates.

Having Optuna create them would import its ORM and Alembic, which takes longer than a whole search.
"""

from typing import Any

from sqlalchemy import (
    CheckConstraint,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    UniqueConstraint,
)

APPLICATION_ID = int.from_bytes(b"tune")
OPTUNA_REVISION = "v3.2.0.a"
OPTUNA_SCHEMA_VERSION = 12

metadata = MetaData()


def _key(name: str) -> Column[int]:
    return Column(name, Integer, primary_key=True)


def _owner(table: str, nullable: bool = True, index: bool = False) -> Column[int]:
    name = {"studies": "study_id", "trials": "trial_id"}[table]
    return Column(name, Integer, ForeignKey(f"{table}.{name}"), nullable=nullable, index=index)


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _attributes(name: str, table: str) -> Table:
    owner = _owner(table)
    columns: list[Column[Any]] = [
        _key(f"{name[:-1]}_id"),
        owner,
        Column("key", String(512)),
        Column("value_json", Text),
    ]
    return Table(name, metadata, *columns, UniqueConstraint(owner.name, "key"))


alembic_version = Table("alembic_version", metadata, Column("version_num", String(32), primary_key=True))
version_info = Table(
    "version_info",
    metadata,
    _key("version_info_id"),
    Column("schema_version", Integer),
    Column("library_version", String(256)),
    CheckConstraint("version_info_id=1"),
)
studies = Table(
    "studies", metadata, _key("study_id"), Column("study_name", String(512), nullable=False, index=True, unique=True)
)
study_directions = Table(
    "study_directions",
    metadata,
    _key("study_direction_id"),
    _required("direction", String(8)),
    _owner("studies", nullable=False),
    _required("objective", Integer),
    UniqueConstraint("study_id", "objective"),
)
study_user_attributes = _attributes("study_user_attributes", "studies")
study_system_attributes = _attributes("study_system_attributes", "studies")
trials = Table(
    "trials",
    metadata,
    _key("trial_id"),
    Column("number", Integer),
    _owner("studies", index=True),
    _required("state", String(8)),
    Column("datetime_start", DateTime),
    Column("datetime_complete", DateTime),
)
trial_user_attributes = _attributes("trial_user_attributes", "trials")
trial_system_attributes = _attributes("trial_system_attributes", "trials")
trial_params = Table(
    "trial_params",
    metadata,
    _key("param_id"),
    _owner("trials"),
    Column("param_name", String(512)),
    Column("param_value", Float),
    Column("distribution_json", Text),
    UniqueConstraint("trial_id", "param_name"),
)
trial_values = Table(
    "trial_values",
    metadata,
    _key("trial_value_id"),
    _owner("trials", nullable=False),
    _required("objective", Integer),
    Column("value", Float),
    _required("value_type", String(7)),
    UniqueConstraint("trial_id", "objective"),
)
trial_intermediate_values = Table(
    "trial_intermediate_values",
    metadata,
    _key("trial_intermediate_value_id"),
    _owner("trials", nullable=False),
    _required("step", Integer),
    Column("intermediate_value", Float),
    _required("intermediate_value_type", String(7)),
    UniqueConstraint("trial_id", "step"),
)
trial_heartbeats = Table(
    "trial_heartbeats",
    metadata,
    _key("trial_heartbeat_id"),
    _owner("trials", nullable=False),
    _required("heartbeat", DateTime),
    UniqueConstraint("trial_id"),
)
