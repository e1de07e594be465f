"""Choose one next step. The chapter "Diagnose your own run" tries each on the runs that it is given for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..analysis.controls import stages_in
from ..analysis.intervals import half_width, interval
from ..operators.custom import Crossover, Mutation
from ..operators.initial import RampedHalfAndHalf
from ..operators.one_of import OneOf
from ..operators.selection import Tournament
from ..operators.subtree_mutation import SubtreeMutation
from ..saving.settings import Settings, is_kind
from ..search.evolution import Evolution
from ..search.study import Study
from .findings import Findings

type Action = Literal[
    "nothing", "make more runs", "set a limit", "break ties by size", "use a fair operator", "check the newcomers"
]

LEAST_GROWTH = 1.25  # last size over first, where there are no terms to judge by
TIGHTEST_LIMIT = 100  # nodes; the tightest that the book's comparison of cures tries
HEADROOM = 2  # a limit is so many times the size that the runs had a use for
SHRINKAGE = 0.5  # a limit is at most this share of the mean size
LIMIT_DIGITS = 2
MANY_TIES = 0.5  # the share of a population that ties for the best fitness
RUN_COUNTS = (10, 20, 50, 100, 200, 500)
FAIR_OPERATORS = {SubtreeMutation: "FairMutation", Mutation: "FairMutation", Crossover: "SizeFairCrossover"}


@dataclass(frozen=True)
class Step:
    """A thing to do: its name, the advice in words, and Python to paste, which may be ""."""

    action: Action
    words: str
    code: str = ""


def _name_of(part: str, study: Study) -> str:
    """What the pasted code calls a part of the study. A loaded one has only settings, so the reader supplies it."""
    return part if isinstance(study.search, Settings) else f"study.{part}"


def _change(study: Study, setting: str) -> str:
    search = _name_of("search", study)
    return f"from dataclasses import replace\nsearch = replace({search}, {setting})"


def _more_runs(effects: pd.Series, source: Study | pd.DataFrame) -> Step:
    """Ask for at least twice the runs, and enough that the interval would be half as wide as the effect is large."""
    counts = [count for count in RUN_COUNTS if count >= 2 * len(effects)] or [2 * len(effects)]
    spread = effects.std() if len(effects) > 1 else 0
    enough = [count for count in counts if half_width(spread / np.sqrt(count), count) <= effects.mean() / 2]
    runs = min(enough, default=counts[-1])
    words = f"Make {runs} runs, and diagnose those. The growth in these could be chance, or the work of a few runs."
    if not isinstance(source, Study):
        return Step("make more runs", words)
    search = _name_of("search", source)
    problem = _name_of("problem", source)
    recording = "" if source.recorded is None else ", individuals=True"
    return Step("make more runs", words, f"study = gp.run({problem}, {search}, {runs}, {source.seed}{recording})")


def _made_fair(stages: Sequence[Any], name: str) -> str:
    """The code of a list of stages called `name`, with a fair operator for each that may be biased."""
    codes = []
    for place, stage in enumerate(stages):
        code = f"{name}[{place}]"
        if is_kind(stage, OneOf):
            options = [_made_fair(option, f"{code}.options[{k}]") for k, option in enumerate(stage.options)]
            code = f"gp.OneOf([{', '.join(options)}], {list(stage.weights)})"
        for kind, fair in FAIR_OPERATORS.items():
            if is_kind(stage, kind):
                code = f"gp.{fair}(rate={float(stage.rate)})"
        codes.append(code)
    return f"[{', '.join(codes)}]"


def _fair_operator(source: Study | pd.DataFrame) -> Step | None:
    """None for a study whose operators have no fairer kind."""
    words = "Use an operator that puts in, on average, as many nodes as it cuts out."
    if not isinstance(source, Study):
        return Step("use a fair operator", f"{words} Draw the new subtree's size from 50% to 150% of the old one's.")
    variation = _made_fair(stages_in(source), _name_of("search.variation", source))
    if not any(fair in variation for fair in FAIR_OPERATORS.values()):
        return None
    return Step("use a fair operator", words, _change(source, f"variation={variation}"))


def _tie_break(study: Study) -> Step | None:
    """None unless plain tournaments are mostly ties, and every run is solved.

    An unsolved run may need its spare code to find something better. A penalty breaks ties already.
    """
    search: Any = study.search
    if not is_kind(search, Evolution) or not is_kind(search.selection, Tournament) or search.penalty is not None:
        return None
    history = study.history
    ties = np.average(history["best_share"], weights=history["mean_size"])  # where the programs are large
    tournament = search.selection.size
    if ties < MANY_TIES or tournament == 1 or not study.final["solved"].all():
        return None
    words = (
        f"Let the smaller program win a tied tournament. Every run is solved, and {ties:.0%} of programs tie for best."
    )
    return Step("break ties by size", words, _change(study, f"selection=gp.LexicographicTournament({tournament})"))


def _size_limit(findings: Findings, source: Study | pd.DataFrame) -> int:
    """At most half of today's size, and less if fitness had a use for less. It leaves room for generation 0."""
    wanted = min(SHRINKAGE * findings.last_sizes.mean(), HEADROOM * findings.progress.useful_size)
    limit = max(wanted, TIGHTEST_LIMIT, HEADROOM * findings.first_sizes.mean())
    if isinstance(source, Study) and not is_kind(source.search.initial, RampedHalfAndHalf):  # that has small trees too
        limit = max(limit, source.history.query("generation == 0")["max_size"].max())
    unit = 10 ** (len(str(int(limit))) - LIMIT_DIGITS)
    return int(np.ceil(limit / unit) * unit)


def _limit(nodes: int, findings: Findings, source: Study | pd.DataFrame) -> Step:
    words = f"Refuse any program of more than {nodes:,} nodes."
    useful = findings.progress.useful_size
    if useful <= nodes:
        words += f" The runs had made nine tenths of their gain in training at a mean size of {useful:,.0f}."
    else:
        words += " Then check that fitness is as good, since these runs do not show that so few are enough."
    if isinstance(source, Study):
        return Step("set a limit", words, _change(source, f"max_size={nodes}"))
    if source.attrs.get("library") != "DEAP" or findings.history["mean_depth"].isna().any():  # several trees in one
        return Step("set a limit", words)
    lines = [
        "from deap.gp import staticLimit",
        'for name in "mate", "mutate":',
        "    if hasattr(toolbox, name):",
        f"        toolbox.decorate(name, staticLimit(len, {nodes}))",
    ]
    return Step("set a limit", words, "\n".join(lines))


def _curb(findings: Findings, source: Study | pd.DataFrame) -> Step:
    """The step for growth that is sure, and that has no source to mend."""
    progress = findings.progress
    size = findings.last_sizes.mean()
    if findings.descent is not None and findings.descent.is_equalised:
        return Step("nothing", "Nothing. Equalisation sets the sizes, so they are the ones that you asked for.")
    if findings.limit and HEADROOM * progress.useful_size > SHRINKAGE * size:
        return Step("nothing", "Nothing. A limit holds size already, and these runs give no reason to tighten it.")
    nodes = _size_limit(findings, source)
    if nodes >= size:
        return Step("nothing", f"Nothing, for runs of this length. The mean size is still under {nodes:,} nodes.")
    tie_break = _tie_break(source) if isinstance(source, Study) and progress.payoff != "improving" else None
    return tie_break or _limit(nodes, findings, source)


def advise(findings: Findings, source: Study | pd.DataFrame) -> Step:
    """The first step that fits."""
    cause = findings.cause
    growth = findings.last_sizes - findings.first_sizes
    has_grown = findings.last_sizes.mean() >= LEAST_GROWTH * findings.first_sizes.mean()
    if findings.history["generation"].nunique() == 1:
        return Step("nothing", "Nothing can be advised from one generation. Diagnose the whole history.")
    if cause == "none" or (cause == "unknown" and not has_grown):
        return Step("nothing", "Nothing. These runs show little or no growth.")
    if cause == "unknown" and interval(growth).low <= 0:
        return _more_runs(growth, source)
    if cause == "inconclusive" and findings.descent is not None:
        return _more_runs(findings.descent.totals[findings.descent.suspect or "change"], source)
    if cause == "newcomers":
        return Step("check the newcomers", "Diagnose the island or the generator that the newcomers come from.")
    fair_operator = _fair_operator(source) if cause == "operator bias" else None
    return fair_operator or _curb(findings, source)
