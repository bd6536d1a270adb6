"""The commands that look at what is there. Only `export --keep` may measure."""

import shlex
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from tuner import api
from tuner.cli import app as a
from tuner.cli.terminal import Terminal, tell

_NAMED = 8


@a.app.command("sections")
def sections(form: a.Form = "table") -> None:
    """List the built-in sections."""
    print(api.render(api.sections(), form), end="")


@a.app.command("devices")
def devices(arch: a.Arch = None, form: a.Form = "table") -> None:
    """List this machine's GPUs, or else its host."""
    print(api.render(api.devices(arch), form), end="")


@a.app.command("studies")
def studies(
    folder: Annotated[
        Path, typer.Argument(metavar="[FOLDER|STUDY.db]", help="A file's shapes have a row each.")
    ] = Path("studies"),
    form: a.Form = "table",
) -> None:
    """List stored studies, with their state and best result."""
    if not (rows := api.studies(folder)):
        tell(f"There are no studies in {folder}.")
    print(api.render(rows, form), end="")


@a.app.command("show")
def show(
    file: a.StudyFile,
    name: a.Name = None,
    failed: Annotated[bool, typer.Option("--failed", help="Group the failures by reason.")] = False,
    top: Annotated[
        int | None, typer.Option(min=0, help="How many rows to print; 0 for all. [default: 10, or 1 a shape]")
    ] = None,
    form: a.Form = "table",
) -> None:
    """Print a stored study's ranked table."""
    if failed and top:
        raise api.InputError("--failed prints every cause, so it has no use for --top")
    study = api.open_study(file, name)
    rows = {} if top is None else {"top": top}
    print(study.render_failures(form) if failed else study.render(form, **rows), end="")
    _mention_siblings(study, name)
    if not failed:
        study.winner()  # Raises if nothing is ranked.


@a.app.command("export")
def export(
    file: a.StudyFile,
    target: Annotated[
        Path | None, typer.Argument(help="Where to write. [default: config.json, or table.json for several shapes]")
    ] = None,
    name: a.Name = None,
    trial: Annotated[int | None, typer.Option(help="Export this trial and not the winner.")] = None,
    keep: a.Keep = None,
) -> None:
    """Write a study's winner to a file, or a table of each shape's."""
    with closing(Terminal()) as monitor:
        study = api.open_study(file, name, monitor=monitor)
        _mention_siblings(study, name)
        if isinstance(study, api.Study):
            if keep:
                raise api.InputError(f"--keep is for a study of several shapes, and {study.name} has one")
            lines = study.export(target or "config.json", trial)
        elif trial is None:
            lines = study.export(target or "table.json", keep)
        else:
            raise api.InputError(f"each shape has trials of its own, so --trial needs --name; {_listing(file)}")
    tell(*lines)


def _mention_siblings(study: "api.Study | api.ShapesStudy", name: str | None) -> None:
    if name is not None or not (others := study.siblings()):
        return
    if isinstance(study, api.Study):
        what = f"{'sweep' if study.record.header.swept else 'search'}, {study.name}"
    else:
        what = f"search, of {len(study):,} shape{'s' * (len(study) > 1)}"
    more = f" and {len(others) - _NAMED:,} more; {_listing(study.path)}" if len(others) > _NAMED else ""
    tell(f"This is the file's latest {what}. With --name, it also has: {', '.join(others[:_NAMED])}{more}")


def _listing(file: Path) -> str:
    return f"`{shlex.join(['tune', 'studies', str(file)])}` lists the names"


@a.command("compile", "mb space set compiler")
def compile_(
    section: a.Section,
    arch: Annotated[str, typer.Option(help="Like gfx942, sm_90 or cpu. It need not be present.")],
    *,
    asm: Annotated[bool, typer.Option("--asm", help="Print the instructions (PTX on NVIDIA).")] = False,
    form: a.Form = "table",
    **options: Any,
) -> None:
    """Compile a section and print its resource use, with no GPU."""
    if asm and form != "table":
        raise api.InputError("--asm prints instructions and not rows, so it has no use for --format")
    variants = api.compile(section, arch, assembly=asm, **options)
    built = [variant for variant in variants if not variant.error]
    if asm:
        print("\n".join(f"// {variant}\n{variant.assembly}" for variant in built), end="")
    else:
        print(api.render([{**variant.macros, **variant.resources} for variant in built], form), end="")
    tell(f"Compiled with {variants[0].compiler}.")
    if failed := [variant for variant in variants if variant.error]:
        which = f". With {failed[0]}" if failed[0].macros else ""
        raise api.TuneError(f"{len(failed)} of {len(variants)} do not compile{which}:\n{failed[0].error}")
