"""The commands that search."""

import shlex
import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from tuner import api
from tuner.cli import app as a
from tuner.cli.terminal import Terminal, tell


@a.command(
    a.DEFAULT_COMMAND,
    "mb arch gpus devices space set shapes compiler sampler trials time seed from_ study timeout objective cluster",
)
def tune(
    section: a.Section,
    size: Annotated[float | None, typer.Argument(parser=a.megabytes, metavar="[MB]", help="As --mb.")] = None,
    target: Annotated[str | None, typer.Argument(metavar="[ARCH]", help="As --arch.")] = None,
    count: Annotated[int | None, typer.Argument(metavar="[GPUS]", help="As --gpus.")] = None,
    *,
    server: Annotated[str | None, typer.Option(metavar="URL", help="Have a `tune serve` run the study.")] = None,
    export: a.Export = None,
    keep: a.Keep = None,
    top: a.Top = None,
    form: a.Form = "table",
    **options: Any,
) -> None:
    """Tune a section or resume its study, and print the ranked table."""
    for name, argument in {"mb": size, "arch": target, "gpus": count}.items():
        if options[name] is None:
            options[name] = argument
        elif argument not in (None, options[name]):
            raise api.InputError(f"--{name} is given twice: {options[name]} and {argument}")
    if server:
        from tuner.cli.remote import tune_remotely

        tune_remotely(server, section, options, export, keep, top, form)
    else:
        search(partial(api.tune, section, **options), export, keep, top, form)


@a.command("replay", "gpus cluster set shapes sampler trials time seed from_ study")
def replay(
    file: Annotated[Path, typer.Argument(help="A recorded space.")],
    *,
    sizes: Annotated[
        list[str] | None, typer.Option(metavar="M,N", help="These columns are sizes, so it holds several shapes.")
    ] = None,
    delay: Annotated[
        str | None, typer.Option(metavar="10ms", help="Use real workers that take this long a trial.")
    ] = None,
    export: a.Export = None,
    keep: a.Keep = None,
    top: a.Top = None,
    form: a.Form = "table",
    **options: Any,
) -> None:
    """Search a recorded space, with no GPU."""
    search(partial(api.replay, file, sizes=sizes, delay=delay, **options), export, keep, top, form)


def search(
    run: Callable[..., "api.Study | api.ShapesStudy"], export: Path | None, keep: int | None, top: int | None, form: str
) -> None:
    rows = {} if top is None else {"top": top}
    if export:
        api.check_export(export)
    elif keep:
        raise api.InputError("--keep limits the table that --export writes, so it needs that too")
    try:
        with closing(Terminal(export, keep)) as monitor:
            study = run(monitor=monitor, command=a.command_line())
    except KeyboardInterrupt as interruption:
        if isinstance(interruption, api.Interrupted) and interruption.study.has_trials:
            print(interruption.study.render(form, **rows), end="")
            tell(f"Interrupted, with everything saved. Resume with: {a.command_line()}")
        else:
            tell("Interrupted, with no results to show.")
        raise
    print(study.render(form, **rows), end="")
    if study.finished and not monitor.has_progressed:
        tell(f"tune: this study had finished already, and was measured on {study.measured}")
    records = study.records if isinstance(study, api.ShapesStudy) else [study.record]
    if sys.stderr.isatty() and any(trial.measurement.status.failed for each in records for trial in each.trials):
        tell(f"tune: for the causes of the failures, run: {shlex.join(['tune', 'show', str(study.path), '--failed'])}")
    try:
        study.winner()
    except api.TuneError:
        if export and isinstance(study, api.ShapesStudy) and study.rows(1):
            command = shlex.join(["tune", "export", str(study.path), str(export)])
            tell(f"tune: {export} was not written; for a table of the other shapes, run: {command}")
        raise
    if export:
        tell(*(study.export(export, keep) if isinstance(study, api.ShapesStudy) else study.export(export)))
