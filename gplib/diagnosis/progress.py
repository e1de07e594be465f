"""Does fitness still improve while programs grow? And how large were they when it had nearly stopped?"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ..analysis.growth import FEWEST_POINTS, read_history
from ..analysis.intervals import Interval, interval
from ..analysis.tables import flags, tidy_headings
from ..search.study import Study

type Payoff = Literal["improving", "stalled", "worsening", "inconclusive", "undefined"]

FEWEST_GENERATIONS = 10
LITTLE = 5  # percent of a run's gain in fitness
MOST = 0.9  # of that gain
_PLACE = ["run", "generation"]


@dataclass(frozen=True)
class Progress:
    """What the runs gained in fitness, or why that is unknown.

    Attributes
    ----------
    late_gain
        What the best program so far gained in the second half of a run, as a percentage of the whole run's gain in
        training.
    is_held_out
        Whether that late gain is on held-out cases.
    useful_size
        The mean size when a run had made most of its gain.
    """

    late_gain: Interval | None = None
    is_held_out: bool = False
    useful_size: float = np.inf
    why_not: str = ""

    @property
    def payoff(self) -> Payoff:
        """The late gain in a word. One run has no interval, and speaks only for itself."""
        if self.late_gain is None:
            return "undefined"
        mean, low, high, runs = self.late_gain
        if runs == 1:
            low = high = mean
        if high < 0 and mean < -LITTLE:
            return "worsening"
        if high < LITTLE:
            return "stalled"
        return "improving" if low > 0 else "inconclusive"


class _Gain(NamedTuple):
    late: float
    useful_size: float


def _gain(rows: pd.DataFrame) -> _Gain:
    """One run's progress. ``loss`` is each generation's best, and ``judged`` is its held-out loss, if any."""
    loss = rows["loss"].to_numpy()
    judged = rows["judged"].to_numpy()
    sizes = rows["mean_size"].to_numpy()
    best_at_half = loss[: (len(loss) + 1) // 2].argmin()
    best_at_end = loss.argmin()
    whole = loss[0] - loss[best_at_end]
    if whole == 0:
        return _Gain(0, sizes[0])
    is_unchanged = judged[best_at_half] == judged[best_at_end]  # two infinite errors have no difference
    late = 0 if is_unchanged else judged[best_at_half] - judged[best_at_end]
    share = np.clip(late / whole, -1, 1)  # one wild held-out error must not outweigh the other runs
    has_most = loss[0] - loss >= MOST * whole
    return _Gain(100 * share, sizes[has_most.argmax()])


def _best_of_individuals(table: pd.DataFrame, maximise: bool | None) -> pd.DataFrame | None:
    higher_is_better = flags(table["maximise"]) if "maximise" in table else maximise
    if higher_is_better is None:
        return None
    fitness = table["fitness"].to_numpy(float, na_value=np.nan)
    losses = table[_PLACE].assign(loss=np.where(higher_is_better, -fitness, fitness))
    return losses.groupby(_PLACE, observed=True, as_index=False).min()


def _best_of_history(history: pd.DataFrame, maximise: bool | None) -> pd.DataFrame | None:
    fitness = history.filter(["best_fitness", "mean_fitness", "test_fitness"]).apply(pd.to_numeric, errors="coerce")
    if maximise is None and "mean_fitness" in fitness:
        lead = (fitness["best_fitness"] - fitness["mean_fitness"]).median()
        maximise = bool(lead > 0) if abs(lead) > 0 else None
    if maximise is None:
        return None
    losses = -fitness if maximise else fitness
    return history[_PLACE].assign(**losses.rename(columns={"best_fitness": "loss", "test_fitness": "judged"}))


def _is_long_enough(rows: pd.DataFrame) -> bool:
    """A history may skip generations."""
    return len(rows) >= FEWEST_POINTS and np.ptp(rows["generation"]) >= FEWEST_GENERATIONS


def _measure(best: pd.DataFrame | None, history: pd.DataFrame) -> Progress:
    if best is None:
        return Progress(why_not="it needs maximise=True or False")
    best = best[np.isfinite(best["loss"])]
    is_held_out = "judged" in best and bool(best["judged"].notna().all())  # a gap is no score, good or bad
    if not is_held_out:
        best = best.assign(judged=best["loss"])
    rows = history[[*_PLACE, "mean_size"]].merge(best, on=_PLACE)
    gains = [_gain(run) for _, run in rows.groupby("run", observed=True) if _is_long_enough(run)]
    if not gains:
        return Progress(why_not=f"it needs {FEWEST_GENERATIONS} generations with a finite best fitness")
    late_gains, useful_sizes = zip(*gains)
    return Progress(interval(late_gains), is_held_out, float(np.mean(useful_sizes)))


def measure_progress(
    source: Study | pd.DataFrame, individuals: pd.DataFrame | None, history: pd.DataFrame, maximise: bool | None
) -> Progress:
    """Find each generation's best fitness in a study, in its checked table of individuals, or in a history."""
    if isinstance(source, Study):
        return _measure(_best_of_history(history, source.problem.maximise), history)
    if individuals is not None and "fitness" in individuals:
        return _measure(_best_of_individuals(individuals, maximise), history)
    table = tidy_headings(source)
    if individuals is None and "best_fitness" in table:
        return _measure(_best_of_history(read_history(table), maximise), history)
    return Progress(why_not="it needs a column 'fitness', or 'best_fitness' in a history")
