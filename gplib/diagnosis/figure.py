"""Draw the findings as one figure of five panels and a key."""

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from ..report import plots
from ..report.style import BLACK, GREEN, GREY, PURPLE, RC
from .findings import Findings

_PLACE = ["run", "generation"]
FEW_LEVELS = 200  # a narrow panel that ends sooner has room for ticks at 3 and 30


def plotted_data(findings: Findings) -> pd.DataFrame:
    """What the figure shows, for each run and generation. Price's terms are running totals."""
    data = findings.history[[*_PLACE, "mean_size", "mean_depth"]]
    if findings.descent is None:
        return data
    terms = findings.descent.terms
    shown = ["selection", "operator", "newcomers"] if terms["newcomers"].any() else ["selection", "operator"]
    totals = terms.groupby("run")[shown].cumsum()
    data = data.merge(terms[_PLACE].join(totals), how="left")
    fates = findings.descent.fates
    if fates is None:
        return data
    return data.merge(fates[[*_PLACE, "nodes_kept", "nodes_all", "neutral"]], how="left")


def caption(data: pd.DataFrame) -> str:
    """The figure's caption, given the data that it plots."""
    runs = data["run"].nunique()
    sample = "One run, so no intervals." if runs == 1 else f"Means of {runs} runs, with 95% bands."
    return (
        "A diagnosis of growth in program size. Panels: mean size; the running totals of Price's terms; the change "
        "in size of children at least as fit as their parent, beside that of all; the share of neutral children; and "
        f"the path among tree shapes (thick), between the bushiest and the deepest possible (thin). {sample}"
    )


def _plot_terms(ax: Axes, data: pd.DataFrame) -> None:
    for term in ("selection", "operator"):
        plots.curves(ax, data, term, line={"label": term})
    if "newcomers" in data:
        plots.curves(ax, data, "newcomers", line={"label": "newcomers", "color": PURPLE, "linestyle": ":"})
    plots.label(ax, title="Price's terms", ylabel="nodes added so far")


def _plot_removal_bias(ax: Axes, data: pd.DataFrame) -> None:
    plots.curves(ax, data, "nodes_kept", line={"label": "at least as fit", "color": GREEN})
    plots.curves(ax, data, "nodes_all", line={"label": "all children", "color": GREY, "linestyle": "--"})
    plots.label(ax, title="Removal bias", ylabel="nodes gained")


def _plot_neutral(ax: Axes, data: pd.DataFrame) -> None:
    plots.curves(ax, data, "neutral", line={"color": BLACK}, title="Neutral offspring", ylabel="share", ylim=(0, 1))


def _plot_shapes(ax: Axes, data: pd.DataFrame, arities: tuple[int, ...]) -> None:
    plots.shapes(ax, 2 * data["mean_size"].max(), arities, title="Among all shapes")
    _, deepest = ax.get_xlim()
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 3) if deepest < FEW_LEVELS else (1,)))
    path = data.groupby("generation")[["mean_depth", "mean_size"]].mean()
    ax.plot(path["mean_depth"], path["mean_size"], color=BLACK)


def _mark_undefined(ax: Axes) -> None:
    ax.text(0.5, 0.5, "undefined:\nsee the table", ha="center", va="center", transform=ax.transAxes)
    ax.set_axis_off()


def _draw_key(key: Axes, figure: Figure, cause: str) -> None:
    handles, names = plots.legend_entries(figure)
    key.legend(handles, names, loc="center", title=f"Cause: {cause}")
    key.set_axis_off()


def draw_findings(findings: Findings, data: pd.DataFrame) -> Figure:
    """Draw the data from ``plotted_data`` in the book's style. A panel that it cannot fill says so."""
    with matplotlib.rc_context(RC):
        figure, (growth, terms, bias, neutral, shapes, key) = plots.panels(3, 2, height=7.2)
        plots.curves(growth, data, "mean_size", line={"color": BLACK}, title="Growth")
        if "selection" in data:
            _plot_terms(terms, data)
        if "neutral" in data:
            _plot_removal_bias(bias, data)
            _plot_neutral(neutral, data)
        if not findings.why_no_map:
            _plot_shapes(shapes, data, findings.arities)
        for ax in (terms, bias, neutral, shapes):
            if not ax.has_data():
                _mark_undefined(ax)
        _draw_key(key, figure, findings.cause)
    return figure
