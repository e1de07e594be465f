"""A problem whose fitness is a plain Python function."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import SupportsFloat

import numpy as np

from ..scoring.problem import BaseProblem, Scorer
from ..support import checks
from ..support.frozen import set_fields
from ..support.jit import interpreted
from ..trees.brood import build
from ..trees.forest import Forest
from ..trees.planting import harvest, plant
from ..trees.symbols import Symbols
from ..trees.tree import Tree, check_tree


@interpreted
def _score(problem: Problem, forest: Forest, brood: np.ndarray) -> None:
    for k in np.flatnonzero(np.isnan(brood["fitness"])):
        child = brood[k]
        fitness = problem.fitness(harvest(forest, problem.symbols, build(forest, child)))
        child.fitness = fitness
        child.solved = problem.reaches_goal(fitness)


@dataclass(frozen=True, eq=False, init=False)
class Problem(BaseProblem):
    """Your own problem: some symbols, and a Python function that scores a program.

    Its runs are never cached, so an edit always takes effect.

    Parameters
    ----------
    symbols
        Maps each name to its arity, from 0 (a leaf) to 4.
    fitness
        A function from a `Tree` to a number; `Tree.evaluate` helps. NaN counts as the worst fitness.
    maximise
        Whether higher fitness is better.
    goal
        A program that reaches this fitness solves the problem.
    null
        The text of a program that does nothing. `viability` needs it to tell operative code.

    See Also
    --------
    Regression, Mutation, Crossover

    Examples
    --------
    >>> meanings = {"plus": lambda a, b: a + b, "two": 2, "three": 3}
    >>> def distance(tree):
    ...     return abs(tree.evaluate(meanings) - 10)
    >>> ten = gp.Problem({"plus": 2, "two": 0, "three": 0}, distance, maximise=False, goal=0)
    >>> gp.run(ten, gp.Evolution(population=50, generations=3)).best[0].evaluate(meanings)
    10
    """

    symbols: Symbols = field()
    maximise: bool = field()
    goal: float | None
    _function: Callable[[Tree], SupportsFloat] = field(repr=False)
    _null: Tree | None = field(repr=False)

    def __init__(
        self,
        symbols: Mapping[str, int],
        fitness: Callable[[Tree], SupportsFloat],
        maximise: bool = True,
        goal: float | None = None,
        null: str | None = None,
    ) -> None:
        checks.kind("symbols", symbols, Mapping, "a dict from names to arities")
        checks.function("fitness", fitness, "tree")
        checks.flag("maximise", maximise)
        if goal is not None:
            checks.number("goal", goal)
        alphabet = Symbols(names=tuple(symbols), arities=tuple(symbols.values()))
        set_fields(self, symbols=alphabet, maximise=bool(maximise), goal=goal, _function=fitness)
        set_fields(self, _null=None if null is None else self.parse(null))

    def fitness(self, tree: Tree) -> float:
        check_tree("tree", tree, self.symbols)
        result = self._function(tree)
        checks.kind("the result of the fitness function", result, (Real, np.bool_), "a number")
        if math.isnan(result):
            return -math.inf if self.maximise else math.inf
        return float(result)

    def reaches_goal(self, fitness: float) -> bool:
        """Whether a program of this fitness solves the problem."""
        if self.goal is None:
            return False
        return fitness >= self.goal if self.maximise else fitness <= self.goal

    def scorer(self, forest: Forest) -> Scorer:
        return Scorer(_score, self)

    def null(self, forest: Forest) -> int | None:
        return None if self._null is None else plant(forest, self._null)
