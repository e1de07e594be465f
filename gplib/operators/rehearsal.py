"""Try a reader's compiled operator against the same function in Python, before a run relies on it.

Numba's idea of a line is not always Python's, and it does not say so. A few children show the usual cases.
"""

import copy
from collections.abc import Callable

import numpy as np
from numba.core.errors import NumbaError

from ..support.rng import new_rng
from ..trees.forest import rewind
from ..trees.tree import Tree
from .state import RunState
from .variation import Source

CHILDREN = 100
DIFFERS = (
    "with compiled=True, {name} makes other children than it does in Python. The usual causes: random numbers from "
    'anywhere but rng; argsort without kind="mergesort"; the order of a set; and a negative power of a whole number, '
    "such as 2 ** -n, which compiled is 0: write 2.0 ** -n"
)

type Stage = Callable[[RunState, Source], Source]  # as `Variation.after`


def _children(stage: Stage, run: RunState, parents: np.ndarray) -> list[Tree]:
    """What a stage makes of these parents. The run's random numbers and its forest stay as they were."""
    aside = copy.copy(run)
    aside.rng = new_rng(0)
    aside.generator = np.random.default_rng(0)
    breed = stage(aside, lambda n: parents[aside.generator.integers(len(parents), size=n)])
    top = int(run.forest.state[0].top)
    children = []
    for _ in range(CHILDREN):
        (child,) = breed(1)
        children.append(run.tree(child))
        rewind(run.forest, top)
    return children


def require_same_children(name: str, compiled: Stage, in_python: Stage, run: RunState, parents: np.ndarray) -> None:
    """Refuse an operator whose two forms differ on these parents."""
    found = _children(compiled, run, parents)
    try:
        expected = _children(in_python, run, parents)
    except NumbaError:  # a function under numba.njit takes no Tree from Python, so there is nothing to compare with
        return
    except Exception as error:
        error.add_note(f"This happened in Python, where {name} must work too. Compiled, it hid the error.")
        raise
    if found != expected:
        raise ValueError(DIFFERS.format(name=name))
