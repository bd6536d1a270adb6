"""What a policy can ask of its executor. A GPU is named by its index."""

from typing import NamedTuple

from tuner.executors.base import Request, Result, Task


class Retry(NamedTuple):
    task: Task
    reason: str = ""
    """With a reason, it uses up one of the request's attempts."""


class Invalidate(NamedTuple):
    requests: list[Request]
    reason: str


class Hold(NamedTuple):
    """The request's result is good enough to steer the search, but not yet to be kept."""

    request: Request


class Confirm(NamedTuple):
    requests: list[Request]


class Inspect(NamedTuple):
    gpu: int


class Avoid(NamedTuple):
    """Take another GPU in place of this one, if there is one to be had."""

    gpu: int
    reason: str
    is_news: bool


class Retire(NamedTuple):
    gpu: int
    reason: str


class Say(NamedTuple):
    message: str


Decision = Result | Retry | Invalidate | Hold | Confirm | Inspect | Avoid | Retire | Say
