"""95% intervals, with runs as the unit of sampling, and how they are printed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

UPPER_QUANTILE = 0.975  # of a 95% interval
USUAL_DIGITS = 3
MOST_DIGITS = 6
LARGEST_IN_FULL = 1e10  # larger numbers are printed with an exponent


class Interval(NamedTuple):
    """An estimate with its 95% interval, as `interval` returns it. It prints as "mean (low to high)".

    Attributes
    ----------
    mean
        The estimate.
    low, high
        The ends of the interval, or NaN if there is none.
    runs
        The number of runs behind it.
    """

    mean: float
    low: float
    high: float
    runs: int

    def __str__(self) -> str:
        if not self.low < self.high:  # no width, or NaN
            return rounded(self.mean)
        digits = _digits_that_separate(self.low, self.high)
        return f"{rounded(self.mean, digits)} ({rounded(self.low, digits)} to {rounded(self.high, digits)})"


def _digits_that_separate(low: float, high: float) -> int:
    for digits in range(USUAL_DIGITS, MOST_DIGITS + 1):
        if rounded(low, digits) != rounded(high, digits):
            return digits
    return USUAL_DIGITS


def rounded(value: float, digits: int = USUAL_DIGITS) -> str:
    """Print a number to so many significant figures, but never more coarsely than to whole units."""
    if np.isnan(value):
        return "–"
    least_without_decimals = 10 ** (digits - 1) - 0.05
    if least_without_decimals <= abs(value) < LARGEST_IN_FULL:
        return f"{value:,.0f}"
    return f"{value:z.{digits}g}"


def half_width(sem: ArrayLike, runs: ArrayLike) -> np.ndarray:
    """Half the width of Student's 95% interval, for each standard error of a mean over so many runs."""
    degrees_of_freedom = np.subtract(runs, 1)
    return special.stdtrit(degrees_of_freedom, UPPER_QUANTILE) * sem


def interval(values: ArrayLike) -> Interval:
    """Estimate a mean over runs, with Student's 95% interval.

    Parameters
    ----------
    values
        One number for each run. NaN is left out. The individuals or generations of one run are not independent,
        so reduce each run to one number first.

    Returns
    -------
    Interval
        A named tuple of ``mean``, ``low``, ``high`` and ``runs``. With one run, ``low`` and ``high`` are NaN.

    See Also
    --------
    growth_law : Gives one number for each run.

    References
    ----------
    Student (1908), The Probable Error of a Mean.

    Examples
    --------
    >>> print(gp.interval([10, 12, 14]))
    12 (7.03 to 17)
    """
    try:
        sample = np.asarray(values, float).ravel()
    except TypeError, ValueError, OverflowError:
        raise ValueError("values must be numbers, one for each run") from None
    sample = sample[~np.isnan(sample)]
    runs = len(sample)
    mean = float(sample.mean()) if runs else np.nan
    if runs < 2:
        return Interval(mean, np.nan, np.nan, runs)
    standard_error = sample.std(ddof=1) / np.sqrt(runs)
    half = float(half_width(standard_error, runs))
    return Interval(mean, mean - half, mean + half, runs)
