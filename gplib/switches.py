"""Switch off the explanations of bloat, and record what selection then favours."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

import gplib as gp

from .analysis.remembered import Code
from .operators.selection import Selection
from .operators.state import RunState
from .operators.variation import ATTEMPTS, Source, Variation, stages_of
from .scoring.problem import BaseProblem
from .search.function_measure import MeasureFunction, measures_of
from .search.measures import Measure
from .support import checks
from .support.jit import kernel
from .support.source import require_no_edits
from .trees.forest import Forest
from .trees.paths import locate

# These switches blind selection to a trait, each of whose classes spans a factor.
BLINDS = {"protection": ("parent", 1.2), "removal bias": ("cut", 2.0), "depth": ("depth", 1.2)}
SWITCHES = (*BLINDS, "crossover bias", "tiny undone", "tiny spared")
CLASSES_PER_TRAIT = 128  # enough for the largest program
CODE = Code(__file__)


def tournaments_among_equals(
    cost: ArrayLike, classes: ArrayLike, size: int, n: int, rng: np.random.Generator
) -> np.ndarray:
    """Hold tournaments in which a random program meets rivals of its own class. So each class keeps its share.

    Parameters
    ----------
    cost, classes
        A value for each program. The least cost wins, and the first drawn wins a tie.
    size
        The programs in each tournament, drawn with replacement.
    n
        The number of tournaments.
    rng
        A NumPy generator.

    Returns
    -------
    numpy.ndarray
        The row of each winner.

    Examples
    --------
    >>> from gplib import switches
    >>> rng = np.random.default_rng(1)
    >>> winners = switches.tournaments_among_equals([1, 2, 3, 4], ["a", "a", "b", "b"], 50, 100, rng)
    >>> np.unique(winners).tolist()
    [0, 2]
    """
    cost = np.asarray(cost)
    classes = np.asarray(classes)
    if cost.ndim != 1 or cost.shape != classes.shape or not len(cost):
        raise ValueError("cost and classes must each have one value for each program")
    checks.whole("size", size, 1)
    checks.whole("n", n, 1)

    rows = np.argsort(classes, kind="stable")  # now each class lies together
    ordered = classes[rows]
    drawn = rng.integers(len(rows), size=n)
    start = ordered.searchsorted(ordered, "left")[drawn]
    count = ordered.searchsorted(ordered, "right")[drawn] - start
    places = start + (count * rng.random((size, n))).astype(np.int64)
    best = cost[rows][places].argmin(axis=0)
    return rows[places[best, np.arange(n)]]


@kernel
def _find_depths(forest: Forest, brood: np.ndarray, depths: np.ndarray) -> None:
    """The level of each new child's point, with the root at 1. A copy has none, and keeps its 0."""
    for k in range(len(brood)):
        if brood[k].varied:
            place = locate(forest, brood[k].host, brood[k].point)
            depths[k] = len(place.path) + 1


def _class_of(values: np.ndarray, width: float) -> np.ndarray:
    """Class 0 holds the zeros, and the others grow wider by a constant factor."""
    steps = np.log(np.maximum(values, 1)) / np.log(width)
    return np.where(values == 0, 0, 1 + steps.astype(np.int64))


def _pull(values: np.ndarray, wins: np.ndarray) -> float:
    """How far the winners' mean lies above that of all, in standard deviations. NaN if there is nothing to compare."""
    winners = wins.sum()
    if not winners:
        return np.nan
    excess = values - values.sum() / len(values)
    spread = math.sqrt((excess * excess).sum() / len(values))
    return (excess * wins).sum() / winners / spread if spread else np.nan


def _strength(cost: np.ndarray, wins: np.ndarray) -> float:
    """The chance that a winner is fitter than a random program, less the chance that it is less fit."""
    rows = cost.argsort()
    ordered = cost[rows]
    better = ordered.searchsorted(ordered, "left")
    worse = len(cost) - ordered.searchsorted(ordered, "right")
    return ((worse - better) * wins[rows]).sum() / wins.sum() / len(cost)


@dataclass
class _Switchboard(Variation, Selection, Measure):
    """A stage after crossover, a selection and a measure in one, since each needs what the one before it saw."""

    off: tuple[str, ...]
    tournament: int
    crossover: gp.SubtreeCrossover
    tiny: int
    sham: bool
    _traits: dict[str, np.ndarray] = field(default_factory=dict)  # of the latest children
    _notes: dict[str, object] = field(default_factory=dict)

    def _tiny_swaps(self, run: RunState, brood: np.ndarray) -> np.ndarray:
        """The rows whose swap has a tiny child on either side. To look at our side alone would itself add nodes."""
        gain = brood["inserted"] - brood["removed"]
        siblings_size = run.population["length"][brood["mate"]] - gain
        smaller = np.minimum(brood["length"], siblings_size)
        return np.flatnonzero(brood["varied"] & (smaller <= self.tiny))

    def _redraw_tiny(self, run: RunState, brood: np.ndarray) -> None:
        """Draw new points for the same pair. A new pair would favour large parents."""
        always = replace(self.crossover, rate=1.0, children=1)

        def same_pairs(n: int) -> np.ndarray:
            return run.copies_of(np.concatenate([parents, mates], dtype=np.int64))

        cross = always.after(run, same_pairs)
        rows = self._tiny_swaps(run, brood)
        for _ in range(ATTEMPTS):
            if not len(rows):
                return
            parents = brood["parent"][rows]
            mates = brood["mate"][rows]
            children = cross(len(rows))
            brood[rows] = children
            rows = rows[self._tiny_swaps(run, children)]
        self._undo_tiny(run, brood)

    def _undo_tiny(self, run: RunState, brood: np.ndarray) -> None:
        rows = self._tiny_swaps(run, brood)
        brood[rows] = run.copies_of(brood["parent"][rows].astype(np.int64))

    def after(self, run: RunState, source: Source) -> Source:
        def breed(n: int) -> np.ndarray:
            brood = source(n)
            if "tiny undone" in self.off:
                self._undo_tiny(run, brood)
            if "crossover bias" in self.off:
                self._redraw_tiny(run, brood)
            depths = np.zeros(n, np.int64)
            _find_depths(run.forest, brood, depths)  # now, since building a child forgets its point
            self._traits = {
                "parent": run.population["length"][brood["parent"]],
                "cut": brood["removed"].copy(),
                "depth": depths,
            }
            return brood

        return breed

    def _classes(self, run: RunState) -> np.ndarray:
        classes = np.zeros(len(run.population), np.int64)
        if "tiny spared" in self.off:
            classes += run.population["length"] <= self.tiny
        for switch, (trait, width) in BLINDS.items():
            if switch in self.off and self._traits:  # generation 0 has none
                classes *= CLASSES_PER_TRAIT
                classes += _class_of(self._traits[trait], width)
        return run.generator.permutation(classes) if self.sham else classes

    def choose(self, run: RunState, n: int) -> np.ndarray:
        cost = run.population["cost"].copy()
        winners = tournaments_among_equals(cost, self._classes(run), self.tournament, n, run.generator)
        wins = np.bincount(winners, minlength=len(cost))
        crossed = np.flatnonzero(run.population["varied"])
        self._notes = {"strength": _strength(cost, wins)}
        for trait, values in self._traits.items():
            rows = slice(None) if trait == "parent" else crossed  # a copy has a parent, but no point
            self._notes[f"pull_{trait}"] = _pull(values[rows], wins[rows])
        return winners

    def columns(self, run: RunState, generation: int) -> dict[str, object]:
        n = len(run.population)
        tiny = np.count_nonzero(run.population["length"] <= self.tiny)
        crossed = np.count_nonzero(run.population["varied"])
        return {"tiny_share": tiny / n, "crossed_share": crossed / n, **self._notes}


def _parts_of(search: gp.Evolution) -> tuple[int, gp.SubtreeCrossover]:
    """The size of the search's tournaments and its crossover, if the switches can be fitted to it."""
    checks.kind("search", search, gp.Evolution, "a gp.Evolution")
    if not isinstance(search.selection, gp.Tournament):
        raise ValueError(f"the switches change a plain gp.Tournament, but this search has {search.selection}")
    stages = stages_of(search.variation)
    if len(stages) != 1 or not isinstance(stages[0], gp.SubtreeCrossover):
        raise ValueError("the switches need a search whose only operator is a gp.SubtreeCrossover")
    if search.elites:
        raise ValueError("the switches need a search with no elites, which would pass them by")
    return int(search.selection.size), stages[0]


def run(
    problem: BaseProblem,
    search: gp.Evolution,
    off: str | Sequence[str] = (),
    runs: int = 1,
    seed: int = 1,
    *,
    tiny: int = 9,
    sham: bool = False,
    workers: int | None = None,
    cache: bool = True,
    measures: Measure | MeasureFunction | Sequence[Measure | MeasureFunction] = (),
) -> gp.Study:
    """Run a search with some explanations of bloat switched off.

    Parameters
    ----------
    problem, runs, seed, workers, measures
        As for ``gp.run``.
    search
        It must have tournaments, subtree crossover alone, and no elites.
    off
        Any of these:

        - ``"protection"``: a child competes only with those whose parents had a like size, within a factor of 1.2
        - ``"removal bias"``: only with those that lost a subtree of like size, within a factor of 2
        - ``"depth"``: only with those whose point lay at a like level, within a factor of 1.2
        - ``"crossover bias"``: if either child of a swap would be tiny, its points are drawn again, 100 times at most
        - ``"tiny undone"``: such a swap leaves a copy instead, which shields small programs from crossover
        - ``"tiny spared"``: tiny programs are made, but compete only with each other

        A copy has a cut and a depth of 0, which is a class of its own.
    tiny
        The most nodes that count as tiny.
    sham
        Deal the programs into classes of the same sizes at random, as a control.
    cache
        Keep the finished study on disk, and reuse it. One that involves your own code is never cached.

    Returns
    -------
    gp.Study
        Its history has these further columns:

        - ``tiny_share`` and ``crossed_share``, of the generation's programs
        - ``pull_parent``, ``pull_cut`` and ``pull_depth``: how far the programs that were selected
          to breed this generation lay above the mean of theirs in each trait, in standard deviations. The
          last two leave out copies
        - ``strength``: the chance that a selected program is fitter than a random one, less that of the reverse

    References
    ----------
    The explanations are those of Langdon, Soule, Poli and Foster (1999), section 8.6, of Luke (2003), and of Poli,
    Langdon and Dignum (2007).

    Examples
    --------
    >>> from gplib import switches
    >>> search = gp.Evolution(100, 10, initial=gp.UniformTrees(15))
    >>> study = switches.run(gp.Parity(3), search, off="crossover bias")
    >>> print(study.history.tiny_share.max())
    0.0
    """
    tournament, crossover = _parts_of(search)
    names = checks.several("off", off, str, "the name of a switch, or a list of them")
    for name in names:
        if name not in SWITCHES:
            raise ValueError(f"each switch must be one of {', '.join(SWITCHES)}, not {name!r}")
    checks.whole("tiny", tiny, 1)
    checks.flag("sham", sham)
    checks.flag("cache", cache)
    if workers is not None:
        checks.whole("workers", workers, 1, 1024)
    measures = measures_of(measures)
    require_no_edits()

    board = _Switchboard(names, tournament, crossover, tiny, sham)
    switched = replace(search, selection=board, variation=[crossover, board])

    def evolve() -> tuple[pd.DataFrame, list[gp.Tree]]:
        study = gp.run(problem, switched, runs, seed, workers=workers, measures=[board, *measures])
        return study.history, study.best

    settings = (problem, search, names, runs, seed, tiny, sham, measures, list(BLINDS.items()), pd.__version__)
    history, best = CODE.remembered(evolve, settings) if cache else evolve()
    return gp.Study(problem, switched, int(seed), history, best, recorded=None)
