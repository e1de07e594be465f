"""Read the `functions` of a regression: names of built-in ones, and the reader's own."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np
from numba.extending import is_jitted

from ..scoring.arithmetic import ARITIES
from ..scoring.own_functions import OwnFunction
from ..support import checks
from ..support.deferred import signature_of

type Function = str | Callable[..., Any] | Mapping[str, Callable[..., Any]]

# Ours mean the same as these, but work on many cases at once, and give the same last bit on every processor.
SAME_AS_BUILT_IN = [getattr(library, name) for library in (math, np) for name in ("sin", "cos", "exp", "tanh")]
HOW_TO_NAME = '{"name": lambda a: ...}'


def _arity(name: str, function: Callable[..., Any]) -> int:
    """The number of arguments that have no default."""
    if isinstance(function, np.ufunc):
        return function.nin
    try:
        parameters = signature_of(function).parameters.values()
    except ValueError:
        raise ValueError(f"{name} does not say how many arguments it takes: write {HOW_TO_NAME}") from None
    needed = [parameter for parameter in parameters if parameter.default is parameter.empty]
    if any(parameter.kind > parameter.POSITIONAL_OR_KEYWORD for parameter in needed):
        raise ValueError(f"{name} must take a fixed number of arguments, by position: write {HOW_TO_NAME}")
    return len(needed)


def _own(function: Any, name: Any = None) -> OwnFunction:
    if is_jitted(function):
        function = function.py_func  # the reader's own compilation may be old
    kinds = FunctionType | BuiltinFunctionType | np.ufunc
    checks.kind("each of functions", function, kinds, f"a name, a plain function, or {HOW_TO_NAME}")
    if name is None:
        name = function.__name__
    if not (isinstance(name, str) and name.isidentifier()):
        raise ValueError(f"a function needs a name such as a variable has, not {name!r}: write {HOW_TO_NAME}")
    arity = _arity(name, function)
    if arity not in (1, 2):
        raise ValueError(f"{name} must take one or two arguments, not {arity}")
    return OwnFunction(name, arity, function)


def _entries(functions: Any) -> Iterator[str | OwnFunction]:
    for given in functions if isinstance(functions, list | tuple) else [functions]:
        if isinstance(given, str):
            yield given.lower()
        elif isinstance(given, Mapping):
            yield from (_own(function, name) for name, function in given.items())
        elif any(given is function for function in SAME_AS_BUILT_IN):
            yield given.__name__
        else:
            yield _own(given)


def read_functions(functions: Sequence[Function]) -> tuple[str | OwnFunction, ...]:
    """Each function once, in the order given. A built-in one is its name."""
    by_name: dict[str, str | OwnFunction] = {}
    for entry in _entries(functions):
        name = entry if isinstance(entry, str) else entry.name
        if by_name.setdefault(name, entry) != entry:
            raise ValueError(f"two functions are called {name!r}: name one of them, as in {HOW_TO_NAME}")
    unknown = [entry for entry in by_name.values() if isinstance(entry, str) and entry not in ARITIES]
    if unknown or not by_name:
        raise ValueError(f"functions must be some of {', '.join(ARITIES)}, or your own, not {unknown}")
    return tuple(by_name.values())
