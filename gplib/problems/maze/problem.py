"""The maze as a problem, and its rooms."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...scoring.poses import HEADINGS, pose_at, poses_after
from ...scoring.walks import Walker
from ...support import grids
from ...support.frozen import set_fields
from ...support.jit import i64, kernel
from ...support.memory import OutOfMemory
from ...trees.brood import roots_of
from ...trees.forest import Forest, rewind, was_entered, workspace
from ...trees.planting import assemble, harvest, list_nodes
from ...trees.tree import Tree
from . import robot
from .editor import edit_all
from .language import FORWARD, NO_OP, NO_WALL, SYMBOLS, WALL

_FOLDER = Path(__file__).parent.parent / "data" / "rooms"
_NAMES = ("barriers", "blocks", "corridors")
ROOMS = frozendict({name: (_FOLDER / f"{name}.txt").read_text("utf-8") for name in _NAMES})

STARTS = (">", "v", "<", "^")  # by heading


def _read_room(text: str) -> np.ndarray:
    rows = grids.drawn_rows("room", grids.numbered_lines(text))
    grid = grids.as_grid("room", rows, "#. " + "".join(STARTS))
    is_gap = grid.cells != "#"
    is_gap[1:-1, 1:-1] = False
    if is_gap.any():
        raise ValueError(f"the room has a gap in its outer wall at {grid.places(is_gap)[0]}")
    is_start = np.isin(grid.cells, STARTS)
    if not is_start.any():
        between = f"between lines {grid.lines[0]} and {grid.lines[-1]}"
        raise ValueError(f"the room has no start: put a '>' on the floor, {between}")
    grid.refuse_two_starts("room", is_start)
    return grid.cells


@kernel
def _count_executed(room: robot.Room, forest: Forest, draft: np.ndarray, root: int) -> int:
    """Walk a copy of the program that shares no function node, so that all its marks are its own, and count them."""
    nodes = forest.nodes
    top = forest.state[0].top
    size = nodes[root].length
    if size > len(draft):
        raise OutOfMemory("a program is too large for the memory")
    list_nodes(forest, root, draft)
    for point in range(size):
        draft[point] = nodes[draft[point]].symbol
    robot.walk(room, forest, assemble(forest, draft[:size]))
    executed = 1  # the root
    for at in range(top, forest.state[0].top):
        executed += i64(was_entered(nodes[at], 0)) + i64(was_entered(nodes[at], 1))
    rewind(forest, top)
    return executed


@kernel
def _count_all(room: robot.Room, forest: Forest, draft: np.ndarray, roots: np.ndarray, counts: np.ndarray) -> None:
    for k in range(len(roots)):
        counts[k] = _count_executed(room, forest, draft, roots[k])


@dataclass(frozen=True, init=False)
class Maze(Walker):
    """Guide a robot across a room. Fitness is the column in which it ends, where the left wall is column 0.

    A program runs once, for at most 3,000 statements. Its actions are ``forward``, ``back``, ``left``, ``right`` and
    ``no_op``. ``progn``, ``if`` and ``while`` take two statements each, and the last two first name their test:
    ``wall_ahead`` or ``no_wall_ahead``. Ending in the last column of the floor solves the problem.

    Parameters
    ----------
    room
        Text, or the ``Path`` of a file: rows of ``#`` (wall) and ``.`` or space (floor), closed by walls, with one
        start: ``>``, ``v``, ``<`` or ``^``. The dict ``gp.ROOMS`` holds the book's three, which are reconstructions:
        "barriers" (the default), "blocks" and "corridors".

    See Also
    --------
    soule, Editing, CodeCounts, draw_path

    References
    ----------
    Soule, Foster and Dickinson (1996), section 2.

    Examples
    --------
    >>> maze = gp.Maze(gp.ROOMS["barriers"])
    >>> maze.fitness(maze.parse("progn(left, while(no_wall_ahead, forward, right))"))
    2.0
    """

    room: str = field(repr=False)

    symbols = SYMBOLS
    walk = staticmethod(robot.walk)

    def __init__(self, room: str | os.PathLike[str] = ROOMS["barriers"]) -> None:
        text = grids.text_of("room", room)
        set_fields(self, room=text, grid=_read_room(text))

    def edited(self, tree: Tree) -> Tree:
        """Remove the code that does nothing, or that could never run in any room.

        Parameters
        ----------
        tree
            A program of the maze.

        Returns
        -------
        Tree
            Its functional code, by the rules of the 1996 paper. If the program halts, this one does the same.

        Examples
        --------
        >>> maze = gp.Maze()
        >>> maze.edited(maze.parse("progn(progn(left, right), back)"))
        <Tree back>
        """
        forest, brood = self.planted(tree, copies=2)
        edit_all(forest, brood)
        return harvest(forest, self.symbols, brood["donor"][0])

    def executed(self, tree: Tree) -> int:
        """Count the code that runs in this room.

        Parameters
        ----------
        tree
            A program of the maze.

        Returns
        -------
        int
            How many of its nodes are entered at least once.

        Examples
        --------
        >>> maze = gp.Maze()
        >>> maze.executed(maze.parse("if(wall_ahead, progn(left, left), progn(back, back))"))
        4
        """
        forest, brood = self.planted(tree, copies=2)
        return int(self.count_executed(forest, brood)[0])

    def count_executed(self, forest: Forest, brood: np.ndarray) -> np.ndarray:
        """`executed` for each program of a brood."""
        counts = np.empty(len(brood), np.int64)
        _count_all(self.world(forest), forest, workspace(forest, np.int32)[0], roots_of(forest, brood), counts)
        return counts

    @cached_property
    def _after(self) -> np.ndarray:
        """For each pose, the pose that each action leads to. A move into a wall does nothing."""
        shape = self.grid.shape
        forward = poses_after(shape, steps=1)
        back = poses_after(shape, steps=-1)
        left = poses_after(shape, right_turns=-1)
        right = poses_after(shape, right_turns=1)
        unmoved = poses_after(shape)
        after = np.column_stack([forward, back, left, right, unmoved])
        is_in_wall = (self.grid == "#").repeat(HEADINGS)
        return np.where(is_in_wall[after], unmoved[:, np.newaxis], after)

    @cached_property
    def _layout(self) -> dict[str, Any]:
        """What all walks in this room share."""
        start_cell = int(np.isin(self.grid, STARTS).argmax())
        start_heading = STARTS.index(self.grid.flat[start_cell])
        is_blocked = self._after[:, FORWARD] == self._after[:, NO_OP]
        _, floor_columns = np.nonzero(self.grid != "#")
        return {
            "after": self._after,
            "ahead": np.where(is_blocked, WALL, NO_WALL).astype(np.int8),
            "start": pose_at(start_cell, start_heading),
            "width": self.grid.shape[1],
            "goal": int(floor_columns.max()),
        }

    def world(self, forest: Forest) -> robot.Room:
        return robot.new_room(**self._layout)

    def null(self, forest: Forest) -> int:
        return NO_OP
