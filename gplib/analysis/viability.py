"""Operative and viable code: Definitions 1 and 2 of Langdon, Soule, Poli and Foster (1999)."""

from collections.abc import Iterable
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from ..scoring.problem import BaseProblem
from ..scoring.walks import Walker
from ..support import checks, source
from ..trees.brood import graft_all
from ..trees.forest import Forest
from ..trees.planting import nodes_of
from ..trees.tree import Tree, check_tree
from .remembered import Code

MAX_TESTED = 20_001  # nodes
BATCH_BYTES = 20_000_000  # points are tested in batches of about this much memory
BYTES_PER_NODE = 100  # generous, for the forest and the broods
TRIAL_ROOM = 100_000  # nodes, for finding out what the probes of one point need
LEAST_CACHED = 50  # points; fewer are tested about as quickly as they are loaded
CODE = Code(__file__)


def _donors(problem: BaseProblem, forest: Forest, node: int, null: int | None) -> list[int]:
    """What to try in place of a node: the problem's probes, and last the null operation or else the node itself."""
    return [*problem.probes(forest, node), node if null is None else null]


def _changes_output(problem: BaseProblem, tree: Tree, points: np.ndarray, room_per_point: int) -> np.ndarray:
    """Whether each donor changes the program's output: a row for each point, and a column for each donor."""
    forest, parent = problem.planted(tree, room=len(points) * room_per_point)
    nodes = nodes_of(forest, parent["donor"][0])[points]
    null = problem.null(forest)
    donors = np.array([_donors(problem, forest, node, null) for node in nodes.tolist()], np.int32)

    brood = parent.repeat(1 + donors.size)  # the first stays as it is
    graft_all(forest, brood[1:], points.repeat(donors.shape[1]), donors.ravel())
    outputs = problem.outputs(forest, brood)
    original = outputs[0]
    changed = outputs[1:]
    differs = (changed != original) & np.isfinite(changed) & np.isfinite(original)
    return differs.any(axis=1).reshape(donors.shape)


def _is_reached(forest: Forest, root: int) -> np.ndarray:
    """For each point of a program that has just been walked, whether the walk entered it."""
    listed = nodes_of(forest, root)
    arities = forest.nodes["arity"][listed]
    sizes = forest.nodes["length"][listed]
    marks = forest.nodes["marks"][listed]
    is_reached = np.ones(len(listed), bool)
    parents = np.arange(len(listed))
    kids = parents + 1
    for slot in range(arities.max()):
        has_slot = arities[parents] > slot
        parents = parents[has_slot]
        kids = kids[has_slot]
        is_reached[kids] = marks[parents] & (1 << slot)
        kids += sizes[kids]  # the next child follows this one's subtree
    return is_reached


def _checked_points(points: Iterable[int] | None, tree: Tree) -> np.ndarray:
    if points is None:
        return np.arange(tree.size)
    checks.kind("points", points, Iterable, "whole numbers, such as range(5)")
    listed = list(islice(points, tree.size + 1))
    if len(listed) > tree.size:
        raise ValueError(f"points lists more than the tree's {tree.size:,} points")
    for point in listed:
        checks.whole("a point", point, 0, tree.size - 1)
    return np.array(listed, int)


def _operative_and_viable(problem: BaseProblem, tree: Tree, wanted: np.ndarray) -> tuple[np.ndarray | None, np.ndarray]:
    """Two flags for each wanted point. Without a null operation, the first cannot be found."""
    # Make the donors of one point, to see how much memory each point needs.
    forest, parent = problem.planted(tree, room=TRIAL_ROOM)
    root = int(parent["donor"][0])
    top = forest.state[0].top
    null = problem.null(forest)
    grafts = len(_donors(problem, forest, root, null))
    donor_nodes = int(forest.state[0].top - top)
    room_per_point = donor_nodes + grafts * tree.depth
    output_bytes = problem.outputs(forest, parent).nbytes
    bytes_per_point = room_per_point * (BYTES_PER_NODE + problem.node_bytes) + grafts * output_bytes
    batch = max(1, BATCH_BYTES // bytes_per_point)

    tested = wanted
    if isinstance(problem, Walker):  # nothing can matter where the walk never goes
        tested = wanted[_is_reached(forest, root)[wanted]]
    changes = np.zeros((tree.size, grafts), bool)
    for start in range(0, len(tested), batch):
        some = tested[start : start + batch]
        changes[some] = _changes_output(problem, tree, some, room_per_point)

    by_probes = changes[wanted, :-1]
    by_null = None if null is None else changes[wanted, -1]
    return by_null, np.asarray(by_probes.any(axis=1))


def viability(
    problem: BaseProblem, tree: Tree, points: Iterable[int] | None = None, cache: bool = True
) -> pd.DataFrame:
    """Find which nodes of a program do something, and which could be made to.

    A node is *operative* if the null operation in its place changes the output, and *viable* if some subtree does.
    Both are judged on the problem's own cases, where an output that is not finite does not count.

    No one can try every subtree. For parity the complement settles it. Elsewhere a few are tried, so a node that is
    called viable surely is, and the count is a lower bound.

    Parameters
    ----------
    problem
        Such as `Sextic`.
    tree
        A program of up to 20,001 nodes.
    points
        The points to test, if not all. The time taken is in proportion to their number.
    cache
        Keep the result for 50 points or more on disk, and reuse it. A problem with your own code is never cached.

    Returns
    -------
    pandas.DataFrame
        A row for each point:

        - ``label`` and ``level``
        - ``size``: the nodes in its subtree
        - ``operative``, which is missing if the problem has no null operation
        - ``viable``

    See Also
    --------
    draw, mutants

    References
    ----------
    Langdon, Soule, Poli and Foster (1999), section 8.2.

    Examples
    --------
    Nothing under a product with zero can matter:

    >>> sextic = gp.Sextic()
    >>> gp.viability(sextic, sextic.parse("mul(0, add(x, 0.5))")).viable.tolist()
    [True, True, False, False, False]
    """
    checks.kind("problem", problem, BaseProblem, "a problem such as gp.Sextic()")
    check_tree("tree", tree, problem.symbols)
    checks.whole("the tree's size", tree.size, 1, MAX_TESTED)
    wanted = _checked_points(points, tree)
    checks.flag("cache", cache)
    test = partial(_operative_and_viable, problem, tree, wanted)
    if cache and len(wanted) >= LEAST_CACHED:
        source.require_no_edits()
        operative, viable = CODE.remembered(test, (BATCH_BYTES, problem, tree, wanted))
    else:
        operative, viable = test()

    labels = tree.labels
    columns = {
        "label": [labels[point] for point in wanted.tolist()],
        "level": tree.levels[wanted],
        "size": tree.sizes[wanted],
        "operative": pd.array([None] * len(wanted), "boolean") if operative is None else operative,
        "viable": viable,
    }
    index = pd.RangeIndex(tree.size, name="point") if points is None else pd.Index(wanted, name="point")
    return pd.DataFrame(columns, index, copy=False)
