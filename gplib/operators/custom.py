"""Operators that a reader writes as plain functions. They run in the same loops as the built-in ones."""

import copy
import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..support import checks
from ..support.frozen import set_fields
from ..support.jit import IS_COMPILING, Kernel, interpreted
from ..trees.adoption import adopt_spelled
from ..trees.brood import Individual
from ..trees.forest import Forest, workspace
from ..trees.planting import Harvester
from ..trees.tree import Tree, check_tree
from .compiled import RESULT, CompiledCall, call_compiled, compiled_call, compiled_entry, require_plain
from .crossover import BaseCrossover
from .population import Population, population_of
from .rehearsal import Stage, require_same_children
from .selection import Selection
from .state import RunState
from .variation import Move, Source

type MutationFunction = Callable[[Tree, np.random.Generator], Tree]
type CrossoverFunction = Callable[[Tree, Tree, np.random.Generator], Tree]
type SelectionFunction = Callable[[Population, int, np.random.Generator], ArrayLike]

_rehearsed: set[int] = set()  # the addresses of the compiled operators that this process has tried


class _Call(NamedTuple):
    function: Callable[..., Tree]
    has_mate: bool
    generator: np.random.Generator
    harvester: Harvester
    draft: np.ndarray


@interpreted
def _call_python(forest: Forest, rng: np.ndarray, call: _Call, child: Individual, mate: Individual) -> bool:
    old = call.harvester.tree(child)
    if call.has_mate:
        new = call.function(old, call.harvester.tree(mate), call.generator)
    else:
        new = call.function(old, call.generator)
    check_tree(RESULT, new, old.symbols)
    arity_of = old.symbols.arity_of
    fits = adopt_spelled(forest, call.draft, child, arity_of, old.codes, old.constants, new.codes, new.constants)
    if fits and call.has_mate:
        child["mate"] = mate["parent"]
    return fits


@dataclass(frozen=True, init=False)
class _ReadersMove(Move):
    """What `Mutation` and `Crossover` share."""

    function: Callable[..., Tree] = field(kw_only=True)
    compiled: bool = field(kw_only=True)
    arguments: ClassVar[tuple[str, ...]]

    def _fill(self, function: Callable[..., Tree], rate: float, compiled: bool) -> None:
        checks.function("function", function, *self.arguments)
        checks.number("rate", rate, 0, 1)
        checks.flag("compiled", compiled)
        if compiled:
            require_plain(function, self.arguments)
        set_fields(self, function=function, rate=rate, compiled=bool(compiled))

    @property
    def attempt(self) -> Kernel:  # type: ignore[override]
        return call_compiled if self.compiled and IS_COMPILING else _call_python

    def settings(self, run: RunState) -> CompiledCall | _Call:
        if self.attempt is call_compiled:
            return compiled_call(self.function, self.arguments, run)
        (draft,) = workspace(run.forest, np.int32)
        harvester = Harvester(run.forest, run.problem.symbols)
        return _Call(self.function, "mate" in self.arguments, run.generator, harvester, draft)

    def _on_every_child(self, compiled: bool) -> Stage:
        """This operator with a rate of 1, and with no rehearsal of its own."""
        move = copy.copy(self)
        set_fields(move, rate=1.0, compiled=compiled)
        return functools.partial(Move.after, move)

    def after(self, run: RunState, source: Source) -> Source:
        if self.attempt is not call_compiled:
            return super().after(run, source)
        entry = compiled_entry(self.function, self.arguments)
        name = getattr(self.function, "__name__", "your function")

        def with_rehearsal(n: int) -> np.ndarray:
            parents = source(n)
            if entry not in _rehearsed:
                require_same_children(name, self._on_every_child(True), self._on_every_child(False), run, parents)
                _rehearsed.add(entry)
            return parents

        return super().after(run, with_rehearsal)


@dataclass(frozen=True, init=False)
class Mutation(_ReadersMove):
    """Your own mutation. Its runs are never cached, so an edit always takes effect.

    Parameters
    ----------
    function
        ``function(tree, rng)`` returns the mutant, as a `Tree`. ``rng`` is the run's NumPy generator; draw from no
        other, so that the seed decides the run. A result that breaks a limit is asked for again.
    rate
        The share of children that are mutated.
    compiled
        Have Numba compile the function, and any of yours that it calls. That takes a few seconds, and gives the same
        numbers at about the speed of a built-in operator. The manual says what such a function may use.

    See Also
    --------
    Crossover, mutants

    Examples
    --------
    >>> def hoist(tree, rng):
    ...     return tree.subtree(rng.integers(tree.size))
    >>> tree = gp.Sextic().parse("mul(x, sub(x, 0.5))")
    >>> sorted(set(gp.mutants(gp.Sextic(), tree, gp.Mutation(hoist), n=50).change))
    [-4, -2, 0]
    """

    arguments = ("tree", "rng")

    def __init__(self, function: MutationFunction, rate: float = 1.0, *, compiled: bool = False) -> None:
        self._fill(function, rate, compiled)


@dataclass(frozen=True, init=False)
class Crossover(_ReadersMove, BaseCrossover):
    """Your own crossover. Its runs are never cached, so an edit always takes effect.

    Parameters
    ----------
    function
        ``function(parent, mate, rng)`` returns the child, as a `Tree`. ``rng`` is the run's NumPy generator; draw
        from no other, so that the seed decides the run. A result that breaks a limit is asked for again.
    rate
        The share of children that are crossed. The others are copies.
    compiled
        Have Numba compile the function, and any of yours that it calls. That takes a few seconds, and gives the same
        numbers at about the speed of a built-in operator. The manual says what such a function may use.

    See Also
    --------
    Mutation, SubtreeCrossover

    Examples
    --------
    >>> def swap(parent, mate, rng):
    ...     donor = mate.subtree(rng.integers(mate.size))
    ...     return parent.replace(rng.integers(parent.size), donor)
    >>> search = gp.Evolution(20, 2, variation=gp.Crossover(swap, rate=0.9))
    >>> gp.run(gp.Parity(3), search).history.generation.tolist()
    [0, 1, 2]
    >>> fast = gp.Evolution(20, 2, variation=gp.Crossover(swap, rate=0.9, compiled=True))
    >>> gp.run(gp.Parity(3), fast).history.equals(gp.run(gp.Parity(3), search).history)
    True
    """

    arguments = ("tree", "mate", "rng")

    def __init__(self, function: CrossoverFunction, rate: float = 1.0, *, compiled: bool = False) -> None:
        self._fill(function, rate, compiled)


@dataclass(frozen=True)
class FunctionSelection(Selection):
    """A reader's selection, as `Evolution` describes it."""

    function: SelectionFunction

    def choose(self, run: RunState, n: int) -> np.ndarray:
        with population_of(run, run.population, run.generation) as population:
            rows = np.asarray(self.function(population, n, run.generator))
        last = len(run.population) - 1
        if rows.shape != (n,) or rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() > last:
            raise ValueError(f"the selection function must return {n} whole numbers from 0 to {last}")
        return run.generator.permutation(rows).astype(np.int64)  # mates are paired by position
