"""Finds the sizes that could grow while a draft's launch does no more work."""

from collections.abc import Iterator, Sequence

from tuner.workloads.kernel.draft.arithmetic import names_in
from tuner.workloads.kernel.draft.draft import Draft
from tuner.workloads.kernel.draft.entries import Table
from tuner.workloads.kernel.draft.outline import tokens_of
from tuner.workloads.kernel.draft.tokens import split


def uncovered_sizes(draft: Draft, tables: Sequence[Table]) -> list[str]:
    """Those that a buffer follows, though neither the launch nor a loop of the kernel does.

    A larger one would leave data untouched, and a baseline would agree.
    """
    host, launch = draft.call.host, draft.call.geometry
    if launch.strides:
        return []
    lengths = host.sizes_in(str(each.get("length", "")) for each in tables)
    launched = {*host.sizes_in([*draft.sizes.grid, *launch.block])}
    looped, tested = ({*_conditions(draft.code, *words)} for words in (("for", "while"), ("if",)))
    if launched.isdisjoint(lengths):  # A size that is also tested then probably bounds the threads.
        looped -= tested
    covered = [str(each.get("value", "")) for each in tables if each["name"] in looped]
    indexed = [str(each.get("range", "")) for each in tables]
    return [name for name in lengths if name not in {*launched, *names_in(*covered, *indexed)}]


def _conditions(code: str, *keywords: str) -> Iterator[str]:
    """The words in those of these statements. A loop with two conditions may end before it reaches either bound."""
    tokens = tokens_of(code)
    for keyword in keywords:
        for at in tokens.places.get(keyword, ()):
            clauses = split(tokens.inside(at + 1), ";") if tokens[at + 1] == "(" else []
            for condition in clauses[1:2] or clauses:
                yield from condition if keyword == "if" or "&&" not in condition else ()
