"""The commands that search."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from tuner import api
from tuner.cli import app as a
from tuner.cli.terminal import tell, terminal

T = TypeVar("T")
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS|FILE", help="Measure on a Dask cluster.")]


@a.app.command(a.DEFAULT_COMMAND)
def tune(
    section: a.Section,
    size: Annotated[float | None, typer.Argument(metavar="[MB]", help="As --mb.")] = None,
    target: Annotated[str | None, typer.Argument(metavar="[ARCH]", help="As --arch.")] = None,
    count: Annotated[int | None, typer.Argument(metavar="[GPUS]", help="As --gpus.")] = None,
    mb: a.Mb = None,
    arch: a.Arch = None,
    gpus: a.Gpus = None,
    devices: a.Devices = None,
    space: a.Space = None,
    set_: a.Set = None,
    sampler: a.Sampler = "auto",
    trials: a.Trials = None,
    time: a.Time = None,
    seed: a.Seed = 0,
    study: a.StudyPath = None,
    timeout: a.Timeout = None,
    objective: Annotated[str | None, typer.Option(metavar="time|energy", help="What to rank by.")] = None,
    cluster: Cluster = None,
    server: Annotated[str | None, typer.Option(metavar="URL", help="Have a `tune serve` run the study.")] = None,
    export: a.Export = None,
    top: a.Top = 10,
    form: a.Form = a.Format.TABLE,
) -> None:
    """Tune a section or resume its study, and print the ranked table."""
    where = {"mb": _either("mb", mb, size), "arch": _either("arch", arch, target), "gpus": _either("gpus", gpus, count)}
    what = {"devices": a.indices(devices), "space": space, "set": a.settings(set_), "study": study}
    how = {"sampler": sampler, "trials": trials, "time": time, "seed": seed, "timeout": timeout, "objective": objective}
    options = {**where, **what, **how, "cluster": cluster}
    if server:
        from tuner.cli.remote import tune_remotely

        tune_remotely(server, section, options, export, top, form)
    else:
        search(api.tune, section, options, export, top, form)


@a.app.command("replay")
def replay(
    file: Annotated[Path, typer.Argument(help="A recorded space.")],
    gpus: a.Gpus = None,
    delay: Annotated[
        str | None, typer.Option(metavar="10ms", help="Use real workers that take this long a trial.")
    ] = None,
    cluster: Cluster = None,
    set_: a.Set = None,
    sampler: a.Sampler = "auto",
    trials: a.Trials = None,
    time: a.Time = None,
    seed: a.Seed = 0,
    study: a.StudyPath = None,
    export: a.Export = None,
    top: a.Top = 10,
    form: a.Form = a.Format.TABLE,
) -> None:
    """Search a recorded space, with no GPU."""
    what = {"gpus": gpus, "delay": delay, "cluster": cluster, "set": a.settings(set_), "study": study}
    how = {"sampler": sampler, "trials": trials, "time": time, "seed": seed}
    search(api.replay, file, {**what, **how}, export, top, form)


def search(
    function: Callable[..., "api.Study"],
    subject: object,
    options: dict[str, Any],
    export: Path | None,
    top: int,
    form: str,
) -> None:
    if export:
        api.check_export(export)
    try:
        with terminal(export) as monitor:
            study = function(subject, monitor=monitor, command=a.command_line(), **options)
    except KeyboardInterrupt as interruption:
        if isinstance(interruption, api.Interrupted) and interruption.study.record.trials:
            print(interruption.study.render(form, top), end="")
            tell(f"Interrupted, with everything saved. Resume with: {a.command_line()}")
        else:
            tell("Interrupted, with no results to show.")
        raise
    print(study.render(form, top), end="")
    study.winner()  # Raises if nothing is ranked.
    if export:
        tell(*study.export(export))


def _either(name: str, option: T | None, argument: T | None) -> T | None:
    if option is not None and argument is not None and option != argument:
        raise api.InputError(f"--{name} is given twice: {option} and {argument}")
    return argument if option is None else option
