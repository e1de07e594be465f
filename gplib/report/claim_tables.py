"""Judged claims as text, as HTML and as data frames. What a reader wrote stays text in each."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import Any

import pandas as pd

from ..analysis.intervals import Interval
from .claims import HYPOTHESIS, Row
from .published import DEPENDS, DIFFERS

DEFAULT_ROOM = "barriers"


def as_text(rows: Sequence[Row]) -> str:
    """A line for each claim, and one beneath it for each other reading. This is what nbval compares."""
    lines = []
    for row in rows:
        verdict = f"{row.verdict} on {row.depends_on}" if row.depends_on else row.verdict
        cells = [row.id, row.source, row.claim, row.published, row.margin, str(row.ours), str(row.ours.runs), verdict]
        lines.append(" | ".join(cells))
        for reading, (ours, other_verdict) in row.others.items():
            lines.append(f"    {reading} | {ours} | {other_verdict}")
    return "\n".join(lines)


def badge(verdict: str, label: str = "") -> str:
    """A verdict in its colour, as HTML. `label` replaces its words."""
    return f'<span class="verdict {escape(verdict.split()[0])}">{escape(label or verdict)}</span>'


def _small(text: str) -> str:
    return f'<div class="small-print">{escape(text)}</div>' if text else ""


def _statement_cell(row: Row, anchor: str, link: str) -> str:
    statement = f'<a href="{escape(link)}">{escape(row.claim)}</a>' if link else escape(row.claim)
    source = "" if row.source == HYPOTHESIS else f" · {escape(row.source)}"
    parts = [statement, f'<div class="small-print"><a href="#{escape(anchor)}">{escape(row.id)}</a>{source}</div>']
    if row.depends_on:
        ours, _ = row.others[row.depends_on]
        parts.append(f'<div class="reason">Another reading gives {ours}, with {escape(row.depends_on)}.</div>')
    if row.note:
        parts.append(f'<div class="reason">{escape(row.note)}</div>')
    if row.others:
        items = [f"<li>{escape(name)}: {ours}, {verdict}</li>" for name, (ours, verdict) in row.others.items()]
        summary = f"<summary>other readings ({len(items)})</summary>"
        parts.append(f'<details class="small-print">{summary}<ul>{"".join(items)}</ul></details>')
    return "".join(parts)


def _ours_cell(ours: Interval, unit: str) -> str:
    estimate, _, limits = str(ours).partition(" ")
    count = f"{ours.runs} {unit}" if ours.runs else ""
    return estimate + _small(limits) + _small(count)


def as_html(rows: Sequence[Row], page: str = "") -> str:
    """A table in which each row has an address that ends in the claim's id.

    Parameters
    ----------
    rows
        Claims of the papers, or hypotheses, but not both.
    page
        For a table away from its chapter, that chapter's address. Each statement then links to its row there.

    Returns
    -------
    str
    """
    is_ours = rows[0].source == HYPOTHESIS
    headings = ["hypothesis", "expected"] if is_ours else ["claim", "published"]
    headings += ["ours (95%)", "verdict"]
    lines = ['<table class="table claims">', "<thead><tr>"]
    lines += [f"<th>{heading}</th>" for heading in headings]
    lines.append("</tr></thead><tbody>")
    for row in rows:
        in_chapter = f"claim-{row.id}"  # a bare id there could be a figure's or a heading's
        anchor = row.id if page else in_chapter
        link = f"{page}#{in_chapter}" if page else ""
        paper = row.source.partition(",")[0]
        margin = f"margin: {row.margin}" if row.margin else ""
        lines.append(f'<tr id="{escape(anchor)}" data-verdict="{row.verdict}" data-paper="{escape(paper)}">')
        lines.append(f"<td>{_statement_cell(row, anchor, link)}</td>")
        lines.append(f"<td>{escape(row.published or '–')}{_small(margin)}</td>")
        lines.append(f"<td>{_ours_cell(row.ours, row.unit)}</td>")
        lines.append(f"<td>{badge(row.verdict)}</td></tr>")
    lines.append("</tbody></table>")
    return "".join(lines)


def as_tables(rows: Sequence[Row], departure: str = "") -> str:
    """`as_html` for any rows: a note of any departure from the protocol, the papers' claims, and our hypotheses."""
    note = f"<p><strong>{escape(departure)}</strong></p>" if departure else ""
    claims = [row for row in rows if row.source != HYPOTHESIS]
    hypotheses = [row for row in rows if row.source == HYPOTHESIS]
    return note + "".join(as_html(part) for part in (claims, hypotheses) if part)


def by_room(rows: Sequence[Row]) -> pd.DataFrame:
    """The claims that were measured in other rooms.

    Returns
    -------
    pandas.DataFrame
        The columns are ``claim``, an interval for each room, and ``verdicts``: one word if the rooms agree,
        or else one for each room in order.
    """
    table = []
    for row in rows:
        own_verdict = DIFFERS if row.verdict == DEPENDS else row.verdict
        rooms = {DEFAULT_ROOM: (row.ours, own_verdict)}
        for reading, result in row.others.items():
            if reading.startswith("room: ") and ";" not in reading:
                rooms[reading.removeprefix("room: ")] = result
        if len(rooms) == 1:
            continue
        intervals = {room: ours for room, (ours, _) in rooms.items()}
        verdicts = [verdict for _, verdict in rooms.values()]
        summary = verdicts[0] if len(set(verdicts)) == 1 else ", ".join(verdicts)
        table.append({"claim": row.claim, **intervals, "verdicts": summary})
    return pd.DataFrame(table)


def to_record(row: Row) -> dict[str, Any]:
    """A row in the plain values that JSON can hold."""

    def listed(ours: Interval) -> list[float]:
        return [ours.mean, ours.low, ours.high, ours.runs]

    others = {reading: (listed(ours), verdict) for reading, (ours, verdict) in row.others.items()}
    return vars(row) | {"ours": listed(row.ours), "others": others}


def from_record(record: dict[str, Any]) -> Row:
    """The row that `to_record` was given."""
    others = {reading: (Interval(*ours), verdict) for reading, (ours, verdict) in record["others"].items()}
    return replace(Row(**record), ours=Interval(*record["ours"]), others=others)
