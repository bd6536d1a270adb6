"""The decorator. A call whose key is known costs one look into a dict."""

import functools
import os
import sys
import types
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tuner.commands.first_call import Winner, advise_a_key, find_winner, is_capturing, is_due
from tuner.commands.from_table import DeployedTables
from tuner.errors import InputError, check_type
from tuner.options import SearchOptions
from tuner.workloads.function import arrays
from tuner.workloads.function.call import FunctionCall, key_of, kind_of, size_of
from tuner.workloads.function.choices import Rule
from tuner.workloads.function.definition import Checking, Definition
from tuner.workloads.function.origin import ByValue, is_triton
from tuner.workloads.function.overlaps import overlaps_of
from tuner.workloads.function.postponement import Postponement, flat_arrays
from tuner.workloads.function.settings import WORKER

if TYPE_CHECKING:
    from tuner.study.result import Study

Location = str | os.PathLike[str]

_MANY_KEYS = 8
_TIMING = "tune times by its own rules"
_HOOKS = "tune restores every argument itself; a triton.Config's own pre_hook works"
_REFUSED = {
    **dict.fromkeys(["warmup", "rep", "use_cuda_graph", "do_bench"], _TIMING),
    **dict.fromkeys(["pre_hook", "post_hook"], _HOOKS),
    "study": "each key has a study of its own; `studies` names their folder",
}


def autotune(
    configs: Iterable[Any] | None = None,
    key: Sequence[str] | None = None,
    prune_configs_by: Mapping[str, Any] | None = None,
    reset_to_zero: Sequence[str] | None = None,
    restore_value: Sequence[str] | None = None,
    *,
    parameters: Mapping[str, Iterable[Any]] | None = None,
    constraints: Rule | Sequence[Rule] = (),
    default: Mapping[str, Any] | None = None,
    reference: Callable[..., Any] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    ignore: Sequence[str] | None = None,
    verify: bool = True,
    studies: Location | None = None,
    table: Location | Sequence[Location] | None = None,
    cache_results: bool = True,
    **options: Any,
) -> Callable[[Any], "Autotuned"]:
    """Tune a Triton kernel or a function at its first call with each new `key`. `options` are those of a search.

    With a `table` that `tune export` wrote, or one for each set of types, calls tune nothing and run its choices.
    `cache_results` is Triton's, and changes nothing: results are always kept.
    """
    if callable(configs) or is_triton(configs, "KernelInterface"):
        raise InputError("tuner.autotune needs configs or parameters, like @tuner.autotune(parameters={...})")
    for name in _REFUSED.keys() & options.keys():
        if options.pop(name) not in (None, False):
            raise InputError(f"tuner.autotune does not support {name}: {_REFUSED[name]}")
    SearchOptions.of(options, "autotune")
    check_type("configs", configs, Iterable | None, "a list")
    check_type("default", default, Mapping | None, "a dict of the parameters' values")
    tables = [] if table is None else [*table] if isinstance(table, list | tuple) else [table]
    for each in tables:
        check_type("table", each, str | os.PathLike, "a path, or a list of paths")
    lists = {"ignore": ignore, "reset_to_zero": reset_to_zero, "restore_value": restore_value}
    checking = Checking(reference, rtol, atol, verify=verify, **{name: _names(name, lists[name]) for name in lists})
    given = {
        "configs": None if configs is None else [*configs],
        "key": None if key is None else _names("key", key),
        "pruning": prune_configs_by or {},
        "parameters": parameters,
        "constraints": [*constraints] if isinstance(constraints, list | tuple) else [constraints],
        "default": default,
        "studies": studies and os.fspath(studies),
    }
    return lambda function: Autotuned(Definition(function, checking=checking, search=options, **given), tables)  # type: ignore[arg-type]


def _names(option: str, names: Any) -> list[str]:
    listed = [names] if isinstance(names, str) else names or []
    if not isinstance(listed, Iterable) or not all(isinstance(name, str) for name in listed):
        raise InputError(f"{option} must be a list of arguments' names, not {names!r}")
    return [*listed]


def _uncompiled(function: Callable[..., Any]) -> Any:
    """`torch.compile` would otherwise trace its way through the whole tuning."""
    return sys.modules["torch"].compiler.disable(function) if "torch._dynamo" in sys.modules else function


class KernelLaunch(functools.partial[Any]):
    """A kernel with its grid."""


class Autotuned(ByValue):
    """It is called as the function or the kernel was, less the tuned parameters. `fn` is that, untuned."""

    best_config: Any = None
    """That of the last call."""

    def __init__(self, definition: Definition, tables: Sequence[Location] = ()) -> None:
        functools.update_wrapper(self, definition.base, updated=())
        self.definition, self.fn, self.base_fn = definition, definition.fn, definition.base
        self.configs, self.keys, self.arg_names = definition.configs, definition.key, [*definition.target.positional]
        self.__wrapped__ = definition.fn
        self._places = [(self.arg_names.index(n) if n in self.arg_names else 2**30, n) for n in definition.key or ()]
        self._winners: dict[Any, Winner] = {}
        self._postponed: dict[Any, Postponement] = {}
        self._called: set[str] = set()
        self._last: Winner | None = None
        self._tables = DeployedTables(tables) if tables else None

    def __repr__(self) -> str:
        return f"<{self.definition.name}, tuned by tuner.autotune>"

    @property
    def __globals__(self) -> None:
        """`triton.jit` asks for it."""
        raise AttributeError("tuner.autotune goes above triton.jit, and not below it")

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None or self.definition.target.is_kernel else types.MethodType(self, instance)

    def __getitem__(self, grid: Any) -> Callable[..., Any]:
        if not self.definition.target.is_kernel:
            raise InputError(f"{self.definition.name} is no Triton kernel, so it takes no grid")
        return KernelLaunch(self.run, grid=grid)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self.definition.target.is_kernel:
            raise InputError(
                f"{self.definition.name} is a Triton kernel; launch it like {self.definition.name}[grid](...)"
            )
        return self._call(None, args, kwargs)

    def run(self, /, *args: Any, grid: Any, warmup: bool = False, **kwargs: Any) -> Any:
        """As Triton's own wrappers launch a kernel."""
        return self.warmup(*args, grid=grid, **kwargs) if warmup else self._call(grid, args, kwargs)

    def warmup(self, /, *args: Any, grid: Any, **kwargs: Any) -> list[Any]:
        """Compile what a call would run now: the stored winner, or else the default."""
        call = FunctionCall(self.definition, grid, args, kwargs)
        stored = self._tables.winner(call, Postponement()) if self._tables else call.recall()
        choice = self.definition.sole or (stored or call.defaults())[0]
        return [self.fn.warmup(*args, grid=grid, **kwargs, **choice.values)]

    @property
    def cache(self) -> dict[Any, Any]:
        """The winner of each key that has been called."""
        return {key: winner.choice.given for key, winner in self._winners.items()}

    @property
    def study(self) -> "Study | None":
        """That of the last call, if it was tuned."""
        from tuner.study.result import open_one

        return open_one(self._last.study, self._last.name) if self._last and self._last.study else None

    def forget(self) -> None:
        """Have the next call of each key look for its stored winner again."""
        self._winners, self._postponed = {}, {}
        if self._tables:
            self._tables.forget()

    def _call(self, grid: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        definition = self.definition
        if not (choice := definition.sole):
            if definition.key is None:
                sizes = [*map(size_of, args), *map(size_of, kwargs.values())]
            else:
                sizes = [key_of(args[at] if at < len(args) else kwargs.get(name)) for at, name in self._places]
            key = (*sizes, *map(kind_of, args), *kwargs, *map(kind_of, kwargs.values()))
            key += (overlaps_of((*args, *kwargs.values())),)
            self._last = winner = self._winners.get(key) or _uncompiled(self._meet)(key, grid, args, kwargs)
            if not winner:
                return self._run_default(self._postponed[key], grid, args, kwargs)
            choice = winner.choice
        self.best_config = choice.given
        return definition.target.run(choice, grid, args, kwargs)

    def _meet(self, key: Any, grid: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Winner | None:
        postponed = self._postponed.get(key) or Postponement()
        if postponed.defaults and not is_due(postponed, self.definition.target.named(args, kwargs)):
            return None
        call = FunctionCall(self.definition, grid, args, kwargs)
        if winner := self._tables.winner(call, postponed) if self._tables else find_winner(call, postponed):
            self._winners[key] = winner
            if self.definition.key is None and len(self._winners) == _MANY_KEYS and not self._tables:
                advise_a_key(call, _MANY_KEYS)
        elif not postponed.defaults:
            postponed.defaults = call.defaults()
            self._postponed[key] = postponed
        if call.key not in self._called and not (WORKER.is_set() or is_capturing()):
            for name in call.arrays.keys() & self.definition.checking.reset_to_zero:
                arrays.elements(call.arrays[name])[...] = 0  # As Triton does, at a key's first call.
        self._called.add(call.key)
        return winner

    def _run_default(self, postponed: Postponement, grid: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        target, defaults = self.definition.target, postponed.defaults
        while True:
            self.best_config = defaults[0].given
            try:
                result = target.run(defaults[0], grid, args, kwargs)
                break
            except Exception as error:
                if len(defaults) == 1 or not (
                    target.is_kernel and is_triton(error, "OutOfResources", "CompilationError")
                ):
                    raise
                del defaults[0]
        if postponed.is_unjudged and not is_capturing():
            postponed.saw_after(flat_arrays(arrays.among(target.named(args, kwargs))))
        return result
