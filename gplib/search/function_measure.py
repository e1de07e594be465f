"""A measure that a reader writes as a function of the population."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..operators.population import Population, population_of
from ..operators.state import RunState
from ..support import checks
from ..trees.tree import Tree
from .measures import Measure
from .summary import SUMMARY

type MeasureFunction = Callable[[Population], Mapping[str, object]]

# The history's own columns, and "size", by which the analyses tell a table of individuals from a history.
RESERVED = {"run", "generation", "solved", "size", *(SUMMARY.names or ())}


def trees_in(value: object) -> Iterator[Tree]:
    """The programs in a value, which may be a list, a dict, an array or a data frame of further values."""
    if isinstance(value, float):  # most values, and the tests below are slow
        return
    if isinstance(value, Tree):
        yield value
    elif isinstance(value, Mapping):
        yield from trees_in(list(value.items()))
    elif isinstance(value, pd.DataFrame):
        yield from trees_in([column for _, column in value.items()])
    elif isinstance(value, pd.Series | np.ndarray) and value.dtype == object:
        yield from trees_in(np.ravel(value).tolist())
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from trees_in(item)


def _kept(name: str, value: object) -> object:
    """A copy, since the reader may go on changing a list that is already in the history. Trees cannot change."""
    shared: dict[int, object] = {id(tree): tree for tree in trees_in(value)}
    try:
        return copy.deepcopy(value, shared)
    except TypeError as error:
        raise ValueError(f"a measure function's value for {name!r} cannot be kept: {error}") from None


@dataclass(frozen=True)
class FunctionMeasure(Measure):
    """A reader's measure, as `run` describes it."""

    function: MeasureFunction

    def columns(self, run: RunState, generation: int) -> dict[str, object]:
        with population_of(run, run.population, generation) as population:
            result = self.function(population)
        description = "a dict from names of columns to values, or {} to record nothing"
        checks.kind("the result of a measure function", result, Mapping, description)
        for name in result:
            checks.kind("the name of a measure function's column", name, str, "text")
            if name in RESERVED:
                raise ValueError(f"a measure function cannot call a column {name!r}: the history reserves that name")
        return {name: _kept(name, value) for name, value in result.items()}


def measures_of(given: Measure | MeasureFunction | Sequence[Measure | MeasureFunction]) -> tuple[Measure, ...]:
    """One measure or function, or a list of them, checked, as a tuple of measures."""
    items: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    for item in items:
        checks.setting_or_function("measures", item, Measure, "gp.Champion()", "population")
    return tuple(item if isinstance(item, Measure) else FunctionMeasure(item) for item in items)
