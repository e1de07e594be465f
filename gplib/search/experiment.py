"""Carry out one run of an experiment, and record it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..operators.state import RunState, bytes_per_node
from ..scoring.problem import BaseProblem
from ..support.memory import LEFTOVERS, OutOfMemory, ProgramTooLarge, granted
from ..trees.brood import INDIVIDUAL
from ..trees.forest import MAX_CAPACITY
from ..trees.tree import Tree
from .base import Search
from .function_measure import FunctionMeasure, trees_in
from .held_out import held_out_measures
from .measures import Measure
from .summary import SUMMARY, summarise

# The columns of the table of individuals that are recorded, each with its field.
INDIVIDUAL_COLUMNS = {
    "parent": "parent",
    "mate": "mate",
    "varied": "varied",
    "size": "length",
    "depth": "depth",
    "removed": "removed",
    "inserted": "inserted",
    "fitness": "fitness",
    "cost": "cost",
}

# How a run's memory is shared out.
ENGINES_SHARE = 0.75  # the rest is for Python, and for the trees that measures record
TREES_SHARE = 0.125
BROODS_AT_ONCE = 8  # a generous count of the broods that are alive while one is bred
TREE_BYTES = 6  # for a node of a Tree: its code, and on average at most half a constant
LABEL_BYTES = 13  # for the columns run, generation, individual and maximise
INDIVIDUAL_BYTES = LABEL_BYTES + sum(INDIVIDUAL[name].itemsize for name in INDIVIDUAL_COLUMNS.values())


class RunRecord(NamedTuple):
    """What one run leaves."""

    summaries: np.ndarray  # a SUMMARY for each step
    measured: list[dict[str, object]]  # for each step, if there are measures
    individuals: dict[str, np.ndarray]  # the columns, if they were asked for
    best: Tree | None  # None if the run was stopped
    stopped: str  # why it was, or ""


def _narrowest(column: np.ndarray) -> np.ndarray:
    """The column in the narrowest type that holds it exactly, so that it is quick to send and to store."""
    if column.dtype == bool:
        return column
    for dtype in (np.int8, np.int16):
        with np.errstate(invalid="ignore", over="ignore"):
            narrow = column.astype(dtype)
        if np.array_equal(narrow, column):
            return narrow
    return column


class _Logbook:
    """Gathers a run's record, step by step."""

    def __init__(self, experiment: Experiment, memory: float) -> None:
        search = experiment.search
        self.measures = (*held_out_measures(experiment.problem), *experiment.measures)
        self.steps = 0
        self.summaries = np.zeros(search.most_steps, SUMMARY)
        self.measured: list[dict[str, object]] = []
        self.authors: dict[str, Measure] = {}  # the measure that first filled each column
        self.room_for_trees = TREES_SHARE * memory / TREE_BYTES  # in nodes
        self.individuals: dict[str, np.ndarray] = {}
        if experiment.individuals:
            shape = (search.most_steps, search.programs_per_step)
            self.individuals = {name: np.empty(shape, INDIVIDUAL[field]) for name, field in INDIVIDUAL_COLUMNS.items()}

    def note_step(self, run: RunState, trials: int) -> None:
        summarise(run.population, run.tally, trials, self.summaries, self.steps)
        for name, column in self.individuals.items():
            column[self.steps] = run.population[INDIVIDUAL_COLUMNS[name]]
        if self.measures:
            self._measure(run)
        self.steps += 1

    def _require_no_clash(self, name: str, measure: Measure) -> None:
        """Our own measures agree on what a name means, but a reader's might overwrite another's column."""
        author = self.authors.setdefault(name, measure)
        if author is not measure and FunctionMeasure in (type(author), type(measure)):
            raise ValueError(f"two measures both make a column called {name!r}: give yours another name")

    def _measure(self, run: RunState) -> None:
        row: dict[str, object] = {}
        for measure in self.measures:
            columns = measure.columns(run, self.steps)
            for name in columns:
                self._require_no_clash(name, measure)
            row |= columns
        for value in row.values():
            self.room_for_trees -= sum(tree.size for tree in trees_in(value))
        if self.room_for_trees < 0:
            raise OutOfMemory("the recorded champions or other programs have outgrown their memory")
        self.measured.append(row)

    def record(self, best: Tree | None, stopped: str = "") -> RunRecord:
        individuals = {name: _narrowest(column[: self.steps]).ravel() for name, column in self.individuals.items()}
        if individuals and np.array_equal(individuals["cost"], individuals["fitness"]):
            individuals["cost"] = individuals["fitness"]  # one array is stored once
        return RunRecord(self.summaries[: self.steps].copy(), self.measured, individuals, best, stopped)


@dataclass(frozen=True)
class Experiment:
    """Everything that decides a run, but for its number. This is what the cache's key describes."""

    problem: BaseProblem
    search: Search
    seed: int
    individuals: bool
    measures: tuple[Measure, ...]

    @property
    def _individual_bytes(self) -> int:
        """What one run adds to the table of individuals."""
        if not self.individuals:
            return 0
        return self.search.most_steps * self.search.programs_per_step * INDIVIDUAL_BYTES

    @property
    def table_bytes(self) -> int:
        """What one run adds to the study's tables."""
        return self.search.most_steps * SUMMARY.itemsize + self._individual_bytes

    @property
    def least_room(self) -> int:
        """The nodes without which a run is not worth starting."""
        return max(1000, 4 * self.search.programs_per_step)

    def room(self, memory: float) -> int:
        """How many nodes fit in the memory that a run's tables and broods leave."""
        tables = self.table_bytes + self._individual_bytes  # the individuals are copied once
        broods = BROODS_AT_ONCE * self.search.programs_per_step * INDIVIDUAL.itemsize
        return int((ENGINES_SHARE * memory - tables - broods) // bytes_per_node(self.problem))

    def _remedy(self, error: OutOfMemory, wanted: float, memory: float) -> str:
        if isinstance(error, ProgramTooLarge) or self.room(memory) >= MAX_CAPACITY:
            return "Set max_size or until_size"
        if memory < wanted:
            return f"Set max_size or until_size: the system allows a run only {memory:.3g} bytes"
        return f"Set max_size or until_size, or raise memory={memory:.3g}"

    def perform(self, number: int, wanted_memory: float) -> RunRecord:
        """The run with this number. Its random numbers depend on the seed and the number alone."""
        memory = granted(wanted_memory)
        room = max(self.room(memory), self.least_room)
        seed = np.random.SeedSequence(self.seed, spawn_key=(number,))
        run = RunState(self.problem, seed, room, self.search.max_size, self.search.max_depth)
        logbook = _Logbook(self, memory)
        try:
            for trials in self.search.steps(run):
                logbook.note_step(run, trials)
            return logbook.record(best=run.tree(run.elite[0]))
        except OutOfMemory as error:
            remedy = self._remedy(error, wanted_memory, memory)
            return logbook.record(None, f"run {number} stopped in generation {logbook.steps}: {error}. {remedy}")
        finally:
            LEFTOVERS.end_run(run.peak_bytes)
