"""Compare studies with a control: medians, effect sizes and corrected tests."""

from functools import cache

import numpy as np
import pandas as pd
from scipy import stats

from .ends import ONLY_PROBLEM, Rivals, Studies, by_problem, ends, gains, is_higher_better, wins
from .holm import holm
from .intervals import Interval, rounded

LEVEL = 0.05  # of the corrected tests
CONTROL = "control"
MIXED = "mixed"
NOT_SHOWN = "–"  # to differ
WORDS = {  # for a gain and for a loss
    "size": ("smaller", "larger"),
    "fitness": ("better", "worse"),
    "work": ("less", "more"),
    "held-out": ("better", "worse"),
}


class Comparison(pd.DataFrame):
    """A data frame that prints its intervals as "median (low to high)", where pandas would print tuples."""

    @property
    def _constructor(self) -> type[Comparison]:
        return Comparison

    def _in_words(self) -> pd.DataFrame:
        return pd.DataFrame(self).map(lambda cell: rounded(cell) if isinstance(cell, float) else str(cell))

    def __repr__(self) -> str:
        return self._in_words().to_string()

    def _repr_html_(self) -> str:
        return self._in_words().to_html()


@cache
def _ranks_around_median(runs: int) -> tuple[float, float]:
    """Which of so many values, in order from 0, are the ends of the interval. They are NaN if there are too few."""
    low, high = stats.quantile_test(np.arange(runs, dtype=float)).confidence_interval()
    return low, high


def median_interval(values: pd.Series) -> Interval:
    """The median, between two of the values that hold the true one with a chance of 95% or more. That needs 6."""
    ranks = np.array(_ranks_around_median(len(values)))
    low = high = np.nan
    if not np.isnan(ranks).any():
        low, high = np.sort(values.to_numpy(float))[ranks.astype(int)]
    return Interval(float(np.median(values)), float(low), float(high), len(values))


def _ratio(median: float, controls_median: float) -> float:
    has_meaning = median >= 0 and 0 < controls_median < np.inf
    return median / controls_median if has_meaning else np.nan


def _signed_rank_test(gain: pd.Series) -> tuple[float, float]:
    """Wilcoxon's two-sided p-value, and the ranks of the gains less those of the losses."""
    differences = gain[gain != 0]
    if differences.empty:
        return 1.0, 0.0
    signed_ranks = np.sign(differences) * differences.abs().rank()
    with_ties = signed_ranks.reindex(gain.index, fill_value=0)  # ranks are finite, even where errors are not
    return float(stats.wilcoxon(with_ties).pvalue), float(signed_ranks.sum())


def _direction(measure: str, signs: list[float]) -> str:
    """The word for a difference, unless the ways to measure it disagree."""
    if_gained, if_lost = WORDS[measure]
    if min(signs) < 0 < max(signs):
        return MIXED
    return if_gained if max(signs) > 0 else if_lost


def _rows(problem: str, rivals: Rivals, last: bool) -> list[dict[str, object]]:
    """One problem's rows, with the p-values not yet corrected and every result taken as real."""
    tables = {name: ends(study, last) for name, study in rivals.items()}
    controls_name, control = next(iter(rivals.items()))
    rows: list[dict[str, object]] = []
    for measure, controls in tables[controls_name].items():
        higher_is_better = is_higher_better(measure, control)
        for name, table in tables.items():
            median = median_interval(table[measure])
            row: dict[str, object] = {"problem": problem, "measure": measure, "study": name, "median": median}
            if name == controls_name:
                rows.append(row | {"ratio": np.nan, "wins": np.nan, "p": np.nan, "result": CONTROL})
                continue
            gain = gains(table[measure], controls, higher_is_better)
            p, rank_sum = _signed_rank_test(gain)
            lead = gains(pd.Series([median.mean]), pd.Series([controls.median()]), higher_is_better).item()
            row["ratio"] = _ratio(median.mean, controls.median())
            row["wins"] = wins(gain).mean()
            row["p"] = p
            row["result"] = _direction(measure, [rank_sum, wins(gain).mean() - 0.5, lead])
            rows.append(row)
    return rows


def compare(studies: Studies, *, last: bool = False) -> pd.DataFrame:
    """Compare the final size, the fitness and the work of some studies with those of the first.

    Runs with the same number are a pair. Give the studies one seed, and each pair starts from the same programs.

    Parameters
    ----------
    studies
        ``{name: study}``, with the control first. For several problems, ``{problem: {name: study}}``.
    last
        Take each run's best program from its last generation. By default it is the best that the run ever found.

    Returns
    -------
    pandas.DataFrame
        Ready for `Report.table` and `draw_trade_off`. It has a row for each problem (if they are named), measure and
        study. The measures are ``size`` (the last generation's mean, in nodes), ``fitness`` (the best program's),
        ``work`` (the nodes of all new programs) and, if the problem has test data, ``held-out`` (the best program's
        fitness on that). The columns are:

        - ``median``: over the runs, with a 95% interval that assumes no distribution, if there are 6 runs or more.
        - ``ratio``: that median over the control's, unless one is negative or the control's is 0.
        - ``wins``: the share of pairs in which the study is smaller, fitter or less work. A tie counts as half.
        - ``p``: of Wilcoxon's two-sided signed-rank test, with Holm's correction for all the tests of this measure.
        - ``result``: the direction, such as "smaller" or "worse", if ``p`` is under 0.05. Otherwise a dash, which
          does not mean that the two are the same. It is "mixed" if the test, the wins and the medians do not point
          the same way, as when most runs gain a little and the rest lose much.

    Raises
    ------
    ValueError
        If a study's runs are not those of its control, or its problem scores programs in another way. The problems
        may differ in their functions, constants and inputs.

    See Also
    --------
    draw_trade_off, interval

    References
    ----------
    Wilcoxon (1945), and Holm (1979).

    Examples
    --------
    >>> large = gp.run(gp.Parity(3), gp.Evolution(10, 0, initial=gp.UniformTrees(21)), runs=8)
    >>> small = gp.run(gp.Parity(3), gp.Evolution(10, 0, initial=gp.UniformTrees(7)), runs=8)
    >>> table = gp.compare({"large": large, "small": small})
    >>> table.loc[[("size", "small"), ("work", "small")]]  # doctest: +NORMALIZE_WHITESPACE
                  median  ratio wins        p   result
    measure study
    size    small      7  0.333    1  0.00781  smaller
    work    small     70  0.333    1  0.00781     less
    """
    groups = by_problem(studies)
    rows = [row for problem, rivals in groups.items() for row in _rows(problem, rivals, last)]
    table = Comparison(rows)
    table["p"] = table.dropna(subset="p").groupby("measure").p.transform(holm)
    table.loc[table.p >= LEVEL, "result"] = NOT_SHOWN
    labels = ["problem", "measure", "study"]
    for label in labels:
        # pandas warns of look-ups in an index that is out of order, so make the reader's order the right one.
        table[label] = pd.Categorical(table[label], table[label].unique())
    table = table.set_index(labels)
    table.attrs["maximise"] = {
        name: is_higher_better("fitness", next(iter(of.values()))) for name, of in groups.items()
    }
    return table.droplevel("problem") if list(groups) == [ONLY_PROBLEM] else table
