"""Trace a population's parents and children, and decide on the cause of growth and its mechanism."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from ..analysis.controls import has_stage, stages_in
from ..analysis.families import BETTER, OUTCOMES, WORSE, Pedigree
from ..analysis.intervals import interval
from ..analysis.offspring import DISCARDS, fates, why_no_fates
from ..analysis.price import price_terms, source_terms
from ..operators.filters import Equalisation, NonDestructive
from ..search.study import Study

type Cause = Literal["selection", "operator bias", "filtering", "newcomers", "none", "inconclusive", "unknown"]
type Mechanism = Literal["protection", "removal bias", "crossover bias", "mixed", "inconclusive", "undefined"]

CLEAR = 3  # standard deviations of what chance alone would give
LEAST_GROWTH = 1e-9  # nodes; so that rounding is not taken for growth when chance gives none
LEAST_SHARE = 0.25  # of the growth; a term that adds less is not its cause, however sure it is
MUCH_GROWTH = 2  # last size over first; so much growth is never called none
CAUSE_OF_TERM: dict[str, Cause] = {"selection": "selection", "operator": "operator bias", "newcomers": "newcomers"}
MECHANISM_OF_SOURCE: dict[str, Mechanism] = {
    "inherited": "protection",
    "acquired": "removal bias",
    "tiny": "crossover bias",
}


def _is_positive(values: pd.Series) -> bool:
    """Whether the interval of a value of each run lies above zero."""
    return interval(values).low > 0


@dataclass(frozen=True, eq=False)
class Descent:
    """What a population's parents and children show.

    Attributes
    ----------
    terms
        The table of `price`.
    sources
        The table of `price_sources`.
    fates, why_no_fates
        The table of `removal_bias`; or None, and the reason.
    has_discards
        Whether the table says that children are missing from it.
    is_filtered
        Whether the children are known or seen to have passed a filter.
    is_equalised
        Whether a filter dictates the sizes. It then makes both of Price's terms, since it also decides whose
        children get in.
    """

    terms: pd.DataFrame
    sources: pd.DataFrame
    fates: pd.DataFrame | None
    why_no_fates: str
    has_discards: bool
    is_filtered: bool
    is_equalised: bool

    @cached_property
    def totals(self) -> pd.DataFrame:
        """The nodes that each term has added to each run, and the whole ``change``."""
        return self.terms.groupby("run")[["change", *CAUSE_OF_TERM]].sum()

    @cached_property
    def suspect(self) -> str | None:
        """The largest of Price's terms that chance within these runs does not explain, if size has grown."""
        terms = self.terms
        totals = self.totals.sum()
        if not totals["change"] > 0:
            return None
        # The noise columns are variances. Newcomers have none of their own, so they get the sum of the other two,
        # in the generations in which there are any.
        both_noises = terms["selection_noise"] + terms["operator_noise"]
        variances = {
            "selection": terms["selection_noise"].sum(),
            "operator": terms["operator_noise"].sum(),
            "newcomers": both_noises[terms["newcomers"] != 0].sum(),
        }
        clear = [term for term in variances if totals[term] > CLEAR * np.sqrt(variances[term]) + LEAST_GROWTH]
        large = [term for term in clear if totals[term] >= LEAST_SHARE * totals["change"]]
        return max(large, key=lambda term: totals[term], default=None)

    @cached_property
    def main_term(self) -> str | None:
        """The suspect, unless its interval over the runs includes no effect. One run speaks only for itself."""
        if self.suspect is None or len(self.totals) == 1:
            return self.suspect
        return self.suspect if _is_positive(self.totals[self.suspect]) else None

    @property
    def _has_grown_much(self) -> bool:
        last_sizes = self.terms.groupby("run")["mean_size"].last()
        first_sizes = last_sizes - self.totals["change"]
        return bool(last_sizes.mean() >= MUCH_GROWTH * first_sizes.mean())

    @property
    def cause(self) -> Cause:
        """The cause that the main term stands for.

        Dropping some children changes the mean of the rest, which shows in the operator's term. So that term means

        - "unknown", if a log says that children are missing, and we cannot tell why;
        - "filtering", if we know that children were refused for their fitness or their size;
        - "operator bias" only otherwise.
        """
        if self.main_term is None:
            return "inconclusive" if self.suspect is not None or self._has_grown_much else "none"
        if self.main_term == "operator" and self.has_discards:
            return "unknown"
        if self.is_equalised or (self.main_term == "operator" and self.is_filtered):
            return "filtering"
        return CAUSE_OF_TERM[self.main_term]

    @cached_property
    def mechanism(self) -> Mechanism:
        """The part of selection's term that exceeds zero and both other parts, by the intervals of the differences."""
        if self.cause != "selection":
            return "undefined"
        sources = self.sources
        leader = str(sources.mean().idxmax())
        if not _is_positive(sources.sum(axis="columns")):  # as with one run, which has no interval
            return "inconclusive"
        rivals = sources.drop(columns=leader).assign(nothing=0)
        leads = all(_is_positive(sources[leader] - rival) for _, rival in rivals.items())
        return MECHANISM_OF_SOURCE[leader] if leads else "mixed"


def trace_descent(source: Study | pd.DataFrame, maximise: bool | None, neutral: float | None) -> Descent:
    """Link each run's children to their parents once, and take every measure that needs the links."""
    pedigree = Pedigree.read(source, maximise)
    threshold = pedigree.threshold(neutral)
    stages = stages_in(source)
    is_equalised = has_stage(stages, Equalisation, all)
    has_filter = has_stage(stages, Equalisation, any) or has_stage(stages, NonDestructive, any)
    obstacle = DISCARDS if has_filter else ""  # the first reason found why the children's fates cannot be measured
    has_discards = False
    outcome_counts = np.zeros(len(OUTCOMES), int)
    all_terms = []
    all_fates = []
    sources = {}
    for family in pedigree:
        all_terms.append(price_terms(family))
        sources[family.run] = source_terms(family)
        has_discards |= family.has_discards
        outcome_counts += np.bincount(family.outcome(threshold)[family.is_child], minlength=len(OUTCOMES))
        obstacle = obstacle or why_no_fates(family)
        if not obstacle:
            all_fates.append(fates(family, threshold))
    # A blind operator that sometimes helps must sometimes harm.
    only_improves = bool(outcome_counts[BETTER] > 0 and outcome_counts[WORSE] == 0)
    return Descent(
        terms=pd.concat(all_terms, ignore_index=True),
        sources=pd.DataFrame(list(sources.values()), index=list(sources)),
        fates=None if obstacle else pd.concat(all_fates, ignore_index=True),
        why_no_fates=obstacle,
        has_discards=has_discards,
        is_filtered=has_filter or only_improves,
        is_equalised=is_equalised,
    )
