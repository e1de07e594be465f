"""Compile a reader's operator, and call it from the engine's loops."""

import functools
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numba.extending import is_jitted, overload

from ..support import generator
from ..support.compile_errors import explained
from ..support.deferred import signature_of
from ..support.generator import generator_at
from ..support.jit import i64, inline
from ..support.native import address_of, caller
from ..support.snapshots import COMPILING, OPTIONS, snapshot
from ..trees.adoption import adopt
from ..trees.brood import Individual, build, grafted
from ..trees.compiled_tree import MEMBERS, TREE, VIEW, tree_of
from ..trees.forest import Forest
from ..trees.listings import tidy
from ..trees.tree import A_TREE
from ..trees.views import View, Workshop, new_workshop, pinned, whole_view
from .state import RunState

RESULT = "the result of the operator"
ADVICE = (
    f"With compiled=True, a tree has {MEMBERS}; rng has {generator.METHODS}. "
    "Variables from outside must be numbers, arrays, lists of those, or functions."
)

# Every operator is entered in one way: with the addresses of the workshop and the generator, and with two roots.
ENTRY = VIEW(types.int64, types.int64, types.int64, types.int64)
_enter = caller(ENTRY)


class CompiledCall(NamedTuple):
    """The settings of a compiled operator."""

    entry: int
    has_mate: bool
    generator: int
    workshop: Workshop
    pin: np.ndarray
    pin_address: int


@inline
def call_compiled(forest: Forest, rng: np.ndarray, call: CompiledCall, child: Individual, mate: Individual) -> bool:
    """One attempt of a compiled operator."""
    root = build(forest, child)
    mates_root = build(forest, mate) if call.has_mate else root
    top = i64(forest.state[0].top)
    tidy(forest, call.workshop.shelf)
    _, host, point, donor, _ = _enter(call.entry, (call.pin_address, call.generator, root, mates_root))
    if point and host != root:  # it is not a graft on the parent, so it replaces the parent whole
        donor = grafted(forest, host, point, donor)
        point = 0
    fits = adopt(forest, call.workshop.scratch, child, point, donor, top)
    if fits and call.has_mate:
        child.mate = mate.parent
    return fits


def _view_of(result: Any) -> View:
    """The view in what an operator returned. It exists in compiled code only, as the overload below."""
    raise NotImplementedError


@overload(_view_of)
def _checked_view(result):  # type: ignore[no-untyped-def]  # Numba wants the signature of what it returns
    may_be_tree = result in (TREE, types.Optional(TREE))
    shown = "None" if may_be_tree or result == types.none else f"a value of type {types.unliteral(result)}"
    message = f"{RESULT} must be {A_TREE}, not {shown}"

    @inline
    def fail() -> None:
        raise ValueError(message)

    def view_of(result):  # type: ignore[no-untyped-def]
        if result is None:
            fail()
        return result._contents

    def refuse(result):  # type: ignore[no-untyped-def]
        fail()
        return View(0, 0, 0, 0, 0)  # never reached, but it tells Numba the type

    return view_of if may_be_tree else refuse


def _unwrapped(operator: Any, names: tuple[str, ...]) -> tuple[FunctionType, tuple[Any, ...], tuple[Any, ...]]:
    """The plain function in an operator, and the values that it takes before and after the arguments named."""
    partial = functools.partial(operator)  # a partial of a partial is merged into one
    function = partial.func.py_func if is_jitted(partial.func) else partial.func  # type: ignore[attr-defined]
    if not isinstance(function, FunctionType):
        raise ValueError(f"with compiled=True, function must be a def, a lambda or a partial of one, not {operator!r}")
    try:
        bound = signature_of(function).bind(*partial.args, *names, **partial.keywords)
    except TypeError as error:
        raise ValueError(f"function must be a function of ({', '.join(names)}): {error}") from None
    bound.apply_defaults()
    values = (*bound.args, *bound.kwargs.values())
    return function, partial.args, values[len(partial.args) + len(names) :]


def require_plain(operator: Callable[..., Any], names: tuple[str, ...]) -> None:
    """Refuse at once what could never be compiled, such as a method or an object with a state."""
    _unwrapped(operator, names)


@functools.cache
def _compiled(frozen: Any, has_mate: bool, code: CodeType) -> Any:
    """The operator in a snapshot, compiled for ENTRY. Its code is for the message if that fails."""
    function, before, after = frozen.restored("python")

    def mutate(workshop: int, rng: int, root: int, mates_root: int) -> View:
        tree = tree_of(whole_view(workshop, root))
        return _view_of(function(*before, tree, generator_at(rng), *after))

    def cross(workshop: int, rng: int, root: int, mates_root: int) -> View:
        tree = tree_of(whole_view(workshop, root))
        mate = tree_of(whole_view(workshop, mates_root))
        return _view_of(function(*before, tree, mate, generator_at(rng), *after))

    try:
        return numba.njit(ENTRY, **OPTIONS)(cross if has_mate else mutate)
    except Exception as error:  # Numba's have no common class
        raise ValueError(f"{explained(error, code)}\n{ADVICE}") from None


def compiled_entry(operator: Callable[..., Any], names: tuple[str, ...]) -> int:
    """The address of the operator as it is now, compiled. `names` are those of its arguments."""
    function, before, after = _unwrapped(operator, names)
    with COMPILING:
        return address_of(_compiled(snapshot(function, before, after), "mate" in names, function.__code__))


def compiled_call(operator: Callable[..., Any], names: tuple[str, ...], run: RunState) -> CompiledCall:
    """The settings for one run."""
    entry = compiled_entry(operator, names)
    has_mate = "mate" in names
    workshop = new_workshop(run.forest)
    pin = pinned(workshop)
    return CompiledCall(entry, has_mate, generator.address_of_state(run.generator), workshop, pin, pin.ctypes.data)
