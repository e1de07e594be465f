"""The settings on which the book tests its law of growth and its forecast: ``from gplib import survey``.

``data/survey.csv`` lists them. Each factor's levels were dealt out at random, about equally often, before any
setting was run. The part "fitting" gave `forecast` its constants. The part "test" judges it and the law, with
subtree crossover, and the part "other" does so with other operators.
"""

from collections.abc import Hashable
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

import gplib as gp

from . import standard
from .operators.variation import Variation
from .scoring.problem import BaseProblem
from .support import checks

FILE = Path(__file__).parent / "data" / "survey.csv"
PARTS = ("test", "other", "fitting")
STARTS = {
    "ramped": gp.RampedHalfAndHalf(),
    "full": gp.FullTrees(4),
    "minimal": gp.MinimalTrees(10),
    "uniform": gp.UniformTrees(63),
}
STOP_DEPTH = 3000  # levels; a run that gets so deep has become a chain, and would soon fill its memory


def _without_test(problem: gp.Regression) -> gp.Regression:
    """Held-out cases would take more time than the runs, and change nothing in them."""
    symbols = problem.symbols
    functions = [name for name, arity in zip(symbols.names, symbols.arities) if arity]
    inputs = pd.DataFrame(problem.X, columns=problem.columns)
    return gp.Regression(inputs, problem.y, functions, symbols.constants or [], error=problem.error)


@cache
def _problems() -> dict[str, BaseProblem]:
    return {
        "sextic": gp.Sextic(),
        "ant": gp.Ant(),
        "maze": gp.Maze(),
        "parity": gp.Parity(7),
        "keijzer-6": _without_test(standard.keijzer6()),
        "nguyen-7": _without_test(standard.nguyen7()),
        "multiplexer": standard.multiplexer11(),
    }


def settings(part: str = "test") -> pd.DataFrame:
    """List the settings of one part of the survey.

    Parameters
    ----------
    part
        "test", "other" or "fitting".

    Returns
    -------
    pandas.DataFrame
        A row for each setting, indexed by ``setting``: its ``problem``, ``operator``, ``selection`` (the size of
        a tournament, or "rank"), ``population`` and ``start``, the operator's ``rate``, and subtree crossover's
        ``function_points`` and ``children``.

    Examples
    --------
    >>> from gplib import survey
    >>> len(survey.settings()), len(survey.settings("fitting"))
    (49, 85)
    """
    if part not in PARTS:
        raise ValueError(f"part must be one of {PARTS}, not {part!r}")
    table = pd.read_csv(FILE, dtype={"selection": str}).rename_axis("setting")
    return table[table.part == part].drop(columns="part")


def _variation(setting: Any) -> list[Variation]:
    crossover = gp.SubtreeCrossover(setting.rate, setting.function_points, setting.children)
    operators: dict[str, list[Variation]] = {
        "crossover": [crossover],
        "non-destructive": [crossover, gp.NonDestructive()],
        "point mutation": [crossover, gp.ConstantNumberMutation()],
        "size-fair": [gp.SizeFairCrossover(setting.rate)],
        "subtree mutation": [gp.SubtreeMutation(setting.rate)],
        "50-150% mutation": [gp.FairMutation(setting.rate)],
    }
    return operators[setting.operator]


def run(setting: Any, runs: int, seed: int, generations: int = 100, individuals: bool = False) -> gp.Study:
    """Run one setting with no limits, and record its `Turnover`.

    Parameters
    ----------
    setting
        A row of `settings`.
    runs, seed, individuals
        As for ``gp.run``.
    generations
        How many follow generation 0.

    Returns
    -------
    gp.Study

    Examples
    --------
    >>> from gplib import survey
    >>> study = survey.run(survey.settings().iloc[0], runs=2, seed=1, generations=3)
    >>> len(study.history)
    8
    """
    if not isinstance(getattr(setting, "problem", None), str):
        raise ValueError("setting must be one row of survey.settings(), such as survey.settings().loc[0]")
    by_rank = setting.selection == "rank"
    search = gp.Evolution(
        population=setting.population,
        generations=generations,
        selection=gp.StochasticRemainder() if by_rank else gp.Tournament(int(setting.selection)),
        variation=_variation(setting),
        initial=STARTS[setting.start],
        max_size=None,
        until_depth=STOP_DEPTH,
    )
    return gp.run(_problems()[setting.problem], search, runs, seed, individuals=individuals, measures=gp.Turnover())


def histories(settings: pd.DataFrame, runs: int, seed: int, generations: int = 100) -> dict[Hashable, pd.DataFrame]:
    """`run` each of some settings, and keep its history.

    Parameters
    ----------
    settings
        Rows of `settings`.
    runs, seed, generations
        As for `run`.

    Returns
    -------
    dict
        A history under the number of each setting.

    Examples
    --------
    >>> from gplib import survey
    >>> histories = survey.histories(survey.settings().head(2), runs=2, seed=1, generations=3)
    >>> [len(history) for history in histories.values()]
    [8, 8]
    """
    checks.kind("settings", settings, pd.DataFrame, "rows of survey.settings()")
    return {setting.Index: run(setting, runs, seed, generations).history for setting in settings.itertuples()}
