"""Compile a reader's function of numbers into a loop over one row of cases.

The scorers call that loop by its address. So they are compiled once and kept on disk, whatever the reader writes.
"""

import dis
import functools
import math
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types

from ..support.compile_errors import explained
from ..support.jit import IS_COMPILING, Kernel, inline, kernel, u64
from ..support.native import address_of, caller
from ..support.snapshots import COMPILING, OPTIONS, codes_in, snapshot
from .stand_ins import with_stand_ins

# A loop takes the rows, end to end, and where among them its two arguments and its result start.
LOOP = types.none(types.float64[::1], types.uint64, types.uint64, types.uint64)

# If a division could raise an error, the loop could not be vectorised.
_CALLERS_OPTIONS: dict[str, Any] = OPTIONS | {"error_model": "numpy", "forceinline": True}


class OwnFunction(NamedTuple):
    """A reader's function, or one from a library, with its name in programs."""

    name: str
    arity: int
    function: Callable[..., Any]


def _call_in_python(loop: Kernel, arguments: tuple[Any, ...]) -> None:
    loop(*arguments)


call_loop = caller(LOOP) if IS_COMPILING else _call_in_python


@inline
def _or_nan(result: float, a: float, b: float) -> float:
    """A failure stays a failure: dividing by an infinity would hide it, and so might comparing with a NaN."""
    has_failed = math.isnan(a) | math.isnan(b) | math.isinf(result)
    return np.nan if has_failed else result


def _of_two(function: Kernel, arity: int) -> Kernel:
    """The function, as one that takes two arguments."""
    if arity == 1:
        return lambda a, b: function(a)
    return lambda a, b: function(a, b)


def _loop_over(function: Kernel, arity: int, width: int) -> Kernel:
    def loop(values: np.ndarray, left: int, right: int, out: int) -> None:
        for i in range(u64(width)):
            a = values[left + i]
            b = values[right + i] if arity == 2 else a
            values[out + i] = _or_nan(np.float64(function(a, b)), a, b)

    vars(loop)["has_readers_code"] = True  # so it is never kept on disk
    return kernel(loop)


def _require_no_try(code: CodeType) -> None:
    """The usual protected division catches an error. Compiled, it would silently protect nothing."""
    if any(step.opname == "PUSH_EXC_INFO" for step in dis.get_instructions(code)):
        raise ValueError(
            f"{code.co_name} uses try or with, but compiled arithmetic raises no error to catch. "
            f"Test the arguments instead, as in: a / b if b != 0 else 1.0\n{_place_of(code)}"
        )


def _place_of(code: CodeType) -> str:
    return f'  File "{code.co_filename}", line {code.co_firstlineno}'


def _for_numbers(function: Kernel, arity: int) -> Any:
    return numba.njit((types.float64, types.float64), **_CALLERS_OPTIONS)(_of_two(function, arity))


def _require_real(of_numbers: Any, name: str, place: str = "") -> None:
    result = of_numbers.nopython_signatures[0].return_type
    if not isinstance(result, types.Float | types.Integer | types.Boolean):
        shown = "None" if isinstance(result, types.Optional | types.NoneType) else f"a value of type {result}"
        raise ValueError(f"{name} must always return a real number, but can return {shown}\n{place}".strip())


@functools.cache
def _from_snapshot(frozen: Any, arity: int) -> Any:
    codes = list(codes_in(frozen))
    for code in codes:
        _require_no_try(code)
    outermost = codes[0]
    try:
        (function,) = with_stand_ins(frozen).restored("numpy")
        of_numbers = _for_numbers(function, arity)
    except Exception as error:  # Numba's have no common class
        raise ValueError(explained(error, outermost)) from None
    _require_real(of_numbers, outermost.co_name, _place_of(outermost))
    return of_numbers


@functools.cache
def _from_library(function: Kernel, arity: int) -> Any:
    try:
        of_numbers = _for_numbers(with_stand_ins(function), arity)
    except Exception:
        raise ValueError(f"{function.__name__} cannot be compiled: Numba has no such function of numbers") from None
    _require_real(of_numbers, function.__name__)
    return of_numbers


@functools.cache
def _compiled_loop(of_numbers: Kernel, arity: int, width: int) -> Any:
    loop: Any = _loop_over(of_numbers, arity, width)
    loop.compile(LOOP)
    return loop


def _interpreted_loop(own: OwnFunction, width: int) -> Kernel:
    """The loop for when the compiler is off. Python's `math` raises an error where compiled code gives NaN."""
    if isinstance(own.function, FunctionType):
        (copy,) = with_stand_ins(snapshot(own.function)).restored("numpy")
    else:
        copy = with_stand_ins(own.function)
    function = _of_two(copy, own.arity)

    def quietly(a: float, b: float) -> float:
        try:
            return function(a, b)
        except ArithmeticError, ValueError:
            return math.nan

    return _loop_over(quietly, own.arity, width)


def loop_of(own: OwnFunction, width: int) -> int | Kernel:
    """What `call_loop` needs for a function as it is now: an address, or with the compiler off, the loop itself."""
    if not IS_COMPILING:
        return _interpreted_loop(own, width)
    with COMPILING:
        if isinstance(own.function, FunctionType):
            of_numbers = _from_snapshot(snapshot(own.function), own.arity)
        else:
            of_numbers = _from_library(own.function, own.arity)
        return address_of(_compiled_loop(of_numbers, own.arity, width))
