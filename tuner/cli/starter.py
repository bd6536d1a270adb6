"""The commands that help to write a section."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from tuner import api
from tuner.cli import app as a
from tuner.cli.terminal import tell


@a.app.command("init")
def init(
    source: Annotated[Path, typer.Argument(metavar="FILE.hip", help="A HIP or CUDA source.")],
    entry: Annotated[str | None, typer.Option(help="Which kernel, if the source has several.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.toml", help="[default: beside the source]")
    ] = None,
    arch: Annotated[str | None, typer.Option(help="Read it as compiled for this arch. [default: its vendor's]")] = None,
    flags: Annotated[
        list[str] | None, typer.Option(metavar="'-I.. -DX'", help="What its build gives the compiler.")
    ] = None,
) -> None:
    """Write a section file for your own kernel, from its signature and its launch."""
    path = api.init(source, output, entry=entry, arch=arch, flags=flags or ())
    text = path.read_text(encoding="utf-8")
    print(text, end="")
    lines = enumerate((line.partition("# Note: ") for line in text.splitlines()), 1)
    notes = [f"{path}:{at}: {note}" if code else f"Note: {note}" for at, (code, _, note) in lines if note]
    tasks = ['replace each "FILL IN"'] * ('"FILL IN"' in text) + ["see to the notes above"] * bool(notes)
    advice = f"First {' and '.join(tasks)}, then run" if tasks else "Run"
    tell(*notes, f"Wrote {path}. {advice}: tune {shlex.quote(str(path))}")


@a.command("space", "mb space set")
def space(
    section: Annotated[str, typer.Argument(metavar="SECTION", help="A section, or a T1 file.")],
    arch: Annotated[str | None, typer.Option(help="Count for a typical device of this arch, present or not.")] = None,
    *,
    form: a.Form = "table",
    **options: Any,
) -> None:
    """Count a space's configurations and variants, with no GPU."""
    print(api.render([api.describe_space(section, arch=arch, **options)], form), end="")
