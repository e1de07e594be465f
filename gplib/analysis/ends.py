"""How each run of a study ended, and how that stands to the same run of a control."""

import reprlib
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..saving.settings import Settings, settings_of
from ..search.study import Study
from ..support import checks

type Rivals = Mapping[str, Study]  # studies of one problem, with the control first
type Studies = Rivals | Mapping[str, Rivals]
ONLY_PROBLEM = ""  # the name of the problem when the studies are not grouped by problem
# What programs may be made of. These settings of a problem can differ, since fitness keeps its meaning.
INGREDIENTS = ("symbols", "X", "own_functions", "function", "null")


def ends(study: Study, last: bool = False) -> pd.DataFrame:
    """Reduce each run to the numbers that `~gplib.compare` compares.

    Parameters
    ----------
    study
        From `~gplib.run`.
    last
        Take the best program of the last generation, and not the best that the run ever found.

    Returns
    -------
    pandas.DataFrame
        A row for each run:

        - ``size``: the mean size of the last generation, in nodes
        - ``fitness``: the raw fitness of the best program
        - ``work``: the nodes of all new programs
        - ``held-out``: that same program's ``test_fitness``, if the history has it

    Examples
    --------
    >>> from gplib.analysis.ends import ends
    >>> search = gp.Evolution(10, 0, initial=gp.UniformTrees(21))
    >>> ends(gp.run(gp.Parity(3), search))[["size", "work"]].to_numpy().tolist()
    [[21.0, 210.0]]
    """
    checks.kind("study", study, Study, "a study from gp.run")
    checks.flag("last", last)
    best = study.final if last else _best_generations(study)
    table = pd.DataFrame(
        {"size": study.final.mean_size, "fitness": best.best_fitness, "work": study.final.nodes_evaluated}
    )
    if "test_fitness" in best:
        worst = -np.inf if study.problem.maximise else np.inf
        table["held-out"] = best.test_fitness.fillna(worst)
    return table


def _best_generations(study: Study) -> pd.DataFrame:
    """Each run's row with the best fitness; of equals, the one whose best programs are smallest."""
    best_first = study.history.sort_values(["best_fitness", "best_size"], ascending=[not study.problem.maximise, True])
    return best_first.drop_duplicates("run").set_index("run").sort_index()


def is_higher_better(measure: str, study: Study) -> bool:
    """Whether more of a column of `ends` is better."""
    return measure in ("fitness", "held-out") and bool(study.problem.maximise)


def gains(values: pd.Series, controls: pd.Series, higher_is_better: bool) -> pd.Series:
    """By how much each run is better than the control's run of the same number."""
    difference = (values - controls).where(values != controls, 0)  # two infinite errors tie
    return difference if higher_is_better else -difference


def wins(gain: pd.Series) -> pd.Series:
    """1 for each run that gained, 0 for each that lost, and a half for a tie."""
    return (np.sign(gain) + 1) / 2


def _difference(first: Settings, second: Settings) -> str:
    """The name of a setting that changes what two problems' fitness means, or nothing."""
    if first.kind != second.kind:
        return "kind"
    for name, ours in first.settings.items():
        if name in INGREDIENTS or name not in second.settings:  # a study of an earlier release may lack it
            continue
        theirs = second.settings[name]
        if isinstance(ours, Settings) and isinstance(theirs, Settings):
            if _difference(ours, theirs):
                return name
        elif not np.array_equal(ours, theirs):
            return name
    return ""


def _require_comparable(rivals: Rivals, where: str) -> None:
    if len(rivals) < 2:
        raise ValueError(f"a comparison needs a control and at least one other study{where}, not {len(rivals)}")
    for name, study in rivals.items():
        checks.kind(f"{name!r}{where}", study, Study, "a study from gp.run")
    controls_name, control = next(iter(rivals.items()))
    for name, study in rivals.items():
        both = f"{controls_name!r} and {name!r}{where}"
        if ("test_fitness" in study.history) != ("test_fitness" in control.history):
            raise ValueError(f"only one of {both} has held-out data: give both problems the same test=")
        setting = _difference(settings_of(control.problem), settings_of(study.problem))
        if setting:
            raise ValueError(
                f"{both} are studies of different problems, which differ in their {setting}. "
                "To compare on several problems, pass {problem: {name: study}}"
            )
        if not study.final.index.equals(control.final.index):
            raise ValueError(
                f"runs are compared in pairs, but {both} do not have the same runs: "
                f"{reprlib.repr(control.final.index.tolist())} ({len(control.final)} in all) "
                f"against {reprlib.repr(study.final.index.tolist())} ({len(study.final)} in all)"
            )


def by_problem(studies: Studies) -> dict[str, Rivals]:
    """The studies of each problem, once it is sure that they can be compared."""
    checks.kind("studies", studies, Mapping, 'a dict such as {"control": a, "mine": b}')
    groups = {name: group for name, group in studies.items() if isinstance(group, Mapping)}
    if not groups:
        groups = {ONLY_PROBLEM: {name: study for name, study in studies.items() if not isinstance(study, Mapping)}}
    elif len(groups) < len(studies):
        raise ValueError("studies must be {name: study} or {problem: {name: study}}, not a mixture")
    for problem, rivals in groups.items():
        for name in [problem, *rivals]:
            checks.kind("the name of a study or a problem", name, str, "text")
        _require_comparable(rivals, where=f" on {problem!r}" if problem else "")
    return groups


def pooled(studies: Studies, last: bool = False) -> pd.DataFrame:
    """Set each run against the control's, and pool the problems. That gives one number a run, as a claim needs.

    Parameters
    ----------
    studies, last
        As for `~gplib.compare`. Every problem must have the same studies and runs.

    Returns
    -------
    pandas.DataFrame
        A row for each study but the control, and each run:

        - ``size`` and ``work``: over the control's, as a geometric mean over the problems
        - ``fitness``: the share of the problems on which the run beat the control's, with a tie as half
        - ``held-out``: the same, among the problems that have held-out data

    Examples
    --------
    >>> from gplib.analysis.ends import pooled
    >>> large = gp.run(gp.Parity(3), gp.Evolution(10, 0, initial=gp.UniformTrees(21)), runs=2)
    >>> small = gp.run(gp.Parity(3), gp.Evolution(10, 0, initial=gp.UniformTrees(7)), runs=2)
    >>> pooled({"large": large, "small": small}).loc["small", "size"].round(2).tolist()
    [0.33, 0.33]
    """
    tables = []
    for rivals in by_problem(studies).values():
        (_, control), *others = rivals.items()
        controls = ends(control, last)
        against = {name: _against(ends(study, last), controls, study) for name, study in others}
        tables.append(pd.concat(against, names=["study"]))
    if any(set(table.index) != set(tables[0].index) for table in tables):
        raise ValueError("problems can be pooled only if each has the same studies and runs")
    means = pd.concat(tables).groupby(["study", "run"], sort=False).mean()
    means[["size", "work"]] = np.exp(means[["size", "work"]])
    return means


def _against(values: pd.DataFrame, controls: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The logarithm of each run's ratio for size and work, and its wins for the rest."""
    columns = {}
    for measure in values:
        if measure in ("size", "work"):
            columns[measure] = np.log(values[measure] / controls[measure])
        else:
            columns[measure] = wins(gains(values[measure], controls[measure], is_higher_better(measure, study)))
    return pd.DataFrame(columns)
