"""Set each child of a run beside its parent: how much it grew, and whether it is worse, neutral or better."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_integer_dtype

from ..search.study import Study
from ..support import checks
from .parents import NOBODY, find_relatives, names_nobody
from .pruning import check_childless, is_declared_complete
from .remembered import Code
from .tables import flags, individuals

NEUTRAL = 1e-6  # a change of less than this share of the typical fitness is no change
ROUNDING = 1e-12  # nor is one that is this small a share, however alike all the fitnesses are
OUTCOMES = ("worse", "neutral", "better")
WORSE, SAME, BETTER = range(len(OUTCOMES))
_OUTCOME_TYPE = pd.CategoricalDtype(OUTCOMES)
FAMILY_COLUMNS = ("generation", "individual", "parent", "size", "fitness")
CODE = Code(__file__)


def neutral_threshold(fitnesses: ArrayLike, neutral: float | None = None) -> float:
    """The change of fitness below which a child is neutral: ``neutral`` if it is given, or else the default.

    The default follows the units of fitness. It is a millionth of the median magnitude of the fitnesses, or of their
    range if that is less. Zero, infinite and NaN fitnesses say nothing about units, and are left out of the median.
    """
    if neutral is not None:
        checks.number("neutral", neutral, 0)
        return float(neutral)
    values = np.asarray(fitnesses, float)
    finite = values[np.isfinite(values)]
    magnitudes = np.abs(finite[finite != 0])
    if not len(magnitudes):
        return 0.0
    typical = float(np.median(magnitudes, overwrite_input=True))
    spread = float(finite.max()) - float(finite.min())
    return max(NEUTRAL * min(typical, spread), ROUNDING * typical)


def outcomes(loss: np.ndarray, parent_loss: np.ndarray, neutral: float) -> pd.Categorical:
    """Say whether each child is worse than its parent, neutral or better. A lower loss is better."""
    with np.errstate(invalid="ignore", over="ignore"):  # infinite losses have no difference, but may be equal
        is_neutral = (loss == parent_loss) | (np.abs(loss - parent_loss) < neutral)
    codes = np.full(len(loss), WORSE, np.int8)
    codes[loss < parent_loss] = BETTER
    codes[is_neutral] = SAME
    return pd.Categorical.from_codes(codes, dtype=_OUTCOME_TYPE, validate=False)


@dataclass(frozen=True, eq=False)
class Families:
    """One run's individuals, each linked to its parent. Arrays have an entry for each of ``rows``.

    Attributes
    ----------
    run, rows, generations
        The run's name, its part of the table, and its generations. The last two are in order of generation.
    starts, population
        The position of each generation's first row, and its number of individuals.
    step
        The individual's place in ``generations``.
    parent
        The position of its parent's row, or NOBODY.
    size
        Its nodes.
    loss
        Its fitness, turned so that lower is better. NaN has become infinity.
    elites
        How many of each generation's best were copied into the next.
    """

    run: Hashable
    rows: pd.DataFrame
    generations: np.ndarray
    starts: np.ndarray
    population: np.ndarray
    step: np.ndarray
    parent: np.ndarray
    size: np.ndarray
    loss: np.ndarray
    elites: int

    @cached_property
    def is_child(self) -> np.ndarray:
        """Whether it has a parent in the table."""
        return self.parent != NOBODY

    @cached_property
    def change(self) -> np.ndarray:
        """The nodes that it has more than its parent, or 0 without one."""
        return np.where(self.is_child, self.size - self.size[self.parent], 0)

    @cached_property
    def varied(self) -> np.ndarray | None:
        """Whether an operator was applied to it, or None if the table cannot tell a copy from a neutral child."""
        if "varied" in self.rows:
            varied = np.zeros(len(self.rows), bool)
            varied[self.is_child] = flags(self.rows["varied"][self.is_child])  # the others' cells may be empty
            return varied
        is_known = self.change != 0
        if "removed" in self.rows:
            return self.is_child & (is_known | (self.numbers("removed") > 0))
        is_known |= self.loss != self.loss[self.parent]
        if "mate" in self.rows:
            is_known |= ~names_nobody(self.rows["mate"])
        return self.is_child if is_known[self.is_child].all() else None

    @property
    def has_discards(self) -> bool:
        """Whether the table says that some children were made but never recorded."""
        return "discarded" in self.rows and bool((self.numbers("discarded") > 0).any())

    def numbers(self, column: str) -> np.ndarray:
        """A column as floats, with NaN for its empty cells."""
        return self.rows[column].to_numpy(float, na_value=np.nan)

    def outcome(self, neutral: float) -> np.ndarray:
        """WORSE, SAME or BETTER. It means nothing for an individual without a parent."""
        return outcomes(self.loss, self.loss[self.parent], neutral).codes

    def total(self, values: np.ndarray) -> np.ndarray:
        """Sum a value of each individual over each generation."""
        return np.add.reduceat(values, self.starts, dtype=float)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Average a value of each individual over each generation."""
        return self.total(values) / self.population


def _is_maximised(rows: pd.DataFrame, maximise: bool | None) -> bool:
    """Settle whether higher fitness is better, from the argument and the column."""
    if maximise is not None:
        checks.flag("maximise", maximise)
    if "maximise" not in rows:
        if maximise is None:
            raise ValueError(
                "say whether higher fitness is better: pass maximise=True or False, or add a column 'maximise'"
            )
        return maximise
    column = flags(rows["maximise"])
    if column.any() != column.all():
        raise ValueError("the column 'maximise' is both True and False within one run")
    if maximise is not None and maximise != column[0]:
        raise ValueError(f"maximise={maximise} contradicts the column 'maximise': leave out one of them")
    return bool(column[0])


def _losses(rows: pd.DataFrame, maximise: bool | None) -> np.ndarray:
    fitness = rows["fitness"].to_numpy(float, na_value=np.nan)
    loss = -fitness if _is_maximised(rows, maximise) else fitness
    return np.where(np.isnan(loss), np.inf, loss)


def _check_sizes(family: Families) -> None:
    """Refuse columns that disagree about how much a child grew. The usual cause is that parents are misnamed."""

    def refuse_any(is_wrong: np.ndarray, disagreement: str) -> None:
        if is_wrong.any():
            row = is_wrong.argmax()
            raise ValueError(
                f"row {family.rows.index[row]} differs from its parent by {family.change[row]:g} nodes, but "
                f"{disagreement}: see that 'individual' and 'parent' name the right programs"
            )

    if "removed" in family.rows and "inserted" in family.rows:
        grafted = family.numbers("inserted") - family.numbers("removed")
        is_stated = family.is_child & ~np.isnan(grafted)
        refuse_any(is_stated & (grafted != family.change), "'inserted' less 'removed' is another number")
    if "varied" in family.rows and family.varied is not None:
        refuse_any(~family.varied & (family.change != 0), "'varied' says that it is a copy")


def _link(run: Hashable, rows: pd.DataFrame, maximise: bool | None, elites: int) -> Families:
    if not rows["generation"].is_monotonic_increasing:
        rows = rows.sort_values("generation", kind="stable")
    generation = rows["generation"].to_numpy()
    starts = np.append(0, np.flatnonzero(generation[1:] != generation[:-1]) + 1)
    generations = generation[starts]
    before_gaps = generations[:-1][np.diff(generations) != 1]
    if len(before_gaps):
        raise ValueError(f"generation {before_gaps[0] + 1:g} is missing: parents need every generation")
    population = np.diff(starts, append=len(rows))
    step = np.arange(len(starts)).repeat(population)
    parent = find_relatives(rows, step, "parent")
    size = rows["size"].to_numpy(float)
    return Families(run, rows, generations, starts, population, step, parent, size, _losses(rows, maximise), elites)


def _runs(table: pd.DataFrame) -> Iterable[tuple[Hashable, pd.DataFrame]]:
    """Each run's name and rows. If the runs are numbered in order, as a study's are, no row is copied."""
    run = table["run"]
    if not (is_integer_dtype(run) and run.is_monotonic_increasing):
        return table.groupby("run", sort=True, observed=True)
    numbers = run.to_numpy()
    boundaries = np.flatnonzero(numbers[1:] != numbers[:-1]) + 1
    spans = pairwise([0, *boundaries, len(table)])
    return ((int(numbers[start]), table.iloc[start:stop]) for start, stop in spans)


@dataclass(frozen=True, eq=False)
class Pedigree:
    """A study's or a data frame's individuals, read and checked. Iterate over it for each run's ``Families``."""

    table: pd.DataFrame
    maximise: bool | None
    needs_checks: bool

    @classmethod
    def read(cls, source: Study | pd.DataFrame, maximise: bool | None) -> Pedigree:
        """Read the columns. Runs are linked later and one at a time, to save memory."""
        table = individuals(source, FAMILY_COLUMNS)
        is_foreign = not isinstance(source, Study)
        if is_foreign and table["fitness"].isna().all():
            raise ValueError("the column 'fitness' is empty")
        return cls(table, maximise, needs_checks=is_foreign)

    def threshold(self, neutral: float | None) -> float:
        """The change of fitness below which a child is neutral, which is the same for all runs."""
        return neutral_threshold(self.table["fitness"].to_numpy(float, na_value=np.nan), neutral)

    def __iter__(self) -> Iterator[Families]:
        elites = self.table.attrs.get("elites", 0)
        checks.whole("the table's attrs['elites']", elites, 0)
        for run, rows in _runs(self.table):
            family = _link(run, rows, self.maximise, int(elites))
            if self.needs_checks:
                _check_sizes(family)
                if not is_declared_complete(self.table):
                    check_childless(family.rows, family.step, family.parent)
            yield family
