"""How children differ from their parents and from their siblings."""

import math

import numpy as np
import pandas as pd

from ..search.study import Study
from .families import BETTER, OUTCOMES, SAME, WORSE, Families, Pedigree
from .parents import NOBODY, find_relatives

DISCARDS = "some children were discarded before they were recorded"
NO_VARIED = "it needs a column 'varied' or 'removed', to tell copies from neutral children"


def why_no_fates(family: Families) -> str:
    """Say why a run's table cannot show what becomes of an operator's children, or return ""."""
    if family.has_discards:
        return DISCARDS
    if family.varied is None:
        return NO_VARIED
    return ""


def fates(family: Families, neutral: float) -> pd.DataFrame:
    """One run's part of the table of `removal_bias`."""
    obstacle = why_no_fates(family)
    if obstacle:
        raise ValueError(f"removal bias is undefined: {obstacle}")
    assert family.varied is not None
    varied = np.flatnonzero(family.varied)
    step = family.step[varied]
    outcome = family.outcome(neutral)[varied]
    change = family.change[varied]
    parent_size = family.size[varied] - change
    step_and_outcome = step * len(OUTCOMES) + outcome

    def totals(values: np.ndarray | None) -> np.ndarray:
        """Sum a value of the varied children: a row for each generation after the first, a column for each outcome."""
        cells = len(family.generations) * len(OUTCOMES)
        return np.bincount(step_and_outcome, values, minlength=cells).reshape(-1, len(OUTCOMES))[1:]

    def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
        return above / np.where(below > 0, below, np.nan)

    counts = totals(None)
    nodes = totals(change)
    percentages = totals(100 * change / parent_size)
    parents_nodes = totals(parent_size)
    removed = totals(family.numbers("removed")[varied]) if "removed" in family.rows else None

    children = counts.sum(axis=1)
    columns = {"run": family.run, "generation": family.generations[1:], "children": children}
    for code, name in enumerate(OUTCOMES):
        columns[name] = ratio(counts[:, code], children)
    for group, codes in {"kept": [SAME, BETTER], "all": [WORSE, SAME, BETTER]}.items():
        members = counts[:, codes].sum(axis=1)
        gained = nodes[:, codes].sum(axis=1)
        columns[f"nodes_{group}"] = ratio(gained, members)
        columns[f"percent_{group}"] = ratio(percentages[:, codes].sum(axis=1), members)
        columns[f"pooled_{group}"] = ratio(100 * gained, parents_nodes[:, codes].sum(axis=1))
        if removed is not None:
            columns[f"removed_{group}"] = ratio(removed[:, codes].sum(axis=1), members)
    return pd.DataFrame(columns, copy=False)


def removal_bias(
    source: Study | pd.DataFrame, maximise: bool | None = None, neutral: float | None = None
) -> pd.DataFrame:
    """Measure whether the children that keep their parent's fitness are those that grew.

    Each measure of growth is given for the children that are at least as fit as their parent (``_kept``), and as its
    null for all children (``_all``). Removal bias is the difference. Copies, to which no operator was applied,
    are left out.

    Parameters
    ----------
    source
        A `Study` run with ``individuals=True``, or a table of individuals as the manual describes it.
    maximise
        Whether higher fitness is better, if the table does not say.
    neutral
        A smaller change of fitness counts as none. By default it is a millionth of the typical fitness.

    Returns
    -------
    pandas.DataFrame
        A row for each run and each generation after the first. A mean of no children is NaN.

        - ``run``, ``generation``: where we are.
        - ``children``: the number of children that an operator varied.
        - ``worse``, ``neutral``, ``better``: their shares, against their parents.
        - ``nodes_kept``, ``nodes_all``: the mean gain in nodes.
        - ``percent_kept``, ``percent_all``: the mean of each child's gain as a percentage of its parent's size.
        - ``pooled_kept``, ``pooled_all``: the total gain as a percentage of the parents' total size.
        - ``removed_kept``, ``removed_all``: the mean number of nodes cut out, if the table has ``removed``.

    Raises
    ------
    ValueError
        If the table cannot tell copies from neutral children, or says that children were discarded.

    See Also
    --------
    mutants : The children of one program, free of selection.
    price_sources : How much of the growth removal bias accounts for.

    References
    ----------
    Soule and Foster (1998), Removal Bias: a New Cause of Code Growth in Tree Based Evolutionary Programming.

    Langdon, Soule, Poli and Foster (1999), The Evolution of Size and Shape.

    Examples
    --------
    Two programs swap subtrees. The child that grew is as fit as its parent, and the other is worse.

    >>> table = pd.DataFrame({
    ...     "generation": [0, 0, 1, 1], "individual": [0, 1, 0, 1], "parent": [-1, -1, 0, 1],
    ...     "size": [11, 11, 15, 7], "fitness": [5, 5, 5, 2],
    ... })
    >>> gp.removal_bias(table, maximise=True)[["neutral", "nodes_kept", "nodes_all"]]
       neutral  nodes_kept  nodes_all
    0      0.5         4.0        0.0
    """
    pedigree = Pedigree.read(source, maximise)
    threshold = pedigree.threshold(neutral)
    return pd.concat([fates(family, threshold) for family in pedigree], ignore_index=True)


def _sibling_pairs(family: Families) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the two children of each crossover. A study numbers them half a brood apart, elites aside."""
    mate = find_relatives(family.rows, family.step, "mate")
    numbers, _ = pd.factorize(family.rows["individual"], sort=True)
    in_order = np.argsort(family.step * len(numbers) + numbers, kind="stable")
    generations = np.split(in_order, np.cumsum(family.population)[:-1])
    broods = [members[: len(members) - family.elites] for members in generations]
    first = np.concatenate([brood[: len(brood) // 2] for brood in broods])
    second = np.concatenate([brood[math.ceil(len(brood) / 2) :] for brood in broods])  # an odd brood's middle has none
    is_crossed = mate[first] != NOBODY
    is_pair = is_crossed & (mate[first] == family.parent[second]) & (mate[second] == family.parent[first])
    if is_pair.sum() < is_crossed.sum() / 2:  # a size limit breaks up some pairs, but not most
        raise ValueError("siblings needs a run of gp.SubtreeCrossover(children=2)")
    return first[is_pair], second[is_pair]


def _compare_siblings(family: Families) -> dict[str, object]:
    first, second = _sibling_pairs(family)
    is_first_longer = family.size[first] > family.size[second]
    is_unequal = family.size[first] != family.size[second]
    longer = np.where(is_first_longer, first, second)[is_unequal]
    shorter = np.where(is_first_longer, second, first)[is_unequal]
    gain = pd.Series(family.loss[shorter]) - pd.Series(family.loss[longer])
    return {
        "run": family.run,
        "pairs": len(gain),
        "fitter": (gain > 0).mean(),
        "less_fit": (gain < 0).mean(),
        "gain": gain[np.isfinite(gain)].mean(),
    }


def siblings(source: Study | pd.DataFrame, maximise: bool | None = None) -> pd.DataFrame:
    """Measure whether the longer of a crossover's two children is the fitter.

    Parameters
    ----------
    source
        A `Study` of ``gp.SubtreeCrossover(children=2)`` run with ``individuals=True``, or its table of individuals.
    maximise
        Whether higher fitness is better, if the table does not say.

    Returns
    -------
    pandas.DataFrame
        A row for each run:

        - ``run``: its name.
        - ``pairs``: the number of pairs of siblings that differ in size.
        - ``fitter``, ``less_fit``: the shares of them in which the longer is fitter, and less fit.
        - ``gain``: the longer's mean advantage in fitness, over the pairs where it is finite.

    See Also
    --------
    removal_bias : Compares children with their parents.

    Examples
    --------
    >>> table = pd.DataFrame({
    ...     "generation": [0, 0, 1, 1], "individual": [0, 1, 0, 1], "parent": [-1, -1, 0, 1],
    ...     "mate": [-1, -1, 1, 0], "size": [5, 5, 3, 7], "fitness": [0, 0, 1, 4],
    ... })
    >>> gp.siblings(table, maximise=True)
       run  pairs  fitter  less_fit  gain
    0    0      1     1.0       0.0   3.0
    """
    pedigree = Pedigree.read(source, maximise)
    if "mate" not in pedigree.table:
        raise ValueError("the table lacks the column 'mate', which siblings needs")
    return pd.DataFrame([_compare_siblings(family) for family in pedigree])
