"""The Typer application, and the options that several commands take."""

import functools
import inspect
import re
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

from tuner.api import InputError, Options

DEFAULT_COMMAND = "SECTION"

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
)


def command_names() -> list[str]:
    return [command.name for command in app.registered_commands if command.name]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"tune {version('tune')}")
        raise typer.Exit


@app.callback()
def _introduction(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Find a GPU kernel's fastest configuration, verified.

    \b
      tune                                  list the built-in sections
      tune memcpy_stream --mb 1760          tune one, or resume its study
      tune my_kernel.toml --export best.h   tune your own kernel

    `tune SECTION --help` gives the options of a search.
    """


def megabytes(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a number. A search takes several as --set MB=64,256") from None


Section = Annotated[str, typer.Argument(metavar="SECTION", help="A built-in section, or a section file.")]
StudyFile = Annotated[Path, typer.Argument(metavar="STUDY.db", help="A stored study.")]
Name = Annotated[str | None, Option(help="Which of the file's studies. [default: the latest]")]
Arch = Annotated[str | None, Option(help="Like gfx942, sm_90 or cpu. [default: the GPU found, or else cpu]")]
Export = Annotated[Path | None, Option(metavar="config.json", help="Write the winner here.")]
Keep = Annotated[
    int | None,
    Option(metavar="K", min=1, help="Give all the shapes the K configurations best together."),
]
Top = Annotated[int | None, Option(min=0, help="How many rows to print; 0 for all. [default: 10, or 1 a shape]")]
Form = Annotated[
    Literal["table", "csv", "json"], Option("--format", case_sensitive=False, help="How to print the rows.")
]
_SHARED = {
    "mb": Annotated[float | None, Option(parser=megabytes, metavar="N", help="The size of a buffer, in 2^20 bytes.")],
    "arch": Arch,
    "gpus": Annotated[int | None, Option(help="How many GPUs to use. [default: 1]")],
    "devices": Annotated[str | None, Option(metavar="0,2", help="Which GPUs to use, as `tune devices` numbers them.")],
    "space": Annotated[str | None, Option(metavar="NAME|FILE", help="Another space, like membench.")],
    "set": Annotated[
        list[str] | None,
        Option(metavar="BS=256,512", help="A parameter's values, or a size's. It may be a formula, like ny=nx."),
    ],
    "shapes": Annotated[
        str | None, Option(metavar="FILE.csv", help="Tune several shapes: a row of sizes each, and an optional weight.")
    ],
    "compiler": Annotated[
        str | None,
        Option(metavar="NAME|PATH", help="Like nvrtc, nvcc, hiprtc or hipcc. [default: the fastest that can]"),
    ],
    "sampler": Annotated[str, Option(metavar="auto|grid|random|tpe", help="How to choose configurations.")],
    "trials": Annotated[int | None, Option(help="The total of configurations for each shape, across resumes.")],
    "time": Annotated[str | None, Option(metavar="30s", help="The study's total time of search, across resumes.")],
    "seed": Annotated[int, Option(help="The sampler's seed.")],
    "from_": Annotated[
        list[str] | None,
        Option("--from", metavar="OTHER.db", help="Start from what another study or a recording found; repeatable."),
    ],
    "study": Annotated[str | None, Option(metavar="FILE.db", help="[default: under studies/]")],
    "timeout": Annotated[
        str | None, Option(metavar="10s", help="When a configuration counts as hung. [default: adaptive]")
    ],
    "objective": Annotated[str | None, Option(metavar="time|energy", help="What to rank by.")],
    "cluster": Annotated[str | None, Option(metavar="ADDRESS|FILE", help="Measure on a Dask cluster.")],
}
"""The fields of `Options`, which has their defaults."""


def command(name: str, shared: str) -> Callable[[Callable[..., None]], None]:
    """Add a command whose `**options` are those named in `shared`, as the Python interface takes them."""

    def add(function: Callable[..., None]) -> None:
        @functools.wraps(function)
        def call(**given: Any) -> None:
            readers: dict[str, Callable[[Any], Any]] = {"devices": indices, "set": _settings}
            function(**{key: readers[key](value) if key in readers else value for key, value in given.items()})

        *own, _ = inspect.signature(function).parameters.values()
        option = functools.partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
        added = [option(key, default=getattr(Options, key, None), annotation=_SHARED[key]) for key in shared.split()]
        vars(call)["__signature__"] = inspect.Signature(sorted([*added, *own], key=lambda each: each.kind))
        app.command(name)(call)

    return add


def _settings(texts: list[str] | None) -> dict[str, str]:
    """The values of each `--set`. A name given twice takes the values of both."""
    found: dict[str, str] = {}
    for text in texts or ():
        name, equals, values = (part.strip() for part in text.partition("="))
        if not (name and equals and values):
            raise InputError(f"--set takes the form NAME=VALUE,VALUE; not {text!r}")
        if other := re.search(r"[,; ]\s*(\w+=(?!=).*)", "" if re.search(r"[{'\"]", values) else values):
            first = text[: -len(other[0])].rstrip(",; ")
            raise InputError(f"each name takes a --set of its own, like --set {first} --set {other[1]}")
        found[name] = f"{found[name]},{values}" if name in found else values
    return found


def indices(text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(index) for index in text.replace(",", " ").split() or [""]]
    except ValueError:
        raise InputError(f"--devices takes numbers like 0,2; not {text!r}") from None


def command_line() -> str:
    return shlex.join(["tune", *sys.argv[1:]])
