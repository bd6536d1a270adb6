"""One call of a tuned function: what it is keyed by, and where its study and its winner are kept."""

import contextlib
import functools
import json
import os
import re
import sys
from pathlib import Path
from typing import Any

import platformdirs

from tuner import files
from tuner.errors import InputError
from tuner.records import METHOD, Config, Value
from tuner.tables.size_rules import SizeRules
from tuner.workloads.function import arrays
from tuner.workloads.function.choices import Choice, choice_of, label
from tuner.workloads.function.definition import Definition
from tuner.workloads.function.fingerprint import Fingerprint, digest
from tuner.workloads.function.origin import is_own, is_triton, package_of
from tuner.workloads.function.overlaps import PLAIN, overlaps_of

_FALLBACKS = 8
_LONGEST_TEXT = 40


def kind_of(value: Any) -> Any:
    """What an argument that is not in the key contributes to it."""
    if type(value) in PLAIN:
        return value is None
    if (dtype := getattr(value, "dtype", None)) is not None:
        return dtype, getattr(value, "device", None)
    if isinstance(value, tuple | list):
        return tuple(dict.fromkeys(map(kind_of, value)))
    return kind_of(value.base) if is_triton(value, "TensorDescriptor") else type(value)


def key_of(value: Any) -> Any:
    """What an argument in the key contributes to it."""
    if type(value) in PLAIN:
        return value
    if arrays.is_array(value):
        return tuple(value.shape), value.stride() if hasattr(value, "stride") else value.strides
    if isinstance(value, tuple | list):
        return tuple(map(key_of, value))
    if isinstance(value, dict):
        return tuple((name, key_of(item)) for name, item in value.items())
    return key_of(value.base) if is_triton(value, "TensorDescriptor") else value if value.__hash__ else label(value)


def size_of(value: Any) -> Any:
    """What an argument contributes where there is no key: all that is likely to bear on the time."""
    if isinstance(value, tuple | list):
        return len(value), *dict.fromkeys(map(size_of, value[:_FALLBACKS]))
    known = type(value) in PLAIN or arrays.is_array(value) or is_triton(value, "TensorDescriptor")
    return key_of(value) if known and type(value) is not float else None


class FunctionCall:
    def __init__(self, definition: Definition, grid: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.definition, self.grid, self.args, self.kwargs = definition, grid, args, kwargs
        given = definition.target.named(args, kwargs)
        if clash := [name for name in given if name in definition.tuned]:
            raise InputError(f"{clash[0]} is tuned, so a call of {definition.name} cannot give it; `.fn` is untuned")
        self.named = {**definition.target.defaults, **given}
        self.choices = definition.choices(grid, args, kwargs)
        self.arrays = arrays.among(given)
        found = Fingerprint(package_of(definition.base), definition.first_seen)
        code = tuple(each if callable(each) else type(each) for each in self.named.values() if _is_code(each))
        self.code = digest(found.of((definition.fn, vars(definition.checking), code)), self.choices.code, METHOD)
        """Of the function, its check, and any code among its arguments."""
        for array in self.arrays.values():
            found.of(array)
        self.versions, gpus = found.versions(), found.gpus
        if len(gpus) > 1:
            raise InputError(f"the arguments of {definition.name} are on several GPUs, which is not supported")
        self.gpu: int | None = next(iter(gpus), None)

    @functools.cached_property
    def sizes(self) -> dict[str, Value]:
        key = self.definition.key
        names = [name for name, each in self.named.items() if size_of(each) is not None] if key is None else key
        return {name: _shown(self.named[name]) for name in names if name in self.named}

    @property
    def title(self) -> str:
        return f"{self.definition.name}({', '.join(f'{name}={size}' for name, size in self.sizes.items())})"

    @functools.cached_property
    def key(self) -> str:
        key, named = self.definition.key, sorted(self.named.items())
        values = [
            (name, (size_of if key is None else key_of)(each)) for name, each in named if key is None or name in key
        ]
        return digest(Fingerprint().of(tuple(values)), *self.kinds)

    @functools.cached_property
    def kinds(self) -> tuple[object, ...]:
        """The types of its arrays, the names of the arguments that are None, and whether it works in place."""
        types = sorted({(name.partition("[")[0], str(each.dtype)) for name, each in self.arrays.items()})
        absent = sorted(name for name, each in self.named.items() if each is None)
        overlaps = overlaps_of([each for _, each in sorted(self.named.items())])
        return types, absent, *([overlaps] if overlaps else [])

    @functools.cached_property
    def device(self) -> str:
        """As `DeviceInfo.model` has it, which takes a process to find out."""
        if self.gpu is None:
            with Path("/proc/cpuinfo").open() as lines:
                return next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), "cpu")
        card = sys.modules["torch"].cuda.get_device_properties(self.gpu)
        return f"{card.name} ({self.arch}, {card.multi_processor_count} CUs)"

    @property
    def arch(self) -> str:
        if self.gpu is None:
            return "cpu"
        torch = sys.modules["torch"]
        card = torch.cuda.get_device_properties(self.gpu)
        return str(card.gcnArchName).partition(":")[0] if torch.version.hip else f"sm_{card.major}{card.minor}"

    @property
    def types(self) -> str:
        """`kinds` in words, like "a: float16, b: float16, bias: None"."""
        found = {f"{name.partition('[')[0]}: {arrays.type_of(each)}" for name, each in self.arrays.items()}
        found |= {f"{name}: None" for name, each in self.named.items() if each is None}
        return ", ".join([*sorted(found), *(f"in place ({digest(each)[:4]})" for each in self.kinds[2:])])

    def size_rules(self) -> SizeRules:
        if not (product := self.definition.product):
            return SizeRules(types=self.types, hidden=bool(self.definition.pruning))
        texts, functions = product.rules_about(self.named)
        unkeyed = [name for name in product.mentions(self.named) if name not in self.sizes]
        others = [rule for rule in self.definition.constraints if isinstance(rule, str) and rule not in texts]
        return SizeRules(texts, others, types=self.types, hidden=bool(functions or unkeyed))

    def study_path(self, place: str | None = None, has_shapes: bool = False) -> Path:
        """A function has a folder, and each key on each device a file in it. Shapes tuned together share one."""
        root = (
            self.definition.studies
            or os.environ.get("TUNE_STUDIES")
            or platformdirs.user_cache_path("tune") / "studies"
        )
        words = re.sub(r"[^\w.-]+", "_", "-".join(f"{name}{size}" for name, size in self.sizes.items()))[:80]
        name = "-".join(filter(None, [words, digest(self.key, place or self.device)[:8]]))
        name = f"shapes-{digest(self.kinds, place or self.device)[:8]}" if has_shapes else name
        return Path(root).expanduser().absolute() / re.sub(r"[^\w.-]+", "_", self.definition.name) / f"{name}.db"

    def recall(self) -> tuple[Choice, Path, str] | None:
        """The stored winner, and its study's file and name. Opening the study itself would take too long."""
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            note = json.loads(self._note(self.device).read_bytes())
            if (study := self.study_path().parent / note["study"]).exists():
                return self.choices[tuple(note["config"])], study, note["name"]
        return None

    def remember(self, config: Config, study: Path, name: str, device: str) -> None:
        note = self._note(device)
        where = study.name if study.absolute().parent == note.parent.parent else str(study.absolute())
        files.replace(note, json.dumps({"config": config, "study": where, "name": name}).encode())

    def defaults(self) -> list[Choice]:
        """What to run while nothing is tuned: the first of these that compiles."""
        if self.definition.default is not None:
            return [choice_of(self.definition.default, self.definition.target.is_kernel)]
        try:
            return [self.choices[config] for config in self.choices.defaults(self.named, _FALLBACKS)]
        except InputError as error:
            raise InputError(f"cannot run {self.title}: {error}") from None

    def _note(self, device: str) -> Path:
        search = Fingerprint().of(self.definition.search)
        facts = self.code, self.versions, self.key, device, self.choices.names, self.choices.facts, search
        return self.study_path().parent / "winners" / f"{digest(*facts)[:32]}.json"


def _is_code(value: Any) -> bool:
    return callable(value) or is_own(type(value))


def _shown(value: Any) -> Value:
    if isinstance(value, list | tuple) and len(value) > _FALLBACKS:
        return len(value)
    if isinstance(value, list | tuple):
        return "x".join(str(_shown(each)) for each in value)
    if isinstance(value, str | bytes) and len(value) > _LONGEST_TEXT:
        return f"{value[: _LONGEST_TEXT // 2]!s}...{digest(repr(value))[:6]}"
    value = value.base if is_triton(value, "TensorDescriptor") else value
    return "x".join(map(str, value.shape)) or "1" if arrays.is_array(value) else label(value)
