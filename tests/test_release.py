"""The built book in a browser."""

import re
import shutil
from importlib.metadata import version
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pandas as pd
import pybtex.database
import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.release
expect.set_options(timeout=60_000)  # other tests may be using the cores
ROOT = Path(__file__).parent.parent.resolve()
HTML = ROOT / "_build/html"
PAGES = re.findall(r"chapters/[\w-]+", (ROOT / "_toc.yml").read_text())
CUT_OFF_UNSEEN = """async () => {
    await window.MathJax?.startup?.promise;
    const kinds = "table, .pst-scrollable-table-container, div.math, div.math > *";
    const things = [...document.querySelectorAll(`article :is(${kinds})`)];
    const cut = things.filter(one => one.clientWidth && one.scrollWidth > one.clientWidth + 2);
    return cut.filter(one => !one.matches(".scrolls, .eqno")).map(one => one.outerHTML.slice(0, 200));
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or "chromium")


@pytest.fixture
def phone(browser):
    """A narrow page that fails on an error in a script, or on a request that would leave the machine."""
    page, outside = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.route(re.compile("^https?:"), lambda route: outside.append(route.request.url) or route.abort())
    errors = []
    page.on("pageerror", lambda error: errors.append(error.message))
    yield page
    page.close()
    assert not outside
    assert set(errors) <= {"Failed to fetch"}  # a search's excerpts, which a browser will not fetch from a file


@pytest.mark.parametrize("name", PAGES)
def test_page(phone, name):
    phone.goto((HTML / f"{name}.html").as_uri())
    expect(phone.locator("article .math mjx-container")).to_have_count(phone.locator("article .math").count())
    assert not phone.locator("mjx-merror, .problematic").count()
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
    assert f"version {version('gplib-bloat')}" in phone.locator("footer.bd-footer-content").inner_text()
    assert not phone.evaluate(CUT_OFF_UNSEEN)
    for address in set(phone.eval_on_selector_all("a[href], img", "all => all.map(one => one.href || one.src)")):
        parts = urlsplit(address)
        if parts.scheme == "file":
            target = Path(unquote(parts.path))
            assert target.stat().st_size, address
            assert not parts.fragment or f'id="{unquote(parts.fragment)}"' in target.read_text(), address


def test_the_contents_open_on_a_phone(phone):
    phone.goto((HTML / "index.html").as_uri())
    link = phone.locator(".bd-sidebar-primary").get_by_text("Counting trees")
    expect(link).not_to_be_in_viewport()
    phone.locator("button.primary-toggle:visible").first.click()
    link.click()
    expect(phone.locator("article h1")).to_contain_text("Counting trees")


def test_search_finds_a_term(phone):
    phone.goto((HTML / "search.html").as_uri() + "?q=Tarpeian")
    expect(phone.locator("#search-results")).to_contain_text("Which cure?")


@pytest.mark.parametrize("query", ["table-8-3", "Table 8.3"])
def test_search_finds_a_table_first(phone, query):
    phone.goto((HTML / "search.html").as_uri() + f"?q={query}")
    phone.locator("#search-results li a").first.click()
    expect(phone.locator("article h1")).to_contain_text("Bloat without crossover")
    expect(phone.locator("table#table-8-3")).to_be_in_viewport()


def test_a_wide_table_says_that_it_scrolls_and_keeps_its_labels(phone):
    phone.goto((HTML / "chapters/without-crossover.html").as_uri())
    table = phone.locator("#table-8-3")
    assert "Scroll" in table.locator("caption").evaluate("one => getComputedStyle(one, '::after').content")
    cells = table.locator("tbody tr").first.locator("td")
    cells.first.scroll_into_view_if_needed()
    expect(cells.last).not_to_be_in_viewport()
    table.evaluate("table => table.parentElement.scrollBy(2000, 0)")
    expect(cells.last).to_be_in_viewport(ratio=0.9)
    expect(cells.first).to_be_in_viewport(ratio=0.9)
    assert cells.first.inner_text().split() == ["sextic", "50-150%", "annealing"]


def test_a_phone_gets_the_narrow_figure_which_opens_in_full(phone):
    phone.goto((HTML / "chapters/sextic.html").as_uri())
    picture = phone.locator("#sextic-size img")
    assert picture.evaluate("one => one.currentSrc").endswith("figures/sextic-size.column.svg")
    picture.click()
    expect(phone).to_have_url(re.compile("figures/sextic-size.svg$"))


def test_a_picture_in_the_gallery_leads_to_its_chapter(phone):
    phone.goto((HTML / "chapters/gallery.html").as_uri())
    phone.locator(".rubric:has-text('The sextic polynomial') + .gallery img").last.click()
    expect(phone.locator("article h1")).to_contain_text("The sextic polynomial")
    expect(phone.locator("figure:target")).to_be_in_viewport()


def test_no_figure_loses_its_address():
    """Add a new figure or table to addresses.txt. Never remove one: people cite them."""
    listed = (ROOT / "tests/addresses.txt").read_text().split()
    assert {path.stem for path in HTML.glob("figures/*.bib")} == {address.split("#")[1] for address in listed}
    for page, name in (address.split("#") for address in listed):
        assert re.search(f'<(figure|table) [^>]*id="{name}"', (HTML / page).read_text())
        assert f'"../figures/{name}.csv"' in (HTML / "chapters/gallery.html").read_text()
        assert f"bloat:{name}" in pybtex.database.parse_file(HTML / f"figures/{name}.bib").entries
        assert len(pd.read_csv(HTML / f"figures/{name}.csv"))


def test_no_heading_or_equation_of_a_release_loses_its_anchor():
    for line in (ROOT / "tests/anchors.txt").read_text().splitlines():
        page, *anchors = line.split()
        html = (HTML / page).read_text()
        assert not [anchor for anchor in anchors if f'id="{anchor}"' not in html], page


@pytest.fixture
def claims():
    return pd.read_csv(HTML / "claims.csv")


@pytest.fixture
def scorecard(phone):
    phone.goto((HTML / "chapters/scorecard.html").as_uri())
    return phone


def ids_of(rows):
    return rows.evaluate_all("rows => rows.map(row => row.id)")


def test_the_claims_file(claims):
    columns = "id, chapter, source, claim, published, ours, low, high, runs, verdict, margin, depends_on, unit"
    assert ", ".join(claims.columns) == columns
    assert set(claims.verdict) <= {"reproduced", "compatible", "depends", "differs", "no published value"}
    assert claims.id.is_unique and claims.claim.is_unique
    assert claims.ours.notna().all() and claims.chapter.nunique() >= 12
    assert claims.margin.isna().equals(claims.verdict == "no published value")
    assert claims.depends_on.notna().equals(claims.verdict == "depends")
    assert "reproduced" not in set(claims.verdict[claims.claim.str.endswith("(fitted)")])


def test_every_claim_has_an_address_a_margin_and_a_link_to_its_chapter(scorecard, claims):
    for claim in claims.dropna(subset="margin").itertuples():
        row = scorecard.locator(f"tr#{claim.id}")
        assert f"margin: {claim.margin}" in row.inner_text()
        assert row.locator("td > a").get_attribute("href").endswith(f".html#claim-{claim.id}")
    scorecard.locator("#sextic-bloats td > a").click()
    expect(scorecard.locator("article h1")).to_contain_text("The sextic polynomial")
    expect(scorecard.locator("#claim-sextic-bloats")).to_be_in_viewport()


def test_the_scorecard_opens_with_every_failure_and_lost_detail(scorecard, claims):
    for verdict, place in [("differs", "#failures"), ("depends", "#lost-details")]:
        linked = scorecard.locator(f"{place} a").all_inner_texts()
        assert set(linked) == set(claims.id[claims.verdict == verdict])


def test_the_scorecards_filters(scorecard, claims):
    shown = scorecard.locator("tr[data-verdict]:visible")
    wanted = claims[claims.verdict == "compatible"]
    scorecard.select_option("[name=verdict]", "compatible")
    assert ids_of(shown) == wanted.id.tolist()

    wanted = wanted[wanted.source.str.startswith("1996")]
    scorecard.select_option("[name=paper]", "1996")
    assert ids_of(shown) == wanted.id.tolist()

    wanted = wanted[wanted.chapter == "The robot and the room"]
    scorecard.select_option("[name=chapter]", label="The robot and the room")
    assert ids_of(shown) == wanted.id.tolist()
    expect(scorecard.locator("#filters output")).to_have_text(f"{len(wanted)} shown")

    hidden = scorecard.locator("#failures a").first
    hidden.click()
    expect(scorecard.locator(f"tr#{hidden.inner_text()}")).to_be_in_viewport()


def test_the_tables_by_room_hold_statements_and_numbers(claims):
    tables = [pd.read_csv(path) for path in HTML.glob("figures/*-by-room.csv")]
    assert tables
    for table in tables:
        stated = claims.set_index("claim").loc[table.claim]
        assert table.barriers.tolist() == stated.ours.tolist()
        assert (table["corridors low"] <= table["corridors high"]).all()


def test_the_reference_links_a_name_from_any_module_and_tells_one_run_from_another(phone):
    phone.goto((HTML / "chapters/api.html").as_uri())

    def links_under(name):
        links = phone.locator(f'dt[id="{name}"] + dd a')
        return {link.get_attribute("href") for link in links.all()}

    assert "#gplib.mutants" in links_under("gplib.analysis.outcome_means.outcome_means")
    assert "causes.html" in links_under("gplib.switches.run")
    assert "primer.html" in links_under("gplib.run") - links_under("gplib.switches.run")


def test_folded_code_has_as_much_room_as_other_code(browser):
    with browser.new_page(viewport={"width": 1280, "height": 800}) as page:
        page.goto((HTML / "chapters/sextic.html").as_uri())
        page.locator("details.hide summary").first.click()
        folded = page.locator("details.hide .cell_input pre").first.bounding_box()
        plain = page.locator("div.cell > .cell_input pre").first.bounding_box()
    assert folded["width"] == pytest.approx(plain["width"], abs=2)
