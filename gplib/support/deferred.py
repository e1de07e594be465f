"""Look into a reader's function, in which Python puts off two things: its annotations, and its lazy imports."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from types import FunctionType, LazyImportType
from typing import Any


def signature_of(function: Callable[..., Any], follow_wrapped: bool = False) -> inspect.Signature:
    """A signature with its annotations as text, since they may name what only a type checker imports."""
    return inspect.signature(function, follow_wrapped=follow_wrapped, annotation_format=Format.STRING)


def without_annotations(function: FunctionType) -> FunctionType:
    """A copy that shares the function's globals and closure."""
    copy = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    for name in ("__name__", "__qualname__", "__module__", "__doc__", "__defaults__", "__kwdefaults__", "__dict__"):
        setattr(copy, name, getattr(function, name))
    return copy


def imported(value: Any) -> Any:
    """What a global variable means. Until a lazy import is first used, its variable holds only a placeholder."""
    return value.resolve() if isinstance(value, LazyImportType) else value
