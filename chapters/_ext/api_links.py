"""A Sphinx extension: link each name in the API reference to the chapters that use it, and to the names it mentions."""

import inspect
import re
from functools import cache
from pathlib import Path
from typing import Any

import nbformat
from docutils.nodes import Element
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from gplib import papers

PAGE = re.compile(r"chapters/[\w-]+")
DOTTED_NAME = re.compile(r"\b\w+\.\w+")  # such as gp.run or survey.run
PROTOCOL = re.compile(r"\bpapers\.(\w+)\(")
MOST_CHAPTERS = 6  # a name that more use is linked to the first few only


def names_used(code: str) -> set[str]:
    """The dotted names in some code, and in the functions of `gplib.papers` that it calls."""
    protocols = [getattr(papers, name) for name in PROTOCOL.findall(code)]
    sources = [code, *map(inspect.getsource, protocols)]
    return set(DOTTED_NAME.findall("\n".join(sources)))


@cache
def chapters_by_name(book: Path) -> dict[str, list[str]]:
    """For each dotted name, the chapters that use it, in the order of the contents."""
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
    if kind not in ("class", "exception", "function"):
        return
    *_, module, name = full_name.split(".")
    as_written = f"gp.{name}" if module == "gplib" else f"{module}.{name}"
    pages = chapters_by_name(Path(app.srcdir)).get(as_written, [])
    if pages:
        links = " | ".join(f":doc:`/{page}`" for page in pages[:MOST_CHAPTERS])
        more = " | and others" if len(pages) > MOST_CHAPTERS else ""
        lines += ["", ".. rubric:: In the book", "", f"{links}{more}", ""]


def link_public_name(app: Sphinx, env: BuildEnvironment, mention: pending_xref, text: Element) -> Element | None:
    """Sphinx seeks a name only in the docstring's own module. This tries it as one of gplib's public names."""
    if mention.get("refdomain") != "py":
        return None
    full_name = f"gplib.{mention['reftarget']}"
    return env.get_domain("py").resolve_xref(env, mention["refdoc"], app.builder, "obj", full_name, mention, text)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("autodoc-process-docstring", add_links, priority=900)  # after Napoleon has read the sections
    app.connect("missing-reference", link_public_name)
    return {"parallel_read_safe": True}
