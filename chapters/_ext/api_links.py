"""A Sphinx extension: under each name in the API reference, link to the chapters whose code uses it."""

import inspect
import re
from functools import cache
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx

from gplib import papers

PAGE = re.compile(r"chapters/[\w-]+")
PUBLIC_NAME = re.compile(r"\b(?:gp|plots)\.(\w+)")
PROTOCOL = re.compile(r"\bpapers\.(\w+)\(")
OTHER_MODULES = ("gplib.survey.", "gplib.switches.")  # their `run` is not `gp.run`
MOST_CHAPTERS = 6  # a name that more use is linked to the first few only


def names_used(code: str) -> set[str]:
    """The public names in some code, and in the functions of `gplib.papers` that it calls."""
    protocols = [getattr(papers, name) for name in PROTOCOL.findall(code)]
    sources = [code, *map(inspect.getsource, protocols)]
    return set(PUBLIC_NAME.findall("\n".join(sources)))


@cache
def chapters_by_name(book: Path) -> dict[str, list[str]]:
    """For each public name, the chapters that use it, in the order of the contents."""
    chapters: dict[str, list[str]] = {}
    for page in PAGE.findall((book / "_toc.yml").read_text("utf-8")):
        file = book / f"{page}.ipynb"
        if not file.exists():
            continue
        cells = nbformat.read(file, as_version=4).cells
        code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
        for name in names_used(code):
            chapters.setdefault(name, []).append(page)
    return chapters


def add_links(app: Sphinx, kind: str, full_name: str, thing: Any, options: Any, lines: list[str]) -> None:
    if kind not in ("class", "exception", "function") or full_name.startswith(OTHER_MODULES):
        return
    name = full_name.rpartition(".")[2]
    pages = chapters_by_name(Path(app.srcdir)).get(name, [])
    if pages:
        links = " | ".join(f":doc:`/{page}`" for page in pages[:MOST_CHAPTERS])
        more = " | and others" if len(pages) > MOST_CHAPTERS else ""
        lines += ["", ".. rubric:: In the book", "", f"{links}{more}", ""]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("autodoc-process-docstring", add_links, priority=900)  # after Napoleon has read the sections
    return {"parallel_read_safe": True}
