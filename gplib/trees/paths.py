"""Find a node of a program, and the path that leads to it.

A *point* is a node's position in prefix order, with the root at 0. Each node knows the size of its subtree,
so a search steps over whole subtrees, and costs only as much as the node is deep.

A graft needs its path three times: to be made, to be scored and to be built. So the path is *kept*, and the graft
gets a *ticket* for it. In `Forest.path`, paths lie end to end, each after a heading that has its last node and its
number of steps. A ticket is a path's place there, counted as if none had ever been dropped.
"""

from typing import NamedTuple

import numpy as np

from ..support.jit import as_index, i64, inline, kernel
from ..support.rng import below
from .forest import Forest, drop_paths, fetch_node


class Place(NamedTuple):
    """Where a search ended. Its `path` holds only until the next search."""

    node: int
    path: np.ndarray  # a STEP for each of the node's ancestors, from the root down


@inline
def _search(forest: Forest, root: int, remaining: int, counts_functions: bool) -> None:
    """Pass over so many nodes in prefix order, or so many function nodes, and remember the way."""
    nodes = forest.nodes
    state = forest.state[0]
    at = as_index(root)
    if state.steps_kept + nodes[at].depth > len(forest.path) // 2:  # only a lone path may use the other half
        drop_paths(forest)
    heading = as_index(state.steps_kept)
    start = heading + 1
    point = 0
    steps = 0
    while remaining:
        node = nodes[at]
        fetch_node(forest, i64(node.kids[1]))  # so that it arrives together with the first child
        remaining -= 1
        point += 1
        slot = 0
        while True:  # step over the children that end before the goal
            kid = i64(node.kids[slot])
            passed = nodes[kid].functions if counts_functions else nodes[kid].length
            if remaining < passed:
                break
            remaining -= passed
            point += nodes[kid].length
            slot += 1
        forest.path[start + steps].node = at
        forest.path[start + steps].slot = slot
        steps += 1
        at = kid
    forest.path[heading].node = at
    forest.path[heading].slot = steps
    state.path_root = root
    state.path_point = point
    state.path_start = start


@inline
def _place_at(forest: Forest, start: int) -> Place:
    heading = forest.path[as_index(start - 1)]
    first = as_index(start)
    return Place(i64(heading.node), forest.path[first : first + i64(heading.slot)])


@inline
def locate(forest: Forest, root: int, point: int) -> Place:
    """The place at a point of a program. Asking for the same one twice in a row costs nothing."""
    state = forest.state[0]
    if state.path_root != root or state.path_point != point:
        _search(forest, i64(root), i64(point), False)
    return _place_at(forest, state.path_start)


@inline
def keep_path(forest: Forest) -> int:
    """Keep the path of the last search, and return its ticket."""
    state = forest.state[0]
    end = state.path_start + len(_place_at(forest, state.path_start).path)
    state.steps_kept = max(state.steps_kept, end)
    return state.steps_dropped + state.path_start


@inline
def _start_of(forest: Forest, ticket: int) -> int:
    """Where a ticket's path starts now. That is positive only if the path is still kept."""
    return ticket - forest.state[0].steps_dropped


@inline
def recall(forest: Forest, root: int, point: int, ticket: int) -> Place:
    """As `locate`, but with no search if the ticket's path is still kept."""
    start = _start_of(forest, ticket)
    if start > 0:
        return _place_at(forest, start)
    return locate(forest, root, point)


@inline
def resume(forest: Forest, root: int, point: int, ticket: int) -> None:
    """If a ticket's path is still kept, let it count as the last search, so that `locate` need not repeat it."""
    state = forest.state[0]
    start = _start_of(forest, ticket)
    if start > 0:
        state.path_root = root
        state.path_point = point
        state.path_start = start


@kernel
def random_point(forest: Forest, rng: np.ndarray, root: int, wants_function: bool) -> tuple[int, int]:
    """A random point and its node: among the functions if asked and there is one, or else among all nodes."""
    program = forest.nodes[root]
    if wants_function and program.arity:
        _search(forest, root, below(rng, i64(program.functions)), True)
    else:
        _search(forest, root, below(rng, i64(program.length)), False)
    state = forest.state[0]
    return state.path_point, _place_at(forest, state.path_start).node
