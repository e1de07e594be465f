"""What all crossovers share, and subtree crossover."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..support import checks
from ..support.jit import i64, inline
from ..support.rng import uniform
from ..trees.brood import Individual, assign, build, graft
from ..trees.forest import NO_TICKET, Forest
from ..trees.paths import keep_path, random_point, resume
from .state import RunState
from .variation import Move


@dataclass(frozen=True)
class BaseCrossover(Move):
    """A move that makes one child of two programs. The child's *parent* is the one that gave its root."""

    rate: float = 0.9
    sortable_share = 0.5  # the parents; their mates must stay in random order

    def parents_for(self, n: int) -> tuple[int, int]:
        return 2 * n, n


@inline
def cross(forest: Forest, child: Individual, mate: Individual, point: int, donor: int) -> bool:
    """Graft a subtree of the mate, and note whose it was. Return whether it fits the limits."""
    fits = graft(forest, child, point, donor)
    if fits:
        child.mate = mate.parent
    return fits


class SubtreeSettings(NamedTuple):
    function_points: float
    keeps_both: bool


@inline
def _swap_subtrees(
    forest: Forest, rng: np.ndarray, settings: SubtreeSettings, child: Individual, mate: Individual
) -> bool:
    wants_functions = uniform(rng) < settings.function_points
    mates_point, mates_subtree = random_point(forest, rng, build(forest, mate), wants_functions)
    mates_ticket = keep_path(forest) if settings.keeps_both else NO_TICKET
    point, subtree = random_point(forest, rng, build(forest, child), wants_functions)
    fits = cross(forest, child, mate, point, mates_subtree)
    if settings.keeps_both or not fits:
        # The mate is a copy too, so it can become the other child.
        resume(forest, i64(mate.donor), mates_point, mates_ticket)
        sibling_fits = cross(forest, mate, child, mates_point, subtree)
        if sibling_fits and not settings.keeps_both:
            assign(child, mate)
    return True  # it never tries again: a child that does not fit stays a copy


@dataclass(frozen=True)
class SubtreeCrossover(BaseCrossover):
    """Replace a random subtree of the parent with a random subtree of its mate. The defaults are Table 8.1's.

    Parameters
    ----------
    rate
        The share of children that are crossed. The others are copies.
    function_points
        The chance that both points are functions. Otherwise both are uniform over all nodes.
    children
        With 1, a child that breaks a limit gives way to the other possible child, or else to its parent.
        With 2, both children are kept, and one that breaks a limit gives way to its parent.

    See Also
    --------
    SizeFairCrossover, self_crossovers, removal_bias

    References
    ----------
    Koza (1992).

    Examples
    --------
    Two children hold just what their two parents held:

    >>> both = gp.SubtreeCrossover(rate=1, children=2)
    >>> search = gp.Evolution(100, 1, variation=both, initial=gp.UniformTrees(21))
    >>> gp.run(gp.Parity(3), search).history.mean_size.tolist()
    [21.0, 21.0]
    """

    function_points: float = 0.9
    children: int = 1
    attempt = staticmethod(_swap_subtrees)

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.number("function_points", self.function_points, 0, 1)
        checks.whole("children", self.children, 1, 2)

    def settings(self, run: RunState) -> SubtreeSettings:
        return SubtreeSettings(float(self.function_points), keeps_both=bool(self.children == 2))

    def parents_for(self, n: int) -> tuple[int, int]:
        pairs = math.ceil(n / int(self.children))
        return 2 * pairs, pairs
