"""What every problem provides."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..support import source
from ..support.jit import Kernel
from ..trees import text
from ..trees.brood import new_brood
from ..trees.forest import Forest, new_forest
from ..trees.planting import plant
from ..trees.symbols import Symbols
from ..trees.tree import Tree, check_tree


class Scorer(NamedTuple):
    """``score(data, forest, brood)`` sets `fitness` and `solved` wherever the fitness is NaN.

    The function and its data are kept apart, so that a compiled loop can be built around the function.
    """

    score: Kernel
    data: Any

    def __call__(self, forest: Forest, brood: np.ndarray) -> None:
        self.score(self.data, forest, brood)


class BaseProblem(ABC):
    """What all problems share. A problem cannot be changed once it is made.

    Attributes
    ----------
    symbols
        The ``names`` and ``arities`` of its functions and leaves.
    maximise : bool
        Whether higher fitness is better.
    test
        The same problem on held-out cases, or None.
    """

    test: BaseProblem | None = None

    if TYPE_CHECKING:  # each problem sets these, and no reader may

        @property
        def symbols(self) -> Symbols: ...

        @property
        def maximise(self) -> bool: ...

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Take from a pickle only what defines the problem. Another release may have laid out its tables otherwise."""
        for name, value in state.items():
            attribute = getattr(type(self), name, None)
            is_derived = isinstance(attribute, cached_property) and source.is_in_engine(attribute.func)
            if not is_derived:
                vars(self)[name] = value

    def parse(self, program: str) -> Tree:
        """Read a program from its text.

        Parameters
        ----------
        program
            Calls, such as ``mul(x, sub(x, 0.5))``, or Lisp, such as ``(* x (- x 0.5))``.

        Returns
        -------
        Tree
            The program. A mistake raises ValueError, with its position and the problem's names.

        Examples
        --------
        >>> gp.Ant().parse("(IF-FOOD-AHEAD (MOVE) (LEFT))")
        <Tree if_food_ahead(move, left)>
        """
        return text.parse(self.symbols, program)

    def fitness(self, tree: Tree) -> float:
        """Score one program.

        Parameters
        ----------
        tree
            A program of this problem.

        Returns
        -------
        float
            Its fitness, in the problem's own units.

        Examples
        --------
        >>> ant = gp.Ant()
        >>> ant.fitness(ant.parse("move"))
        3.0
        """
        forest, brood = self.planted(tree)
        self.scorer(forest)(forest, brood)
        return float(brood["fitness"][0])

    # The rest serves the engine and the analyses.

    @abstractmethod
    def scorer(self, forest: Forest) -> Scorer:
        """A scorer for the programs of this forest."""

    @property
    def node_bytes(self) -> int:
        """What the scorer keeps for each node of the forest."""
        return 0

    def planted(self, tree: Tree, room: int = 0, copies: int = 1) -> tuple[Forest, np.ndarray]:
        """A new forest that holds the tree, and a brood of that one program.

        The forest has space for so many `copies` of the tree in all, and for `room` more nodes.
        """
        check_tree("tree", tree, self.symbols)
        forest = new_forest(self.symbols, copies * tree.size + room)
        return forest, new_brood(forest, [plant(forest, tree)])

    def outputs(self, forest: Forest, brood: np.ndarray) -> np.ndarray:
        """What each program does, a row each: the output that decides whether code is operative or viable."""
        self.scorer(forest)(forest, brood)
        return brood["fitness"][:, np.newaxis]

    def null(self, forest: Forest) -> int | None:
        """The root of the operation that does nothing, or None if the problem has none."""
        return None

    def probes(self, forest: Forest, node: int) -> list[int]:
        """Roots of subtrees to try in place of a node, to see whether the output can change."""
        leaves = [code for code, arity in enumerate(self.symbols.arities) if arity == 0]
        null = self.null(forest)
        return leaves if null is None else [*leaves, null]
