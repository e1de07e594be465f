"""Individuals, and the graft that makes one from another. A *brood* is an array of individuals.

An individual is stored as a graft: a host program, a point in it, and the donor subtree that goes there.
Its size and depth follow from those, and often its fitness too, so it is only *built* when it is needed whole.
A graft at point 0 replaces the whole host, so a built individual is one whose point is 0.
"""

import math

import numpy as np
from numba import literal_unroll
from numpy.typing import ArrayLike

from ..support.jit import as_index, i64, inline, kernel
from ..support.memory import ProgramTooLarge
from ..support.native import copy_record, prefetch
from ..support.records import Record, record_type
from .forest import MAX_SIZE, NO_TICKET, TOO_MANY_NODES, Forest, drop_paths, settle, sprout
from .idle import NONE_IDLE, is_idle
from .paths import Place, keep_path, locate, recall

NO_PARENT = -1
LOOK_AHEAD = 8  # loops fetch what they will need so many turns later

Individual = Record
INDIVIDUAL = record_type(
    [
        ("host", "u4"),  # the root of the program that is grafted
        ("donor", "u4"),  # the root of the subtree that goes in; once built, the root of the whole program
        ("point", "i4"),  # where in the host it goes
        ("length", "i4"),  # the program's size, in nodes
        ("depth", "i4"),
        ("parent", "i4"),  # the row, in the generation before, that gave the root
        ("mate", "i4"),  # the row that gave a donor in crossover
        ("removed", "i4"),  # nodes cut out since it was a copy of its parent
        ("inserted", "i4"),  # and nodes put in
        ("varied", "?"),  # whether an operator was applied
        ("solved", "?"),
        ("ticket", "i8"),  # for the path to its point; see `paths.py`
        ("fitness", "f8"),  # NaN until scored
        ("host_fitness", "f8"),  # NaN if unknown
        ("idle_bits", "u8"),  # of its walk, or until it is scored, of its host's; see `idle.py`
        ("cost", "f8"),  # what selection sees: lower is better, and penalties count
    ]
)
_FIELDS = INDIVIDUAL.names or ()


def new_brood(forest: Forest, roots: ArrayLike) -> np.ndarray:
    """Built, unscored individuals with these roots and no parents."""
    roots = np.asarray(roots)
    brood = np.zeros(len(roots), INDIVIDUAL)
    brood["host"] = roots
    brood["donor"] = roots
    brood["length"] = forest.nodes["length"][roots]
    brood["depth"] = forest.nodes["depth"][roots]
    brood["parent"] = NO_PARENT
    brood["mate"] = NO_PARENT
    brood["fitness"] = np.nan
    brood["host_fitness"] = np.nan
    return brood


@inline
def assign(child: Individual, other: Individual) -> None:
    """Make an individual a copy of another."""
    for name in literal_unroll(_FIELDS):
        child[name] = other[name]


@inline
def place_of(forest: Forest, child: Individual) -> Place:
    """Where in its host an individual's donor goes."""
    return recall(forest, i64(child.host), i64(child.point), child.ticket)


@inline
def _copied_path(forest: Forest, place: Place, donor: int) -> int:
    """Copy the nodes from a place up to the root, with the donor in that place. Return the new root."""
    nodes = forest.nodes
    subtree = as_index(donor)
    old = nodes[as_index(place.node)]
    more_nodes = nodes[subtree].length - old.length
    more_functions = nodes[subtree].functions - old.functions
    depth = nodes[subtree].depth
    for level in range(len(place.path) - 1, -1, -1):
        step = place.path[as_index(level)]
        is_shallower = depth < old.depth
        old = nodes[step.node]
        new = sprout(forest, i64(step.node))
        nodes[new].kids[step.slot] = subtree
        if is_shallower:  # only then must we look at the other children, which are seldom in the CPU's cache
            settle(forest, new)
            depth = nodes[new].depth
        else:
            depth = max(old.depth, depth + 1)
            nodes[new].length = old.length + more_nodes
            nodes[new].functions = old.functions + more_functions
            nodes[new].depth = depth
        subtree = new
    if nodes[subtree].length > MAX_SIZE:
        raise ProgramTooLarge(TOO_MANY_NODES)
    return subtree


@inline
def grafted(forest: Forest, host: int, point: int, donor: int) -> int:
    """The root of a new program that has the donor at a point of the host. All but one path is shared."""
    return _copied_path(forest, locate(forest, i64(host), i64(point)), i64(donor))


@inline
def _is_unscored_and_idle(forest: Forest, child: Individual, place: Place) -> bool:
    return child.idle_bits != NONE_IDLE and math.isnan(child.fitness) and is_idle(forest, child.idle_bits, place)


@kernel
def _make_whole(forest: Forest, child: Individual) -> None:
    state = forest.state[0]
    was_scored_last = child.ticket == state.rows_ready and child.donor == state.rows_donor
    has_rows = was_scored_last and state.scored == state.top
    place = place_of(forest, child)
    if not _is_unscored_and_idle(forest, child, place):  # otherwise a further graft, if idle too, needs no walk
        child.host_fitness = np.nan
    root = _copied_path(forest, place, i64(child.donor))
    if has_rows:  # see `scoring/rows.py`
        state.scored = state.top
    state.rows_ready = NO_TICKET
    child.host = root
    child.point = 0
    child.donor = root
    child.ticket = NO_TICKET


@inline
def build(forest: Forest, child: Individual) -> int:
    """Make an individual whole, if it is not, and return its root."""
    if child.point:
        _make_whole(forest, child)
    return i64(child.donor)


@kernel
def _build_all(forest: Forest, brood: np.ndarray) -> None:
    for k in range(len(brood)):
        build(forest, brood[k])


def roots_of(forest: Forest, brood: np.ndarray) -> np.ndarray:
    """Build every individual, and return their roots."""
    _build_all(forest, brood)
    return brood["donor"].astype(np.int64)


@inline
def depth_after(forest: Forest, root: int, place: Place, donor: int) -> int:
    """The depth that a program would have with a donor at a place."""
    nodes = forest.nodes
    old_depth = nodes[root].depth
    depth = len(place.path) + nodes[donor].depth
    if depth >= old_depth:
        return depth
    if len(place.path) + nodes[place.node].depth < old_depth:
        return old_depth  # the deepest leaf is elsewhere
    for level in range(len(place.path)):  # the deepest leaf may be gone, so look at the branches beside the path
        step = place.path[level]
        node = nodes[step.node]
        for slot in range(node.arity):
            if slot != step.slot:
                depth = max(depth, level + 1 + nodes[node.kids[slot]].depth)
    return depth


@kernel
def graft(forest: Forest, child: Individual, point: int, donor: int) -> bool:
    """Put a donor at a point of an individual. If that would break a limit, return False and change nothing."""
    nodes = forest.nodes
    limits = forest.state[0]
    root = build(forest, child)
    place = locate(forest, root, point)
    removed = nodes[place.node].length
    inserted = nodes[donor].length
    length = child.length - removed + inserted
    if length > limits.max_size or len(place.path) + nodes[donor].depth > limits.max_depth:
        return False
    knows_host_fitness = child.host == root and math.isnan(child.fitness)  # see `_make_whole`
    if not knows_host_fitness:
        child.host_fitness = child.fitness
    child.host = root
    child.point = point
    child.donor = donor
    child.ticket = keep_path(forest)
    child.length = length
    child.depth = depth_after(forest, root, place, donor)
    child.removed += removed
    child.inserted += inserted
    child.varied = True
    child.fitness = np.nan
    return True


@inline
def replace_whole(forest: Forest, child: Individual, root: int) -> bool:
    """Graft a program at the root, so that it becomes the individual."""
    return graft(forest, child, i64(0), root)


@inline
def discount_kept(child: Individual, kept: int) -> None:
    """A graft counts the old subtree as removed and the new one as inserted. Take off the nodes that are in both."""
    child.removed -= kept
    child.inserted -= kept


@kernel
def graft_all(forest: Forest, brood: np.ndarray, points: np.ndarray, donors: np.ndarray) -> None:
    """Graft each individual at its point with its donor."""
    for k in range(len(brood)):
        graft(forest, brood[k], i64(points[k]), i64(donors[k]))


@inline
def mark_as_copy(child: Individual, parent: int) -> None:
    """Record an individual as an unvaried copy of a row of the generation before."""
    child.parent = parent
    child.mate = NO_PARENT
    child.removed = 0
    child.inserted = 0
    child.varied = False


@kernel
def copy_parents(forest: Forest, population: np.ndarray, rows: np.ndarray, brood: np.ndarray) -> None:
    """Build the chosen rows, and fill the brood with copies of them."""
    for k in range(len(rows)):
        later = rows[min(k + LOOK_AHEAD, len(rows) - 1)]
        prefetch(population, later * population.itemsize)
        prefetch(population, (later + 1) * population.itemsize - 1)  # its end is on the next line of the cache
        build(forest, population[rows[k]])
        copy_record(brood, k, population, as_index(rows[k]))
        mark_as_copy(brood[k], rows[k])
    drop_paths(forest)  # they have served, and the next ones can use the same memory
