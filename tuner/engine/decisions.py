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


class Retire(NamedTuple):
    gpu: int
    reason: str


class Say(NamedTuple):
    message: str


Decision = Result | Retry | Invalidate | Retire | Say
