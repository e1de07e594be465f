"""Checks of a reader's arguments. Compiled code checks nothing, so everything passes through here first."""

import inspect
import reprlib
from collections.abc import Callable
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from .deferred import signature_of

HUGE = 1e300  # the bound of a number that only has to be finite


def whole(name: str, value: Any, low: int, high: int = 10**9) -> None:
    """Require a whole number from `low` to `high`."""
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (is_whole and low <= int(value) <= high):
        raise ValueError(not_whole(name, value, low, high))


def not_whole(name: str, value: Any, low: int, high: int) -> str:
    """What `whole` says of a value that it refuses."""
    plain = value.item() if isinstance(value, np.number | np.bool_) else value
    return f"{name} must be a whole number from {low:,} to {high:,}, not {reprlib.repr(plain)}"


def number(name: str, value: Any, low: float = -HUGE, high: float = HUGE) -> None:
    """Require a finite number from `low` to `high`."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if is_number and low <= value <= high:
        return
    if high < HUGE:
        bounds = f" from {low:g} to {high:g}"
    elif low > -HUGE:
        bounds = f" of {low:g} or more"
    else:
        bounds = ""
    raise ValueError(f"{name} must be a finite number{bounds}, not {reprlib.repr(value)}")


def seed(value: Any) -> None:
    """Require a seed that NumPy accepts."""
    whole("seed", value, 0, 2**128)


def flag(name: str, value: Any) -> None:
    """Require True or False."""
    kind(name, value, (bool, np.bool_), "True or False")


def kind(name: str, value: Any, kinds: Any, description: str) -> None:
    """Require an instance of `kinds`, which `description` names for the reader."""
    if not isinstance(value, kinds):
        raise ValueError(f"{name} must be {description}, not {reprlib.repr(value)}")


def several(name: str, value: Any, kinds: Any, description: str) -> tuple[Any, ...]:
    """Require one instance of `kinds` or a list of them, and return a tuple."""
    items = tuple(value) if isinstance(value, list | tuple) else (value,)
    for item in items:
        kind(name, item, kinds, description)
    return items


def function(name: str, value: Any, *arguments: str) -> None:
    """Require a function that can be called with these arguments."""
    description = f"a function of ({', '.join(arguments)})"
    kind(name, value, Callable, description)
    if not inspect.isfunction(value):
        return
    signature = signature_of(value, follow_wrapped=True)
    try:
        signature.bind(*arguments)
    except TypeError:
        raise ValueError(f"{name} must be {description}, not of {signature}") from None


def setting_or_function(name: str, value: Any, kinds: Any, example: str, *arguments: str) -> None:
    """Require an instance of `kinds`, such as `example`, or else a function of these arguments."""
    if isinstance(value, type):
        raise ValueError(f"{name} must be an instance: write {value.__name__}()")
    if not isinstance(value, kinds):
        function(f"{name}, unless it is one such as {example},", value, *arguments)


def _as_floats(value: Any) -> np.ndarray:
    """A float64 copy, with masked entries as NaN. NumPy alone would turn dates into numbers."""
    array = np.asarray(value)
    if array.dtype.kind in "cmM":
        raise TypeError("it holds complex numbers, dates or durations")
    if array.dtype == object:
        for item in array.flat:
            is_number = isinstance(item, Real | Decimal | np.bool_) and not isinstance(item, np.timedelta64)
            if not (is_number or item is None or isinstance(item, str)):
                raise TypeError(f"it holds {reprlib.repr(item)}; turn dates and other objects into numbers first")
    floats = array.astype(np.float64)
    if isinstance(value, np.ma.MaskedArray):
        floats[np.ma.getmaskarray(value)] = np.nan
    return floats


def first_marked(array: np.ndarray, is_marked: np.ndarray) -> tuple[float, str]:
    """The first entry that is marked, and its place in words."""
    place = tuple(np.argwhere(is_marked)[0])
    where = ", ".join(f"{axis} {index}" for axis, index in zip(("row", "column"), place))
    return array[place], where


def finite_array(name: str, value: Any) -> np.ndarray:
    """Return a float64 copy of `value`, or name the first entry that is not a finite number."""
    try:
        array = _as_floats(value)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold real numbers only: {error}") from None
    if np.isfinite(array).all():
        return array
    entries = np.atleast_1d(array)
    entry, where = first_marked(entries, ~np.isfinite(entries))
    what = "NaN" if np.isnan(entry) else "an infinity"
    raise ValueError(f"{name} holds {what} at {where}")
