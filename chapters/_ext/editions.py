"""What a reader needs to get, run and cite this edition: its packages, its version and the instructions."""

import shutil
import subprocess
import sys
from importlib.metadata import version

import nbformat
from addresses import on_binder
from directives import FRONT_PAGE, BookDirective
from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config

from gplib.report import latex

VERSION = version("gplib-bloat")
WHEEL = f"gplib_bloat-{VERSION}-py3-none-any.whl"
SOURCE = f"gplib_bloat-{VERSION}.tar.gz"
INSTRUCTIONS = "instructions"  # the id of their cell


def write_packages(app: Sphinx) -> None:
    """Put the wheel, the source and the pinned versions on the site."""
    folder = app.outdir / "downloads"
    options = ["--quiet", "--quiet", "--no-isolation", "--outdir", str(folder)]
    subprocess.run([sys.executable, "-m", "build", *options, str(app.srcdir)], check=True)
    shutil.copy(app.srcdir / "requirements.txt", folder)


def show_version(app: Sphinx, config: Config) -> None:
    options = config.html_theme_options
    options["extra_footer"] = f"{config.html_title}, version {VERSION}. {options['extra_footer']}"


def link(text: str, address: str, attribute: str = "") -> str:
    """HTML, since Sphinx would look for the target of a Markdown link among its sources."""
    opening = f'a href="{address}" {attribute}'.rstrip()
    return f"<{opening}>{text}</a>"


def how_to_install(config: Config, page: str = "") -> str:
    """The commands that install gplib and open a page's notebook, with the words around them."""
    if config.html_baseurl:
        opening = "In"
        commands = f'pip install "gplib-bloat[book] @ {config.html_baseurl}downloads/{WHEEL}"'
    else:
        opening = "In the wheel's folder, with"
        commands = f'pip install "./{WHEEL}[book]"'
    if page:
        commands += f"\njupyter lab {page.rpartition('/')[2]}.ipynb"
    warning = "The package called gplib on PyPI is someone else's."
    return f"{opening} Python 3.15 or later:\n\n```sh\n{commands}\n```\n\n{warning}"


def _on_the_page(config: Config, page: str) -> str:
    files = link("its notebook", f"../_sources/{page}.ipynb", "download")
    if not config.html_baseurl:
        files += f" and {link('the wheel of gplib', f'../downloads/{WHEEL}')}"
    binder = link("Open in Binder", on_binder(page), 'class="launch"') if on_binder(page) else ""
    opening = f"{binder}**Run this chapter** (version {VERSION}). Download {files}."
    more = link("More on rerunning and citing", "rerun.html")
    return f":::{{div}} instructions\n{opening} {how_to_install(config, page)} {more}.\n:::"


def in_the_download(config: Config, page: str) -> str:
    """The instructions for someone who has only the notebook."""
    site = config.html_baseurl
    origin = f"[*{config.html_title}*]({site}{page}.html)" if site else f"the online book *{config.html_title}*"
    lines = [f"**This notebook** is from {origin}, version {VERSION}."]
    if not site:
        lines.append(f"Put the wheel `{WHEEL}` beside it; the top of each chapter's page links to that file.")
    lines += [how_to_install(config, page), "", "In JupyterLab, choose **Run All Cells**."]
    if page != FRONT_PAGE:
        lines.append("To change the experiment, edit the cell that sets `RUNS` and `SEED`.")
        lines.append("Figures, captions and verdicts will follow it; the prose describes the book's own run.")
    return "\n".join(lines)


def add_instructions(config: Config, page: str, notebook: NotebookNode) -> None:
    """Put a cell of instructions between the title and the opening. The front page gives its own, further down."""
    title, _, opening = notebook.cells[0].source.partition("\n")
    instructions = "" if page == FRONT_PAGE else _on_the_page(config, page)
    notebook.cells[:1] = [
        nbformat.v4.new_markdown_cell(title, id="title"),
        nbformat.v4.new_markdown_cell(instructions, id=INSTRUCTIONS),
        nbformat.v4.new_markdown_cell(opening.strip(), id="opening"),
    ]


class Install(BookDirective):
    """Where to get gplib, and how to install it."""

    def run(self) -> list[nodes.Node]:
        wheel = link("wheel", f"../downloads/{WHEEL}")
        source = link("source archive", f"../downloads/{SOURCE}")
        offer = f"This site has gplib as a {wheel}, and the whole book as a {source}."
        return self.markdown(f"{offer} {how_to_install(self.config)}")


class CiteBook(BookDirective):
    """The BibTeX entry of the whole book, which it also writes to book.bib."""

    def run(self) -> list[nodes.Node]:
        fields = {
            "author": self.config.author,
            "title": self.config.html_title,
            "howpublished": f"An online book, version {VERSION}",
            "year": self.config.copyright,
            "url": self.config.html_baseurl,
        }
        path = self.env.app.outdir / "book.bib"
        latex.write_citation("bloat:book", fields, path)
        return self.markdown(f"```bibtex\n{path.read_text('utf-8')}```")
