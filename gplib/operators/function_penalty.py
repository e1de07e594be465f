"""A penalty that a reader writes as a function of the population."""

import reprlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .penalties import Penalty
from .population import Population, population_of, require_rows_in_place
from .state import RunState

type PenaltyFunction = Callable[[Population], ArrayLike]


def _as_numbers(result: ArrayLike, n: int) -> np.ndarray:
    """The result as n floats."""
    wanted = f"the penalty function must return {n} numbers, one for each program"
    try:
        amounts = np.asarray(result)
    except ValueError:
        raise ValueError(f"{wanted}, not lists of unequal lengths") from None
    if amounts.dtype.kind == "b":
        raise ValueError(f"{wanted}, not True or False. To strike programs, use np.where(condition, np.inf, 0)")
    if amounts.dtype.kind not in "iuf":
        raise ValueError(f"{wanted}, not {reprlib.repr(amounts.tolist())} of type {amounts.dtype}")
    if amounts.ndim == 0:
        raise ValueError(f'{wanted}, not one number. Sizes are population["size"]; population.size counts cells')
    if amounts.shape != (n,):
        raise ValueError(f"{wanted}, not an array of shape {amounts.shape}")
    return amounts.astype(np.float64)


@dataclass(frozen=True)
class FunctionPenalty(Penalty):
    """A reader's penalty, as `Evolution` describes it."""

    function: PenaltyFunction

    def amounts(self, run: RunState, brood: np.ndarray) -> np.ndarray:
        with population_of(run, brood, run.generation) as population:
            index = population.index
            result = self.function(population)
        require_rows_in_place(population, index)
        amounts = _as_numbers(result, len(brood))
        if isinstance(result, pd.Series) and not result.index.equals(pd.RangeIndex(len(brood))):
            raise ValueError(
                "the penalty function returned a Series whose labels are not the population's, in order, but "
                f"{reprlib.repr(result.index.tolist())}. If it was sorted, call its sort_index()"
            )
        is_unusable = np.isnan(amounts) | (amounts == -np.inf)
        if is_unusable.any():
            row = is_unusable.argmax()
            raise ValueError(
                f"the penalty function returned {amounts[row]} for row {row} of generation {run.generation}, whose "
                f"fitness is {brood['fitness'][row]}: a penalty is a finite number, or np.inf for the worst of all"
            )
        return amounts
