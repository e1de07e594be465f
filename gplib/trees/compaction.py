"""Free the nodes that no living program uses: mark those in use, then slide them together.

One array, `new_index`, serves both steps. A node in use first gets its own index there, and any other gets 0.
Sliding then replaces each entry with the place that its node has moved to.
"""

import numpy as np

from ..support.jit import as_index, inline, kernel
from ..support.native import copy_record
from .forest import Forest, rewind, workspace

UNUSED = 0  # node 0 is permanent, so it is kept whatever its entry
LEAST_STRIDE = 20  # a nearly full forest still waits until this part of it is new


def compaction_workspace(forest: Forest) -> np.ndarray:
    """The array that `compact` works in."""
    return workspace(forest, np.int32)[0]


@inline
def is_crowded(forest: Forest) -> bool:
    """Whether the forest has doubled, or used half of what was free, since it was last compacted."""
    state = forest.state[0]
    capacity = len(forest.nodes)
    doubled = max(state.survivors, state.slack)
    half_of_free = max((capacity - state.survivors) // 2, capacity // LEAST_STRIDE)
    return state.top - state.survivors > min(doubled, half_of_free)


@inline
def _mark_roots(new_index: np.ndarray, brood: np.ndarray) -> None:
    for k in range(len(brood)):
        new_index[brood[k].host] = brood[k].host
        new_index[brood[k].donor] = brood[k].donor


@inline
def _mark_descendants(forest: Forest, new_index: np.ndarray) -> None:
    """Parents follow their children, so one pass from the end reaches every descendant."""
    nodes = forest.nodes
    state = forest.state[0]
    permanent = state.permanent
    at = state.top
    while at > permanent:  # here and below, Numba makes a slower loop of a range
        at -= 1
        if new_index[as_index(at)] != UNUSED:
            node = nodes[as_index(at)]
            for slot in range(node.arity):
                new_index[node.kids[slot]] = node.kids[slot]


@inline
def _slide(forest: Forest, new_index: np.ndarray) -> int:
    """Move the marked nodes together, and return their number."""
    nodes = forest.nodes
    state = forest.state[0]
    kept = as_index(state.permanent)
    top = state.top
    at = kept
    while at < top:
        if new_index[as_index(at)] != UNUSED:
            copy_record(nodes, as_index(kept), nodes, as_index(at))
            new_index[as_index(at)] = kept
            node = nodes[as_index(kept)]
            for slot in range(node.arity):
                node.kids[slot] = new_index[node.kids[slot]]
            kept += 1
        at += 1
    return kept


@inline
def _follow_moves(new_index: np.ndarray, brood: np.ndarray) -> None:
    for k in range(len(brood)):
        brood[k].host = new_index[brood[k].host]
        brood[k].donor = new_index[brood[k].donor]


@kernel
def compact(forest: Forest, new_index: np.ndarray, population: np.ndarray, elite: np.ndarray) -> None:
    """If the forest is crowded, drop the nodes that neither brood uses."""
    if not is_crowded(forest):
        return
    state = forest.state[0]
    for at in range(state.top):
        new_index[at] = UNUSED
    for at in range(state.permanent):
        new_index[at] = at
    _mark_roots(new_index, population)
    _mark_roots(new_index, elite)
    _mark_descendants(forest, new_index)
    kept = _slide(forest, new_index)
    _follow_moves(new_index, population)
    _follow_moves(new_index, elite)
    rewind(forest, state.permanent)  # whatever was known about a node by its index is now wrong
    state.top = kept
    state.survivors = kept
