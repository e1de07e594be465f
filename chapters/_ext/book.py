"""The book's Sphinx extension: it runs the notebooks, and adds the book's directives."""

import gc
from typing import Any

from addresses import set_addresses
from directives import FRONT_PAGE, is_notebook, published
from downloads import write_notebooks
from editions import CiteBook, Install, show_version, write_packages
from exhibits import Exhibit
from gallery import Gallery
from live import start_notebooks
from moved import keep_old_anchors
from scorecard import Failures, Filters, Fragile, LostDetails, Scorecard, Tally, write_scorecards
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

GATHERERS = (FRONT_PAGE, "chapters/gallery", "chapters/scorecard")  # read after the chapters, in this order
OBJECTS_BETWEEN_COLLECTIONS = 200_000  # by default, Sphinx spends much of its time seeking garbage
DIRECTIVES = {
    "exhibit": Exhibit,
    "gallery": Gallery,
    "tally": Tally,
    "failures": Failures,
    "lost-details": LostDetails,
    "fragile": Fragile,
    "filters": Filters,
    "scorecard": Scorecard,
    "install": Install,
    "cite-book": CiteBook,
}


def order_pages(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    """Read every page, since a number may depend on any edit to gplib. Those that need not wait come first."""
    contents = (app.srcdir / "_toc.yml").read_text()
    for page in sorted(env.found_docs, key=lambda page: contents.index(f"{page}\n")):
        published[page] = []
    others = [page for page in published if page not in GATHERERS]
    gatherers = [page for page in GATHERERS if page in published]  # the gallery needs the front page's figure
    pages[:] = [*sorted(others, key=lambda page: is_notebook(app, page)), *gatherers]


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object) -> None:
    """Jupyter Book adds the scripts for live code, which we do not offer. One comes twice, which is an error."""
    scripts = context["script_files"]
    scripts[:] = [script for script in scripts if "thebe" not in f"{script.filename} {script.attributes}"]


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        write_packages(app)
        write_notebooks(app)


def setup(app: Sphinx) -> dict[str, bool]:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    for name, directive in DIRECTIVES.items():
        app.add_directive(name, directive)
    app.add_js_file("scorecard.js", loading_method="defer")
    app.add_js_file("wide.js", loading_method="defer")
    app.connect("config-inited", set_addresses)
    app.connect("config-inited", show_version)
    app.connect("env-before-read-docs", order_pages)
    app.connect("env-before-read-docs", start_notebooks)
    app.connect("doctree-resolved", keep_old_anchors)
    app.connect("env-updated", write_scorecards)
    app.connect("html-page-context", drop_thebe)
    app.connect("build-finished", write_downloads)
    return {"parallel_read_safe": False}
