"""Counts a space, which takes no GPU and no compiler."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from tuner import backends
from tuner.formats.t1 import is_t1, read_t1
from tuner.options import Options
from tuner.report.rows import Row
from tuner.spec.names import Names
from tuner.spec.overrides import with_settings
from tuner.spec.schema import Spec
from tuner.spec.section import load_section
from tuner.spec.space import Space
from tuner.tasks.compiling import imagined_device
from tuner.tasks.kernel import Kernel
from tuner.tasks.tuning import chosen_spec, pose


def describe_space(subject: str | Path | Kernel, **options: Any) -> Row:
    """The size of a section's space, or of a T1 file's. With `arch` it is for a typical device of that arch."""
    chosen = Options.of(options)
    device = imagined_device(backends.normal_arch(chosen.arch)) if chosen.arch else backends.find_devices(None)[0]
    if not isinstance(subject, Kernel) and is_t1(subject):
        path = Path(subject).expanduser()
        # Names reads nothing of a section but its space and its sizes.
        spec = with_settings(Spec.model_construct(**dict(read_t1(path))), chosen.set)
        return _describe(path.name, Names(spec, device).space(set(spec.parameters), {}))
    section = subject.section() if isinstance(subject, Kernel) else load_section(subject)
    return _describe(section.name, pose(section, chosen_spec(section, chosen), device).space)


def _describe(name: str, space: Space) -> Row:
    """Of a space too large to list, only the combinations are known."""
    compiled = [place for place, axis in enumerate(space.axes) if axis.compiled]
    return {
        "space": name,
        "parameters": len(space.axes),
        "combinations": math.prod(axis.size for axis in space.axes),
        "configurations": space.size,
        "variants": None if space.points is None else len(np.unique(space.points[:, compiled], axis=0)),
    }
