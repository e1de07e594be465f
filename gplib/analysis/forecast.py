"""Forecast a study's mean size from its history so far.

By the book's law of growth, the square root of size rises at a steady *speed*. Each run's own line gives a first
estimate of that speed. Constants that were fitted to other settings then correct it, and set the interval.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..search.study import Study
from ..support import checks
from .controls import size_control
from .growth import FEWEST_POINTS, history_of
from .intervals import Interval, interval
from .limits import acting_limit, known_limit, limit_in_words

FEWEST_GENERATIONS = 15
REACH = 4  # times the last generation
LAST_TESTED = 100  # the latest generation that it was fitted to and judged at
CLEAR_GROWTH = 1.5  # times the least mean size so far
LEAST_LATE_GROWTH = 1.03  # times the mean size halfway through
SLOWEST = 0.005  # a speed; a history that has grown is not forecast to shrink
FELT = 0.75  # of a limit; a mean size or depth beyond this is held back by it


class Constants(NamedTuple):
    """What ``python -m benchmarks.fit_forecast`` fits, to the part "fitting" of `gplib.survey`."""

    scale: float
    speed_power: float  # under 1, since fast starters slow down and slow ones catch up
    spread_power: float  # selection needs a spread of sizes to work on
    usual_spread: float  # for a history without max_size
    error_of_law: float  # the interval's half-width, in the logarithm of size, with endless runs and far ahead
    error_of_run: float  # what chance adds to that in one run


FITTED = Constants(
    scale=0.38, speed_power=0.72, spread_power=0.53, usual_spread=2.78, error_of_law=0.55, error_of_run=1.9
)


class NoForecast(ValueError):
    """The error with which `forecast` declines. Its message gives the reason.

    Examples
    --------
    >>> flat = pd.DataFrame({"generation": range(31), "mean_size": 20})
    >>> try:
    ...     gp.forecast(flat)
    ... except gp.NoForecast as reason:
    ...     print(reason)
    nothing has clearly started to grow
    """


class Trend(NamedTuple):
    """What a history says of the way to a later generation."""

    size: float  # the mean size now
    speed: float  # the gain in its square root in a generation, if every run keeps to its own line
    spread: float  # the largest program over the mean size, or NaN
    runs: int
    effective_runs: float  # fewer, if a few runs have most of the nodes
    now: float
    then: int

    def expected(self, constants: Constants = FITTED) -> Interval:
        """The mean size then."""
        spread = constants.usual_spread if np.isnan(self.spread) else self.spread
        speed = constants.scale * self.speed**constants.speed_power * spread**constants.spread_power
        size = (np.sqrt(self.size) + speed * (self.then - self.now)) ** 2

        variance = constants.error_of_law**2 + constants.error_of_run**2 / self.effective_runs
        share_to_come = 1 - self.now / self.then
        factor = np.exp(np.sqrt(share_to_come * variance))
        return Interval(float(size), float(size / factor), float(size * factor), self.runs)


def _by_run(history: pd.DataFrame, column: str) -> pd.DataFrame:
    return history.pivot(index="generation", columns="run", values=column)


def _second_half(table: pd.DataFrame) -> pd.DataFrame:
    return table[table.index >= table.index.max() / 2]


def _carried_on(table: pd.DataFrame, generation: int) -> np.ndarray:
    """Each column at a later generation, if it goes on from its last value with the slope of its second half."""
    late = _second_half(table)
    slopes, _ = np.polyfit(late.index, late, deg=1)
    return late.iloc[-1].to_numpy() + slopes * (generation - late.index.max())


def _require_enough(sizes: pd.DataFrame, generation: int) -> None:
    now = sizes.index.max()
    if sizes.isna().any(axis=None):
        raise NoForecast("the runs do not all have the same generations: cut the history to those that they share")
    if now < FEWEST_GENERATIONS or len(_second_half(sizes)) < FEWEST_POINTS:
        raise NoForecast(f"it needs {FEWEST_GENERATIONS} generations, with {FEWEST_POINTS} rows in their second half")
    if sizes.index.min() > now / 2:
        raise NoForecast(
            f"it needs the second half of the runs, from generation {now / 2:g}, but the history starts at "
            f"{sizes.index.min():g}: if the runs began there, count their generations from 0"
        )
    if generation <= now:
        raise NoForecast(f"the history already reaches generation {now:g}: ask for a later one")
    if generation > REACH * now:
        raise NoForecast(f"from generation {now:g} it reaches only to generation {REACH * now:g}")


def _require_growth(sizes: pd.DataFrame) -> None:
    means = sizes.mean(axis=1)
    late = _second_half(sizes)
    late_gain = interval(late.iloc[-1] - late.iloc[0])
    if not (means.iloc[-1] >= CLEAR_GROWTH * means.min() or late_gain.low > 0):
        raise NoForecast("nothing has clearly started to grow")
    if late.iloc[-1].mean() < LEAST_LATE_GROWTH * late.iloc[0].mean():
        raise NoForecast("size has stopped growing, as it does under a limit or a penalty")


def trend_of(source: Study | pd.DataFrame, history: pd.DataFrame, generation: int) -> Trend:
    """Read the trend from a source's history, or decline with `NoForecast`."""
    sizes = _by_run(history, "mean_size")
    _require_enough(sizes, generation)
    limit = acting_limit(source, history)
    if limit:
        raise NoForecast(f"{limit} is acting")
    _require_growth(sizes)
    largest = _second_half(_by_run(history, "max_size")).to_numpy()
    spread = largest.mean() / _second_half(sizes).to_numpy().mean()
    if spread <= 1:
        raise NoForecast("it needs a population whose programs differ in size")

    now = sizes.index.max()
    last = sizes.iloc[-1].to_numpy()
    roots_then = _carried_on(np.sqrt(sizes), generation).clip(min=1)
    gain = np.sqrt(np.mean(roots_then**2)) - np.sqrt(last.mean())
    return Trend(
        size=last.mean(),
        speed=max(gain / (generation - now), SLOWEST),
        spread=spread,
        runs=len(last),
        effective_runs=last.sum() ** 2 / (last**2).sum(),
        now=now,
        then=generation,
    )


def _within_limits(source: Study | pd.DataFrame, history: pd.DataFrame, size: Interval, generation: int) -> Interval:
    size_limit = known_limit(source, history, "size")
    depth_limit = known_limit(source, history, "depth")
    soon = f"will act before generation {generation}"
    if size_limit is not None and size.mean > FELT * size_limit:
        raise NoForecast(f"{limit_in_words(source, 'size', size_limit)} {soon}")
    if depth_limit is not None:
        depths = _carried_on(_by_run(history, "mean_depth"), generation)
        if depths.mean() > FELT * depth_limit:
            raise NoForecast(f"{limit_in_words(source, 'depth', depth_limit)} {soon}")
    return size._replace(high=min(size.high, size_limit or np.inf))


def forecast(source: Study | pd.DataFrame, generation: int = 100) -> Interval:
    """Forecast the mean size that some runs would have at a later generation, if they went on.

    It was fitted to forecasts of up to 100 generations, for populations without limits or penalties. The book's
    chapter "A forecast of size" measures it on other settings. It is best with subtree crossover; with other
    operators, about one outcome in four lies outside the interval.

    Parameters
    ----------
    source
        A `Study`, a history, or a table of individuals, with at least 15 generations. A history needs
        ``generation`` and ``mean_size``, and ``run`` if there are several. ``max_size`` makes the forecast better,
        and it and ``max_depth`` let a limit be seen. Generations count from the start of the runs, and their second
        half must be there. A table does not show every control of size, so pass the study if you have it.
    generation
        Later than the last one, and at most four times as late.

    Returns
    -------
    Interval
        The mean size of these same runs, in nodes, with a 95% interval. Few runs give a wide one.

    Raises
    ------
    NoForecast
        If nothing has started to grow, growth has stopped, a limit is acting or soon will, or the history is too
        short to reach so far; or if a study has a penalty, `Equalisation`, or a selection that prefers small
        programs. It is a kind of ValueError.

    See Also
    --------
    growth_law : Fits laws to the past.
    diagnose : Includes a forecast.

    References
    ----------
    The method is this book's own. Langdon, Soule, Poli and Foster (1999), section 8.7, predicted quadratic growth.

    Examples
    --------
    >>> study = gp.run(gp.Maze(), gp.soule(generations=30), runs=10)
    >>> size = gp.forecast(study, generation=100)
    >>> print(size.low < 650 < size.high)
    True
    """
    checks.whole("generation", generation, 1, 10**9)
    history = history_of(source)
    control = size_control(source)
    if control:
        raise NoForecast(f"{control} is acting")
    size = trend_of(source, history, int(generation)).expected()
    return _within_limits(source, history, size, int(generation))
