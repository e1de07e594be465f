"""Gather the measurements behind a diagnosis."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ..analysis.forecast import NoForecast, forecast
from ..analysis.growth import history_of
from ..analysis.intervals import Interval
from ..analysis.limits import acting_limit, why_no_limit_shows
from ..analysis.parents import names_nobody
from ..analysis.shapes import node_arities
from ..analysis.tables import check_depths, individuals, tidy_headings
from ..saving.settings import is_kind
from ..search.evolution import Evolution
from ..search.study import Study
from ..support import checks
from .descent import Cause, Descent, Mechanism, trace_descent
from .progress import Progress, measure_progress

NO_PARENTS = "it needs a population's individuals, with the columns 'parent' and 'fitness'"
AHEAD = 2  # the forecast is for runs so many times as long


@dataclass(frozen=True)
class Outlook:
    """The mean size to expect at a later generation; or None, and the reason."""

    generation: int
    size: Interval | None
    why_not: str = ""


@dataclass(frozen=True, eq=False)
class Findings:
    """A history, the arities if they are known, the descent if a population's parents are, and what follows."""

    history: pd.DataFrame
    arities: tuple[int, ...]
    descent: Descent | None
    progress: Progress
    limit: str
    why_no_limit_shows: str
    outlook: Outlook

    @property
    def cause(self) -> Cause:
        """The cause of growth."""
        return "unknown" if self.descent is None else self.descent.cause

    @property
    def mechanism(self) -> Mechanism:
        """What makes selection favour size."""
        return "undefined" if self.descent is None else self.descent.mechanism

    @property
    def first_sizes(self) -> pd.Series:
        """Each run's mean size in its first generation."""
        return self.history.groupby("run", observed=True)["mean_size"].first()

    @property
    def last_sizes(self) -> pd.Series:
        """Each run's mean size in its last generation."""
        return self.history.groupby("run", observed=True)["mean_size"].last()

    @property
    def why_no_map(self) -> str:
        """Why the runs cannot be placed among the shapes, or ""."""
        if self.history["mean_depth"].isna().any():
            return "it needs a column 'depth'"
        if not self.arities:
            return "it needs arities=, such as [1, 2]"
        if max(self.arities) < 2:
            return "a chain has only one shape"
        return ""


def _has_families(table: pd.DataFrame, history_rows: int) -> bool:
    """Whether some generation after the first has two or more children, so that selection had a choice."""
    is_child = ~names_nobody(table["parent"]) & (table["generation"] > table["generation"].min()).to_numpy()
    if is_child.sum() > history_rows:  # a short cut: then some generation must have two
        return True
    return bool(table.loc[is_child, ["run", "generation"]].duplicated().any())


def _look_ahead(source: Study | pd.DataFrame, history: pd.DataFrame) -> Outlook:
    generation = AHEAD * int(history["generation"].max())
    if isinstance(source, Study) and not is_kind(source.search, Evolution):
        return Outlook(generation, None, "the forecast is for populations, and this is a search with one program")
    if generation == 0:
        return Outlook(generation, None, "there is only one generation")
    try:
        return Outlook(generation, forecast(source, generation))
    except NoForecast as reason:
        return Outlook(generation, None, str(reason))


def examine(
    source: Study | pd.DataFrame, maximise: bool | None, arities: Sequence[int] | None, neutral: float | None
) -> Findings:
    """Measure whatever a study, a history or a table of individuals allows. The arguments are those of `diagnose`."""
    if maximise is not None:
        checks.flag("maximise", maximise)
    history = history_of(source)
    if arities is None:
        arities = source.problem.symbols.arities if isinstance(source, Study) else source.attrs.get("arities")
    arities = () if arities is None else node_arities(arities)

    if isinstance(source, Study):
        table = source.recorded
    else:
        table = individuals(source, needs=()) if "size" in tidy_headings(source) else None
        if table is not None and "depth" in table and arities:
            check_depths(table, max(arities))

    has_parents = table is not None and "parent" in table and "fitness" in table and _has_families(table, len(history))
    descent = trace_descent(source, maximise, neutral) if has_parents else None
    progress = measure_progress(source, table, history, maximise)
    summary = source if isinstance(source, Study) else history  # so that a large table is not summed up again
    limit = acting_limit(source, history)
    obstacle = "" if isinstance(source, Study) else why_no_limit_shows(history)
    return Findings(history, arities, descent, progress, limit, obstacle, _look_ahead(summary, history))
