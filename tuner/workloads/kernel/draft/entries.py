"""The parts of an argument's entry in a section."""

import re
from typing import Any

from tuner.measure.dtypes import type_name, vector_type
from tuner.workloads.kernel.draft.inquiry import TypeFacts
from tuner.workloads.kernel.draft.tokens import is_name
from tuner.workloads.kernel.schema import BLANK

Table = dict[str, Any]


def unknown_type(facts: TypeFacts) -> Table:
    return {"note": f"the kernel takes {facts.type}, which is no type of a section's"}


def element_type(facts: TypeFacts) -> str:
    if facts.is_enum:
        return f"int{8 * facts.size}"
    lanes = re.fullmatch(r"HIP_vector_type<(.*), *(\d)\w*>", facts.type)
    spelling = re.sub(r"^unsigned ", "u", lanes[1]).replace(" ", "") + lanes[2] if lanes else facts.type
    words = sorted(spelling.split(), key=lambda word: word != "unsigned")  # Compilers have `long unsigned int`.
    plain = " ".join(word for word in words if word != "signed") or "int"
    return type_name(plain) or (spelling if vector_type(spelling) else BLANK)


def plain_value(formula: str) -> str | float:
    try:
        return float(formula) if re.search(r"[.e]", formula) and not is_name(formula) else int(formula)
    except ValueError:
        return formula
