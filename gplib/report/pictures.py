"""Write a figure in each format, with one layout and one drawing for each file."""

import contextlib
import gc
import io
from collections.abc import Iterable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist, getp
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from PIL import Image

from ..analysis.remembered import Code
from .column import for_one_column

DPI = 200
PRINT_DPI = 300  # of the parts of a PDF that are rasterised
FILM_DPI = 110
FRAME_MILLISECONDS = 125
CODE = Code(__file__)
PDF_WRITERS = (version("matplotlib"), version("fonttools"))

# Otherwise a figure that has no layout engine is given one.
NO_DEFAULT_LAYOUT: dict[Any, bool] = {"figure.constrained_layout.use": False, "figure.autolayout": False}


@contextlib.contextmanager
def _changed(figure: Figure, **properties: Any) -> Iterator[None]:
    before = {name: getp(figure, name) for name in properties}
    figure.set(**properties)
    try:
        yield
    finally:
        figure.set(**before)


@contextlib.contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Drawing makes so many objects that Python would search all its memory for garbage, again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextlib.contextmanager
def _laid_out(figure: Figure) -> Iterator[None]:
    """Lay the figure out once and for all. While it has any engine, even an idle one, each save draws it twice."""
    engine = figure.get_layout_engine()
    if engine is not None and figure.axes:
        with _changed(figure, dpi=DPI):  # the PNG's, since type takes a little more or less room at another
            engine.execute(figure)
    figure.set_layout_engine(None)
    try:
        yield
    finally:
        figure.set_layout_engine(engine)
        figure.set_layout_engine("none")  # idle, but it remembers its kind, which `for_one_column` asks for


def _drawn(figure: Figure, **options: Any) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, facecolor="white", **options)
    return file.getvalue()


def _save_drawings(figure: Figure, stem: str | Path) -> None:
    """The SVG is always drawn. If it is the same as ever, so is the PDF, whose fonts are slow to embed."""
    svg = _drawn(figure, format="svg", dpi=DPI, metadata={"Date": None})
    draw_pdf = partial(_drawn, figure, format="pdf", dpi=PRINT_DPI, metadata={"CreationDate": None})
    has_pixels = b"<image" in svg  # the PDF's are finer, and may differ where these do not
    if has_pixels:
        pdf = draw_pdf()
    else:
        options = [f"{name}: {matplotlib.rcParams[name]}" for name in matplotlib.rcParams if name.startswith("pdf.")]
        pdf = CODE.remembered(draw_pdf, (PDF_WRITERS, options, svg))
    Path(f"{stem}.svg").write_bytes(svg)
    Path(f"{stem}.pdf").write_bytes(pdf)


@_without_garbage_collection()
@matplotlib.rc_context(NO_DEFAULT_LAYOUT)
def save_pictures(figure: Figure, stem: Path) -> None:
    """Write STEM.png, .svg and .pdf, and STEM.column.svg and .pdf."""
    narrow = for_one_column(figure)
    with _laid_out(figure):
        figure.savefig(f"{stem}.png", dpi=DPI, facecolor="white")
        _save_drawings(figure, stem)
    with _laid_out(narrow):
        _save_drawings(narrow, f"{stem}.column")


def _stills(figure: Figure, frames: Iterable[object]) -> Iterator[Image.Image]:
    """A picture of each frame. If some artists are marked as animated, all the others are drawn only once."""
    width, height = figure.bbox.size
    renderer = RendererAgg(int(width), int(height), figure.dpi)
    background = None
    for _ in frames:
        animated = figure.findobj(Artist.get_animated)
        if background is None or not animated:
            renderer.clear()
            figure.draw(renderer)  # this leaves out the animated artists
            background = renderer.copy_from_bbox(figure.bbox)
        renderer.restore_region(background)
        for artist in animated:
            artist.draw(renderer)
        yield Image.fromarray(np.asarray(renderer.buffer_rgba())).convert("RGB")


@matplotlib.rc_context(NO_DEFAULT_LAYOUT)
def save_animation(figure: Figure, frames: Iterable[object], stem: Path) -> None:
    """Write STEM.gif, with the figure as it is at each of the frames."""
    with _laid_out(figure), _changed(figure, dpi=FILM_DPI, facecolor="white"):
        stills = [still.quantize(method=Image.Quantize.FASTOCTREE) for still in _stills(figure, frames)]
    if not stills:
        raise ValueError("frames yielded nothing: a generator can be used only once")
    stills[0].save(f"{stem}.gif", save_all=True, append_images=stills[1:], duration=FRAME_MILLISECONDS, loop=0)
