"""Sum up the children of many programs by their outcome."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..operators.variation import Move
from ..scoring.problem import BaseProblem
from ..support import checks
from ..trees.tree import Tree, check_tree
from . import neighbours
from .families import OUTCOMES
from .remembered import Code
from .space import check_bench

SIZES = ("removed", "inserted", "change")
COLUMNS = (*SIZES, "share", "leaf_for_leaf")
CODE = Code(__file__, neighbours.CODE)


def _means(children: pd.DataFrame) -> np.ndarray:
    """A row for each of the OUTCOMES, with the COLUMNS."""
    outcome = children["outcome"].array.codes

    def totals(values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(outcome, values, minlength=len(OUTCOMES))

    sizes = {name: children[name].to_numpy() for name in SIZES}
    is_leaf_for_leaf = (sizes["removed"] == 1) & (sizes["inserted"] == 1)
    counts = totals()
    with np.errstate(invalid="ignore"):  # no children have no mean
        mean_sizes = [totals(size) / counts for size in sizes.values()]
    return np.column_stack([*mean_sizes, counts / len(children), totals(is_leaf_for_leaf) / len(children)])


def outcome_means(
    problem: BaseProblem,
    trees: Iterable[Tree],
    mutation: Move | None = None,
    n: int = 10_000,
    seeds: Iterable[int] | None = None,
    neutral: float | None = None,
    cache: bool = True,
) -> pd.DataFrame:
    """Make the children of each of many programs, and average the worse, the neutral and the better ones.

    Parameters
    ----------
    problem, n, neutral
        As in `mutants`.
    trees
        The parents. If they are a column of a table, the result has its index.
    mutation
        As in `mutants`. Without one, the children are all of a program's `self_crossovers`.
    seeds
        One for each program. By default they count up from 1.
    cache
        Keep the result on disk, and reuse it. One that involves your own code is never cached.

    Returns
    -------
    pandas.DataFrame
        Three rows for each program, under its label or its position in ``trees``:

        - ``outcome``: "worse", "neutral" or "better" than the parent
        - ``removed``, ``inserted`` and ``change``: the means of those children, in nodes, or NaN if there are none
        - ``share``: of all the program's children
        - ``leaf_for_leaf``: the part of that share in which one node took the place of one

    See Also
    --------
    mutants, self_crossovers

    References
    ----------
    Langdon, Soule, Poli and Foster (1999), section 8.5.4.

    Examples
    --------
    Of the nine children of 2x, five are copies. Two are 3x, which fits worse, and two are x, which fits better.

    >>> from gplib.analysis.outcome_means import outcome_means
    >>> sextic = gp.Sextic()
    >>> means = outcome_means(sextic, [sextic.parse("add(x, x)")])
    >>> (9 * means.share).round().tolist(), means.change.tolist()
    ([2.0, 5.0, 2.0], [2.0, 0.0, -2.0])
    """
    check_bench(problem)
    checks.kind("trees", trees, Iterable, "a list of trees")
    checks.kind("seeds", seeds, Iterable | None, "a whole number for each tree")
    checks.flag("cache", cache)
    parents = list(trees)
    for tree in parents:
        check_tree("each of trees", tree, problem.symbols)
    seeds = list(range(1, len(parents) + 1) if seeds is None else seeds)
    if len(seeds) != len(parents):
        raise ValueError(f"seeds must have a number for each of the {len(parents):,} trees, not {len(seeds):,}")

    def children_of(tree: Tree, seed: int) -> pd.DataFrame:
        if mutation is None:
            return neighbours.self_crossovers(problem, tree, neutral)
        return neighbours.mutants(problem, tree, mutation, n, seed, neutral)

    def measure() -> np.ndarray:
        means = [_means(children_of(tree, seed)) for tree, seed in zip(parents, seeds)]
        return np.reshape(means, (-1, len(COLUMNS)))

    programs = [(tree.codes, tree.constants) for tree in parents]  # checked above to have the problem's symbols
    settings = (problem, programs, mutation, n, seeds, neutral)
    means = CODE.remembered(measure, settings) if cache else measure()
    labels = trees.index if isinstance(trees, pd.Series) else pd.RangeIndex(len(parents))
    table = pd.DataFrame(means, labels.repeat(len(OUTCOMES)), list(COLUMNS))
    table.insert(0, "outcome", OUTCOMES * len(parents))
    return table
