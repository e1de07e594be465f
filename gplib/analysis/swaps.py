"""A closer look at the swaps of ``gp.self_crossovers``: which change nothing, and which sibling wins."""

import math

import numpy as np
import numpy.typing as npt
import pandas as pd

import gplib as gp

from .neighbours import subtree_kinds


def copies(tree: gp.Tree) -> npt.NDArray[np.bool_]:
    """Mark the self-crossovers that swap a subtree for an identical one, and so only copy the program.

    Parameters
    ----------
    tree
        The program that is crossed with itself.

    Returns
    -------
    numpy.ndarray
        A flag for each pair of points, in the order of the rows of ``gp.self_crossovers``.

    Examples
    --------
    >>> from gplib.analysis.swaps import copies
    >>> int(copies(gp.Sextic().parse("add(x, x)")).sum())
    5
    """
    kinds = subtree_kinds(tree)
    return np.equal.outer(kinds, kinds).ravel()


def longer_sibling_wins(children: pd.DataFrame, maximise: bool) -> float:
    """How often the longer child is the fitter, when two identical parents swap subtrees.

    Parameters
    ----------
    children
        The whole table of ``gp.self_crossovers``. The children of points (i, j) and (j, i) are siblings.
    maximise
        Whether higher fitness is better.

    Returns
    -------
    float
        A share of the pairs that differ in both size and fitness, or NaN if none does.

    References
    ----------
    Soule, Foster and Dickinson (1996), Code Growth in Genetic Programming, section 3.

    Examples
    --------
    >>> from gplib.analysis.swaps import longer_sibling_wins
    >>> ant = gp.Ant("...#", steps=3)
    >>> children = gp.self_crossovers(ant, ant.parse("prog2(move, left)"))
    >>> longer_sibling_wins(children, maximise=True)
    0.0
    """
    points = math.isqrt(len(children))
    if points**2 != len(children):
        raise ValueError("children must be the whole table of gp.self_crossovers")
    is_longer = children["change"].to_numpy().reshape(points, points) > 0
    fitness = children["fitness"].to_numpy().reshape(points, points)
    score = fitness if maximise else -fitness
    wins = int((is_longer & (score > score.T)).sum())
    losses = int((is_longer & (score < score.T)).sum())
    return wins / (wins + losses) if wins + losses else math.nan
