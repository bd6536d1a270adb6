"""`tune sweep` and `tune all`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from tuner import api
from tuner.cli import app as a
from tuner.cli.terminal import tell, terminal

Option = typer.Option


@a.app.command("sweep")
def sweep(
    section: a.Section,
    over: Annotated[
        str, Option(metavar="NAME=LO:HI:STEP", help="A parameter or a size, like MB. A STEP of x2 doubles it.")
    ],
    mb: a.Mb = None,
    arch: a.Arch = None,
    devices: Annotated[str | None, Option(metavar="N", help="Which GPU to use, as `tune devices` numbers it.")] = None,
    space: a.Space = None,
    set_: Annotated[
        list[str] | None, Option("--set", metavar="BS=256", help="Hold a parameter or a size at this value.")
    ] = None,
    hold: Annotated[
        Path | None, Option(metavar="STUDY.db", help="Hold the rest at its winner. [default: from studies/]")
    ] = None,
    study: a.StudyPath = None,
    timeout: Annotated[str | None, Option(metavar="10s", help="When a point counts as hung. [default: 2m]")] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the curve as a .png, .svg or .pdf.")] = None,
    form: a.Form = a.Format.TABLE,
) -> None:
    """Vary a size or one parameter, hold the rest, and find the cliffs."""
    where = {"mb": mb, "arch": arch, "devices": a.indices(devices), "study": study, "timeout": timeout}
    what = {"space": space, "set": a.settings(set_), "command": a.command_line()}
    with _resumable(), terminal() as monitor:
        result = api.sweep(section, over, hold=hold, plot=plot, monitor=monitor, **where, **what)
    print(result.render(form), end="")
    tell(*(result.findings() if form is not a.Format.TABLE else ()), *result.failures())
    if not result.passed:
        raise api.TuneError("no point of the sweep passed")


@a.app.command("all")
def tune_all(
    mb: a.Mb = None,
    arch: a.Arch = None,
    gpus: a.Gpus = None,
    devices: a.Devices = None,
    space: Annotated[str | None, Option(metavar="NAME", help="Only the sections with this space, in it.")] = None,
    sampler: a.Sampler = "auto",
    trials: a.Trials = None,
    time: a.Time = None,
    seed: a.Seed = 0,
    timeout: a.Timeout = None,
    export: Annotated[Path | None, Option(metavar="config.json", help="Write membench's winners here.")] = None,
    form: a.Form = a.Format.TABLE,
) -> None:
    """Tune every bandwidth section, and print one summary. Each has its own study and its own budget."""
    if export:
        api.check_export(export, several=True)
    where = {"mb": mb, "arch": arch, "gpus": gpus, "devices": a.indices(devices), "space": space}
    how = {"sampler": sampler, "trials": trials, "time": time, "seed": seed, "timeout": timeout}
    with _resumable(), terminal() as monitor:
        summary = api.tune_all(monitor=monitor, command=a.command_line(), **where, **how)
    print(summary.render(form), end="")
    if export:
        tell(*summary.export(export))
    tell(*(f"tune: {section}: {reason}" for section, reason in summary.failures.items()))
    raise typer.Exit(bool(summary.failures))


@contextlib.contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        tell(f"Interrupted, with everything saved. Resume with: {a.command_line()}")
        raise
