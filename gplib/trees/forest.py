"""The forest: one pool of nodes, in which all programs of a run share their subtrees.

A node is known by its index in the pool, and a program or a subtree by the index of its root. A finished node
never changes, and new ones are only appended, so children always precede their parents.

The first nodes are permanent: one for each symbol and constant, at the index of its code. A permanent leaf
serves every program. A permanent function node has no children, and is the pattern that new ones are copied from.
"""

from typing import NamedTuple

import numpy as np

from ..support.jit import as_index, i64, inline
from ..support.memory import OutOfMemory, ProgramTooLarge, reserved
from ..support.native import copy_record, prefetch
from ..support.records import Record, record_type
from ..support.rng import below
from .symbols import CONSTANT, MAX_ARITY, Symbols

MAX_SIZE = 100_000_000  # nodes in one program
TOO_MANY_NODES = f"a program has passed {MAX_SIZE:,} nodes"
MAX_CAPACITY = 2**31 - 1  # nodes in one forest
NO_LIMIT = 2**62
NO_NODE = -1
NO_TICKET = 0  # in place of a kept path

NODE_BYTES = 52  # what a node is taken to cost, with its share of the path and the workspace
WORKSPACE_BYTES = 16  # for each node

# Each field has its type and its offset. They fill 32 bytes, so that two nodes fit a line of the CPU's cache.
NODE = record_type(
    {
        "length": ("i4", 0),  # the size of the subtree that starts here
        "functions": ("i4", 4),  # how many of its nodes are not leaves
        "depth": ("i4", 8),  # its number of levels
        "kids": (("u4", MAX_ARITY), 12),  # the children, by slot
        "constant": ("f8", 16),  # a leaf has no children, so its number can lie where they would
        "symbol": ("i2", 28),
        "arity": ("i1", 30),
        "marks": ("u1", 31),  # notes left by problems, a bit each
    }
)
NODE_STRIDE = NODE.itemsize
ENTERED_MARKS = 0b1111  # a bit for each slot: whether a walk has ever entered that child
TIDY_MARK = 0b10000  # the maze's editor would leave this subtree as it is

STEP = record_type([("node", "u4"), ("slot", "u4")])  # from a node down to one of its children

STATE = record_type(
    [
        ("top", "i8"),  # the number of nodes in use, and so the index of the next new one
        ("peak", "i8"),  # the highest `top` that was rewound
        ("permanent", "i8"),
        ("scored", "i8"),  # a scorer that keeps something for each node has seen this many
        ("survivors", "i8"),  # the nodes that the last compaction kept
        ("slack", "i8"),  # so few new nodes are not worth compacting
        ("rewinds", "i8"),  # until this count moves, an index stands for the same node
        ("max_size", "i8"),
        ("max_depth", "i8"),
        # The last search, which `paths.py` remembers, and the paths that it keeps.
        ("path_root", "i8"),
        ("path_point", "i8"),
        ("path_start", "i8"),  # where in `Forest.path` it lies
        ("steps_kept", "i8"),
        ("steps_dropped", "i8"),  # in the whole run
        ("rows_ready", "i8"),  # the ticket of a graft whose rows already lie where its new nodes will need them
        ("rows_donor", "i8"),  # and its donor, since grafts at one place may share a ticket
    ]
)


class Forest(NamedTuple):
    """The arrays that kernels work on."""

    nodes: np.ndarray
    state: np.ndarray  # holds one STATE, since a kernel can change a number only inside an array
    menus: np.ndarray  # see `Symbols.menus`
    path: np.ndarray  # written by `paths.py` alone
    spare: np.ndarray  # lent out by `workspace` alone


def new_forest(symbols: Symbols, room: int, max_size: int | None = None, max_depth: int | None = None) -> Forest:
    """A forest with room for this many more nodes. Memory is taken only as they are used."""
    named = len(symbols.names)
    constants = symbols.constants or ()
    permanent = named + len(constants)
    capacity = min(permanent + room, MAX_CAPACITY)

    nodes = reserved(capacity, NODE)
    nodes[:permanent].view(np.uint8).fill(0)
    nodes["length"][:permanent] = 1
    nodes["depth"][:permanent] = 1
    nodes["symbol"][:named] = np.arange(named)
    nodes["arity"][:named] = symbols.arities
    nodes["symbol"][named:permanent] = CONSTANT
    nodes["constant"][named:permanent] = constants

    state = np.zeros(1, STATE)
    state["top"] = permanent
    state["permanent"] = permanent
    state["survivors"] = permanent
    state["max_size"] = max_size or NO_LIMIT
    state["max_depth"] = max_depth or NO_LIMIT
    state["path_root"] = NO_NODE

    path = reserved(capacity, STEP)
    spare = reserved(WORKSPACE_BYTES * capacity, np.uint8)
    return Forest(nodes, state, symbols.menus, path, spare)


def workspace(forest: Forest, *kinds: np.dtype | type) -> list[np.ndarray]:
    """An array of each kind, for the stacks and lists of a kernel, which cannot make its own.

    The arrays are equally long. That is at least as long as the forest, if one item of each fits in 16 bytes.
    Every caller is lent the same memory, so a kernel must expect nothing to be left there from its last call.
    """
    sizes = [np.dtype(kind).itemsize for kind in kinds]
    length = len(forest.spare) // sum(sizes)
    arrays = []
    start = 0
    for kind, size in zip(kinds, sizes):
        end = start + length * size
        arrays.append(forest.spare[start:end].view(kind))
        start = end
    return arrays


@inline
def menu_size(forest: Forest, menu: int) -> int:
    """The number of entries on a menu: that of one arity, or that of all FUNCTIONS."""
    return i64(forest.menus[menu, 0])


@inline
def menu_entry(forest: Forest, menu: int, index: int) -> int:
    """The permanent node of one of a menu's symbols."""
    return i64(forest.menus[menu, 1 + index])


@inline
def draw_symbol(forest: Forest, rng: np.ndarray, menu: int) -> int:
    """The permanent node of a random symbol on a menu."""
    return menu_entry(forest, menu, below(rng, menu_size(forest, menu)))


@inline
def fetch_node(forest: Forest, at: int) -> None:
    """Have a node brought into the CPU's cache, while other work goes on."""
    prefetch(forest.nodes, at * NODE_STRIDE)


@inline
def sprout(forest: Forest, like: int) -> int:
    """Append a copy of a node, and return it. Give it its children, and then `settle` it."""
    new = as_index(forest.state[0].top)
    if new == len(forest.nodes):
        raise OutOfMemory("the programs have outgrown their memory")
    marks = forest.nodes[like].marks & ENTERED_MARKS  # the others speak of the whole subtree, which is about to change
    copy_record(forest.nodes, new, forest.nodes, like)
    forest.nodes[new].marks = marks
    forest.state[0].top = new + 1
    return new


@inline
def settle(forest: Forest, new: int) -> None:
    """Work out a new function node's size and depth from its children."""
    node = forest.nodes[new]
    length = 1
    functions = 1
    deepest = 0
    for slot in range(MAX_ARITY):  # with a fixed bound, the compiler writes the loop out
        if slot == node.arity:
            break
        kid = forest.nodes[node.kids[slot]]
        length += kid.length
        functions += kid.functions
        deepest = max(deepest, kid.depth)
    if length > MAX_SIZE:
        raise ProgramTooLarge(TOO_MANY_NODES)
    node.length = length
    node.functions = functions
    node.depth = deepest + 1


@inline
def drop_paths(forest: Forest) -> None:
    """Forget the paths that `paths.py` has kept, so that their tickets are void."""
    state = forest.state[0]
    state.steps_dropped += state.steps_kept
    state.steps_kept = 0
    state.path_root = NO_NODE


@inline
def rewind(forest: Forest, top: int) -> None:
    """Forget the nodes from `top` on."""
    state = forest.state[0]
    state.peak = max(state.peak, state.top)
    state.top = top
    state.rewinds += 1
    state.scored = min(state.scored, top)
    state.rows_ready = NO_TICKET
    drop_paths(forest)


@inline
def mark_entered(node: Record, slot: int) -> None:
    """Note that a walk has entered a node's child."""
    node.marks |= 1 << slot


@inline
def unmark_entered(node: Record) -> None:
    """Forget which children of a node were entered."""
    node.marks ^= node.marks & ENTERED_MARKS


@inline
def was_entered(node: Record, slot: int) -> bool:
    """Whether any walk has entered this child of the node, or of a node that it was copied from."""
    return (node.marks & (1 << slot)) != 0
