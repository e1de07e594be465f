"""Stages that accept or refuse the children of the stage before."""

import math
from dataclasses import dataclass

import numpy as np

from ..support import checks
from ..support.jit import kernel
from ..support.native import copy_record
from ..trees.brood import INDIVIDUAL, mark_as_copy
from .state import RunState
from .variation import Source, Variation


@kernel
def _restore_parents(population: np.ndarray, brood: np.ndarray, sign: float, strict: bool) -> None:
    for k in range(len(brood)):
        row = brood[k].parent
        childs_loss = sign * brood[k].fitness
        parents_loss = sign * population[row].fitness
        if childs_loss > parents_loss or (strict and childs_loss == parents_loss):
            copy_record(brood, k, population, row)
            mark_as_copy(brood[k], row)


@dataclass(frozen=True)
class NonDestructive(Variation):
    """Let a child that is less fit than its parent give way to it. Put this after the other operators.

    Parameters
    ----------
    strict
        An equally fit child gives way too. The 1999 paper calls that *rigorous*.

    See Also
    --------
    NeutralPenalty, removal_bias

    References
    ----------
    O'Reilly and Oppacher (1995), and Soule and Foster (1997), as Langdon, Soule, Poli and Foster (1999) describe
    it in section 8.6.

    Examples
    --------
    >>> search = gp.Evolution(50, 5, variation=[gp.SubtreeCrossover(), gp.NonDestructive()])
    >>> study = gp.run(gp.Ant(), search, individuals=True)
    >>> print(gp.removal_bias(study).worse.max())
    0.0
    """

    strict: bool = False

    def __post_init__(self) -> None:
        checks.flag("strict", self.strict)

    def after(self, run: RunState, source: Source) -> Source:
        def breed(n: int) -> np.ndarray:
            brood = source(n)
            run.score(brood)
            _restore_parents(run.population, brood, run.sign, bool(self.strict))
            return brood

        return breed


@kernel
def _admit(candidates: np.ndarray, vacancies: np.ndarray, width: int, brood: np.ndarray, admitted: int) -> int:
    """Add to the brood each candidate whose bin of sizes has a vacancy. Return how many the brood now holds."""
    last_bin = len(vacancies) - 1
    for k in range(len(candidates)):
        size_bin = min((candidates[k].length - 1) // width, last_bin)
        if vacancies[size_bin] > 0 and admitted < len(brood):
            vacancies[size_bin] -= 1
            copy_record(brood, admitted, candidates, k)
            admitted += 1
    return admitted


@dataclass(frozen=True)
class Equalisation(Variation):
    """Operator equalisation: accept children so that their sizes are flat up to a limit. Put it after the operators.

    Refused children are never scored.

    Parameters
    ----------
    limit
        The largest size that is wanted, in nodes.
    width
        The nodes in each bin of sizes.
    patience
        A bin may be out of the parents' reach. After this many broods, every bin gets more room at each further
        one, and at last so do sizes past the limit.

    See Also
    --------
    Tarpeian, CovariantParsimony

    References
    ----------
    Dignum and Poli (2008).

    Examples
    --------
    >>> search = gp.Evolution(100, 5, variation=[gp.SubtreeCrossover(), gp.Equalisation(limit=40, width=10)])
    >>> children = gp.run(gp.Parity(3), search, individuals=True).individuals.query("generation == 5")
    >>> np.histogram(children["size"], bins=[1, 11, 21, 31, 41])[0].tolist()
    [25, 25, 25, 25]
    """

    limit: int = 200
    width: int = 5
    patience: int = 10
    sortable_share = 0.0  # first come, first served

    def __post_init__(self) -> None:
        checks.whole("limit", self.limit, 1, 10**6)
        checks.whole("width", self.width, 1, self.limit)
        checks.whole("patience", self.patience, 1, 1000)

    def after(self, run: RunState, source: Source) -> Source:
        width = int(self.width)
        bins = math.ceil(int(self.limit) / width)

        def breed(n: int) -> np.ndarray:
            vacancies = np.full(bins + 1, math.ceil(n / bins))
            vacancies[-1] = 0  # the extra bin holds all sizes past the limit
            brood = np.empty(n, INDIVIDUAL)
            admitted = 0
            broods = 0
            while admitted < n:
                if broods >= self.patience:
                    more = 2 ** (broods - int(self.patience))
                    vacancies[:-1] += more
                    if more > n:
                        vacancies[-1] += more
                admitted = _admit(source(n), vacancies, width, brood, admitted)
                broods += 1
            return brood

        return breed
