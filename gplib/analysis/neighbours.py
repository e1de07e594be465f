"""The children that an operator can make of one program, free of selection."""

import numpy as np
import pandas as pd

from ..operators.state import RunState
from ..operators.variation import Move
from ..scoring.problem import BaseProblem
from ..support import checks
from ..trees.brood import graft_all, new_brood
from ..trees.forest import rewind
from ..trees.planting import nodes_of, plant
from ..trees.tree import Tree, check_tree
from . import families, space
from .families import neutral_threshold, outcomes
from .remembered import Code
from .space import check_bench, on_workbench

MAX_SELF_CROSSED = 3_001  # nodes, for 9 million children
BATCH = 1_000  # children that are made, scored and forgotten together
MOST_UNTOUCHED = 100_000  # children in a row that an operator may leave alone, before we give up on it
CODE = Code(__file__, families.CODE, space.CODE)


class _Family:
    """One parent, in a run of its own in which its children are made."""

    def __init__(self, run: RunState, tree: Tree) -> None:
        self.run = run
        self.root = plant(self.run.forest, tree)
        self.run.population = new_brood(self.run.forest, [self.root])
        self.run.scorer(self.run.forest, self.run.population)
        self.top = self.run.forest.state[0].top

    def copies(self, n: int) -> np.ndarray:
        return self.run.copies_of(np.zeros(n, np.int64))

    def score(self, brood: np.ndarray) -> None:
        """Score some children, and forget their nodes."""
        self.run.scorer(self.run.forest, brood)
        rewind(self.run.forest, self.top)

    def table(
        self, removed: np.ndarray, inserted: np.ndarray, fitness: np.ndarray, neutral: float | None
    ) -> pd.DataFrame:
        parents_fitness = self.run.population["fitness"]
        threshold = neutral_threshold(np.append(fitness, parents_fitness), neutral)
        outcome = outcomes(self.run.sign * fitness, self.run.sign * parents_fitness, threshold)
        columns = {"removed": removed, "inserted": inserted, "fitness": fitness, "change": inserted - removed}
        return pd.DataFrame(columns | {"outcome": outcome}, copy=False)


def subtree_kinds(tree: Tree) -> np.ndarray:
    """A number for each point, from 0 up. Two points have the same number if their subtrees are identical."""
    numbers: dict[tuple[object, ...], int] = {}
    backward = []

    def visit(label: str | float, *kids: int) -> int:
        number = numbers.setdefault((repr(label), *kids), len(numbers))  # as text, since 0.0 == -0.0
        backward.append(number)
        return number

    tree.fold(visit)
    return np.array(backward[::-1])


def _fitness_of_grafts(family: _Family, points: np.ndarray, donors: np.ndarray) -> np.ndarray:
    """A row for each point, and a column for each donor."""
    forest = family.run.forest
    marks = forest.nodes["marks"][: family.top]
    parents_marks = marks.copy()
    brood = family.copies(len(points) * len(donors))
    graft_all(forest, brood, points.repeat(len(donors)), np.tile(donors, len(points)))
    family.score(brood)
    marks[:] = parents_marks  # or code that only a child entered would no longer be known to be idle in the parent
    return brood["fitness"].reshape(len(points), len(donors)).copy()


def _crossed(run: RunState, tree: Tree, neutral: float | None) -> pd.DataFrame:
    family = _Family(run, tree)
    _, first_points, kind = np.unique(subtree_kinds(tree), return_index=True, return_inverse=True)
    donors = nodes_of(run.forest, family.root)[first_points]  # identical donors make identical children
    at_once = max(1, BATCH // len(donors))
    batches = np.split(np.arange(tree.size), range(at_once, tree.size, at_once))
    fitness = np.concatenate([_fitness_of_grafts(family, points, donors) for points in batches])
    sizes = tree.sizes.astype(np.int32)
    return family.table(sizes.repeat(tree.size), np.tile(sizes, tree.size), fitness[:, kind].ravel(), neutral)


def self_crossovers(problem: BaseProblem, tree: Tree, neutral: float | None = None) -> pd.DataFrame:
    """Cross a program with itself at every pair of points, to see which children survive.

    Parameters
    ----------
    problem
        Such as `Sextic`.
    tree
        The parent, of up to 3,001 nodes.
    neutral
        A smaller change of fitness counts as none. The default follows the units of fitness, as in `removal_bias`.

    Returns
    -------
    pandas.DataFrame
        A row for each child, by the point that is cut and then by the donor's point:

        - ``removed`` and ``inserted``, in nodes
        - ``fitness``
        - ``change``: the growth in nodes
        - ``outcome``: "worse", "neutral" or "better" than the parent

    See Also
    --------
    mutants, removal_bias, SubtreeCrossover

    References
    ----------
    Langdon, Soule, Poli and Foster (1999), section 8.5.4.

    Examples
    --------
    >>> sextic = gp.Sextic()
    >>> children = gp.self_crossovers(sextic, sextic.parse("add(0.05, mul(0, sub(x, 1)))"))
    >>> len(children), int(children.change.sum())
    (49, 0)
    """
    check_bench(problem)
    check_tree("tree", tree, problem.symbols)
    checks.whole("the tree's size", tree.size, 1, MAX_SELF_CROSSED)
    return on_workbench(lambda run: _crossed(run, tree, neutral), problem)


def _mutated(run: RunState, tree: Tree, mutation: Move, wanted: int, neutral: float | None) -> pd.DataFrame:
    family = _Family(run, tree)
    breed = mutation.after(run, family.copies)
    untouched = 0
    broods = []
    while wanted:
        brood = breed(min(BATCH, wanted + untouched))  # more at once, if the last few gave nothing
        is_varied = brood["varied"]
        varied = brood if is_varied.all() else brood[is_varied]  # picking records out is slow
        broods.append(varied[:wanted])
        family.score(broods[-1])
        wanted -= min(wanted, len(varied))
        untouched = 0 if len(varied) else untouched + len(brood)
        if untouched >= MOST_UNTOUCHED:
            raise ValueError(f"{mutation} left this program untouched {untouched:,} times in a row")
    removed = np.concatenate([brood["removed"] for brood in broods])
    inserted = np.concatenate([brood["inserted"] for brood in broods])
    fitness = np.concatenate([brood["fitness"] for brood in broods])
    return family.table(removed, inserted, fitness, neutral)


def mutants(
    problem: BaseProblem, tree: Tree, mutation: Move, n: int = 10_000, seed: int = 1, neutral: float | None = None
) -> pd.DataFrame:
    """Apply an operator to one program many times, to see which children survive.

    Parameters
    ----------
    problem
        Such as `Sextic`.
    tree
        The parent.
    mutation
        Such as `PointMutation`. A crossover crosses the program with itself.
    n
        The number of children. Copies that the operator leaves untouched, as it does at a rate below 1, do not count.
    seed
        Decides the random numbers.
    neutral
        As in `self_crossovers`.

    Returns
    -------
    pandas.DataFrame
        A row for each child, with the columns of `self_crossovers`.

    See Also
    --------
    self_crossovers, viability

    References
    ----------
    Langdon, Soule, Poli and Foster (1999), section 8.5.4.

    Examples
    --------
    >>> parity = gp.Parity(2)
    >>> children = gp.mutants(parity, parity.parse("xor(d0, nand(d1, d1))"), gp.PointMutation(rate=0.5), n=100)
    >>> children.outcome.value_counts().to_dict()
    {'worse': 100, 'neutral': 0, 'better': 0}
    """
    check_bench(problem, seed)
    check_tree("tree", tree, problem.symbols)
    checks.kind("mutation", mutation, Move, "an operator such as gp.PointMutation()")
    checks.whole("n", n, 1, 10**7)
    return on_workbench(lambda run: _mutated(run, tree, mutation, int(n), neutral), problem, seed)
