"""Compilation, by Numba. Compiled code here allocates nothing, so it needs no reference counts.

With ``NUMBA_DISABLE_JIT=1`` the same functions run as Python and give the same numbers, so a debugger can
step through them.
"""

import functools
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np

from . import code_cache, source
from .linking import register_step

type Kernel = Callable[..., Any]

IS_COMPILING = not vars(numba.config)["DISABLE_JIT"]

# Casts. Numba compiles a function again for each type of argument, so whole numbers are passed as i64.
# An index that is known to be unsigned spares the test for counting from the end.
i64 = cast(Callable[[Any], int], np.int64)
u32 = cast(Callable[[Any], int], np.uint32)
u64 = cast(Callable[[Any], int], np.uint64)

KERNEL_OPTIONS: Any = {
    "_nrt": False,  # no reference counts
    "error_model": "numpy",  # dividing by zero raises no error
    "forceinline": True,
    "no_cfunc_wrapper": True,
}


def _is_ours(function: Kernel) -> bool:
    """Whether the engine's source says all that a function does, so that its name can be a key of the cache."""
    return source.is_in_engine(function) and not getattr(function, "has_readers_code", False)


def kernel[Function: Kernel](function: Function) -> Function:
    """Compile a function that Python may call. Other threads go on while it runs."""
    if not IS_COMPILING:
        return np.errstate(all="ignore")(function)  # compiled code overflows silently
    compiled = numba.njit(function, nogil=True, **KERNEL_OPTIONS)
    if _is_ours(function):
        code_cache.keep_on_disk(compiled)
    return cast(Function, compiled)


def inline[Function: Kernel](function: Function) -> Function:
    """Compile a step into the kernels that use it. Called from Python, it runs as Python."""
    register_step(function, KERNEL_OPTIONS)
    return function


@inline
def as_index(number: int) -> int:
    """The same number, in a form from which the compiler can tell that it is not negative."""
    return i64(u32(number))


def interpreted[Function: Kernel](function: Function) -> Function:
    """Mark a function that must run as Python, such as one that calls the reader's."""
    vars(function)["is_interpreted"] = True
    return function


def _is_interpreted(part: object) -> bool:
    return getattr(part, "is_interpreted", False)


def template(make_loop: Callable[..., Kernel]) -> Callable[..., Kernel]:
    """Write a loop once, and compile it for each choice of its parts.

    `make_loop` takes functions and constants, and returns a function that uses them. If that function or any
    part is `interpreted`, the loop stays Python.
    """

    @functools.cache
    def specialise(*parts: object) -> Kernel:
        loop = make_loop(*parts)
        if _is_interpreted(loop) or any(map(_is_interpreted, parts)):
            return interpreted(loop)
        # All loops of one template share a name. The cache knows a kernel by its name, so add those of the parts.
        functions = [part for part in parts if callable(part)]
        vars(loop)["has_readers_code"] = not all(map(_is_ours, functions))
        loop.__qualname__ = f"{make_loop.__name__}[{','.join(map(_name_of, parts))}]"
        return kernel(loop)

    return specialise


def _name_of(part: Any) -> str:
    return f"{part.__module__}.{part.__qualname__}" if callable(part) else str(part)
