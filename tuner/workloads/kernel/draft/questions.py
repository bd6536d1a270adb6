"""What a draft has asked of the compiler, and the answers so far. A draft is made anew until it asks nothing more."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tuner.workloads.kernel.draft.arithmetic import Unreadable
from tuner.workloads.kernel.draft.inquiry import Answer, TypeFacts


@dataclass
class Questions:
    reals: Sequence[str] = ("float",)
    """The first stands for a template's type that is not known."""
    parameters: list[TypeFacts] | None = None
    instantiates: bool = True
    """Whether the kernel is to be compiled too. A template's undefined names show only then."""
    undefined: list[str] = field(default_factory=list)
    """The names that the compiler has missed."""
    types: dict[str, TypeFacts | None] = field(default_factory=dict)
    constants: dict[str, int | None] = field(default_factory=dict)
    open_types: dict[str, None] = field(default_factory=dict)
    open_constants: dict[str, None] = field(default_factory=dict)

    def type_of(self, expression: str) -> TypeFacts | None:
        return self.about(f"decltype({expression})")

    def about(self, asked: str) -> TypeFacts | None:
        if asked not in self.types:
            self.open_types[asked] = None
        return self.types.get(asked)

    def constant(self, expression: str) -> int:
        """It is 1 until the answer has come."""
        if expression not in self.constants:
            self.open_constants[expression] = None
        if (value := self.constants.get(expression, 1)) is None:
            raise Unreadable
        return value

    def settle(self, answer: Answer) -> None:
        self.parameters, self.instantiates = answer.parameters, False
        self.types |= zip(self.open_types, answer.types, strict=True)
        self.constants |= zip(self.open_constants, answer.constants, strict=True)
        self.open_types, self.open_constants = {}, {}

    def withdraw(self) -> bool:
        """Give up one more part of the question, which may be what does not compile. False if none is left."""
        if self.instantiates:
            self.instantiates = False
        elif self.open_constants:
            self.constants, self.open_constants = self.constants | self.open_constants, {}
        elif self.open_types:
            self.types, self.open_types = self.types | self.open_types, {}
        else:
            return False
        return True
