"""From a claim and its evidence to a verdict.

Noise must not earn a "reproduced", and our own guess at a lost detail must not earn the authors a "differs".
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pandas as pd

from ..analysis.intervals import Interval
from .published import COMPATIBLE, DEPENDS, DIFFERS, NOT_MEASURED, REPRODUCED, Published, within

OURS = "ours"  # the name of the book's own reading
HYPOTHESIS = "this book"  # the source of a claim that no paper makes
FOR_HYPOTHESES = {REPRODUCED: "supported", COMPATIBLE: "undecided", DIFFERS: "contradicted"}

# Another reading is named "detail: choice", or by several of those with "; " between them.
LOST_DETAILS = {
    "room": "The pictures of the robot's room are lost, so we drew three from the text.",
    "sextic points": "The sextic's 50 random points were not published, so we drew five sets.",
    "initial trees": "For the maze and parity, the 1999 paper says only that the first programs are random trees.",
    "crossover points": "Neither paper says how crossover chooses its points in the maze or parity.",
    "selection": "The papers name stochastic remainder selection; only the first hints that it is scaled by rank.",
    "exponent": "Some exponents are unreadable in our copy, among them that of the least change in error that counts.",
}

type Values = npt.ArrayLike | Interval
type Evidence = Values | Mapping[str, Values] | pd.DataFrame


@dataclass(frozen=True)
class Result:
    """What one reading of the lost details gives.

    Attributes
    ----------
    ours
        The estimate, with its 95% interval.
    verdict
        The verdict if this were the only reading.
    is_met
        Whether a number's estimate is inside the margin, or a comparison is reproduced.
    """

    ours: Interval
    verdict: str
    is_met: bool


@dataclass(frozen=True)
class Claim:
    """A statement, measured under each reading. ``Report.claim`` describes the fields."""

    id: str
    statement: str
    source: str
    published: Published
    results: dict[str, Result]
    group: str = ""
    fitted: bool = False
    if_differs: str = ""
    unit: str = "runs"

    def result(self, reading: str) -> Result:
        """The result under a reading. One that was not tried does not touch this claim, so ours stands."""
        return self.results.get(reading, self.results[OURS])


@dataclass(frozen=True)
class Row:
    """A judged claim, as the tables show it.

    Attributes
    ----------
    id, source, claim, published, margin
        Text. `claim` is the statement.
    ours, verdict
        The estimate under our reading, and the final verdict.
    depends_on
        For "depends", the reading that meets the claim.
    note
        For "differs", what we know of the reason.
    others
        The estimate and the verdict under each other reading that was tried.
    unit
        What ``ours.runs`` counts.
    """

    id: str
    source: str
    claim: str
    published: str
    margin: str
    ours: Interval
    verdict: str
    depends_on: str
    note: str
    others: dict[str, tuple[Interval, str]]
    unit: str


def source_of(section: str | None) -> str:
    """Name the paper and the place. The 1999 paper is chapter 8 of its book, so its numbers all begin with 8.

    Parameters
    ----------
    section
        Such as "3", "8.5.1" or "Table 8.3"; None for a hypothesis of our own.

    Returns
    -------
    str

    Examples
    --------
    >>> from gplib.report.claims import source_of
    >>> source_of("2.2"), source_of("Table 8.3")
    ('1996, section 2.2', '1999, Table 8.3')
    """
    if section is None:
        return HYPOTHESIS
    if re.fullmatch(r"[1-4](\.\d)?", str(section)):
        return f"1996, section {section}"
    if re.fullmatch(r"8(\.\d+)+", str(section)):
        return f"1999, section {section}"
    if re.fullmatch(r"Table 8\.\d", str(section)):
        return f"1999, {section}"
    raise ValueError(f'section must be a place in one of the papers, such as "3" or "Table 8.3", not {section!r}')


def details_of(reading: str) -> list[str]:
    """The lost details that a reading changes.

    Parameters
    ----------
    reading
        Its name.

    Returns
    -------
    list of str
        Keys of `LOST_DETAILS`.

    Examples
    --------
    >>> from gplib.report.claims import details_of
    >>> details_of("initial trees: 63 nodes; room: blocks")
    ['initial trees', 'room']
    """
    details = []
    for change in str(reading).split("; "):
        detail, _, choice = change.partition(": ")
        if detail not in LOST_DETAILS or not choice:
            known = ", ".join(LOST_DETAILS)
            raise ValueError(f'a reading is called "ours", or "DETAIL: choice" with one of {known}; not {reading!r}')
        details.append(detail)
    return details


def _estimate(published: Published, values: Values, skip_undefined: bool) -> Interval | None:
    """Ours under one reading, or None if the evidence is missing or infinite."""
    if isinstance(values, Interval):
        is_finite = np.isfinite([values.mean, values.low, values.high]).all()
        return values if is_finite and values.runs > 1 else None
    array = np.asarray(values)
    if array.size == 0:
        return None
    if array.dtype.kind not in "biuf" or array.ndim > 1:
        raise ValueError("ours must be one number, or a number or a flag for each run")
    if skip_undefined and array.ndim:
        array = array[~np.isnan(array)]
    is_too_few = array.ndim == 1 and len(array) < 2
    if is_too_few or not np.isfinite(array).all():
        return None
    return published.estimate(array)


def measure(published: Published, evidence: Evidence, skip_undefined: bool = False) -> dict[str, Result]:
    """Judge the evidence of each reading on its own.

    Parameters
    ----------
    published, evidence, skip_undefined
        As `published`, `ours` and `skip_undefined` of ``Report.claim``.

    Returns
    -------
    dict
        A `Result` for each reading, with ours first.

    Examples
    --------
    >>> from gplib.report.claims import measure
    >>> from gplib.report.published import Mean
    >>> results = measure(Mean(10), {"ours": [19, 20] * 25, "room: blocks": [9, np.inf]})
    >>> [result.verdict for result in results.values()]
    ['differs', 'not measured']
    """
    readings = dict(evidence.items()) if isinstance(evidence, Mapping | pd.DataFrame) else {OURS: evidence}
    if OURS not in readings:
        raise ValueError(f'one of the readings must be called "{OURS}"')
    others = [name for name in readings if name != OURS]
    for name in others:
        details_of(name)
    results = {}
    for name in [OURS, *others]:
        ours = _estimate(published, readings[name], skip_undefined)
        if ours is None:
            results[name] = Result(Interval(math.nan, math.nan, math.nan, 0), NOT_MEASURED, is_met=False)
        else:
            results[name] = Result(within(ours, published.possible), published.verdict(ours), published.is_met(ours))
    return results


def best_reading(claims: Sequence[Claim]) -> str:
    """The one reading that meets most of these claims. A tie goes to the first tried, and so first to ours.

    Parameters
    ----------
    claims
        The cells of one table on one problem, or one claim alone.

    Returns
    -------
    str
        The reading's name.

    Examples
    --------
    >>> from gplib.report.claims import Claim, best_reading, measure
    >>> from gplib.report.published import Mean
    >>> results = measure(Mean(10), {"ours": 20, "room: blocks": 15, "room: corridors": 11})
    >>> best_reading([Claim("size", "Programs have 10 nodes", "1996, section 3", Mean(10), results)])
    'room: corridors'
    """
    tried = [reading for claim in claims for reading in claim.results]

    def claims_met(reading: str) -> int:
        return sum(claim.result(reading).is_met for claim in claims)

    return max(tried, key=claims_met)


def _row(claim: Claim, reading: str) -> Row:
    """The final verdict, when `reading` is the only one that may excuse a failure."""
    verdict = claim.results[OURS].verdict
    statement = claim.statement
    if verdict == DIFFERS and claim.result(reading).is_met:
        verdict = DEPENDS
    if claim.fitted:
        statement += " (fitted)"
    others = {name: (result.ours, _worded(claim, result.verdict)) for name, result in claim.results.items()}
    ours, _ = others.pop(OURS)
    published, margin = claim.published.words()
    return Row(
        id=claim.id,
        source=claim.source,
        claim=statement,
        published=published,
        margin=margin,
        ours=ours,
        verdict=_worded(claim, verdict),
        depends_on=reading if verdict == DEPENDS else "",
        note=claim.if_differs if verdict == DIFFERS else "",
        others=others,
        unit=claim.unit,
    )


def _worded(claim: Claim, verdict: str) -> str:
    """A fitted claim is at best compatible, and a hypothesis of our own is never called reproduced."""
    if claim.fitted and verdict == REPRODUCED:
        verdict = COMPATIBLE
    if claim.source == HYPOTHESIS:
        return FOR_HYPOTHESES.get(verdict, verdict)
    return verdict


def judge(claims: Sequence[Claim]) -> list[Row]:
    """Give each claim its final verdict. The claims of a group share one other reading.

    Parameters
    ----------
    claims
        Any claims, with the whole of each group among them.

    Returns
    -------
    list of Row
        In the same order.

    Examples
    --------
    >>> from gplib.report.claims import Claim, judge, measure
    >>> from gplib.report.published import Mean
    >>> results = measure(Mean(10), {"ours": [19, 20] * 25, "room: blocks": [9, 10] * 25})
    >>> [row] = judge([Claim("size", "Programs have 10 nodes", "1996, section 3", Mean(10), results)])
    >>> row.verdict, row.depends_on
    ('depends', 'room: blocks')
    """
    rows = []
    for claim in claims:
        group = [other for other in claims if other.group == claim.group] if claim.group else [claim]
        rows.append(_row(claim, best_reading(group)))
    return rows
