"""The program that readers hold: an immutable value, with no link to a run."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..support import checks
from ..support.frozen import set_fields
from ..support.memory import ProgramTooLarge
from .forest import MAX_SIZE, TOO_MANY_NODES
from .growing import MAX_GROWN, grown_codes
from .prefix import is_one_tree, measure, span
from .symbols import CONSTANT, Symbols

LONGEST_SHOWN = 60  # nodes in a tree whose repr spells it out
A_TREE = "a Tree, as from problem.parse(text)"  # what an error asks for

type Point = int | np.integer


def _immutable(values: np.ndarray, dtype: type) -> np.ndarray:
    """A copy that lies in a bytes object, so that nothing can make it writable."""
    return np.frombuffer(values.astype(dtype, copy=False).tobytes(), dtype)


def _printed(name: str) -> str:
    return name if name.isidentifier() else json.dumps(name, ensure_ascii=False)


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """A program. Get one from a problem's ``parse``, or from a `Study`'s ``best``.

    Trees compare, hash and pickle, and ``str(tree)`` parses back to an equal tree. A *point* is a node's position
    in prefix order, which is the order in which the text names them. The root is point 0.

    Parameters
    ----------
    symbols
        The problem's ``symbols``.
    codes
        For each point, the position of its name in ``symbols.names``, or -1 for a number.
    constants
        Those numbers, in order.

    See Also
    --------
    draw, to_sympy

    Examples
    --------
    >>> tree = gp.Sextic().parse("mul(x, sub(x, 0.5))")
    >>> tree.size, tree.depth
    (5, 3)
    >>> tree.labels
    ['mul', 'x', 'sub', 'x', 0.5]
    >>> tree.sizes.tolist()
    [5, 1, 3, 1, 1]
    """

    symbols: Symbols
    codes: np.ndarray
    constants: np.ndarray

    def __post_init__(self) -> None:
        checks.kind("symbols", self.symbols, Symbols, "a problem's symbols")
        codes = np.asarray(self.codes)
        constants = checks.finite_array("constants", self.constants)
        if codes.ndim != 1 or codes.dtype.kind not in "iu" or not codes.size:
            raise ValueError("codes must be a list of whole numbers")
        lowest = 0 if self.symbols.constants is None else CONSTANT
        if codes.min() < lowest or codes.max() >= len(self.symbols.names):
            raise ValueError("codes must be positions in the symbols")
        numbers = np.count_nonzero(codes == CONSTANT)
        if not is_one_tree(self.symbols.arity_of[codes]) or constants.shape != (numbers,):
            raise ValueError("codes and constants must spell exactly one tree in prefix order")
        set_fields(self, codes=_immutable(codes, np.int16), constants=_immutable(constants, np.float64))

    def __reduce__(self) -> tuple[Any, ...]:
        return Tree, (self.symbols, self.codes, self.constants)

    def _identity(self) -> tuple[Symbols, bytes, bytes]:
        return self.symbols, self.codes.tobytes(), self.constants.tobytes()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __str__(self) -> str:
        names = [_printed(name) for name in self.symbols.names]
        constants = iter(self.constants.tolist())
        pieces = []
        unfilled = []  # for each open bracket, the arguments that it still lacks
        for code, arity in zip(self.codes.tolist(), self.arities.tolist()):
            pieces.append(repr(next(constants)) if code == CONSTANT else names[code])
            if arity:
                test = self.symbols.test(code)
                pieces.append(f"({test}, " if test else "(")
                unfilled.append(arity)
                continue
            while unfilled and unfilled[-1] == 1:
                unfilled.pop()
                pieces.append(")")
            if unfilled:
                unfilled[-1] -= 1
                pieces.append(", ")
        return "".join(pieces)

    def __repr__(self) -> str:
        if self.size <= LONGEST_SHOWN:
            return f"<Tree {self}>"
        return f"<Tree of {self.size:,} nodes and {self.depth:,} levels>"

    @cached_property
    def _sizes_and_levels(self) -> tuple[np.ndarray, np.ndarray]:
        sizes, levels = measure(self.arities)
        return _immutable(sizes, np.int64), _immutable(levels, np.int64)

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.codes)

    @cached_property
    def depth(self) -> int:
        """The number of levels. A lone leaf has 1."""
        return int(self.levels.max())

    @cached_property
    def arities(self) -> np.ndarray:
        """The number of children of each point."""
        return _immutable(self.symbols.arity_of[self.codes], np.int64)

    @property
    def sizes(self) -> np.ndarray:
        """The size of the subtree at each point."""
        return self._sizes_and_levels[0]

    @property
    def levels(self) -> np.ndarray:
        """The level of each point. The root is on level 1."""
        return self._sizes_and_levels[1]

    @property
    def labels(self) -> list[str | float]:
        """Each point's name, or its number if it is a constant."""
        names = []
        for code, name in enumerate(self.symbols.names):
            test = self.symbols.test(code)
            names.append(f"{name} {test}" if test else name)
        constants = iter(self.constants.tolist())
        return [next(constants) if code == CONSTANT else names[code] for code in self.codes.tolist()]

    def fold[Value](self, visit: Callable[..., Value]) -> Value:
        """Work out a value for each node from those of its children, without recursion.

        Parameters
        ----------
        visit
            ``visit(label, *values_of_children)`` gives the value of a node.

        Returns
        -------
        object
            The value of the root.

        Examples
        --------
        >>> tree = gp.Sextic().parse("mul(x, sub(x, 0.5))")
        >>> tree.fold(lambda label, *counts: sum(counts) + (label == "x"))
        2
        """
        checks.kind("visit", visit, Callable, "a function")
        finished: list[Value] = []  # going backward, a node finds its first child on top
        for label, arity in zip(self.labels[::-1], self.arities[::-1].tolist()):
            arguments = [finished.pop() for _ in range(arity)]
            finished.append(visit(label, *arguments))
        return finished[0]

    def evaluate(self, meanings: Mapping[str, Any]) -> Any:
        """Run the program with your own meaning for each name.

        Parameters
        ----------
        meanings
            A value for the name of each leaf, and a function for each other name.

        Returns
        -------
        object
            The value of the root.

        Examples
        --------
        >>> tree = gp.Sextic().parse("mul(x, sub(x, 0.5))")
        >>> tree.evaluate({"mul": lambda a, b: a * b, "sub": lambda a, b: a - b, "x": 2})
        3.0
        """
        checks.kind("meanings", meanings, Mapping, "a dict from names to values and functions")

        def visit(label: str | float, *arguments: Any) -> Any:
            if not isinstance(label, str):
                return label
            if label not in meanings:
                raise ValueError(f"meanings has no entry for {label!r}")
            return meanings[label](*arguments) if arguments else meanings[label]

        return self.fold(visit)

    def _spans(self, point: Point) -> tuple[slice, slice]:
        """Where the subtree at a point lies in the codes, and where in the constants."""
        checks.whole("point", point, 0, len(self.codes) - 1)
        start = int(point)
        end, first_number, end_of_numbers = span(self.symbols.arity_of, self.codes, start)
        return slice(start, end), slice(first_number, end_of_numbers)

    def subtree(self, point: Point) -> Tree:
        """Take out a part of the program.

        Parameters
        ----------
        point
            From 0 to ``size - 1``.

        Returns
        -------
        Tree
            The subtree whose root is at that point.

        Examples
        --------
        >>> gp.Sextic().parse("mul(x, sub(x, 0.5))").subtree(2)
        <Tree sub(x, 0.5)>
        """
        codes, constants = self._spans(point)
        return _of_immutables(self.symbols, self.codes[codes], self.constants[constants])

    def replace(self, point: Point, donor: Tree) -> Tree:
        """Exchange a part of the program. This tree stays as it is.

        Parameters
        ----------
        point
            From 0 to ``size - 1``.
        donor
            A tree of the same problem.

        Returns
        -------
        Tree
            A new tree, with the donor in place of the subtree at that point.

        Examples
        --------
        >>> tree = gp.Sextic().parse("mul(x, sub(x, 0.5))")
        >>> tree.replace(1, tree.subtree(2))
        <Tree mul(sub(x, 0.5), sub(x, 0.5))>
        """
        codes, constants = self._spans(point)
        check_tree("donor", donor, self.symbols)
        removed = codes.stop - codes.start
        if len(self.codes) - removed + len(donor.codes) > MAX_SIZE:
            raise ProgramTooLarge(TOO_MANY_NODES)
        new_codes = _spliced(self.codes, codes, donor.codes)
        new_constants = _spliced(self.constants, constants, donor.constants)
        return _of_immutables(self.symbols, new_codes, new_constants)

    def random_tree(self, rng: np.random.Generator, depth: int, leaf_chance: float = 0.5) -> Tree:
        """Grow a new tree in this one's symbols, as Koza (1992) does. Its root is a function, unless its depth is 1.

        Parameters
        ----------
        rng
            A NumPy generator, such as the one that an operator is given.
        depth
            The most levels that it may have. A tree that passes 100,000 nodes is an error.
        leaf_chance
            The chance of a leaf at each place between the root and the last level. 0 gives a full tree.

        Returns
        -------
        Tree
            A random tree of the same problem.

        Examples
        --------
        >>> tree = gp.Sextic().parse("x")
        >>> tree.random_tree(np.random.default_rng(1), depth=3, leaf_chance=0).size
        7
        """
        checks.kind("rng", rng, np.random.Generator, "a NumPy generator")
        checks.whole("depth", depth, 1, MAX_GROWN)
        checks.number("leaf_chance", leaf_chance, 0, 1)
        codes, constants = grown_codes(self.symbols, rng.random(), int(depth), float(leaf_chance))
        return unchecked_tree(self.symbols, codes, constants)


def _of_immutables(symbols: Symbols, codes: np.ndarray, constants: np.ndarray) -> Tree:
    tree = object.__new__(Tree)
    vars(tree).update(symbols=symbols, codes=codes, constants=constants)
    return tree


def unchecked_tree(symbols: Symbols, codes: np.ndarray, constants: np.ndarray) -> Tree:
    """A tree from arrays that are known to spell one. The checks would cost far more than the tree."""
    return _of_immutables(symbols, _immutable(codes, np.int16), _immutable(constants, np.float64))


def _spliced(values: np.ndarray, cut: slice, insertion: np.ndarray) -> np.ndarray:
    """An immutable array, with the insertion in place of the cut."""
    if not len(values):
        return insertion
    pieces = [values[: cut.start].tobytes(), insertion.tobytes(), values[cut.stop :].tobytes()]
    return np.frombuffer(b"".join(pieces), values.dtype)


def check_tree(name: str, tree: Any, symbols: Symbols | None = None) -> None:
    """Require a Tree, and that it is written in these symbols."""
    checks.kind(name, tree, Tree, A_TREE)
    if symbols is not None and tree.symbols is not symbols and tree.symbols != symbols:
        raise ValueError(f"{name} is written in another problem's symbols: use problem.parse(str(tree))")
