"""Refuses a parameter whose values would all measure the same thing."""

import difflib
from collections.abc import Collection

import numpy as np

from tuner.errors import InputError
from tuner.space.space import Space
from tuner.workloads.kernel.cpp.mentions import open_names
from tuner.workloads.kernel.cpp.source import Source


def refuse_unused(space: Space, unused: Collection[str], source: Source) -> None:
    """One that the constraints tie to the others does no harm, so this looks for configs that differ in no other."""
    places = [place for place, axis in enumerate(space.axes) if axis.name in unused and axis.size > 1]
    if space.points is None:
        places = [place for place in places if not space.constrains(place)]
    elif places:
        rest = np.delete(space.points, places, axis=1)
        launches = len(np.unique(rest, axis=0))
        places = [at for at in places if len(np.unique(np.c_[rest, space.points[:, at]], axis=0)) > launches]
    if places:
        raise unused_error(space.names[places[0]], source, space.names)


def unused_error(name: str, source: Source, parameters: Collection[str]) -> InputError:
    names = {word.casefold(): word for word in sorted(open_names(source) - set(parameters), reverse=True)}
    nearest = difflib.get_close_matches(name.casefold(), names, n=1)
    hint = f"did you mean {names[nearest[0]]}? Otherwise use it" if nearest else "use it"
    if name in source.words:
        hint = "the source has the name, but never takes the parameter's value, as #ifdef does not; use it"
    return InputError(
        f"the parameter {name} has several values, but neither {source.main} nor the launch uses it; "
        f"{hint}, remove it, or give it one value"
    )
