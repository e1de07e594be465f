"""How deep the trees of each size are, with every shape counted once.

The counts themselves would overflow. So we work with a branching process that makes all shapes of one size equally
likely: its chances are in proportion to the counts.
"""

import math
from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
import pandas as pd
import scipy  # its slow parts are imported at their first use, and every plot imports this file
from numpy.typing import ArrayLike

from ..support import checks
from .remembered import Code

EXACT_UP_TO = 10_001  # nodes; larger sizes use the limit law
MAX_SIZE = 1e15
MAX_ARITY = 100
LOW = 0.05  # the quantiles of depth in the map
HIGH = 0.95
ROUNDING = 1e-13  # a smaller chance is the noise of the Fourier transform
TIE_DECIMALS = 9  # shares that agree to so many decimals are equal
LEAST_CACHED = 1000  # nodes; the shapes of smaller trees are counted in a few milliseconds
CODE = Code(__file__)


def node_arities(arities: Sequence[int]) -> tuple[int, ...]:
    """Check a list of arities, and return each once, in order, with the leaves' 0."""
    listed = checks.several("arities", arities, object, "whole numbers")
    for arity in listed:
        checks.whole("an arity", arity, 0, MAX_ARITY)
    return tuple(sorted({0, *map(int, listed)}))


def _arity_chances(arities: tuple[int, ...]) -> np.ndarray:
    """The chance of 0, 1, 2, ... children: geometric in the arity, and with one child on average."""

    def surplus_children(ratio: float) -> float:
        return sum((arity - 1) * ratio**arity for arity in arities)

    ratio = scipy.optimize.brentq(surplus_children, 1e-9, 2)  # the surplus is negative near 0, and positive at 2
    weights = np.array([ratio**arity if arity in arities else 0 for arity in range(max(arities) + 1)])
    return weights / weights.sum()


def _one_level_deeper(by_size: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """From the chance of each size within d levels, find the same within d + 1.

    As power series, the result is z times the sum of ``chances[a] * by_size**a``. The sum goes by Horner's rule,
    and series are multiplied by Fourier transform.
    """
    length = scipy.fft.next_fast_len(2 * len(by_size), real=True)
    spectrum = scipy.fft.rfft(by_size, length)
    below_root = by_size * chances[-1]
    for chance in reversed(chances[1:-1]):
        below_root[0] += chance
        product = scipy.fft.irfft(scipy.fft.rfft(below_root, length) * spectrum, length)
        below_root = product[: len(by_size)]
    below_root[0] += chances[0]
    return np.append(0, below_root[:-1])  # the root adds one node


@lru_cache(maxsize=4)
def _within_depth(arities: tuple[int, ...], largest: int) -> np.ndarray:
    """Row d holds, for each size up to ``largest``, the chance that the process gives that size within d levels."""
    chances = _arity_chances(arities)
    precision = 1e-10
    transforms_noise = 1e-15
    negligible = precision * largest**-1.5 + transforms_noise  # the chance of a size falls as its power -1.5
    rows = [np.zeros(largest + 1)]
    while len(rows) <= largest:
        rows.append(_one_level_deeper(rows[-1], chances))
        if np.abs(rows[-1] - rows[-2]).max() < negligible:
            break
    return np.array(rows)


def _limit_law(arities: tuple[int, ...], size: float) -> tuple[np.ndarray, np.ndarray]:
    """A grid of depths, and the share of the shapes of a large size that lie within each.

    Depth tends to 2 sqrt(size) / sigma times the height of a Brownian excursion, where sigma is the standard
    deviation of the number of children.
    """
    chances = _arity_chances(arities)
    children = np.arange(len(chances))
    sigma = math.sqrt((chances * (children - 1) ** 2).sum())
    step = 0.001
    lowest = 0.3  # hardly any excursion lies outside these heights
    highest = 4
    heights = np.linspace(lowest, highest, round((highest - lowest) / step) + 1)
    squares = np.outer(np.arange(1, 30), heights) ** 2  # 29 terms of the theta series are plenty
    within = 1 + 2 * ((1 - 4 * squares) * np.exp(-2 * squares)).sum(axis=0)
    midpoints = heights - step / 2
    return 2 * math.sqrt(size) / sigma * midpoints, within


def _summary(depths: np.ndarray, within: np.ndarray) -> tuple[float, float, float, float]:
    """The low, commonest, mean and high depth, given the chance of lying within each depth."""
    total = within[-1]
    shares = np.diff(within, prepend=0) / total

    def quantile(share: float) -> float:
        is_reached = within >= (share - 10**-TIE_DECIMALS) * total
        return depths[is_reached.argmax()]

    commonest = depths[shares.round(TIE_DECIMALS).argmax()]
    return quantile(LOW), commonest, (depths * shares).sum(), quantile(HIGH)


def _rows(wanted: np.ndarray, arities: tuple[int, ...]) -> list[tuple[float, ...]]:
    largest_counted = int(wanted[wanted <= EXACT_UP_TO].max(initial=1))
    counted = _within_depth(arities, largest_counted)
    rows: list[tuple[float, ...]] = []
    for size in wanted.astype(int).tolist():
        is_counted = size <= EXACT_UP_TO
        if is_counted:
            depths = np.arange(len(counted))
            within = counted[:, size]
        else:
            depths, within = _limit_law(arities, size)
        has_shapes = within[-1] > ROUNDING and (size - 1) % math.gcd(*arities) == 0
        if has_shapes:
            rows.append((size, *_summary(depths, within), is_counted))
    return rows


def shape_map(sizes: ArrayLike, arities: Sequence[int] = (2,)) -> pd.DataFrame:
    """Find the depths at which most trees of each size lie, to compare evolved programs with random ones.

    Parameters
    ----------
    sizes
        Numbers of nodes, up to 1e15. Sizes that no tree has are left out.
    arities
        The numbers of arguments that functions may have.

    Returns
    -------
    pandas.DataFrame
        A row for each size, in order. Depths are in levels, and every shape counts once.

        - ``size``: the number of nodes.
        - ``low``, ``high``: the depths within which 5% and 95% of the shapes lie.
        - ``commonest``, ``mean``: the commonest and the mean depth.
        - ``counted``: true up to 10,001 nodes, where shapes are counted in floating point. Larger sizes follow the
          limit law.

    See Also
    --------
    count_shapes : Exact counts for binary trees.

    References
    ----------
    Flajolet and Odlyzko (1982), The Average Height of Binary Trees and Other Simple Trees.

    Langdon, Soule, Poli and Foster (1999), The Evolution of Size and Shape, section 8.3.

    Examples
    --------
    >>> gp.shape_map([11, 12, 21]).round(2)
       size  low  commonest  mean  high  counted
    0    11    4          5  5.24     6     True
    1    21    6          8  8.07    10     True
    """
    wanted = np.unique(checks.finite_array("sizes", sizes).round())
    if not len(wanted) or wanted[0] < 1 or wanted[-1] > MAX_SIZE:
        raise ValueError("sizes must be one or more numbers from 1 to 1e15")
    arities = node_arities(arities)
    if max(arities) < 2:
        raise ValueError("arities must include 2 or more: a chain has only one shape")
    work_out = partial(_rows, wanted, arities)
    is_slow = ((wanted >= LEAST_CACHED) & (wanted <= EXACT_UP_TO)).any()
    rows = CODE.remembered(work_out, (wanted, arities, scipy.__version__)) if is_slow else work_out()
    return pd.DataFrame(rows, columns=["size", "low", "commonest", "mean", "high", "counted"])
