"""Symbolic regression on a table of cases."""

import math
import reprlib
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..scoring import arithmetic, blocks
from ..scoring.arithmetic import ARITIES, OWN, Cases
from ..scoring.blocks import BLOCK
from ..scoring.own_functions import OwnFunction, loop_of
from ..scoring.problem import BaseProblem, Scorer
from ..scoring.rows import SPARE_ROWS, new_rows, score_by_rows
from ..support import checks, tables
from ..support.frozen import read_only, set_fields
from ..support.jit import Kernel
from ..trees.forest import Forest
from ..trees.planting import constant_leaf, join
from ..trees.symbols import Symbols
from ..trees.tree import Tree
from .function_sets import Function, read_functions

ARITHMETIC = ("add", "sub", "mul", "div")
ERRORS = ("mae", "rmse")
MAX_CONSTANTS = 100_000
LANES = 64  # a short table is padded to a multiple of this, so that few widths of loop need compiling
ROUNDING = 1e-12  # an error of this share of a typical target is put down to rounding


def _rounded_up(count: int, multiple: int) -> int:
    return math.ceil(count / multiple) * multiple


def _typical_magnitude(target: np.ndarray) -> float:
    """The median of the absolute values. Zeros say nothing about units, and are left out."""
    magnitudes = np.abs(target[target != 0])
    return float(np.median(magnitudes)) if len(magnitudes) else 0.0


def _by_input(X: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """The columns of X as rows, padded to whole blocks with the last case, so that no function meets a made-up one."""
    inputs = np.empty((X.shape[1], _rounded_up(len(X), BLOCK)), dtype)
    inputs[:, len(X) :] = X[-1, :, np.newaxis]
    inputs[:, : len(X)] = X.T
    return inputs


def regression_symbols(
    functions: Sequence[str | OwnFunction], columns: Sequence[str], constants: np.ndarray
) -> Symbols:
    """The functions and then the inputs, weighted so that about half of random leaves are inputs."""
    names = [function if isinstance(function, str) else function.name for function in functions]
    arities = [ARITIES[function] if isinstance(function, str) else function.arity for function in functions]
    checks.whole("the number of constants", len(constants), 0, MAX_CONSTANTS)
    input_weight = max(1, round(len(constants) / len(columns)))
    return Symbols(
        names=(*names, *columns),
        arities=tuple(arities) + (0,) * len(columns),
        constants=tuple(constants.tolist()),
        weights=(1,) * len(names) + (input_weight,) * len(columns),
        built_in=tuple(function for function in functions if isinstance(function, str)),
    )


@dataclass(frozen=True, eq=False, init=False)
class Regression(BaseProblem):
    """Fit a formula to your data, in float64. Fitness is its error, in the units of ``y``.

    A program solves the problem if it fits every case exactly, up to rounding: to within 1e-12 of the median
    of ``abs(y)``, zeros apart.

    Parameters
    ----------
    X
        An array or a data frame (pandas, Polars or Arrow) with a row for each case. A frame's columns give the
        leaves their names, with an ``x`` put before a name that is a number. An array's are ``x0``, ``x1``, and so on.
    y
        The target of each row. If both come from pandas, rows are paired by label, and otherwise by position.
    functions
        Any of add, sub, mul, div, neg, abs, sqrt, log, exp, sin, cos, inv and tanh. ``div`` and ``inv``, which is
        1 / x, give 1 for a denominator of exactly 0. ``sqrt`` and ``log`` take the absolute value, and
        ``log(0)`` is 0. The list may also hold your own functions of one or two numbers, which Numba compiles.
        To name a lambda, write ``{"square": lambda a: a * a}``. The manual has their rules.
    constants
        The numbers that random leaves draw from: by default -1 to 1 in steps of 0.01. About half of random leaves
        are constants. Pass ``[]`` for none.
    error
        ``"mae"``, the mean absolute error, or ``"rmse"``, the root of the mean squared error.
    test
        Held-out cases, as a pair ``(X, y)``, with columns matched as in `predict`. The search never sees them. The
        history gains ``test_fitness``: their error under each generation's fittest program. For any other program,
        call ``problem.test.fitness(tree)``.

    See Also
    --------
    Sextic, to_sympy

    References
    ----------
    Koza (1992).

    Examples
    --------
    >>> plots = pd.DataFrame({"width": [2, 3, 5], "height": [4, 1, 2]})
    >>> area = gp.Regression(plots, [8, 3, 10])
    >>> area.fitness(area.parse("add(width, height)"))
    2.0
    >>> gp.run(area, gp.Evolution(population=200, generations=3)).final.solved.tolist()
    [True]

    With a function of your own, and a held-out plot:

    >>> def mean(a, b):
    ...     return (a + b) / 2
    >>> held_out = pd.DataFrame({"width": [6], "height": [2]}), [12]
    >>> area = gp.Regression(plots, [8, 3, 10], ["mul", mean], error="rmse", test=held_out)
    >>> area.test.fitness(area.parse("mean(width, height)"))
    8.0
    """

    X: np.ndarray = field(repr=False)
    y: np.ndarray = field(repr=False)
    symbols: Symbols = field()
    tolerance: float  # a program solves the problem if no error is larger
    error: str = "mae"
    test: Regression | None = field(default=None, repr=False)
    own_functions: tuple[OwnFunction, ...] = field(default=(), repr=False)

    maximise: ClassVar[bool] = False
    _has_names = False  # whether the columns' names came from the reader

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        functions: Sequence[Function] = ARITHMETIC,
        constants: ArrayLike | None = None,
        *,
        error: str = "mae",
        test: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> None:
        if not isinstance(error, str) or error not in ERRORS:
            raise ValueError(f'error must be "mae" or "rmse", not {reprlib.repr(error)}')
        table = tables.read_inputs(X)
        rows, inputs = table.values.shape
        target = tables.read_target(y, X, rows)
        columns = table.names or [f"x{i}" for i in range(inputs)]
        if constants is None:
            constants = np.arange(-100, 101) / 100
        numbers = checks.finite_array("constants", constants).ravel()
        chosen = read_functions(functions)
        set_fields(
            self,
            X=read_only(table.values),
            y=read_only(target),
            symbols=regression_symbols(chosen, columns, numbers),
            tolerance=ROUNDING * _typical_magnitude(target),
            error=error,
            own_functions=tuple(function for function in chosen if isinstance(function, OwnFunction)),
            _has_names=table.names is not None,
        )
        self._loops(BLOCK)  # so that a function which cannot be compiled is refused now
        if test is not None:
            set_fields(self, test=self._on_held_out(test))

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "built_in" not in vars(self.symbols):  # pickled by release 1.0.0, in which all functions were
            set_fields(self, symbols=replace(self.symbols, built_in=tuple(self._functions)))

    def _on_held_out(self, test: tuple[ArrayLike, ArrayLike]) -> Regression:
        """The same problem on other cases."""
        if not isinstance(test, tuple | list) or len(test) != 2:
            raise ValueError(f"test must be a pair (X, y), not {reprlib.repr(test)}")
        X, y = test
        try:
            table = self._matched(X)
            target = tables.read_target(y, X, len(table))
        except ValueError as error:
            raise ValueError(f"in test, {error}") from None
        held_out = copy(self)
        set_fields(held_out, X=read_only(table), y=read_only(target))
        return held_out

    def _matched(self, X: ArrayLike) -> np.ndarray:
        """New cases, with this problem's columns."""
        table = tables.read_inputs(X, self.columns, self._has_names).values
        if table.shape[1] != len(self.columns):
            raise ValueError(f"X must have {len(self.columns)} columns, not {table.shape[1]}")
        return table

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the inputs."""
        return self.symbols.names[len(self._functions) :]

    def predict(self, tree: Tree, X: ArrayLike) -> np.ndarray:
        """Apply a program to new data.

        Parameters
        ----------
        tree
            A program of this problem.
        X
            A row for each case. A data frame's columns are matched by name, and others are ignored. If the
            problem was made from an array, a frame that lacks its names is matched by position, as an array is.

        Returns
        -------
        numpy.ndarray
            The program's output on each row.

        Examples
        --------
        >>> sextic = gp.Sextic()
        >>> sextic.predict(sextic.parse("mul(x, x)"), [1, 2, 3]).tolist()
        [1.0, 4.0, 9.0]
        """
        table = self._matched(X)
        forest, brood = self.planted(tree)
        no_target = np.zeros(len(table), self.y.dtype)
        return self._outputs_on(_by_input(table, self.y.dtype), no_target, forest, brood)[0]

    def fitness(self, tree: Tree) -> float:
        forest, brood = self.planted(tree)
        scorer = self._block_scorer(forest, self._inputs, self.y)  # keeps no row for each node, so any size fits
        scorer(forest, brood)
        return float(brood["fitness"][0])

    @cached_property
    def _functions(self) -> list[str]:
        return [name for name, arity in zip(self.symbols.names, self.symbols.arities) if arity]

    @cached_property
    def _inputs(self) -> np.ndarray:
        return _by_input(self.X, self.y.dtype)

    @property
    def _is_short(self) -> bool:
        """Whether the table is short enough to keep a row of outputs for every node."""
        return len(self.y) <= BLOCK

    @property
    def node_bytes(self) -> int:
        if self._is_short:
            return _rounded_up(len(self.y), LANES) * self.y.itemsize
        return blocks.node_bytes(self.y.dtype)

    def _loops(self, width: int) -> np.ndarray:
        """The reader's functions as they are now, by code. The places of built-in functions hold 0."""
        loops = {own.name: loop_of(own, width) for own in self.own_functions}
        return np.array([loops.get(name, 0) for name in self._functions])

    def _cases(self, inputs: np.ndarray, target: np.ndarray, rows: int, width: int) -> Cases:
        operations = [list(ARITIES).index(name) if name in self.symbols.built_in else OWN for name in self._functions]
        return Cases(
            values=new_rows(rows, width, target.dtype).ravel(),
            width=width,
            inputs=inputs,
            target=target.copy(),  # to Numba, a read-only array is another type, with its own compiled code
            meaning=np.array([*operations, *range(len(self.columns))]),
            loops=self._loops(width),
            tolerance=self.tolerance,
            is_rmse=self.error == "rmse",
        )

    def _applier(self, width: int) -> Kernel:
        has_unary = any(ARITIES[name] == 1 for name in self.symbols.built_in)
        return arithmetic.applier(width, has_unary, bool(self.own_functions))

    def _block_scorer(self, forest: Forest, inputs: np.ndarray, target: np.ndarray, kept_outputs: int = 0) -> Scorer:
        cases = self._cases(inputs, target, blocks.rows_for(forest), BLOCK)
        return blocks.block_scorer(forest, cases, self._applier(BLOCK), kept_outputs)

    def scorer(self, forest: Forest) -> Scorer:
        if not self._is_short:
            return self._block_scorer(forest, self._inputs, self.y)
        width = _rounded_up(len(self.y), LANES)
        cases = self._cases(self._inputs, self.y, len(forest.nodes) + SPARE_ROWS, width)
        return Scorer(score_by_rows(arithmetic.load, self._applier(width), arithmetic.judge), cases)

    def _outputs_on(self, inputs: np.ndarray, target: np.ndarray, forest: Forest, brood: np.ndarray) -> np.ndarray:
        unscored = brood.copy()
        unscored["fitness"] = np.nan
        scorer = self._block_scorer(forest, inputs, target, kept_outputs=len(brood))
        scorer(forest, unscored)
        return scorer.data.outputs

    def outputs(self, forest: Forest, brood: np.ndarray) -> np.ndarray:
        return self._outputs_on(self._inputs, self.y, forest, brood)

    def null(self, forest: Forest) -> int:
        return constant_leaf(forest, 0.0)

    def probes(self, forest: Forest, node: int) -> list[int]:
        zero = constant_leaf(forest, 0.0)
        one = constant_leaf(forest, 1.0)
        minus_one = constant_leaf(forest, -1.0)
        if "add" not in self._functions:
            return [zero, one, minus_one]
        plus_one = join(forest, self._functions.index("add"), node, one)
        return [zero, one, minus_one, plus_one]
