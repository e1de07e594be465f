"""How the stages of breeding chain together, and the loop that applies a move to a brood."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..support import checks
from ..support.jit import Kernel, template
from ..support.rng import uniform
from ..trees.brood import Individual
from ..trees.forest import Forest
from .state import RunState

type Source = Callable[[int], np.ndarray]  # makes a brood of n
ATTEMPTS = 100  # after this many refusals, the child stays a copy of its parent


class Variation(ABC):
    """One stage of breeding. Selection is the first source of children, and each stage draws on the one before."""

    @property
    def sortable_share(self) -> float:
        """The leading share of a source's brood that may come sorted, and not in random order.

        Copies of one parent then stand side by side, and find their nodes in the CPU's cache.
        """
        return 1.0

    @abstractmethod
    def after(self, run: RunState, source: Source) -> Source:
        """The source that this stage makes of another."""


def stages_of(variation: Variation | Sequence[Variation], name: str = "variation") -> tuple[Variation, ...]:
    """One operator or a list of them, checked, as a tuple."""
    description = "an operator such as gp.SubtreeCrossover() or gp.Mutation(function), or a list of them"
    return checks.several(name, variation, Variation, description)


def sortable_share_of(stages: Sequence[Variation]) -> float:
    """The `Variation.sortable_share` of several stages in a row."""
    limits = [stage.sortable_share for stage in stages if stage.sortable_share < 1]
    if len(limits) > 1:
        return 0  # a later stage would pair or admit the sorted children of an earlier one
    return min(limits, default=1)


def chained(run: RunState, source: Source, stages: Sequence[Variation]) -> Source:
    """A source with each of these stages after it."""
    for stage in stages:
        source = stage.after(run, source)
    return source


@template
def until_it_fits(attempt: Kernel) -> Kernel:
    """Repeat a move's attempt until it succeeds."""

    def move(forest: Forest, rng: np.ndarray, settings: Any, child: Individual, mate: Individual) -> None:
        for _ in range(ATTEMPTS):
            if attempt(forest, rng, settings, child, mate):
                return

    return move


@template
def _for_each_child(move: Kernel) -> Kernel:
    def vary(forest: Forest, rng: np.ndarray, settings: Any, rate: float, brood: np.ndarray, to_mate: int) -> None:
        for k in range(len(brood) - to_mate):
            if uniform(rng) < rate:
                move(forest, rng, settings, brood[k], brood[k + to_mate])

    return vary


@dataclass(frozen=True)
class Move(Variation):
    """A mutation or a crossover: a variation that changes each child with probability `rate`.

    A move supplies one kernel, ``attempt(forest, rng, settings, child, mate)``. That grafts the child and
    returns True, or returns False to be tried again. A mutation ignores the mate.
    """

    rate: float = 1.0
    attempt: ClassVar[staticmethod]

    def __post_init__(self) -> None:
        checks.number("rate", self.rate, 0, 1)

    def settings(self, run: RunState) -> Any:
        """What `attempt` needs to know, in types that compile: a number, an array or a NamedTuple."""
        return 0

    def parents_for(self, n: int) -> tuple[int, int]:
        """How many programs it takes to make n children, and how many rows after a child its mate stands."""
        return n, 0

    def after(self, run: RunState, source: Source) -> Source:
        vary = _for_each_child(until_it_fits(self.attempt))
        settings = self.settings(run)

        def breed(n: int) -> np.ndarray:
            parents, to_mate = self.parents_for(n)
            brood = source(parents)
            vary(run.forest, run.rng, settings, float(self.rate), brood, to_mate)
            return brood[:n]

        return breed
