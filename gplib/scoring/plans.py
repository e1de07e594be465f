"""Plan the work of scoring a brood of formulas: a list of *tasks*, each of which fills a row from the rows of others.

A subtree is one task, however many programs share it or have an equal one. Tasks are listed depth first, so most
rows are read just after they are written, while they are still in the CPU's cache. A row is lent again as soon as
the last task that reads it has run.
"""

import math
from typing import NamedTuple

import numpy as np

from ..support.jit import i64, inline, kernel
from ..support.memory import OutOfMemory
from ..support.records import Record, record_type
from ..trees.brood import build
from ..trees.forest import Forest, workspace
from ..trees.symbols import CONSTANT
from .elementary import to_bits

RECENT = 2**15  # tasks that are remembered, so that equal ones can be found. Each of them may hold on to a row
PRIME = 1_000_003  # for hashing
NOT_A_ROOT = -1

TASK = record_type(
    [
        ("symbol", "i2"),
        ("arity", "i2"),
        ("left", "u4"),  # the tasks that give its arguments. With one argument these are the same, and with none, 0
        ("right", "u4"),
        ("row", "u4"),
        ("constant", "f8"),
        ("uses_left", "i4"),  # how many tasks that read its row have yet to be lent their own
        ("root_of", "i4"),  # the position in the brood of an unscored program that this is (the last, if several)
        ("varies", "?"),  # whether it depends on an input
        ("is_repeated", "?"),  # on every block of cases. If it only goes into a constant, the first block is enough
        ("total", "f8"),  # for a root: the sum of its losses so far
        ("misses", "i8"),  # and the number of errors above the tolerance
    ]
)

NOTE = record_type(
    [
        ("plan", "i8"),  # the number of the last plan that needed this node
        ("task", "i8"),  # and its task there
    ]
)


class Plan(NamedTuple):
    """The tasks, and the arrays in which they are made."""

    tasks: np.ndarray
    notes: np.ndarray  # a NOTE for each node of the forest
    number: np.ndarray  # holds the count of plans so far, which spares clearing the notes
    recent: np.ndarray  # for each hash, the last task that had it
    stack: np.ndarray  # of nodes while tasks are listed, and then of the rows that have been given back


def new_plan(forest: Forest) -> Plan:
    """Room for any plan of this forest's programs."""
    nodes = len(forest.nodes)
    (stack,) = workspace(forest, np.uint32)
    return Plan(np.empty(nodes, TASK), np.zeros(nodes, NOTE), np.zeros(1, np.int64), np.zeros(RECENT, np.int32), stack)


@inline
def _hash(task: Record) -> int:
    code = to_bits(task.constant) % PRIME
    code = code * PRIME + task.symbol
    code = code % RECENT * PRIME + i64(task.left)
    code = code % RECENT * PRIME + i64(task.right)
    return code % RECENT


@inline
def _are_equal(task: Record, other: Record) -> bool:
    has_same_arguments = task.left == other.left and task.right == other.right
    has_same_constant = to_bits(task.constant) == to_bits(other.constant)  # by their bits, since 0.0 == -0.0
    return has_same_arguments and has_same_constant and task.symbol == other.symbol


@inline
def _draft(plan: Plan, node: Record, task: Record) -> None:
    """Write the task of a node whose children have theirs."""
    task.symbol = node.symbol
    task.arity = node.arity
    task.constant = node.constant if node.symbol == CONSTANT else 0.0
    if node.arity:
        task.left = plan.notes[node.kids[0]].task
        task.right = plan.notes[node.kids[node.arity - 1]].task
        task.varies = plan.tasks[task.left].varies | plan.tasks[task.right].varies
    else:
        task.left = 0
        task.right = 0
        task.varies = node.symbol != CONSTANT
    task.uses_left = 0
    task.root_of = NOT_A_ROOT
    task.is_repeated = False
    task.total = 0.0
    task.misses = 0


@inline
def _find_or_add(plan: Plan, node: Record, planned: int) -> int:
    """A node's task: a recent one that is equal, or else a new one after the `planned` so far."""
    task = plan.tasks[planned]
    _draft(plan, node, task)
    slot = _hash(task)
    last = i64(plan.recent[slot])
    if last < planned and _are_equal(task, plan.tasks[last]):
        return last
    plan.recent[slot] = planned
    if task.arity:
        for argument in (plan.tasks[task.left], plan.tasks[task.right]):
            argument.uses_left += 1
            argument.is_repeated |= task.varies
    return planned


@inline
def _has_task(plan: Plan, at: int) -> bool:
    return plan.notes[at].plan == plan.number[0]


@inline
def _next_to_plan(plan: Plan, forest: Forest, at: int) -> int:
    """A child that has no task yet, or else the node itself. The larger child is first, so that few rows wait."""
    node = forest.nodes[at]
    chosen = at
    largest = 0
    for slot in range(node.arity):
        kid = i64(node.kids[slot])
        if not _has_task(plan, kid) and forest.nodes[kid].length > largest:
            chosen = kid
            largest = forest.nodes[kid].length
    return chosen


@inline
def _add_program(plan: Plan, forest: Forest, root: int, planned: int) -> int:
    """Add the tasks that a program needs to those `planned` so far, and return the new count."""
    height = 0
    at = root
    while not _has_task(plan, root):
        below = _next_to_plan(plan, forest, at)
        if below != at:
            plan.stack[height] = at
            height += 1
            at = below
            continue
        note = plan.notes[at]
        note.task = _find_or_add(plan, forest.nodes[at], planned)
        note.plan = plan.number[0]
        planned = max(planned, note.task + 1)
        if height:
            height -= 1
            at = i64(plan.stack[height])
    return planned


@inline
def _lend_rows(plan: Plan, planned: int, rows: int) -> None:
    free = 0  # the height of the stack of free rows
    unused_row = 0  # the first that has never been lent
    for number in range(planned):
        task = plan.tasks[number]

        # Lend its row before taking back its arguments', so that an output never overwrites an argument.
        if free:
            free -= 1
            task.row = plan.stack[free]
        elif unused_row < rows:
            task.row = unused_row
            unused_row += 1
        else:
            raise OutOfMemory("the programs have outgrown their memory")

        # Take back the rows that will be finished with once this task has run.
        if task.uses_left == 0:  # a root that no other task reads: its errors are added up at once
            plan.stack[free] = task.row
            free += 1
        if task.arity:
            for argument in (plan.tasks[task.left], plan.tasks[task.right]):
                argument.uses_left -= 1
                if argument.uses_left == 0:
                    plan.stack[free] = argument.row
                    free += 1


@kernel
def make_plan(plan: Plan, forest: Forest, brood: np.ndarray, rows: int) -> int:
    """Build the unscored programs, list their tasks, lend each one of so many rows, and return how many there are."""
    plan.number[0] += 1
    planned = 0
    for k in range(len(brood)):
        if math.isnan(brood[k].fitness):
            root = build(forest, brood[k])
            planned = _add_program(plan, forest, root, planned)
            task = plan.tasks[plan.notes[root].task]
            task.root_of = k
            task.is_repeated = True
    _lend_rows(plan, planned, rows)
    return planned
