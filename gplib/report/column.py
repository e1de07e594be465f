"""Redraw a figure for one column of a paper, or for a phone: narrower, with its panels stacked and its type legible."""

import copy
import math
import textwrap
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.lines import Line2D
from matplotlib.patches import ConnectionPatch
from matplotlib.text import Text

from .plots import legend_entries

WIDTH = 3.4  # inches
TALLEST = 8.5
SCALE = 0.75  # of type, lines and heights; the book's labels come to 8 points
SMALLEST_TYPE = 7  # points; type is not shrunk below this
STACKED_SCALE = 0.62  # of the height of a panel that gains the whole width
MOST_STACKED = 4  # more panels go in two columns
MOST_MOVED = 8  # a larger grid is a table of panels, whose rows and columns mean something
CHARACTERS = 46  # of a title, across the whole width


def _shrunk(points: float) -> float:
    return max(points * SCALE, min(points, SMALLEST_TYPE))


def _shrink_marks(figure: Figure) -> None:
    for text in set(figure.findobj(Text)):
        text.set_fontsize(_shrunk(float(text.get_fontsize())))
    for axis in figure.findobj(Axis):
        first_label = axis.majorTicks[0].label1
        axis.set_tick_params(labelsize=first_label.get_fontsize())  # for the ticks that are not yet in use
    for line in set(figure.findobj(Line2D)):
        line.set_linewidth(line.get_linewidth() * SCALE)
        line.set_markersize(line.get_markersize() * SCALE)
    for dots in figure.findobj(PathCollection):
        dots.set_sizes(dots.get_sizes() * SCALE**2)


def _grid_of(figure: Figure) -> dict[Axes, SubplotSpec]:
    """Each panel's place, if they lie side by side in one plain grid. Otherwise nothing."""
    places = {ax: place for ax in figure.axes if (place := ax.get_subplotspec())}
    grids = {place.get_gridspec() for place in places.values()}
    is_plain = len(grids) == 1 and all(place.num1 == place.num2 for place in places.values())
    are_joined = bool(figure.findobj(ConnectionPatch))
    if not is_plain or are_joined or figure.subfigs or len(places) < len(figure.axes):
        return {}
    return places


def _repeat_labels(places: dict[Axes, SubplotSpec]) -> None:
    """Give each panel the labels that it shared with its row and its column, as it is about to leave them."""
    for ax, place in places.items():
        if not ax.axison or ax.yaxis.get_label_position() == "right":
            continue
        ax.tick_params(labelleft=True, labelbottom=True)
        is_a_drawing = not len(ax.get_xticks()) or not len(ax.get_yticks())
        if is_a_drawing:  # its neighbours' labels may be about something else
            continue
        for other, other_place in places.items():
            if other_place.rowspan == place.rowspan and other_place.is_first_col() and not ax.get_ylabel():
                ax.set_ylabel(other.get_ylabel())
            if other_place.colspan == place.colspan and other_place.is_last_row() and not ax.get_xlabel():
                ax.set_xlabel(other.get_xlabel())
            if other_place.colspan == place.colspan and other_place.is_first_row() and not ax.get_title("left"):
                ax.set_title(other.get_title("left"), loc="left")


def _stack(figure: Figure) -> int:
    """Give the figure its new size, move its panels into one or two columns, and return how many."""
    height = figure.get_figheight() * SCALE
    places = _grid_of(figure)
    rows, columns = next(iter(places.values())).get_geometry()[:2] if places else (1, 1)
    new_columns = 1 if rows * columns <= MOST_STACKED else 2
    if rows * columns > MOST_MOVED:
        new_columns = columns
    if columns > new_columns:
        _repeat_labels(places)
        new_rows = math.ceil(rows * columns / new_columns)
        grid = figure.add_gridspec(new_rows, new_columns)
        for ax, place in places.items():
            ax.set_subplotspec(grid[place.num1])
        height = figure.get_figheight() * STACKED_SCALE * new_rows / rows
    figure.set_size_inches(WIDTH, min(height, TALLEST))
    return min(columns, new_columns)


def _wrap_labels(figure: Figure, columns: int) -> None:
    def wrapped(text: str) -> str:
        if "$" in text:  # maths cannot be broken
            return text
        return "\n".join(textwrap.fill(line, CHARACTERS // columns) for line in text.splitlines())

    for ax in figure.axes:
        ax.xaxis.label.set_text(wrapped(ax.get_xlabel()))
        if ax.get_title("left"):
            ax.set_title(wrapped(ax.get_title("left")), loc="left")


def _reflow_legends(figure: Figure) -> None:
    """Put each legend above the panels, in as many columns as fit."""
    things, labels = legend_entries(figure)
    plotted = dict(zip(labels, things))  # a legend's own handle for an error bar has lost its marker
    for legend in list(figure.legends):
        if not legend.texts:
            continue
        names = [text.get_text() for text in legend.texts]
        handles: list[Any] = [plotted.get(name, drawn) for name, drawn in zip(names, legend.legend_handles)]
        look: dict[str, Any] = {"title": legend.get_title().get_text(), "fontsize": legend.texts[0].get_fontsize()}
        for columns in 3, 2, 1:
            figure.legends.remove(legend)  # a copied legend's own remove() acts on the original figure
            legend = figure.legend(handles, names, loc="outside upper center", ncols=columns, **look)
            if legend.get_window_extent().width <= figure.bbox.width:
                break


def for_one_column(figure: Figure) -> Figure:
    """A copy that is `WIDTH` inches wide. The figure itself does not change."""
    narrow = copy.deepcopy(figure)
    plt.close(narrow)  # or a notebook would show it
    engine = figure.get_layout_engine()
    was_constrained = engine is not None and not engine.colorbar_gridspec
    narrow.set_layout_engine("constrained" if was_constrained else "tight")  # a colour bar forbids a change of kind
    columns = _stack(narrow)
    _wrap_labels(narrow, columns)
    _shrink_marks(narrow)
    if was_constrained:
        _reflow_legends(narrow)
    return narrow
