"""Drafts a kernel's buffers: their lengths, roles and data."""

import contextlib

from tuner.measure.dtypes import TYPES, vector_type
from tuner.workloads.kernel.draft import data
from tuner.workloads.kernel.draft.arithmetic import Unreadable, replaced
from tuner.workloads.kernel.draft.call import DraftCall
from tuner.workloads.kernel.draft.entries import Table, element_type, plain_value, unknown_type
from tuner.workloads.kernel.draft.inquiry import TypeFacts
from tuner.workloads.kernel.draft.memory import Allocation, find_allocation, random_limit
from tuner.workloads.kernel.draft.questions import Questions
from tuner.workloads.kernel.draft.roles import Roles
from tuner.workloads.kernel.draft.sizes import Sizes
from tuner.workloads.kernel.draft.terms import Term
from tuner.workloads.kernel.schema import BLANK


class BufferDrafts:
    def __init__(self, call: DraftCall, sizes: Sizes, roles: Roles, questions: Questions, code: str) -> None:
        """`code` is all that the kernel runs."""
        self._call, self._sizes, self._roles, self._questions, self._code = call, sizes, roles, questions, code

    def table(self, name: str, facts: TypeFacts, given: Term, is_member: bool) -> Table:
        (kind, lanes), host = vector_type(element_type(facts)) or (element_type(facts), 0), self._call.host
        if kind == BLANK and (record := self._record(facts)):
            kind, lanes = record
        allocation = find_allocation(host.code, given)
        itemsize = facts.size or (TYPES[kind].size * (lanes or 1) if kind in TYPES else 0)
        shape = self._sizes.shape(allocation, name, itemsize)
        table: Table = {
            "name": name,
            "type": kind,
            "length": [*map(plain_value, shape or self._sizes.sides[::-1]), *[lanes] * bool(lanes)],
        }
        role = "in" if facts.const else self._roles.role(name, self._call.body, is_member=is_member)
        if role != "in":
            table["role"] = "inout" if role == "out" and data.skips_edges(self._call.body) else role
        table |= self._content(name, kind, allocation) if role != "out" else {}
        launch, is_partial = self._call.geometry, data.is_written_per_block(name, self._call.body)
        notes = [table.pop("note")] if "note" in table else []
        if tuned := host.knobs_in(*shape, *[*launch.grid, *launch.block * launch.strides] * is_partial):
            notes.append(
                f"{name} changes with {tuned[0]}, so a baseline cannot check it. If it holds partial results, give "
                'it role = "scratch" and add the launch that combines them'
            )
        if not (shape and allocation) and self._call.arguments:
            notes.append(f"the length of {name} is a guess, since its allocation was not found")
        table |= {"note": "; ".join(notes)} if notes else {}
        return table | (unknown_type(facts) if kind == BLANK else {})

    def _record(self, facts: TypeFacts) -> tuple[str, int] | None:
        """A struct whose members all have one type is as good as a vector."""
        members = [
            self._questions.type_of(f"{facts.type}::{each}")
            for each in self._call.host.code.outline.members(facts.type)
        ]
        kinds = {element_type(each) if each and not each.pointer else BLANK for each in members}
        kind = (vector_type(kind := kinds.pop()) or [kind])[0] if len(kinds) == 1 else BLANK
        return (kind, facts.size // TYPES[kind].size) if kind in TYPES else None

    def _content(self, name: str, kind: str, allocation: Allocation | None) -> Table:
        if "float" in kind:
            return {"range": [0.1, 1]} if data.needs_positive(self._code) else {}
        if kind not in ("int32", "int64", "uint32", "uint64"):
            return {}
        with contextlib.suppress(Unreadable):
            if allocation and (limit := random_limit(self._call.host.code, allocation)):
                return {"range": [0, plain_value(replaced(self._call.host.formula(limit), self._call.knobs.defaults))]}
        are_offsets = data.holds_offsets(name, self._call.body)
        if not are_offsets and not data.holds_indices(name, self._call.body):
            return {}
        note = f"{name} seems to hold indices, and their range is a guess; give that, or your own data as a file"
        return {
            **({"fill": "sorted"} if are_offsets else {}),
            "range": [0, plain_value(self._sizes.sides[0])],
            "note": note,
        }
