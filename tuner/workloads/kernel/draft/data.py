"""What a kernel's code shows about the data that it needs, and about the outputs that it leaves alone."""

import re

from tuner.workloads.kernel.draft.outline import tokens_of

_PARTIAL = re.compile(r"_*(r?sqrt|log(2|10)?)f?(_r[nzud])?")
_NEVER_NEGATIVE = re.compile(r"(\b\w+(?: \. \w+| \[[^][]*\])?) \* \1(?!\w)|\b_*(f?abs|exp|f?max|pow)f? \(")
_INDICES = re.compile(r"(?i)\w*(idx|index|indices|ids?|cols?|offsets?|perm\w*|targets?|labels?|tokens?)")
_OFFSETS = re.compile("(?i)ptr|offset|start|row")
_EDGE = re.compile(r"\bif\s*\([^;{]*?\b\w+\s*(?:(?:<|>=|==)\s*\(?\w+\s*-\s*\w+\s*[)&|]|(?:>|==)\s*0\s*(?:&&|\|\|))")


def needs_positive(code: str) -> bool:
    """Whether it takes a root or a logarithm of data, other than of their squares or magnitudes."""
    tokens = tokens_of(code)
    for at in (at for name, places in tokens.places.items() if _PARTIAL.fullmatch(name) for at in places):
        words, seen = [*tokens.inside(at + 1)] if tokens[at + 1] == "(" else [], set[str]()
        for word in words:
            for place in tokens.places[word] if word.isidentifier() and word not in seen else ():
                if tokens[place + 1] in ("=", "+="):
                    words += [";", *tokens.until(place + 2, ";", ",")]
            seen.add(word)
        is_data = "[" in words or any(_is_parameter(code, word) for word in seen)
        if is_data and not _NEVER_NEGATIVE.search(" ".join(words)):
            return True
    return False


def skips_edges(body: str) -> bool:
    """Whether it tests for a border, as a stencil does, and so may leave some of its output unwritten."""
    return bool(_EDGE.search(body))


def is_written_per_block(name: str, body: str) -> bool:
    return bool(re.search(rf"\b{name}\s*\[\s*blockIdx\.x\s*\]\s*=(?!=)", body))


def holds_indices(name: str, body: str) -> bool:
    return bool(_INDICES.fullmatch(name) or re.search(rf"\[\s*{name}\s*\[", body))


def holds_offsets(name: str, body: str) -> bool:
    """As the rows of a sparse matrix do, where each ends at the next one's."""
    return bool(_OFFSETS.search(name) and re.search(rf"\b{name}\s*\[\s*\w+\s*\+\s*1\s*\]", body))


def _is_parameter(code: str, word: str) -> bool:
    """Of a function on the device, which may be given data."""
    return word.isidentifier() and bool(re.search(rf"__device__[^{{;]*\b(?:float|double)\s+{word}\s*[,)]", code))
