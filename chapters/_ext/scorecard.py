"""Gather every chapter's claims: their tally, the failures, the lost details, the full list and the CSV files."""

from collections import Counter
from html import escape

import pandas as pd
from directives import BookDirective, published, raw
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from gplib.report import claim_tables, files
from gplib.report.claims import FOR_HYPOTHESES, HYPOTHESIS, LOST_DETAILS, Row, details_of
from gplib.report.published import COMPATIBLE, DEPENDS, DIFFERS, NO_VALUE, REPRODUCED

VERDICTS = [REPRODUCED, COMPATIBLE, DEPENDS, DIFFERS, NO_VALUE, *FOR_HYPOTHESES.values()]
COLUMNS = ["id", "chapter", "source", "claim", "published", "ours", "low", "high", "runs", "verdict"]
COLUMNS += ["margin", "depends_on", "unit"]


def rows_by_page(kind: str) -> dict[str, list[Row]]:
    """The "claims" or the "hypotheses" of each page that has any."""
    pages = {}
    for page, records in published.items():
        tables = [record["rows"] for record in records if record["kind"] == "claims"]
        rows = [claim_tables.from_record(row) for table in tables for row in table]
        wanted = [row for row in rows if (row.source == HYPOTHESIS) == (kind == "hypotheses")]
        if wanted:
            pages[page] = wanted
    return pages


def all_rows(kind: str) -> list[Row]:
    return [row for rows in rows_by_page(kind).values() for row in rows]


def address(page: str) -> str:
    """All the book's pages are in one folder."""
    return page.rpartition("/")[2] + ".html"


def links_to(rows: list[Row]) -> str:
    anchors = [f'<a href="scorecard.html#{row.id}" title="{escape(row.claim)}">{row.id}</a>' for row in rows]
    return f'<div class="small-print">{", ".join(anchors)}</div>'


class Tally(BookDirective):
    """How many of the "claims" or the "hypotheses" have each verdict."""

    def run(self) -> list[nodes.Node]:
        kind = "".join(self.content)
        counts = Counter(row.verdict for row in all_rows(kind))
        badges = [claim_tables.badge(name, f"{counts[name]} {name}") for name in VERDICTS if counts[name]]
        return raw(f'<p class="tally">Of {counts.total()} {kind}: {" ".join(badges)}</p>')


class Failures(BookDirective):
    """The claims that differ. Those that give the same reason share a sentence."""

    def run(self) -> list[nodes.Node]:
        reasons: dict[str, list[Row]] = {}
        for row in all_rows("claims"):
            if row.verdict == DIFFERS:
                reasons.setdefault(row.note, []).append(row)
        items = [f"<li>{escape(reason)}{links_to(rows)}</li>" for reason, rows in reasons.items()]
        return raw(f'<ul class="findings" id="failures">{"".join(items)}</ul>')


class LostDetails(BookDirective):
    """Each lost detail, with the claims that depend on it."""

    def run(self) -> list[nodes.Node]:
        dependent = [row for row in all_rows("claims") if row.depends_on]
        items = []
        for detail, sentence in LOST_DETAILS.items():
            rows = [row for row in dependent if detail in details_of(row.depends_on)]
            claims = links_to(rows) if rows else '<div class="small-print">No claim is marked as depending on it.</div>'
            items.append(f"<li><strong>{detail.capitalize()}.</strong> {escape(sentence)}{claims}</li>")
        return raw(f'<ul class="findings" id="lost-details">{"".join(items)}</ul>')


class Fragile(BookDirective):
    """The claims that pass under our reading, and would differ under another."""

    def run(self) -> list[nodes.Node]:
        rows = []
        for row in all_rows("claims"):
            other_verdicts = [verdict for _, verdict in row.others.values()]
            if row.verdict in (REPRODUCED, COMPATIBLE) and DIFFERS in other_verdicts:
                rows.append(row)
        sentence = f"It also works the other way: {len(rows)} claims pass under our reading, and differ under another."
        return raw(f'<div class="findings" id="fragile">{sentence}{links_to(rows)}</div>')


class Filters(BookDirective):
    """Menus for the verdict, the paper and the chapter. They stay hidden unless scorecard.js runs."""

    def run(self) -> list[nodes.Node]:
        rows = all_rows("claims") + all_rows("hypotheses")
        pages = rows_by_page("claims") | rows_by_page("hypotheses")
        used = {row.verdict for row in rows}
        menus = {
            "verdict": {verdict: verdict for verdict in VERDICTS if verdict in used},
            "paper": {paper: paper for paper in ["1996", "1999", HYPOTHESIS]},
            "chapter": {address(page): self.env.titles[page].astext() for page in pages},
        }
        parts = []
        for name, choices in menus.items():
            options = [f'<option value="{value}">{escape(label)}</option>' for value, label in choices.items()]
            menu = f'<select name="{name}"><option value="">any</option>{"".join(options)}</select>'
            parts.append(f"<label>{name} {menu}</label>")
        return raw(f'<form id="filters" hidden>{"".join(parts)}<output></output></form>')


class Scorecard(BookDirective):
    """The "claims" or the "hypotheses" of every chapter."""

    def run(self) -> list[nodes.Node]:
        parts = []
        for page, rows in rows_by_page("".join(self.content)).items():
            title = f'<p><strong><a href="{address(page)}">{escape(self.env.titles[page].astext())}</a></strong></p>'
            table = claim_tables.as_html(rows, address(page))
            parts.append(f'<div data-chapter="{address(page)}">{title}{table}</div>')
        return raw("".join(parts))


def write_scorecards(app: Sphinx, env: BuildEnvironment) -> None:
    ids = Counter(row.id for row in all_rows("claims") + all_rows("hypotheses"))
    for id, uses in ids.items():
        if uses > 1:
            raise ValueError(f"two chapters use the id {id}")
    for kind in ["claims", "hypotheses"]:
        table = []
        for page, rows in rows_by_page(kind).items():
            for row in rows:
                numbers = {"ours": row.ours.mean, "low": row.ours.low, "high": row.ours.high, "runs": row.ours.runs}
                table.append(vars(row) | numbers | {"chapter": env.titles[page].astext()})
        files.write_csv(pd.DataFrame(table, columns=COLUMNS), app.outdir / f"{kind}.csv")
