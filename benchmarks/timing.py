"""The clock, and the forms in which runs are timed."""

import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

import gplib as gp

type Rows = Iterator[tuple[str, dict[str, float]]]  # a benchmark yields each row of its table as soon as it is timed


class Outcome(NamedTuple):
    """One run, in any library."""

    seconds: float
    nodes: float  # in all programs of all generations
    final_size: float
    best: float


def timed(call: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    """CPU seconds, and the result."""
    began = time.process_time()
    result = call(*arguments, **options)
    return time.process_time() - began, result


def fastest(call: Callable[..., Any], *arguments: Any) -> float:
    """The least of three timings, the first of which may include compilation."""
    return min(timed(call, *arguments)[0] for _ in range(3))


def study(problem: Any, search: Any, runs: int = 1, seed: int = 101, **options: Any) -> tuple[float, Any]:
    """Time a study on one core, with no stored results and with its code compiled."""
    small = {"population": 2, "generations": 1} if isinstance(search, gp.Evolution) else {"trials": 1}
    gp.run(problem, type(search)(**vars(search) | small), cache=False)
    return timed(gp.run, problem, search, runs, seed, workers=1, cache=False, **options)


def table(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """A regression problem that no small program solves."""
    rng = np.random.default_rng(rows + columns)
    X = rng.uniform(-2, 2, (rows, columns))
    return X, np.sin(3 * X[:, 0]) * X[:, -1] + X.mean(axis=1) ** 2 + 0.1 * rng.normal(size=rows)
