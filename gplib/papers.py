"""The searches of the two papers, and the readings of the details that they leave out.

Each is written here once, for the chapters and the benchmarks. Table 8.1 is the default of ``gp.Evolution``.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import gplib as gp

from .operators.raw_fitness import OnRawFitness
from .operators.raw_fitness import stochastic_remainder as stochastic_remainder
from .report.claims import OURS

NEUTRAL = 1e-6  # section 8.4's smallest change in error; its exponent is unreadable in our copy

MUTATED_SHARE = 0.91  # of a population's children, in section 8.5.2
TRIALS = {"sextic": 200_000, "ant": 25_000}  # of a run of Table 8.3
TEMPERATURES = {"sextic": (0.1, 1e-5), "ant": (10, 0.1)}  # first and last; all but the sextic's first are our choice

#: Pass this as ``selection=`` for stochastic remainder on fitness itself, and not on its rank.
on_raw_fitness = OnRawFitness()


@dataclass(frozen=True)
class Reading:
    """One way to fill in what the papers do not say of the maze and parity. The defaults are the book's own.

    Parameters
    ----------
    problem
        Parity, or the maze in some room.
    function_points
        The share of crossovers whose points are functions. The others have uniform points.
    changes
        Arguments of ``gp.Evolution`` that replace those of ``gp.soule``, such as ``initial``.

    Examples
    --------
    >>> from gplib.papers import Reading
    >>> Reading(gp.Maze()).search(generations=75) == gp.soule(generations=75)
    True
    """

    problem: gp.Maze | gp.Parity
    function_points: float = 0
    changes: dict[str, Any] = field(default_factory=dict)

    def search(self, *stages: Any, crossover_rate: float = 2 / 3, **changes: Any) -> gp.Evolution:
        """The search of Table 8.4 under this reading.

        Parameters
        ----------
        stages, crossover_rate, changes
            As for ``gp.soule``.

        Returns
        -------
        gp.Evolution
        """
        crossover = gp.SubtreeCrossover(crossover_rate, function_points=self.function_points, children=2)
        return gp.soule(variation=[crossover, *stages], **(self.changes | changes))


def rooms() -> dict[str, gp.Maze]:
    """The maze in each reconstructed room, under the name of that reading.

    Returns
    -------
    dict
        The default room, ``barriers``, is the reading "ours".

    Examples
    --------
    >>> from gplib import papers
    >>> list(papers.rooms())
    ['ours', 'room: blocks', 'room: corridors']
    """
    others = {f"room: {name}": gp.Maze(text) for name, text in gp.ROOMS.items() if name != "barriers"}
    return {OURS: gp.Maze(), **others}


def sextics() -> dict[str, gp.Sextic]:
    """The sextic polynomial on five random sets of points and constants, under the name of each reading.

    Returns
    -------
    dict
        The set that seed 1 draws is the reading "ours".

    Examples
    --------
    >>> from gplib import papers
    >>> list(papers.sextics())[:2]
    ['ours', 'sextic points: seed 2']
    """
    others = {f"sextic points: seed {seed}": gp.Sextic(seed) for seed in range(2, 6)}
    return {OURS: gp.Sextic(), **others}


def readings(problem: str) -> dict[str, Reading]:
    """Our reading of Table 8.4, and the others, each of which changes one lost detail.

    Parameters
    ----------
    problem
        "maze" or "parity".

    Returns
    -------
    dict
        Each `Reading` under its name, with ours first.

    Examples
    --------
    >>> from gplib import papers
    >>> list(papers.readings("parity"))
    ['ours', 'initial trees: 127 nodes', 'crossover points: 90% functions']
    """
    if problem == "maze":
        found = {name: Reading(maze) for name, maze in rooms().items()}
    elif problem == "parity":
        found = {OURS: Reading(gp.Parity(7))}
    else:
        raise ValueError(f'problem must be "maze" or "parity", not {problem!r}')
    ours = found[OURS]
    found["initial trees: 127 nodes"] = replace(ours, changes={"initial": gp.UniformTrees(127)})
    found["crossover points: 90% functions"] = replace(ours, function_points=0.9)
    if problem == "maze":  # on raw fitness parity hardly improves, so that cannot be what the paper did
        found["selection: on raw fitness"] = replace(ours, changes={"selection": on_raw_fitness})
    return found


def cases_of_1996(reading: Reading | None = None) -> dict[str, gp.Evolution]:
    """The four searches that the 1996 paper compares.

    Parameters
    ----------
    reading
        By default, the book's own.

    Returns
    -------
    dict
        The searches "control", "always edited", "edited once" and "length penalty".

    References
    ----------
    Soule, Foster and Dickinson (1996), Code Growth in Genetic Programming, section 2.2.

    Examples
    --------
    >>> from gplib import papers
    >>> papers.cases_of_1996()["length penalty"].penalty
    LengthPenalty(free=50, step=15)
    """
    reading = reading or Reading(gp.Maze())
    mutation = gp.ConstantRateMutation(per_node=0.001)
    control = reading.search(mutation)
    edited = gp.Edited(control.initial)
    return {
        "control": control,
        "always edited": reading.search(mutation, gp.Editing(), initial=edited),
        "edited once": reading.search(mutation, initial=edited),
        "length penalty": reading.search(mutation, penalty=gp.LengthPenalty(free=50, step=15)),
    }


def table_8_3(
    mutation: gp.FairMutation | gp.SubtreeFairMutation, trials: int, temperatures: tuple[float, float]
) -> dict[str, gp.Annealing | gp.HillClimbing | gp.Evolution]:
    """The four searches that only mutate.

    Parameters
    ----------
    mutation
        Its rate, which is `MUTATED_SHARE` in the paper, acts only in the population.
    trials
        How many programs a run evaluates; see `TRIALS`.
    temperatures
        The first and the last of annealing, in units of fitness; see `TEMPERATURES`.

    Returns
    -------
    dict
        The searches "annealing", "hill climbing", "strict climbing" and "population".

    References
    ----------
    Langdon, Soule, Poli and Foster (1999), The Evolution of Size and Shape, section 8.5.2.

    Examples
    --------
    >>> from gplib import papers
    >>> papers.table_8_3(gp.FairMutation(0.91), 25_000, (10, 0.1))["population"].generations
    49
    """
    population = 500
    generations = trials // population - 1  # generation 0 is evaluated too
    return {
        "annealing": gp.Annealing(trials, mutation, temperatures),
        "hill climbing": gp.HillClimbing(trials, mutation),
        "strict climbing": gp.HillClimbing(trials, mutation, strict=True),
        "population": gp.Evolution(population, generations, variation=mutation, max_size=2000),
    }


def table_8_6(reading: Reading | None = None, crossover_rate: float = 1 / 3) -> dict[str, gp.Evolution]:
    """The three searches that test whether mutation adds to bloat.

    Parameters
    ----------
    reading
        By default, the book's own.
    crossover_rate
        The share of pairs that are crossed. The paper halves its usual two thirds.

    Returns
    -------
    dict
        The searches "no mutation", "constant rate" and "constant number".

    References
    ----------
    Langdon, Soule, Poli and Foster (1999), The Evolution of Size and Shape, section 8.6.1.

    Examples
    --------
    >>> from gplib import papers
    >>> papers.table_8_6()["no mutation"] == gp.soule(crossover_rate=1 / 3)
    True
    """
    reading = reading or Reading(gp.Maze())
    return {
        "no mutation": reading.search(crossover_rate=crossover_rate),
        "constant rate": reading.search(gp.ConstantRateMutation(), crossover_rate=crossover_rate),
        "constant number": reading.search(gp.ConstantNumberMutation(), crossover_rate=crossover_rate),
    }


def table_8_7(reading: Reading | None = None) -> dict[str, gp.Evolution]:
    """The three crossovers of Table 8.7, for 75 generations. The first two are those of Table 8.5.

    Parameters
    ----------
    reading
        By default, the book's own.

    Returns
    -------
    dict
        The searches "subtree", "non-destructive" and "rigorous".

    References
    ----------
    Langdon, Soule, Poli and Foster (1999), The Evolution of Size and Shape, section 8.6.

    Examples
    --------
    >>> from gplib import papers
    >>> papers.table_8_7()["subtree"] == gp.soule(generations=75)
    True
    """
    reading = reading or Reading(gp.Maze())
    return {
        "subtree": reading.search(generations=75),
        "non-destructive": reading.search(gp.NonDestructive(), generations=75),
        "rigorous": reading.search(gp.NonDestructive(strict=True), generations=75),
    }
