"""`tune burn`."""

import sys
from contextlib import closing
from typing import Annotated, Any

import typer

from tuner import api
from tuner.cli import app as a
from tuner.cli.terminal import Terminal, tell


@a.command("burn", "arch gpus devices")
def burn(
    seconds: Annotated[str, typer.Argument(metavar="SECONDS", help="How long, like 60 or 10m.")],
    *,
    form: a.Form = "table",
    **options: Any,
) -> None:
    """Hold a checked FMA load, and report speed, clock, power, heat and wrong results."""

    def show(rows: list[dict[str, Any]]) -> None:
        if sys.stderr.isatty():
            tell(*("  ".join(f"{name} {value}" for name, value in row.items() if value is not None) for row in rows))

    with closing(Terminal()) as monitor:
        rows = api.burn(seconds, monitor=monitor, on_sample=show, **options)
    print(api.render(rows, form), end="")
    if monitor.cancelled.is_set():
        raise KeyboardInterrupt
    if bad := [str(row["device"]) for row in rows if row["wrong"] or row["fault"]]:
        raise api.TuneError(f"wrong results or faults on device {', '.join(bad)}")
