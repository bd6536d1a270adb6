"""Knows the exports that have no mark by their exact shape and, where that is too common, by their names."""

import json
import re
import shlex

from tuner.formats import t4
from tuner.formats.macros import BANNER
from tuner.records import Header, Metric

_FACTS = ["written_by", "section", "device", "arch", "compiler", "sizes", "verified"]
_VALUE = r"[-\w][-+\w :<>,.]*"


def is_export(content: bytes, header: Header | None) -> bool:
    """With no `header` of the study to be exported, any names will do."""
    try:
        text = content.decode()
        return _is_json(text) if text.startswith("{") else _is_header(text, header) or _is_flags(text, header)
    except (ValueError, KeyError, TypeError, RecursionError):
        return False


def _is_header(text: str, header: Header | None) -> bool:
    found = re.fullmatch(rf"{BANNER} (.*?) on .*, trial \d+\n#pragma once\n\n(#define \w+ {_VALUE}\n)+", text)
    if found and header and found[1] == header.section:
        return {*re.findall(r"#define (\w+)", text)} <= {*header.parameters, *header.macros, *header.columns}
    return bool(found)


def _is_flags(text: str, header: Header | None) -> bool:
    words = shlex.split(text[: 2**14])
    if text != shlex.join(words) + "\n" or not all(re.fullmatch(rf"-D\w+={_VALUE}", word) for word in words):
        return False
    names = [word[2:].partition("=")[0] for word in words]
    return not header or names == list(dict.fromkeys([*header.parameters, *header.macros]))


def _is_json(text: str) -> bool:
    document = json.loads(text)
    if "results" in document:
        facts = document["metadata"]
        return list(facts) == [*_FACTS, "timeunit"] and text == t4.lay_out(facts, document["results"])
    keys = [key for key in document if key not in set(Metric)]
    return keys == [*_FACTS, "trial", "parameters"] and text == json.dumps(document, indent=4) + "\n"
