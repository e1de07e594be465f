import gc
import json
from importlib.metadata import version

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pybtex.database
import pytest
import seaborn as sns
from matplotlib.text import Text
from PIL import Image, ImageSequence

import gplib as gp
from gplib.report import plots
from gplib.report.column import for_one_column
from gplib.report.published import Exactly


def publish(folder, values=(1, 2), caption="A line. More."):
    figure, ax = plots.panels()
    ax.plot(values)
    return gp.Report(seed=7, folder=folder).figure("line", figure, pd.DataFrame({"run": [0, 1], "y": values}), caption)


def test_a_figure_comes_in_every_format_and_its_text_follows_its_data(tmp_path):
    shown = publish(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} == {".svg", ".pdf", ".png", ".csv", ".bib"}
    assert pd.read_csv(tmp_path / "line.csv").to_dict("list") == {"run": [0, 1], "y": [1, 2]}
    assert repr(shown) == repr(publish(tmp_path, (1, 2 + 1e-13))) != repr(publish(tmp_path, (1, 2.01)))


def test_a_pdf_is_reused_only_for_the_same_picture(tmp_path, monkeypatch):
    def pdf(values):
        publish(tmp_path, values)
        return (tmp_path / "line.pdf").read_bytes()

    monkeypatch.setenv("GPLIB_CACHE", str(tmp_path / "cache"))
    gp.Report()  # sets the style, before the first figure is made
    first = pdf((1, 2))
    assert first != pdf((2, 1))
    written = {path: path.stat().st_ino for path in (tmp_path / "cache").iterdir()}
    assert first == pdf((1, 2))
    assert len(written) == 4 and all(path.stat().st_ino == number for path, number in written.items())
    with plt.rc_context({"pdf.compression": 0}):
        assert len(pdf((1, 2))) > len(first)


def test_the_books_citation_has_the_name_version_seed_and_address(tmp_path, monkeypatch):
    book = {
        "folder": str(tmp_path),
        "title": "Book",
        "author": "A and B",
        "year": "2027",
        "place": "the chapter ``Lines''",
        "page": "https://example.org/a.html",
    }
    monkeypatch.setenv("GPLIB_BOOK", json.dumps(book))
    publish("elsewhere")
    fields = pybtex.database.parse_file(tmp_path / "line.bib").entries["bloat:line"].fields
    assert fields["title"] == "{line: A line}" and fields["url"] == "https://example.org/a.html#line"
    origin = f"In the chapter ``Lines'' of the online book Book, version {version('gplib-bloat')}, seed 7"
    assert fields["howpublished"] == "{" + origin + "}"


def test_text_stays_text(tmp_path):
    hostile = r"<b>50% of $x_1} & \input{a}"
    data = pd.DataFrame({"=name": ["=1+1", "-2", "-A1", hostile], "value": [gp.interval([1, 3]), -1.5, 2, None]})
    shown = gp.Report(folder=tmp_path).table("t", data, hostile)
    written = pd.read_csv(tmp_path / "t.csv")
    assert written["'=name"].tolist() == ["'=1+1", "-2", "'-A1", hostile] and written.value[:3].tolist() == [2, -1.5, 2]
    assert "<b>" not in shown._repr_mimebundle_()["text/html"]
    assert r"50\% of \$x\_1\textbraceright{} \& \textbackslash{}input" in (tmp_path / "t.tex").read_text()
    assert list(pybtex.database.parse_file(tmp_path / "t.bib").entries) == ["t"]
    problem = gp.Regression(pd.DataFrame({r"$\oops{$": [1]}), [1])
    gp.draw(problem.parse(r'add("$\\oops{$", 1)')).savefig(tmp_path / "tree.png")
    with pytest.raises(ValueError, match="a name must be"):
        gp.Report(folder=tmp_path).table("../t", data, "")


def test_a_table_loses_nothing(tmp_path):
    report, data = gp.Report(folder=tmp_path), pd.DataFrame({"self": ["a", "b"]}, index=[500, 4000])
    report.table("t", data, "Sizes, e.g. These. More.")
    assert (tmp_path / "t.csv").read_text().split() == ["index,self", "500,a", "4000,b"]
    assert "{{t: Sizes, e.g. These}}" in (tmp_path / "t.bib").read_text()
    with pytest.raises(ValueError, match="two columns"):
        report.table("t", pd.concat([data, data], axis=1), "")


def test_a_drawing_has_an_edge_to_each_nodes_parent():
    ax = gp.draw(gp.Ant().parse("prog3(prog2(left, right), move, left)")).axes[0]
    places = {text.get_position(): text.get_text() for text in ax.texts}
    edges = sorted((places[tuple(parent)], places[tuple(kid)]) for kid, parent in ax.collections[0].get_segments())
    assert edges == [("prog2", "left"), ("prog2", "right"), ("prog3", "left"), ("prog3", "move"), ("prog3", "prog2")]


def test_a_path_does_not_cross_the_page_when_it_wraps():
    ant = gp.Ant("#...", steps=4)
    assert [
        segment[1, 0] for segment in gp.draw_path(ant, ant.parse("move")).axes[0].collections[0].get_segments()
    ] == [1, 2, 3]


def test_a_change_of_settings_is_named_beside_the_verdicts_even_if_it_comes_late(tmp_path):
    book = gp.Report(folder=tmp_path)
    settings = {"RUNS": 50, "ROOM": "barriers"}
    book.protocol(settings, RUNS=50, ROOM="barriers")
    book.claim("end", "It ends", section="2", published=Exactly(2), ours={"ours": 2, "room: blocks": 2})
    assert "protocol" not in book.verdicts().text

    settings["ROOM"] = "<b>"
    book.claim("start", "It starts", section="2", published=Exactly(1), ours=1)
    shown = book.verdicts()
    assert shown.text.startswith("This rerun leaves the protocol (ROOM is <b>, not barriers), so its verdicts do not")
    assert "ROOM is &lt;b&gt;" in shown.page
    assert "leaves the protocol" in book.by_room("rooms", "Rooms.").text
    with pytest.raises(ValueError, match="no setting called TRIALS"):
        book.protocol(settings, TRIALS=1)


def test_the_figure_for_one_column_is_legible_and_leaves_the_figure_alone():
    gp.Report()
    figure, axes = plots.panels(1, 3, sharey=True)
    for ax in axes:
        for name in "non-destructive crossover", "rigorous crossover", "subtree crossover":
            ax.plot([1, 2], label=name)
    axes[0].set_ylabel("size")
    plots.legend(figure)
    narrow = for_one_column(figure)
    narrow.draw_without_rendering()

    assert narrow.get_figwidth() == 3.4
    assert min(text.get_fontsize() for text in narrow.findobj(Text) if text.get_text()) >= 7.5
    assert narrow.legends[0].get_window_extent().width <= narrow.bbox.width
    top, middle, bottom = (ax.get_position() for ax in narrow.axes)
    assert top.y0 > middle.y1 and middle.y0 > bottom.y1
    assert all(ax.get_ylabel() == "size" and ax.get_yticklabels() for ax in narrow.axes)
    assert figure.get_figwidth() == 6.4 and len(figure.legends) == 1
    assert axes[0].yaxis.label.get_fontsize() == 11 and not axes[1].get_ylabel()


def with_a_colour_bar(layout):
    figure, axes = plt.subplots(1, 2, layout=layout)
    figure.colorbar(axes[0].imshow([[1, 2]]))
    return figure


def of_many_kinds():
    figure = plt.figure()
    figure.add_subplot(121, projection="3d").scatter([1], [2], [3])
    figure.add_subplot(122, projection="polar").inset_axes((0, 0, 0.3, 0.3))
    return figure


def from_seaborn():
    data = pd.DataFrame({"x": [1, 2, 3], "kind": list("abc")})
    return sns.relplot(data, x="x", y="x", hue="kind", col="kind").figure


@pytest.mark.parametrize(
    "draw", [lambda: with_a_colour_bar("none"), lambda: with_a_colour_bar("constrained"), of_many_kinds, from_seaborn]
)
def test_a_readers_own_kind_of_figure_can_be_published_twice(draw, tmp_path):
    report = gp.Report(folder=tmp_path)
    figure = draw()
    open_figures = plt.get_fignums()
    for name in "first", "second":
        report.figure(name, figure, pd.DataFrame({"x": [1]}), "Mine.")
        assert b"/MediaBox [ 0 0 244.8 " in (tmp_path / f"{name}.column.pdf").read_bytes()
    assert plt.get_fignums() == open_figures
    plt.close(figure)


def test_a_figure_is_drawn_once_for_each_file_and_frame(tmp_path, monkeypatch):
    monkeypatch.setenv("GPLIB_CACHE", str(tmp_path / "cache"))  # or the PDF of an earlier test would be reused
    report = gp.Report(folder=tmp_path)
    figure, ax = plots.panels()
    ax.set_ylabel("size")
    unplaced = ax.get_position().bounds
    draws = []
    figure.canvas.mpl_connect("draw_event", draws.append)
    report.figure("film", figure, pd.DataFrame({"x": [1]}), "Mine.", frames=range(2))
    assert len(draws) == len(["png", "svg", "pdf"]) + 2
    assert ax.get_position().bounds != unplaced
    assert gc.isenabled()


def test_a_film_is_the_same_if_only_what_is_animated_is_drawn_again(tmp_path):
    def film(animated):
        figure, ax = plots.panels(height=2)
        ax.set(xlim=(0, 4), ylim=(0, 2))
        (dot,) = ax.plot([0], [1], "o", animated=animated)
        frames = (dot.set_xdata([x]) for x in (1, 2, 3))
        report.figure("film", figure, pd.DataFrame({"x": [1]}), "Mine.", frames)
        with Image.open(tmp_path / "film.gif") as gif:
            return np.array([still.convert("RGB") for still in ImageSequence.Iterator(gif)])

    report = gp.Report(folder=tmp_path)
    whole = film(animated=False)
    assert len({still.tobytes() for still in whole}) == 3
    assert np.array_equal(film(animated=True), whole)
    with pytest.raises(ValueError, match="frames yielded nothing"):
        report.figure("film", plots.panels()[0], pd.DataFrame({"x": [1]}), "Mine.", frames=[])
