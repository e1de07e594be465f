"""Extra columns for a history, worked out while the population is still at hand."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ..operators.state import RunState


class Measure(ABC):
    """Something to record in each generation. It draws no random numbers, so it leaves the run as it is."""

    @abstractmethod
    def columns(self, run: RunState, generation: int) -> dict[str, object]:
        """The values for this generation's row of the history."""


@dataclass(frozen=True)
class Champion(Measure):
    """Record each generation's fittest program, as a `Tree` in the history's column ``champion``.

    Of equally fit programs, it takes the first.

    See Also
    --------
    run, Study

    Examples
    --------
    >>> ant = gp.Ant()
    >>> history = gp.run(ant, gp.Evolution(50, 3), measures=gp.Champion()).history
    >>> [ant.fitness(tree) for tree in history.champion] == history.best_fitness.tolist()
    True
    """

    def columns(self, run: RunState, generation: int) -> dict[str, object]:
        return {"champion": run.tree(run.fittest())}


def _mean(nodes: np.ndarray) -> float:
    return float(nodes.sum() / len(nodes)) if len(nodes) else np.nan


@dataclass(frozen=True)
class Turnover(Measure):
    """Record how many nodes the operators put in and cut out, and what selection makes of them.

    It adds five columns to the history. All are means in nodes. A copy counts, with nothing put in or cut out.

    - ``mean_inserted`` and ``mean_removed``: what was put into this generation's programs, and cut out of them.
    - ``selected_size``, ``selected_inserted`` and ``selected_removed``: the size and the same two numbers for
      their parents, each counted once for each child that has its root. They are NaN where there are no parents.

    So ``mean_size = selected_size + mean_inserted - mean_removed``.

    See Also
    --------
    run, price

    Examples
    --------
    >>> final = gp.run(gp.Ant(), gp.Evolution(50, 3), measures=gp.Turnover()).final
    >>> np.allclose(final.mean_size, final.selected_size + final.mean_inserted - final.mean_removed)
    True
    """

    def columns(self, run: RunState, generation: int) -> dict[str, object]:
        has_parents = len(run.parents) > 0
        rows = run.population["parent"] if has_parents else np.zeros(0, int)
        return {
            "mean_inserted": _mean(run.population["inserted"]),
            "mean_removed": _mean(run.population["removed"]),
            "selected_size": _mean(run.parents["length"][rows]),
            "selected_inserted": _mean(run.parents["inserted"][rows]),
            "selected_removed": _mean(run.parents["removed"][rows]),
        }
