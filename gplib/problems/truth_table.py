"""Find a Boolean program that has a given truth table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..scoring import logic
from ..scoring.logic import GATES, WORD_BITS, WORD_BYTES, Bits, Gate
from ..scoring.problem import BaseProblem, Scorer
from ..scoring.rows import SPARE_ROWS, new_rows, score_by_rows
from ..support import checks, tables
from ..support.frozen import read_only, set_fields
from ..trees.brood import roots_of
from ..trees.forest import Forest
from ..trees.planting import join
from ..trees.symbols import Symbols

MAX_WHOLE_INPUTS = 16  # of a table that lists every case
MAX_CASES = 2**MAX_WHOLE_INPUTS

# `viability` needs these two, whatever the programs' functions are. Their masks follow those of the functions.
ALWAYS_FALSE = Gate(2, [])
COMPLEMENT = GATES["nand"]  # of a node with itself
ANALYSIS_GATES = [ALWAYS_FALSE, COMPLEMENT]


def all_cases(inputs: int) -> np.ndarray:
    """Every combination of so many truth values. In row r, input i is bit i of r."""
    rows = np.arange(2**inputs)
    return np.column_stack([(rows >> i) & 1 for i in range(inputs)]).astype(bool)


def _truth_values(name: str, numbers: np.ndarray) -> np.ndarray:
    is_other = (numbers != 0) & (numbers != 1)
    if is_other.any():
        number, where = checks.first_marked(numbers, is_other)
        raise ValueError(f"{name} must hold only 0 and 1, or False and True, but has {number:g} at {where}")
    return read_only(numbers.astype(bool))


def _logic_symbols(functions: Sequence[str], columns: Sequence[str]) -> Symbols:
    given = checks.several("functions", functions, str, "names")
    names = tuple(dict.fromkeys(name.lower() for name in given))
    if not names or not set(names) <= set(GATES):
        raise ValueError(f"functions must be some of {', '.join(GATES)}, not {list(names)}")
    arities = tuple(GATES[name].arity for name in names) + (0,) * len(columns)
    return Symbols((*names, *columns), arities, built_in=names)


@dataclass(frozen=True, eq=False, init=False)
class TruthTable(BaseProblem):
    """Find a Boolean program that fits your table. Fitness is the number of cases that are right.

    A program that gets all right solves the problem. The table need not list every combination of its inputs.

    Parameters
    ----------
    X
        An array or a data frame of 0 and 1, or of False and True, with a row for each case and at most 65,536 rows.
        A frame's columns give the leaves their names. An array's are ``d0``, ``d1``, and so on.
    y
        The right answer in each row. If both come from pandas, rows are paired by label, and otherwise by position.
    functions
        Any of and, or, nand, nor, xor, not and if. ``if(a, b, c)`` is b where a is true, and c elsewhere.

    See Also
    --------
    Parity, to_sympy

    References
    ----------
    Koza (1992).

    Examples
    --------
    >>> cases = pd.DataFrame({"rain": [0, 0, 1, 1], "roof": [0, 1, 0, 1]})
    >>> wet = gp.TruthTable(cases, [0, 0, 1, 0], functions=["and", "not"])
    >>> wet.fitness(wet.parse("rain"))
    3.0
    >>> wet.fitness(wet.parse("and(rain, not(roof))"))
    4.0
    """

    X: np.ndarray = field(init=False, repr=False, compare=False)
    y: np.ndarray = field(init=False, repr=False, compare=False)
    symbols: Symbols = field(init=False)

    maximise: ClassVar[bool] = True

    def __init__(self, X: ArrayLike, y: ArrayLike, functions: Sequence[str] = ("and", "or", "nand", "nor")) -> None:
        table = tables.read_inputs(X)
        rows, inputs = table.values.shape
        checks.whole("the number of rows in X", rows, 1, MAX_CASES)
        columns = table.names or [f"d{i}" for i in range(inputs)]
        set_fields(
            self,
            X=_truth_values("X", table.values),
            y=_truth_values("y", tables.read_target(y, X, rows)),
            symbols=_logic_symbols(functions, columns),
        )

    @property
    def _functions(self) -> tuple[str, ...]:
        return self.symbols.built_in

    @cached_property
    def _words(self) -> int:
        """The length of a row. It is a power of two, so that few lengths of loop need compiling."""
        words = 1
        while words * WORD_BITS < len(self.y):
            words *= 2
        return words

    @property
    def node_bytes(self) -> int:
        return self._words * WORD_BYTES

    @cached_property
    def _bits(self) -> Bits:
        """All but the nodes' rows. Cases are repeated to fill a row, and the repeats are not counted."""
        places = np.arange(self._words * WORD_BITS)
        case_at = places % len(self.y)
        gates = [GATES[name] for name in self._functions]
        return Bits(
            values=np.empty(0),
            inputs=logic.packed(self.X[case_at].T),
            target=logic.packed(self.y[case_at]),
            counted=logic.packed(places < len(self.y)),
            masks=logic.masks_of(gates + ANALYSIS_GATES),
            first_input=len(gates),
            cases=len(self.y),
        )

    def scorer(self, forest: Forest) -> Scorer:
        values = new_rows(len(forest.nodes) + SPARE_ROWS, self._words, np.uint64)
        has_other_arities = any(GATES[name].arity != 2 for name in self._functions)
        apply = logic.applier(self._words, has_other_arities)
        score = score_by_rows(logic.load, apply, logic.judger(self._words))
        return Scorer(score, self._bits._replace(values=values))

    def outputs(self, forest: Forest, brood: np.ndarray) -> np.ndarray:
        roots = roots_of(forest, brood)
        scorer = self.scorer(forest)
        forest.state["scored"] = 0  # this scorer is new, and has seen no node
        scorer(forest, brood)
        return scorer.data.values[roots]

    def _analysis_node(self, forest: Forest, gate: Gate, argument: int) -> int:
        """A gate with one node as both arguments. It is made as a node of the first function, and then changed."""
        arguments = [argument] * self.symbols.arities[0]
        node = join(forest, 0, *arguments)
        forest.nodes["kids"][node, :2] = argument
        forest.nodes["symbol"][node] = len(self._functions) + ANALYSIS_GATES.index(gate)
        return node

    def null(self, forest: Forest) -> int:
        first_input = len(self._functions)
        return self._analysis_node(forest, ALWAYS_FALSE, first_input)

    def probes(self, forest: Forest, node: int) -> list[int]:
        return [self._analysis_node(forest, COMPLEMENT, node)]  # a bit has only one other value, so this tells all
