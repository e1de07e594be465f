"""Whether a limit on size or depth is holding some runs down.

A ``source`` is a study or a table, and the ``history`` beside it is what `history_of` made of it.
"""

from typing import NamedTuple

import pandas as pd

from ..search.study import Study

UNITS = {"size": "nodes", "depth": "levels"}
LAST_PART = 0.25  # of a run's generations, in which we look
FEWEST_GENERATIONS = 15  # in fewer, any run's deepest program may stay the same by chance
FEWEST_ROWS = 7  # of a history that skips generations
FEWEST_WITNESSES = 3  # runs that grow to the very same greatest size, and no further, have met a limit
LEAST_CEILING = 75  # nodes; runs of smaller programs agree by chance


class _Test(NamedTuple):
    near: float  # the share of a limit from which a program is at it
    mostly: float  # a run that is at the limit in this share of those generations is held by it


_KNOWN = _Test(near=0.95, mostly=0.75)
# A run that has merely stalled stays near its own greatest size, so a limit that we only infer must fit closely.
_APPARENT = {"size": _Test(near=0.97, mostly=0.9), "depth": _Test(near=1, mostly=0.9)}


def _shared_ceiling(history: pd.DataFrame) -> float | None:
    """The greatest size in a table, if several runs grew to exactly that. Depths are too few to tell by."""
    ceiling = history["max_size"].max()
    if not ceiling >= LEAST_CEILING:  # or NaN
        return None
    at_ceiling = history[history["max_size"] == ceiling]
    has_grown_to_it = at_ceiling["generation"].min() > history["generation"].min()
    arrivals = at_ceiling.groupby("run", observed=True)["generation"].min()
    has_witnesses = arrivals.nunique() >= FEWEST_WITNESSES  # counted by generation, so that copies of a run are one
    return float(ceiling) if has_grown_to_it and has_witnesses else None


def known_limit(source: Study | pd.DataFrame, history: pd.DataFrame, measure: str) -> float | None:
    """The limit on "size" or "depth" that a study states, or that a table's runs put beyond doubt."""
    if isinstance(source, Study):
        return getattr(source.search, f"max_{measure}")
    return _shared_ceiling(history) if measure == "size" else None


def limit_in_words(source: Study | pd.DataFrame, measure: str, limit: float) -> str:
    """Such as "the limit of 500 nodes". A table shows only the greatest size that was reached."""
    words = "the limit of" if isinstance(source, Study) else "a limit of about"
    return f"{words} {limit:,.0f} {UNITS[measure]}"


def why_no_limit_shows(history: pd.DataFrame) -> str:
    """Why a table could not show a limit even if one acted, or ""."""
    if history["max_size"].isna().any() and history["max_depth"].isna().any():
        return "it needs a column 'max_size' or 'max_depth', with no gaps"
    generations = history["generation"]
    if generations.max() - generations.min() < FEWEST_GENERATIONS or generations.nunique() < FEWEST_ROWS:
        return f"it needs {FEWEST_GENERATIONS} generations, in {FEWEST_ROWS} rows or more"
    return ""


def _holds(history: pd.DataFrame, measure: str, limit: float, test: _Test) -> bool:
    """Whether the runs that are at this limit have at least half of all the nodes."""
    runs = history.groupby("run", observed=True)["generation"]
    first = runs.transform("min")
    last = runs.transform("max")
    late = history[history["generation"] >= last - LAST_PART * (last - first)]
    is_at_limit = late[f"max_{measure}"] >= test.near * limit
    is_held = is_at_limit.groupby(late["run"], observed=True).mean() >= test.mostly
    sizes = late.groupby("run", observed=True)["mean_size"].mean()
    return bool(sizes[is_held].sum() >= sizes.sum() / 2)


def _apparent_limit(history: pd.DataFrame, measure: str) -> float | None:
    """The greatest size or depth in a table, if there are enough generations and the programs grew toward it."""
    largest = history[f"max_{measure}"]
    if largest.isna().any() or why_no_limit_shows(history):
        return None
    sizes = history.groupby("generation")["mean_size"].mean()
    has_grown = sizes.iloc[-1] > sizes.min()
    is_one_program = (largest == history[f"mean_{measure}"]).all()  # as in hill climbing, which often stands still
    return float(largest.max()) if has_grown and not is_one_program else None


def acting_limit(source: Study | pd.DataFrame, history: pd.DataFrame) -> str:
    """Words for the limit that holds the runs down, such as "the limit of 500 nodes", or "" if none does.

    A run is held if its largest or deepest program is at the limit through most of its last quarter. A table does
    not say what its limits were, so there we try the greatest size and depth in it. That is a guess, unless several
    runs share the size.
    """
    for measure in UNITS:
        limit = known_limit(source, history, measure)
        test = _KNOWN
        if limit is None and not isinstance(source, Study):
            limit = _apparent_limit(history, measure)
            test = _APPARENT[measure]
        if limit is not None and _holds(history, measure, limit, test):
            return limit_in_words(source, measure, limit)
    return ""
