"""Mutations that change symbols, and leave the shape alone."""

import math
from dataclasses import dataclass

import numpy as np

from ..support import checks
from ..support.jit import i64, inline, kernel
from ..support.rng import below, uniform
from ..trees.brood import Individual, build, discount_kept, graft
from ..trees.forest import Forest, draw_symbol, menu_entry, menu_size, sprout
from ..trees.paths import locate
from ..trees.symbols import CONSTANT
from .state import RunState
from .variation import Move


@inline
def _is_same_symbol(forest: Forest, drawn: int, at: int) -> bool:
    """All constants share one code, so they are told apart by their nodes."""
    symbol = forest.nodes[at].symbol
    return drawn == at or (symbol != CONSTANT and forest.nodes[drawn].symbol == symbol)


@kernel
def _relabel(forest: Forest, rng: np.ndarray, child: Individual, point: int) -> bool:
    """Give a node another symbol of its arity. Return False if there is no other."""
    at = locate(forest, build(forest, child), point).node
    node = forest.nodes[at]
    arity = i64(node.arity)
    first = menu_entry(forest, arity, 0)
    last = menu_entry(forest, arity, menu_size(forest, arity) - 1)
    if first == node.symbol and last == node.symbol:  # a menu is in order, so it holds nothing else
        return False

    drawn = draw_symbol(forest, rng, arity)
    while _is_same_symbol(forest, drawn, at):
        drawn = draw_symbol(forest, rng, arity)
    donor = drawn
    if arity:  # a function keeps its children
        donor = sprout(forest, at)
        forest.nodes[donor].symbol = drawn

    graft(forest, child, point, donor)
    discount_kept(child, node.length - 1)
    return True


@inline
def _one_node(forest: Forest, rng: np.ndarray, settings: int, child: Individual, mate: Individual) -> bool:
    return _relabel(forest, rng, child, below(rng, i64(child.length)))


@inline
def _relabel_each(forest: Forest, rng: np.ndarray, child: Individual, chance: float) -> None:
    """Relabel each node with this chance. In place of a coin for each, draw the gap to the next one that is hit."""
    point = -1.0  # a float, since a gap can be huge
    while chance > 0:
        draw = uniform(rng)
        nodes_left = child.length - 1 - point
        if draw > chance * nodes_left:
            return  # the gap would surely pass the end, so spare the logarithms
        gap = np.floor(math.log1p(-draw) / math.log1p(-chance)) if chance < 1 else 0.0
        point += 1 + gap
        if point >= child.length:
            return
        _relabel(forest, rng, child, int(point))


@inline
def _at_constant_rate(forest: Forest, rng: np.ndarray, per_node: float, child: Individual, mate: Individual) -> bool:
    _relabel_each(forest, rng, child, per_node)
    return True


@inline
def _in_constant_number(forest: Forest, rng: np.ndarray, nodes: float, child: Individual, mate: Individual) -> bool:
    _relabel_each(forest, rng, child, nodes / child.length)
    return True


@dataclass(frozen=True)
class PointMutation(Move):
    """Give one random node a different symbol of the same arity.

    Parameters
    ----------
    rate
        The share of children that are mutated.

    See Also
    --------
    ConstantRateMutation, ConstantNumberMutation, mutants

    References
    ----------
    As in Langdon, Soule, Poli and Foster (1999), section 8.5.4.

    Examples
    --------
    >>> parity = gp.Parity(2)
    >>> solution = parity.parse("xor(d0, nand(d1, d1))")
    >>> set(gp.mutants(parity, solution, gp.PointMutation(), n=100).outcome)
    {'worse'}
    """

    attempt = staticmethod(_one_node)


@dataclass(frozen=True, kw_only=True)
class ConstantRateMutation(Move):
    """Give each node a different symbol of its arity with a fixed chance, so that a larger program changes more.

    Parameters
    ----------
    rate
        The share of children that are exposed to that chance.
    per_node
        The chance for each node.

    See Also
    --------
    ConstantNumberMutation, PointMutation

    References
    ----------
    Langdon, Soule, Poli and Foster (1999), section 8.6.1.

    Examples
    --------
    >>> tree = gp.Sextic().parse("mul(x, sub(x, 0.5))")
    >>> set(gp.mutants(gp.Sextic(), tree, gp.ConstantRateMutation(per_node=1), n=10).removed)
    {5}
    """

    per_node: float = 0.02
    attempt = staticmethod(_at_constant_rate)

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.number("per_node", self.per_node, 0, 1)

    def settings(self, run: RunState) -> float:
        return float(self.per_node)


@dataclass(frozen=True)
class ConstantNumberMutation(Move):
    """Change the symbols of a few nodes, as many in a large program as in a small one.

    Parameters
    ----------
    rate
        The share of children that are chosen.
    nodes
        How many nodes of a chosen child change, on average.

    See Also
    --------
    ConstantRateMutation, PointMutation

    References
    ----------
    Langdon, Soule, Poli and Foster (1999), section 8.6.1.

    Examples
    --------
    >>> tree = gp.Sextic().parse("add(1, " * 50 + "x" + ")" * 50)
    >>> round(gp.mutants(gp.Sextic(), tree, gp.ConstantNumberMutation(nodes=4), n=1000).removed.mean())
    4
    """

    rate: float = 0.3
    nodes: float = 4
    attempt = staticmethod(_in_constant_number)

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.number("nodes", self.nodes, 0)

    def settings(self, run: RunState) -> float:
        return float(self.nodes)
