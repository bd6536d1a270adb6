"""The compiler flags that name headers and their folders, in all their spellings."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tuner.errors import InputError
from tuner.files import read_text

FORCED = ("-include", "-imacros")
_SPELLINGS = {
    "-I": ("--include-path", "--include-directory"),
    "-iquote": (),
    "-isystem": ("--system-include", "-cxx-isystem"),
    "-idirafter": ("--include-directory-after", "-isystem-after"),
    "-include": ("--include", "--pre-include"),
    "-imacros": ("--imacros",),
    "-iprefix": (),
    "-iwithprefix": (),
    "-iwithprefixbefore": (),
}
_KINDS = {spelling: kind for kind, others in _SPELLINGS.items() for spelling in (kind, *others)}
_PREFIXED = {"-iwithprefix": "-isystem", "-iwithprefixbefore": "-I"}
_PATH_FLAG = re.compile(f"(?!-include-pch)({'|'.join(sorted(_KINDS, key=len, reverse=True))})=?(.*)", re.DOTALL)
_HANDED_ON = ("-Xpreprocessor", "-Xclang", "-Xcompiler")
_MAX_DEPTH = 8


def split_flags(given: Any) -> list[str]:
    """One flag an item, as runtime compilers want them, however they were grouped."""
    words = [
        word for item in (given if isinstance(given, list | tuple) else [given]) for word in shlex.split(str(item))
    ]
    return re.sub(r"(^|\0)(-[DIU])\0", r"\1\2", "\0".join(words)).split("\0") if words else []


def parsed(flags: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each flag that gives a path, as its usual spelling and the path. Any other comes as "" and itself."""
    words, prefix = iter(_unwrapped(flags)), ""
    for word in words:
        if not (match := _PATH_FLAG.fullmatch(word)):
            yield "", word
        elif not (path := match[2] or next((each for each in words if each not in _HANDED_ON), "")):
            raise InputError(f"the flag {word} needs a path after it")
        elif (kind := _KINDS[match[1]]) == "-iprefix":
            prefix = path
        else:
            yield (_PREFIXED[kind], prefix + path) if kind in _PREFIXED else (kind, path)


def _unwrapped(flags: Sequence[str]) -> Iterator[str]:
    for flag, following in zip(flags, [*flags[1:], ""], strict=False):
        if flag.startswith("-Wp,") and _PATH_FLAG.match(flag[4:]):
            yield from flag.split(",")[1:]
        elif not (flag in _HANDED_ON and _PATH_FLAG.match(following)):
            yield flag


def spelt(kind: str, path: str) -> list[str]:
    return [kind + path] if kind in ("", "-I") else [kind, path]


def expanded(flags: Sequence[str], base: Path, depth: int = 0) -> list[str]:
    """With the content of each `@FILE` in its place."""
    found = []
    for flag in flags:
        if not flag.startswith("@"):
            found.append(flag)
            continue
        try:
            if depth == _MAX_DEPTH:
                raise ValueError("files of flags name each other in a circle")
            found += expanded(split_flags(read_text(_located(flag[1:], base))), base, depth + 1)
        except ValueError as error:
            raise InputError(f"{flag}: {error}") from None
    return found


def include_path(folders: Sequence[str | Path], flags: Sequence[str], base: Path) -> list[Path]:
    """The folders of local headers. A relative -I gives one; an absolute one gives a library's, which stay in place."""
    flagged = [_located(path, base) for kind, path in parsed(flags) if _is_local(kind, path)]
    return [*(absolute(Path(folder).expanduser()) for folder in folders), *flagged]


def anchored(flags: Sequence[str], base: Path) -> list[str]:
    """The flags as they work from any folder, without those that `include_path` takes."""
    found = []
    for kind, path in parsed(flags):
        if not kind or (kind in FORCED and not _located(path, base).is_file()):  # The compiler searches for that one.
            found += spelt(kind, path)
        elif not _is_local(kind, path):
            found += spelt(kind, str(_located(path, base)))
    return found


def definitions(flags: Sequence[str]) -> dict[str, str]:
    """The #define line that each -D flag stands for, by its macro's name."""
    found = (re.fullmatch(r"(?:-D|--define-macro=)=?((\w+)[^=]*)(?:=(.*))?", flag) for flag in flags)
    return {match[2]: f"#define {match[1]} {1 if match[3] is None else match[3]}" for match in found if match}


def absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _is_local(kind: str, path: str) -> bool:
    return kind == "-I" and not path.startswith("/")


def _located(path: str, base: Path) -> Path:
    """Beside the section or, if it is only there, in the current folder, where a compiler would look."""
    return absolute(next(filter(os.path.exists, [base / path, Path(path)]), base / path))
