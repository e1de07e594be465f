"""Searches that hold one program: hill climbing and simulated annealing."""

import math
import time
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..operators.mutation import FairMutation, SubtreeFairMutation
from ..operators.state import RunState
from ..operators.variation import Move, until_it_fits
from ..support import checks
from ..support.frozen import set_fields
from ..support.jit import Kernel, inline, template
from ..support.native import copy_record
from ..support.rng import uniform
from ..trees.brood import build, mark_as_copy
from ..trees.compaction import compact, compaction_workspace, is_crowded
from ..trees.forest import Forest, rewind
from .base import Search

ROWS = 3  # of a climber's brood
PRESENT, TRIAL, MATE = range(ROWS)  # the mate is a copy of the present program, for a crossover to use
LONGEST_BATCH = 0.1  # seconds in compiled code, where Ctrl-C is not heard
FIRST_BATCH = 64  # trials


class Acceptance(NamedTuple):
    """When a trial replaces the present program. At trial t, the temperature is its first value * e^(cooling * t)."""

    refuses_ties: bool
    first_temperature: float = 0.0  # 0 accepts nothing worse
    cooling: float = 0.0


class Climber(NamedTuple):
    """What the compiled loop needs of a run."""

    forest: Forest
    rng: np.ndarray
    brood: np.ndarray
    settings: Any  # the mutation's
    scorer_data: Any
    tally: np.ndarray
    elite: np.ndarray
    new_index: np.ndarray  # for compaction
    acceptance: Acceptance


@inline
def _accepts(rule: Acceptance, rng: np.ndarray, present_cost: float, trial_cost: float, t: int) -> bool:
    if trial_cost < present_cost or (trial_cost == present_cost and not rule.refuses_ties):
        return True
    if rule.first_temperature == 0:
        return False
    temperature = rule.first_temperature * math.exp(rule.cooling * t)
    return uniform(rng) < math.exp((present_cost - trial_cost) / temperature)


@template
def _climbing_loop(move: Kernel, evaluate: Kernel) -> Kernel:
    def climb(climber: Climber, start: int, stop: int) -> None:
        forest = climber.forest
        brood = climber.brood
        present_alone = brood[PRESENT : PRESENT + 1]
        trial_alone = brood[TRIAL : TRIAL + 1]
        for t in range(start, stop):
            top = forest.state[0].top
            copy_record(brood, TRIAL, brood, PRESENT)
            copy_record(brood, MATE, brood, PRESENT)
            move(forest, climber.rng, climber.settings, brood[TRIAL], brood[MATE])
            evaluate(climber.scorer_data, forest, trial_alone, climber.tally, climber.elite)
            is_elite_new = climber.elite[0].donor >= top  # the best so far uses the nodes of this trial
            if _accepts(climber.acceptance, climber.rng, brood[PRESENT].cost, brood[TRIAL].cost, t):
                build(forest, brood[TRIAL])
                copy_record(brood, PRESENT, brood, TRIAL)
            elif not is_elite_new:
                rewind(forest, top)
            if is_crowded(forest):
                compact(forest, climber.new_index, present_alone, climber.elite)

    return climb


@dataclass(frozen=True)
class LocalSearch(Search):
    """Mutate one program again and again, and keep some of the mutants."""

    trials: int = 200_000
    mutation: Move = SubtreeFairMutation()
    max_size: int | None = field(default=2000, kw_only=True)
    samples: int = field(default=200, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.whole("trials", self.trials, 1)
        checks.whole("samples", self.samples, 1, 10**7)
        checks.kind("mutation", self.mutation, Move, "a mutation such as gp.FairMutation() or gp.Mutation(function)")

    @property
    def most_steps(self) -> int:
        return int(min(self.samples, self.trials)) + 1

    @property
    def programs_per_step(self) -> int:
        return 1

    @property
    def evaluations(self) -> int:
        return int(self.trials)

    @abstractmethod
    def _acceptance(self) -> Acceptance: ...

    def _climber(self, run: RunState) -> Climber:
        return Climber(
            forest=run.forest,
            rng=run.rng,
            brood=self.initial.brood(run, 1).repeat(ROWS),
            settings=self.mutation.settings(run),
            scorer_data=run.scorer.data,
            tally=run.tally,
            elite=run.elite,
            new_index=compaction_workspace(run.forest),
            acceptance=self._acceptance(),
        )

    def steps(self, run: RunState) -> Iterator[int]:
        climber = self._climber(run)
        run.population = climber.brood[PRESENT : PRESENT + 1]
        run.score(run.population)
        yield 0

        climb = _climbing_loop(until_it_fits(self.mutation.attempt), run.evaluate)
        samples = self.most_steps - 1
        done = 0
        batch = FIRST_BATCH
        for sample in range(1, samples + 1):
            mark_as_copy(climber.brood[PRESENT], 0)  # its parent is the last sample
            sampled_at = sample * int(self.trials) // samples
            while done < sampled_at:  # how the trials are batched has no effect on them
                stop = min(done + batch, sampled_at)
                began = time.monotonic()
                climb(climber, done, stop)
                is_quick = time.monotonic() - began < LONGEST_BATCH
                batch = min(2 * batch, int(self.trials)) if is_quick else math.ceil((stop - done) / 2)
                done = stop
            yield done


@dataclass(frozen=True)
class HillClimbing(LocalSearch):
    """Mutate one program again and again, and keep each mutant that is no worse.

    Parameters
    ----------
    trials
        The number of mutants.
    mutation
        Makes every trial, whatever its ``rate``.
    strict
        Keep only mutants that are better.
    samples
        The most rows that the history has after its first, evenly spaced. Its ``generation`` numbers them.
    max_size, max_depth, initial
        As in `Evolution`.

    See Also
    --------
    Annealing, SubtreeFairMutation

    References
    ----------
    Langdon, Soule, Poli and Foster (1999), section 8.5.3.

    Examples
    --------
    >>> history = gp.run(gp.Ant(), gp.HillClimbing(trials=1000, samples=4)).history
    >>> history.trials.tolist()
    [0, 250, 500, 750, 1000]
    >>> history.best_fitness.is_monotonic_increasing
    True
    """

    strict: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.flag("strict", self.strict)

    def _acceptance(self) -> Acceptance:
        return Acceptance(refuses_ties=bool(self.strict))


@dataclass(frozen=True)
class Annealing(LocalSearch):
    """Simulated annealing: as `HillClimbing`, but a mutant that is worse by d is kept with probability exp(-d / T).

    Parameters
    ----------
    trials
        The number of mutants.
    mutation
        Makes every trial, whatever its ``rate``.
    temperatures
        The first and the last T, in units of fitness. It changes exponentially from one to the other.
    samples, max_size, max_depth, initial
        As in `HillClimbing`.

    See Also
    --------
    HillClimbing, FairMutation

    References
    ----------
    As in Langdon, Soule, Poli and Foster (1999), section 8.5.3.

    Examples
    --------
    >>> history = gp.run(gp.Ant(), gp.Annealing(trials=1000, temperatures=(10, 0.1))).history
    >>> history.best_fitness.is_monotonic_increasing
    False
    """

    mutation: Move = FairMutation()
    temperatures: tuple[float, float] = (0.1, 1e-5)

    def __post_init__(self) -> None:
        super().__post_init__()
        pair = checks.several("temperatures", self.temperatures, Real, "two numbers")
        if len(pair) != 2 or not all(1e-100 <= temperature <= 1e100 for temperature in pair):
            raise ValueError(f"temperatures must be two finite numbers above zero, the first and the last, not {pair}")
        set_fields(self, temperatures=pair)

    def _acceptance(self) -> Acceptance:
        first = float(self.temperatures[0])
        last = float(self.temperatures[1])
        cooling = math.log(last / first) / int(self.trials)
        return Acceptance(refuses_ties=False, first_temperature=first, cooling=cooling)
