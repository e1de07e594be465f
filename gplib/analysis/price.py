"""Price's equation for program size: how much growth comes from selection, and how much from the operator."""

import numpy as np
import pandas as pd

from ..search.study import Study
from ..support import checks
from .families import OUTCOMES, Families, Pedigree

MAX_TOURNAMENT = 100_000
TINY = 9  # nodes
LENGTHS = ("shorter", "same", "longer")


def _actual_children(family: Families) -> np.ndarray:
    """Each individual's number of children, over the mean number in its generation."""
    children = np.bincount(family.parent[family.is_child], minlength=len(family.parent))
    in_all = np.maximum(family.total(children), 1)  # the last generation has none
    return children * (family.population / in_all)[family.step]


def _expected_in_generation(cost: np.ndarray, tournament: int, elites: int) -> np.ndarray:
    """Each individual's expected children, by tournaments or as an elite, over the mean. Equals share their chances."""
    population = len(cost)
    _, group, equals = np.unique(cost, return_inverse=True, return_counts=True)  # the groups are in order of cost
    worse = population - np.cumsum(equals)
    no_better = worse + equals
    # One of its equals wins if all who are drawn are no better than it, but not all are worse.
    chance_of_equals = (no_better / population) ** tournament - (worse / population) ** tournament
    by_tournament = population * chance_of_equals / equals
    if not elites:
        return by_tournament[group]
    better = population - no_better
    chance_to_be_elite = np.clip(elites - better, 0, equals) / equals
    tournaments_share = 1 - elites / population
    return (tournaments_share * by_tournament + chance_to_be_elite)[group]


def _expected_children(family: Families, tournament: int) -> np.ndarray:
    checks.whole("tournament", tournament, 1, MAX_TOURNAMENT)
    cost = family.numbers("cost") if "cost" in family.rows else family.loss
    cost = np.where(np.isnan(cost), np.inf, cost)
    generations = np.split(cost, family.starts[1:])
    return np.concatenate([_expected_in_generation(costs, tournament, family.elites) for costs in generations])


def _covariance_parts(family: Families, trait: np.ndarray, children: np.ndarray) -> np.ndarray:
    """Each individual's part of its generation's covariance of a trait with the relative number of children."""
    deviation = trait - family.mean(trait)[family.step]
    return deviation * (children - 1) / family.population[family.step]


def _is_inner(family: Families) -> np.ndarray:
    """Whether each individual is of neither the first generation, which has no parents, nor the childless last."""
    return (family.step > 0) & (family.step < len(family.generations) - 1)


def price_terms(family: Families, tournament: int | None = None) -> pd.DataFrame:
    """One run's part of the table of `price`."""
    # A row is a step from one generation to the next: [:-1] picks its parents' values, and [1:] its children's.
    mean_size = family.mean(family.size)
    change = np.diff(mean_size)
    children = family.total(family.is_child)[1:]
    has_newcomers = children < family.population[1:]
    children = np.maximum(children, 1)
    selection = family.total(_covariance_parts(family, family.size, _actual_children(family)))[:-1]
    operator = family.total(family.change)[1:] / children
    size_variance = family.mean((family.size - mean_size[family.step]) ** 2)
    columns = {
        "run": family.run,
        "generation": family.generations[1:],
        "mean_size": mean_size[1:],
        "change": change,
        "selection": selection,
        "operator": operator,
        "newcomers": np.where(has_newcomers, change - selection - operator, 0.0),
        "selection_noise": size_variance[:-1] / children,
        "operator_noise": family.total(family.change**2)[1:] / children**2,
    }
    if tournament is not None:
        expected = _expected_children(family, tournament)
        columns["predicted"] = family.total(_covariance_parts(family, family.size, expected))[:-1]
    return pd.DataFrame(columns, copy=False)


def price(source: Study | pd.DataFrame, tournament: int | None = None, maximise: bool | None = None) -> pd.DataFrame:
    """Split each generation's growth in mean size into what selection adds and what the operator adds.

    The split is exact: ``change = selection + operator + newcomers``. A child belongs to the parent that gave it
    its root, and an elite's copy counts as its child.

    Parameters
    ----------
    source
        A `Study` run with ``individuals=True``, or a table of individuals as the manual describes it.
    tournament
        The size of the run's tournaments, if you want the column ``predicted``.
    maximise
        Whether higher fitness is better, if the table does not say.

    Returns
    -------
    pandas.DataFrame
        A row for each run and each generation after the first. Sizes are in nodes.

        - ``run``, ``generation``, ``mean_size``: where we are.
        - ``change``: the gain in mean size since the generation before.
        - ``selection``: the covariance, in the generation before, of size with the relative number of children.
        - ``operator``: the mean gain in size from a parent to its recorded child.
        - ``newcomers``: what individuals without a parent, such as migrants, add.
        - ``selection_noise``, ``operator_noise``: the variances that chance alone would give those terms.
        - ``predicted``: as ``selection``, with the numbers of children that tournaments and elitism give on average.

    See Also
    --------
    price_split : Which kinds of child make the covariance.
    price_sources : Which explanation of bloat the covariance answers to.
    diagnose : Names the term that is clearly the largest.

    References
    ----------
    Price (1970), Selection and Covariance.

    Langdon, Soule, Poli and Foster (1999), The Evolution of Size and Shape, section 8.4.

    Examples
    --------
    The larger of two programs has both children, and they are a node larger than it on average.

    >>> table = pd.DataFrame({
    ...     "generation": [0, 0, 1, 1], "individual": [0, 1, 0, 1], "parent": [-1, -1, 1, 1],
    ...     "size": [3, 11, 15, 9], "fitness": [0, 1, 1, 1],
    ... })
    >>> gp.price(table, maximise=True)[["change", "selection", "operator"]]
       change  selection  operator
    0     5.0        4.0       1.0
    """
    tables = [price_terms(family, tournament) for family in Pedigree.read(source, maximise)]
    return pd.concat(tables, ignore_index=True)


def _split(family: Families, tournament: int | None, neutral: float) -> pd.DataFrame:
    children = _actual_children(family) if tournament is None else _expected_children(family, tournament)
    parts = _covariance_parts(family, family.size, children)
    # The nine kinds of child are numbered by length, and then by outcome.
    kinds = np.arange(len(LENGTHS) * len(OUTCOMES))
    length = np.sign(family.change).astype(int) + 1  # its place in LENGTHS
    kind = length * len(OUTCOMES) + family.outcome(neutral)
    is_counted = family.is_child & _is_inner(family)
    return pd.DataFrame(
        {
            "run": family.run,
            "length": pd.Categorical.from_codes(kinds // len(OUTCOMES), LENGTHS),
            "outcome": pd.Categorical.from_codes(kinds % len(OUTCOMES), OUTCOMES),
            "covariance": np.bincount(kind, parts * is_counted, minlength=len(kinds)),
        }
    )


def price_split(
    source: Study | pd.DataFrame,
    tournament: int | None = None,
    maximise: bool | None = None,
    neutral: float | None = None,
) -> pd.DataFrame:
    """Find which kinds of child make selection favour size: long ones that are better, or short ones that are worse.

    Each individual has a part in the covariance of size with the number of children. The parts are summed over a
    run, by how each individual compares with its own parent.

    Parameters
    ----------
    source
        A `Study` run with ``individuals=True``, or a table of individuals as the manual describes it.
    tournament
        If given, use the numbers of children that tournaments of this size give on average, and not the actual ones.
    maximise
        Whether higher fitness is better, if the table does not say.
    neutral
        A smaller change of fitness counts as none. By default it is a millionth of the typical fitness.

    Returns
    -------
    pandas.DataFrame
        Nine rows for each run:

        - ``run``: its name.
        - ``length``: shorter, same or longer, against the parent.
        - ``outcome``: worse, neutral or better, against the parent.
        - ``covariance``: the nodes that selection among such individuals adds to the mean size over the run.

    See Also
    --------
    price : The whole covariance, in each generation.
    price_sources : Splits it another way.

    References
    ----------
    Langdon, Soule, Poli and Foster (1999), The Evolution of Size and Shape, section 8.4.

    Examples
    --------
    One child shrinks and is worse, so the other, which grew, has all the grandchildren.

    >>> table = pd.DataFrame({
    ...     "generation": [0, 0, 1, 1, 2, 2], "individual": [0, 1] * 3, "parent": [-1, -1, 0, 1, 1, 1],
    ...     "size": [9, 9, 5, 13, 13, 13], "fitness": [1, 1, 0, 1, 1, 1],
    ... })
    >>> gp.price_split(table, maximise=True).query("covariance > 0")
       run   length  outcome  covariance
    0    0  shorter    worse         2.0
    7    0   longer  neutral         2.0
    """
    pedigree = Pedigree.read(source, maximise)
    threshold = pedigree.threshold(neutral)
    return pd.concat([_split(family, tournament, threshold) for family in pedigree], ignore_index=True)


def source_terms(family: Families, tiny: int = TINY) -> dict[str, float]:
    """One run's row of the table of `price_sources`."""
    children = _actual_children(family)
    whole = _covariance_parts(family, family.size, children)
    acquired = _covariance_parts(family, family.change, children)
    inherited = whole - acquired
    is_inner = _is_inner(family)
    is_tiny = is_inner & (family.size <= tiny)
    is_larger = is_inner & ~is_tiny
    return {
        "tiny": whole[is_tiny].sum(),
        "inherited": inherited[is_larger].sum(),
        "acquired": acquired[is_larger].sum(),
    }


def price_sources(source: Study | pd.DataFrame, tiny: int = TINY, maximise: bool | None = None) -> pd.DataFrame:
    """Divide the growth that selection causes among three explanations of bloat.

    The covariance of size with the number of children is summed from the second generation on. Tiny programs have
    a part of their own. For the others, size is the parent's size plus a change, and each gives a part.

    Parameters
    ----------
    source
        A `Study` run with ``individuals=True``, or a table of individuals as the manual describes it.
    tiny
        The largest size, in nodes, that counts as tiny.
    maximise
        Whether higher fitness is better, if the table does not say.

    Returns
    -------
    pandas.DataFrame
        A row for each run, indexed by ``run``, with the nodes that each part adds to the mean size:

        - ``tiny``: selection against tiny programs (crossover bias).
        - ``inherited``: selection for the children of large parents (protection).
        - ``acquired``: selection for children that grew (removal bias).

    See Also
    --------
    price : The whole covariance, in each generation.
    removal_bias : Measures the last explanation directly.
    lagrange_distribution : Why crossover makes many tiny programs.

    References
    ----------
    Price (1970), Selection and Covariance. The division into these three parts is this book's own.

    Examples
    --------
    >>> table = pd.DataFrame({
    ...     "generation": [0, 0, 1, 1, 2, 2], "individual": [0, 1] * 3, "parent": [-1, -1, 0, 1, 1, 1],
    ...     "size": [20, 30, 18, 34, 34, 34], "fitness": 0,
    ... })
    >>> gp.price_sources(table, maximise=True).loc[0].to_dict()
    {'tiny': 0.0, 'inherited': 5.0, 'acquired': 3.0}
    """
    checks.whole("tiny", tiny, 0)
    totals = {family.run: source_terms(family, tiny) for family in Pedigree.read(source, maximise)}
    return pd.DataFrame.from_dict(totals, orient="index").rename_axis("run")
