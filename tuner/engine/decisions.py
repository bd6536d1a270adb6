"""What a policy can ask of its executor. A GPU is named by its index."""

from typing import NamedTuple

from tuner.engine.jobs import Job, Order, Result


class Retry(NamedTuple):
    job: Job
    reason: str = ""
    """With a reason, it uses up one of the order's attempts."""


class Invalidate(NamedTuple):
    orders: list[Order]
    reason: str


class Hold(NamedTuple):
    """The order's result is good enough to steer the search, but not yet to be kept."""

    order: Order


class Confirm(NamedTuple):
    orders: list[Order]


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
