"""Choose the parents."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ..support import checks
from ..support.jit import kernel
from ..support.rng import below, shuffle, uniform
from ..trees.forest import MAX_SIZE
from .ranks import expected_by_rank
from .state import RunState


class Selection(ABC):
    """A way to choose parents by their cost, which is lower for better programs."""

    @abstractmethod
    def choose(self, run: RunState, n: int) -> np.ndarray:
        """n rows of the population, in random order."""


def elite_rows(run: RunState, n: int) -> np.ndarray:
    """The n rows of least cost. Ties are drawn at random, since any rule for them would be a pressure of its own."""
    cost = run.population["cost"].copy()
    last_admitted = np.partition(cost, n - 1)[n - 1]
    better = np.flatnonzero(cost < last_admitted)
    tied = np.flatnonzero(cost == last_admitted)
    shuffle(run.rng, tied)
    return np.concatenate([better, tied])[:n]


@kernel
def _hold_tournaments(rng: np.ndarray, cost: np.ndarray, size: int, winners: np.ndarray) -> None:
    for k in range(len(winners)):
        leader = below(rng, len(cost))
        least = cost[leader]
        for _ in range(size - 1):
            rival = below(rng, len(cost))
            rivals_cost = cost[rival]
            is_better = rivals_cost < least
            leader = rival if is_better else leader
            least = rivals_cost if is_better else least
        winners[k] = leader


@dataclass(frozen=True)
class _ByTournament(Selection):
    size: int = 7

    def __post_init__(self) -> None:
        checks.whole("the tournament's size", self.size, 1, 100_000)

    def _winners(self, run: RunState, cost: np.ndarray, n: int) -> np.ndarray:
        winners = np.empty(n, np.int64)
        _hold_tournaments(run.rng, cost.copy(), int(self.size), winners)  # a copy lies together in memory
        return winners


@dataclass(frozen=True)
class Tournament(_ByTournament):
    """Choose each parent as the best of a few programs, drawn with replacement. The first drawn wins a tie.

    Parameters
    ----------
    size
        The programs in each tournament. With 1 there is no selection.

    See Also
    --------
    LexicographicTournament, DoubleTournament, StochasticRemainder, price

    References
    ----------
    As in Langdon, Soule, Poli and Foster (1999), Table 8.1.

    Examples
    --------
    >>> only_selection = gp.Evolution(50, 10, selection=gp.Tournament(7), variation=[])
    >>> gp.run(gp.Ant(), only_selection).final.best_share.tolist()
    [1.0]
    """

    def choose(self, run: RunState, n: int) -> np.ndarray:
        return self._winners(run, run.population["cost"], n)


@dataclass(frozen=True)
class LexicographicTournament(_ByTournament):
    """A tournament in which the smaller program wins a tie.

    Parameters
    ----------
    size
        The programs in each tournament.

    See Also
    --------
    Tournament, DoubleTournament

    References
    ----------
    Luke and Panait (2002), "Lexicographic parsimony pressure".

    Examples
    --------
    >>> ant = gp.Ant()
    >>> equally_fit = gp.GivenTrees([ant.parse("move"), ant.parse("prog2(move, move)")])
    >>> search = gp.Evolution(20, 3, gp.LexicographicTournament(), variation=[], initial=equally_fit)
    >>> gp.run(ant, search).final.mean_size.tolist()
    [1.0]
    """

    def choose(self, run: RunState, n: int) -> np.ndarray:
        _, ranks = np.unique(run.population["cost"], return_inverse=True)
        rank_then_size = ranks * float(MAX_SIZE + 1) + run.population["length"]  # exact in float64
        return self._winners(run, rank_then_size, n)


@dataclass(frozen=True)
class DoubleTournament(_ByTournament):
    """Hold two tournaments on fitness, and then usually take the smaller of the two winners.

    Parameters
    ----------
    size
        The programs in each tournament on fitness.
    parsimony
        The chance that the smaller winner is taken. With 0.5, size plays no part.

    See Also
    --------
    Tournament, LexicographicTournament, Tarpeian

    References
    ----------
    Luke and Panait (2002), "Fighting bloat with nonparametric parsimony pressure".

    Examples
    --------
    >>> search = gp.Evolution(100, 20, gp.DoubleTournament(size=1, parsimony=1), variation=[])
    >>> gp.run(gp.Parity(3), search).final.mean_size.tolist()
    [3.0]
    """

    parsimony: float = 0.7

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.number("parsimony", self.parsimony, 0, 1)

    def choose(self, run: RunState, n: int) -> np.ndarray:
        first = self._winners(run, run.population["cost"], n)
        second = self._winners(run, run.population["cost"], n)
        sizes = run.population["length"]
        first_is_smaller = sizes[first] < sizes[second]
        wants_smaller = run.generator.random(n) < float(self.parsimony)
        return np.where(first_is_smaller == wants_smaller, first, second)


@kernel
def _stochastic_remainder(rng: np.ndarray, owed: np.ndarray, queue: np.ndarray, rows: np.ndarray) -> None:
    chosen = 0
    for row in range(len(owed)):  # whole copies are certain
        for _ in range(int(owed[row])):
            rows[chosen] = row
            chosen += 1
            owed[row] -= 1

    shuffle(rng, queue)
    turn = 0
    while chosen < len(rows):  # go round the queue; what a row is still owed is its chance, until it wins
        row = queue[turn]
        wins = uniform(rng) < owed[row]
        rows[chosen] = row  # overwritten unless it wins, which spares a branch
        chosen += wins
        owed[row] = 0.0 if wins else owed[row]
        turn = turn + 1 if turn + 1 < len(queue) else 0
    shuffle(rng, rows)


@dataclass(frozen=True)
class StochasticRemainder(Selection):
    """Choose parents by rank, with as little chance as possible.

    Expected copies run from 0 for the worst rank to 2 for the best, and ties share their mean rank. Whole copies are
    certain, and the remainders are drawn without replacement.

    See Also
    --------
    soule, Tournament

    References
    ----------
    As in Soule, Foster and Dickinson (1996), section 2.1.

    Examples
    --------
    >>> search = gp.Evolution(100, 1, selection=gp.StochasticRemainder(), variation=[])
    >>> children = gp.run(gp.Sextic(), search, individuals=True).individuals.query("generation == 1")
    >>> print(children.parent.value_counts().max())
    2
    """

    def choose(self, run: RunState, n: int) -> np.ndarray:
        expected = expected_by_rank(run.population, n)
        rows = np.empty(n, np.int64)
        _stochastic_remainder(run.rng, expected, np.arange(len(expected)), rows)
        return rows
