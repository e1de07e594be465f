"""From evidence under several readings to the verdict that a table prints."""

import json

import numpy as np
import pandas as pd
import pytest

import gplib as gp
from gplib.report import claim_tables
from gplib.report.published import Above, Count, Mean

NOISE = np.resize([-1, 1], 50)
INSIDE = 10 + NOISE
BORDERLINE = 12.6 + NOISE
OUTSIDE = 20 + NOISE


@pytest.fixture
def report(tmp_path):
    return gp.Report(folder=tmp_path)


@pytest.fixture
def book(tmp_path, monkeypatch):
    """A report inside the book's build."""
    monkeypatch.setenv("GPLIB_BOOK", json.dumps({"folder": str(tmp_path), "title": "Book"}))
    return gp.Report()


def claim(report, ours, id="size", **options):
    options = {"section": "3", "published": Mean(10)} | options
    report.claim(id, f"The {id} is 10", ours=ours, **options)


def rows(report):
    """The rows as the book's build gets them, through JSON."""
    record = json.loads(json.dumps(report.verdicts().record))
    return [claim_tables.from_record(row) for row in record["rows"]]


def test_runs_become_a_printed_verdict(report):
    ends = gp.run(gp.Maze(), gp.soule(generations=0, initial=gp.UniformTrees(31)), runs=5).final
    report.claim("start", "They start at 31 nodes", section="8.7", published=Mean(31), ours=ends.mean_size)
    report.claim("large", "Large runs", section="Table 8.3", published=Count(0), ours=ends.mean_size > 30)
    assert repr(report.verdicts()).splitlines() == [
        "start | 1999, section 8.7 | They start at 31 nodes | 31 | ±7.75 | 31 | 5 | reproduced",
        "large | 1999, Table 8.3 | Large runs | 0 of 50 | ±10 | 50 (28.3 to 50) | 5 | differs",
    ]


@pytest.mark.parametrize(
    "ours, other, verdict, depends_on",
    [
        (OUTSIDE, INSIDE, "depends", "room: blocks"),
        (OUTSIDE, BORDERLINE, "differs", ""),
        (OUTSIDE, OUTSIDE, "differs", ""),
        (BORDERLINE, INSIDE, "compatible", ""),
        (INSIDE, OUTSIDE, "reproduced", ""),
    ],
)
def test_another_reading_only_ever_excuses_a_failure(report, ours, other, verdict, depends_on):
    claim(report, pd.DataFrame({"room: blocks": other, "ours": ours}), if_differs="Why.")
    [row] = rows(report)
    assert (row.verdict, row.depends_on) == (verdict, depends_on)
    assert row.ours.mean == pytest.approx(ours.mean())
    assert row.others["room: blocks"][0].mean == pytest.approx(other.mean())
    assert row.note == ("Why." if verdict == "differs" else "")


def test_a_table_gets_one_reading_and_not_one_for_each_cell(report):
    claim(report, {"ours": OUTSIDE, "room: a": INSIDE, "room: b": OUTSIDE}, "first", group="table")
    claim(report, {"ours": OUTSIDE, "room: a": OUTSIDE, "room: b": INSIDE}, "second", group="table")
    claim(report, {"ours": OUTSIDE, "room: a": OUTSIDE, "room: b": INSIDE}, "third", group="table")
    claim(report, {"ours": OUTSIDE, "room: a": INSIDE, "room: b": OUTSIDE}, "other-table", group="other")
    claim(report, {"ours": OUTSIDE, "room: a": INSIDE, "room: b": OUTSIDE}, "alone")
    assert [row.depends_on for row in rows(report)] == ["", "room: b", "room: b", "room: a", "room: a"]


def test_a_reading_that_loses_as_many_cells_as_it_gains_excuses_none(report):
    claim(report, {"ours": OUTSIDE, "room: a": INSIDE}, "first", group="table")
    claim(report, {"ours": INSIDE, "room: a": OUTSIDE}, "second", group="table")
    assert [row.verdict for row in rows(report)] == ["differs", "reproduced"]


def test_a_cell_that_a_reading_does_not_touch_keeps_our_result(report):
    claim(report, {"ours": OUTSIDE, "room: a": INSIDE}, "first", group="table")
    claim(report, INSIDE, "second", group="table")
    assert [row.verdict for row in rows(report)] == ["depends", "reproduced"]


def test_a_group_cannot_be_judged_in_parts(report):
    claim(report, INSIDE, "first", group="table")
    report.verdicts()
    claim(report, INSIDE, "second", group="table")
    with pytest.raises(ValueError, match="shown together"):
        report.verdicts()


def test_a_fitted_claim_is_flagged_and_at_best_compatible(report):
    claim(report, {"ours": INSIDE, "room: a": INSIDE}, "first", fitted=True)
    claim(report, OUTSIDE, "second", fitted=True)
    first, second = rows(report)
    assert first.claim == "The first is 10 (fitted)"
    assert [first.verdict, first.others["room: a"][1], second.verdict] == ["compatible", "compatible", "differs"]


def test_our_own_hypotheses_are_never_called_reproduced(report):
    for id, ours in {"a": 1 + NOISE, "b": 9 * NOISE, "c": NOISE - 1}.items():
        claim(report, ours, id, section=None, published=Above(0, matters=1))
    assert [row.verdict for row in rows(report)] == ["supported", "undecided", "contradicted"]


MISSING = [[], [10], [10, 10, np.nan], [10, 10, np.inf], np.nan, np.inf, gp.interval([10])]


@pytest.mark.parametrize("ours", MISSING)
def test_missing_evidence_is_not_measured_in_a_rerun(report, ours):
    claim(report, {"ours": ours, "room: a": INSIDE})
    assert rows(report)[0].verdict == "not measured"


@pytest.mark.parametrize("ours", MISSING)
def test_missing_evidence_stops_the_books_build(book, ours):
    with pytest.raises(ValueError, match="missing or infinite under the reading 'ours'"):
        claim(book, ours)
    with pytest.raises(ValueError, match="missing or infinite under the reading 'room: a'"):
        claim(book, {"ours": INSIDE, "room: a": ours})


def test_undefined_runs_are_left_out_only_on_request(report):
    claim(report, [10, 10, np.nan], "some", skip_undefined=True)
    claim(report, [10, 10, np.inf], "infinite", skip_undefined=True)
    claim(report, [np.nan] * 3, "none", skip_undefined=True)
    some, infinite, none = rows(report)
    assert (some.ours.runs, some.verdict) == (2, "reproduced")
    assert infinite.verdict == none.verdict == "not measured"


def test_the_book_must_give_a_reason_for_each_failure(book):
    claim(book, OUTSIDE)
    with pytest.raises(ValueError, match="needs its reason"):
        book.verdicts()


def test_an_id_is_used_once_in_the_book(book):
    claim(book, INSIDE)
    with pytest.raises(ValueError, match="another claim has the id 'size'"):
        claim(book, INSIDE)


def test_a_reader_may_run_a_cell_again_but_not_reuse_its_id(report):
    claim(report, INSIDE)
    report.verdicts()
    claim(report, OUTSIDE)
    assert [row.verdict for row in rows(report)] == ["differs"]
    assert rows(report) == []
    with pytest.raises(ValueError, match="another claim has the id 'size'"):
        report.claim("size", "Something else", published=Mean(1), ours=1)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"id": "a b"}, "a name must be"),
        ({"section": "9.1"}, "section must be"),
        ({"published": 10}, "published must be a kind"),
        ({"ours": {"room: a": INSIDE}}, 'must be called "ours"'),
        ({"ours": {"ours": INSIDE, "seed: 2": INSIDE}}, "DETAIL: choice"),
        ({"ours": {"ours": INSIDE, "room: a; luck: good": INSIDE}}, "DETAIL: choice"),
        ({"ours": None}, "ours must be"),
    ],
)
def test_bad_input_is_named(report, options, message):
    with pytest.raises(ValueError, match=message):
        claim(report, **{"ours": INSIDE} | options)


def test_a_row_names_its_margin_and_reading_and_has_an_address(report):
    claim(report, {"ours": OUTSIDE, "room: blocks": INSIDE})
    shown = report.verdicts()
    assert repr(shown).splitlines() == [
        "size | 1996, section 3 | The size is 10 | 10 | ±2.5 | 20 (19.7 to 20.3) | 50 | depends on room: blocks",
        "    room: blocks | 10 (9.71 to 10.3) | reproduced",
    ]
    assert '<tr id="claim-size" data-verdict="depends" data-paper="1996">' in shown.page
    assert "margin: ±2.5" in shown.page
    assert "Another reading gives 10 (9.71 to 10.3), with room: blocks." in shown.page
    elsewhere = claim_tables.as_html([claim_tables.from_record(shown.record["rows"][0])], "robot.html")
    assert '<tr id="size"' in elsewhere
    assert '<a href="robot.html#claim-size">The size is 10</a>' in elsewhere


def test_a_claims_text_stays_text(report):
    report.claim("a", "<b>", section="3", published=Mean(10), ours={"ours": OUTSIDE, "room: <b>": INSIDE})
    report.claim("b", "<b>", section="3", published=Mean(10), ours=OUTSIDE, if_differs="<b>")
    page = report.verdicts().page
    assert "<b>" not in page
    assert page.count("&lt;b&gt;") == 5


def test_the_table_by_room_has_statements_and_numbers(report, tmp_path):
    readings = {"ours": OUTSIDE, "room: blocks": INSIDE, "selection: raw": INSIDE, "room: b; selection: raw": INSIDE}
    claim(report, readings)
    claim(report, INSIDE, "unrelated")
    report.by_room("rooms", "By room.")
    [row] = pd.read_csv(tmp_path / "rooms.csv").round(2).to_dict("records")
    assert row == {
        "claim": "The size is 10",
        **{"barriers": 20, "barriers low": 19.71, "barriers high": 20.29},
        **{"blocks": 10, "blocks low": 9.71, "blocks high": 10.29},
        "verdicts": "differs, reproduced",
    }


def test_a_table_counts_the_claims_own_unit(report):
    claim(report, INSIDE)
    claim(report, INSIDE[:8], id="depth", unit="<settings>")
    page = claim_tables.as_tables(rows(report))
    assert ">50 runs<" in page and ">8 &lt;settings&gt;<" in page
