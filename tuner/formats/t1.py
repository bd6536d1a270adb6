"""The parameters and conditions of a T1 file, the autotuning community's format for problems."""

import re
from pathlib import Path
from typing import Any

from tuner.errors import InputError
from tuner.files import MB
from tuner.formats.json_files import read_json, reading
from tuner.workloads.kernel.overrides import with_space
from tuner.workloads.kernel.schema import SpaceSpec, Spec
from tuner.workloads.kernel.section import validate

_MAX_FILE = 16 * MB


def is_t1(subject: object) -> bool:
    return isinstance(subject, str | Path) and str(subject).lower().endswith((".json", ".json.gz"))


def read_t1(path: Path) -> SpaceSpec:
    """Its Python expressions become those of a section, which can compute and do nothing else."""
    document = read_json(path, _MAX_FILE)
    if "ConfigurationSpace" not in document:
        hint = "; `tune replay` reads results" if document.keys() & {"cache", "results"} else ""
        raise InputError(f"{path} is not a T1 file: it has no ConfigurationSpace{hint}")
    with reading(path, "its ConfigurationSpace"):
        space = document["ConfigurationSpace"]
        parameters = {each["Name"]: _values(each["Values"]) for each in space["TuningParameters"]}
        if not 0 < len(parameters) == len(space["TuningParameters"]):
            raise ValueError("it needs parameters, each with a name of its own")
        conditions = [each["Expression"] for each in space.get("Conditions") or ()]
    return validate(SpaceSpec, {"parameters": parameters, "constraints": conditions}, path)


def with_t1(spec: Spec, path: Path) -> Spec:
    """The section with a T1 file's space. A parameter that it lacks is added, and so becomes a macro."""
    space = read_t1(path)
    # Macros are told apart by case, so a name that the section has in another case still counts as new.
    added = {name: values for name, values in space.parameters.items() if name not in {*spec.parameters, *spec.aliases}}
    return with_space(spec.model_copy(update={"parameters": {**spec.parameters, **added}}), space)


def _values(given: Any) -> Any:
    """Lists of booleans are written as in JSON as often as in Python."""
    is_booleans = isinstance(given, str) and re.fullmatch(r"[\[\], ]*((true|false)[\[\], ]*)+", given)
    return given.title() if is_booleans else given
