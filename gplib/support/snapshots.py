"""Compile a reader's function as it is now.

Numba freezes whatever a function names when it compiles it, and never looks again. So we compile a *snapshot*: the
code, with the values of its globals, closure and defaults, and likewise for each of the reader's functions among
those. Snapshots of unchanged code are equal, even if it was sent to a worker anew, so each is compiled only once.
"""

import collections
import dis
import functools
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, cast

import numba
import numpy as np
from numba.extending import is_jitted

from .deferred import imported, signature_of
from .shipping import ShippedModule, is_library_file

_KNOWN_TO_NUMBA = {"numba", "numpy", *sys.stdlib_module_names}
OPTIONS: dict[str, Any] = {
    "_nrt": True,  # unlike a kernel, it may make arrays
    "boundscheck": True,
    "no_cpython_wrapper": True,  # only compiled code calls it
    "no_cfunc_wrapper": True,
}
COMPILING = threading.Lock()  # a cluster's worker has several threads


@dataclass(frozen=True)
class _Value:
    identity: object
    value: Any = field(compare=False)

    def restored(self, error_model: str) -> Any:
        return self.value


@dataclass(frozen=True)
class _Row:
    """A tuple, or a list, which Numba can freeze only as a tuple."""

    fields: tuple[str, ...]  # of a named tuple, whose class may be new in each run
    items: tuple[Snapshot, ...]

    def restored(self, error_model: str) -> tuple[Any, ...]:
        items = tuple(item.restored(error_model) for item in self.items)
        return _named_tuple(self.fields)(*items) if self.fields else items


@dataclass(frozen=True)
class _Module:
    variables: tuple[tuple[str, Snapshot], ...]

    def restored(self, error_model: str) -> ModuleType:
        module = ModuleType("yours")
        vars(module).update({name: value.restored(error_model) for name, value in self.variables})
        return module


@dataclass(frozen=True)
class _Function:
    code: CodeType
    module: _Module
    closure: _Row
    defaults: _Row

    def restored(self, error_model: str) -> Any:
        return _compiled(self, error_model)


Snapshot = _Value | _Row | _Module | _Function


@functools.cache
def _named_tuple(fields: tuple[str, ...]) -> Any:
    return collections.namedtuple("Row", fields)


@functools.cache
def _compiled(function: _Function, error_model: str) -> Any:
    """A copy of a function, which Numba compiles when it is first needed."""
    code = function.code
    arguments = code.co_argcount + code.co_kwonlyargcount  # Numba does not know keyword-only arguments
    code = code.replace(co_argcount=arguments, co_kwonlyargcount=0)
    variables = {name: value.restored(error_model) for name, value in function.module.variables}
    cells = tuple(CellType(value) for value in function.closure.restored(error_model))
    copy = FunctionType(code, variables, argdefs=function.defaults.restored(error_model), closure=cells)
    options: dict[str, Any] = OPTIONS | {"error_model": error_model}
    return numba.njit(copy, **options)


def codes_in(part: object) -> Iterator[CodeType]:
    """All the code in a snapshot or in some code, outermost first. An inner function has its own."""
    if isinstance(part, CodeType):
        yield part
        yield from codes_in(part.co_consts)
    elif isinstance(part, _Row | _Module | _Function):
        yield from codes_in(tuple(vars(part).values()))
    elif isinstance(part, tuple):
        for item in part:
            yield from codes_in(item)


def _names_in(code: CodeType) -> list[str]:
    """The globals and attributes that some code names."""
    names: set[str] = set()
    for part in codes_in(code):
        names.update(part.co_names)
    return sorted(names)


def _globals_in(code: CodeType) -> set[str]:
    names: set[str] = set()
    for part in codes_in(code):
        names.update(step.argval for step in dis.get_instructions(part) if step.opname == "LOAD_GLOBAL")
    return names


def _last_defaults(function: FunctionType) -> list[Any]:
    """The defaults of the arguments that follow the last one without."""
    defaults: list[Any] = []
    for parameter in signature_of(function).parameters.values():
        if parameter.default is parameter.empty:
            defaults.clear()
        else:
            defaults.append(parameter.default)
    return defaults


def _of_function(function: FunctionType, within: tuple[Any, ...]) -> _Function:
    code = function.__code__
    if function in within:  # compiled code that recurses too deeply would crash Python
        raise ValueError(
            f"{code.co_name} calls itself, which compiled code does not allow: write a loop "
            f"({code.co_filename}, line {code.co_firstlineno})"
        )
    within = (*within, function)
    names = sorted(_globals_in(code) & function.__globals__.keys())
    variables = tuple((name, _of_value(function.__globals__[name], within)) for name in names)
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    return _Function(code, _Module(variables), _of_row(closure, within), _of_row(_last_defaults(function), within))


def _of_row(row: tuple[Any, ...] | list[Any], within: tuple[Any, ...]) -> _Row:
    return _Row(getattr(row, "_fields", ()), tuple(_of_value(item, within) for item in row))


def _of_module(module: Any, within: tuple[Any, ...]) -> _Module:
    """Those of a module's variables that the innermost function may mean."""
    user = [owner for owner in within if isinstance(owner, FunctionType)][-1]
    if module in within[within.index(user) :]:  # modules may import each other
        return _Module(())
    names = [name for name in _names_in(user.__code__) if name in vars(module)]
    return _Module(tuple((name, _of_value(vars(module)[name], (*within, module))) for name in names))


def _may_hold_settings(value: Any) -> bool:
    """Whether a value is a module, other than those that Numba knows."""
    if not isinstance(value, ModuleType):
        return isinstance(value, ShippedModule)
    if value.__name__.partition(".")[0] not in _KNOWN_TO_NUMBA:
        return True
    file = vars(value).get("__file__")
    return file is not None and not is_library_file(file)  # the reader's own, under a name such as `code`


def _is_readers_function(value: Any, within: tuple[Any, ...]) -> bool:
    """An installed function counts too, if the one that is being compiled is from its package."""
    if not isinstance(value, FunctionType):
        return False
    return _package_of(value) == _package_of(within[0]) or not is_library_file(value.__code__.co_filename)


def _package_of(function: FunctionType) -> str:
    return str(function.__module__).partition(".")[0]


def _of_value(value: Any, within: tuple[Any, ...]) -> Snapshot:
    """`within` lists the functions and modules through which the value was reached."""
    value = imported(value)
    if is_jitted(value):  # the reader's own compilation may be old, and checks no bounds
        return _of_function(cast(FunctionType, value.py_func), within)
    if _is_readers_function(value, within):
        return _of_function(value, within)
    if _may_hold_settings(value):
        return _of_module(value, within)
    if isinstance(value, tuple | list):
        return _of_row(value, within)
    if isinstance(value, type) and hasattr(value, "_field_defaults"):  # a named tuple's class, new in each run
        return _Value(str(signature_of(value)), value)
    if isinstance(value, np.ndarray | np.generic):
        return _Value((type(value), value.dtype, value.shape, value.tobytes()), value.copy())
    if isinstance(value, int | float | complex | str | bytes | slice):
        return _Value((type(value), repr(value)), value)
    return _Value(id(value), value)  # such as a library's function. Numba takes nothing else that could change


def snapshot(function: FunctionType, *values: Any) -> Snapshot:
    """A function and some values as they are now.

    Its ``restored(error_model)`` lists them, ready for compiled code. Division by zero raises an error under the model
    "python", and not under "numpy".
    """
    return _Row((), (_of_function(function, ()), *_of_row(values, (function,)).items))
