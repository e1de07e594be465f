"""Figures, tables and claims that can be cited: one call shows one and writes its files."""

import base64
import datetime
import html
import json
import os
import re
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from numbers import Integral
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from . import claim_tables, files, latex
from .claims import HYPOTHESIS, Claim, Evidence, Row, judge, measure, source_of
from .pictures import save_animation, save_pictures
from .protocol import Protocol
from .published import DIFFERS, NOT_MEASURED, Published
from .style import RC

BOOK = "GPLIB_BOOK"  # the book's build sets this, in JSON: its folder, title, author, year, place and page
NAME = re.compile(r"[A-Za-z0-9][\w-]{0,99}", re.ASCII)  # safe as a file's name and in an address
NO_MATHS = "mathjax_ignore"  # the class of HTML in which JupyterLab leaves dollar signs alone


@dataclass(frozen=True, repr=False)
class Exhibit:
    """What a notebook shows when a cell ends with a call of `Report`.

    Attributes
    ----------
    text
        What nbval compares.
    record
        What the book's build reads.
    page, picture
        What JupyterLab shows: HTML, or else a PNG.
    """

    text: str
    record: dict[str, Any]
    page: str = ""
    picture: bytes = b""

    def __repr__(self) -> str:
        return self.text

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        bundle = {"image/png": base64.b64encode(self.picture).decode()} if self.picture else {"text/html": self.page}
        if BOOK in os.environ:
            bundle["text/markdown"] = f"```{{exhibit}}\n{json.dumps(self.record)}\n```"
        return bundle


def _require(name: str, value: object, kind: type | tuple[type, ...], description: str) -> None:
    if not isinstance(value, kind):
        raise ValueError(f"{name} must be {description}, not {type(value).__name__}")


def _require_name(name: object) -> None:
    if not isinstance(name, str) or not NAME.fullmatch(name):
        raise ValueError(f"a name must be letters, digits, - and _ only, not {name!r}")


def _checksum(table: pd.DataFrame) -> str:
    """A digest of a figure's numbers for its text, since nbval passes any picture."""
    numbers = table.select_dtypes("number").astype(float)
    numbers = numbers.round(8) + 0  # clear of the last bits; adding zero turns -0.0 into 0.0
    text = numbers.to_csv(float_format="%.5g", lineterminator="\n")
    return f"{zlib.crc32(text.encode()):08x}"


class Report:
    """Publishes figures, tables and claims, and sets matplotlib to the book's style.

    Parameters
    ----------
    seed
        The seed that the citations name, or None. Pass ``report.seed`` to your runs.
    folder
        Where files go. A name that is used again replaces its files.
    maths
        Whether what lies between dollar signs in captions and tables is LaTeX's maths. By default it is text.
        Greek letters work either way.

    Examples
    --------
    >>> report = gp.Report(seed=1, folder="figures")
    >>> report.table("sizes", pd.DataFrame({"nodes": [gp.interval([9, 10, 11])]}), "Sizes in three runs.")
    Table sizes: Sizes in three runs.
    nodes
    10 (7.52 to 12.5)
    """

    def __init__(self, seed: int | None = 1, folder: str | os.PathLike[str] = "figures", maths: bool = False) -> None:
        is_whole = isinstance(seed, Integral) and not isinstance(seed, bool)
        if seed is not None and not (is_whole and seed >= 0):
            raise ValueError(f"seed must be a whole number of zero or more, or None, not {seed!r}")
        _require("folder", folder, (str, os.PathLike), "a path")
        _require("maths", maths, bool, "True or False")
        self._book: dict[str, str] = json.loads(os.environ.get(BOOK, "{}"))  # empty outside the book's build
        self._claims: dict[str, Claim] = {}
        self._unshown: dict[str, Claim] = {}
        self._protocol = Protocol({}, {})
        self.seed = seed
        self.maths = maths
        self.folder = Path(self._book.get("folder", folder))
        matplotlib.rcParams.update(RC)

    def protocol(self, settings: Mapping[str, object], /, **expected: object) -> None:
        """Name the settings that the claims assume, so that a rerun with others says so beside its verdicts.

        Parameters
        ----------
        settings
            The values in use, by name. In a notebook, ``globals()`` follows later changes too.
        **expected
            The protocol's value of each setting.

        Examples
        --------
        >>> from gplib.report.published import Exactly
        >>> book = gp.Report()
        >>> book.protocol({"RUNS": 10}, RUNS=50)
        >>> book.claim("end", "It ends in column 2", section="2", published=Exactly(2), ours=2)
        >>> print(book.verdicts().text.splitlines()[0])
        This rerun leaves the protocol (RUNS is 10, not 50), so its verdicts do not test the paper.
        """
        _require("settings", settings, Mapping, "a dict, such as globals()")
        self._protocol = Protocol(settings, expected)

    def _write_citation(self, name: str, caption: str) -> None:
        origin = "Made with gplib"
        if self._book:
            origin = f"In {self._book['place']} of the online book {self._book['title']}"
        origin += f", version {version('gplib-bloat')}"
        if self.seed is not None:
            origin += f", seed {self.seed}"
        page = self._book.get("page")
        fields = {
            "author": self._book.get("author", ""),
            "title": f"{name}: {files.headline(caption)}",
            "howpublished": origin,
            "year": self._book.get("year", str(datetime.date.today().year)),
            "url": f"{page}#{name}" if page else "",
        }
        key = f"bloat:{name}" if self._book else name
        latex.write_citation(key, fields, self.folder / f"{name}.bib", self.maths)

    def _write_data(self, name: str, data: pd.DataFrame, caption: str) -> pd.DataFrame:
        """Write NAME.csv and NAME.bib, and return the data with one line of headings."""
        _require_name(name)
        _require("data", data, pd.DataFrame, "a data frame")
        _require("caption", caption, str, "text")
        table = files.flat(data)
        self.folder.mkdir(parents=True, exist_ok=True)
        self._write_citation(name, caption)
        files.write_csv(files.in_numbers(table), self.folder / f"{name}.csv")
        return table

    def _record(self, kind: str, name: str, caption: str) -> dict[str, Any]:
        return {"kind": kind, "name": name, "caption": caption, "maths": self.maths}

    def figure(
        self, name: str, figure: Figure, data: pd.DataFrame, caption: str, frames: Iterable[object] | None = None
    ) -> Exhibit:
        """Write NAME.svg, .pdf, .png, .csv and .bib, and NAME.column.pdf and .svg for a column of 3.4 inches.

        Parameters
        ----------
        name
            Permanent, since people cite it: letters, digits, - and _.
        figure
            A matplotlib figure.
        data
            The numbers that it plots, for the CSV.
        caption
            Its first sentence is the title of the citation.
        frames
            A generator that changes the figure before each yield. It adds NAME.gif. That is much quicker if all that
            changes has Matplotlib's ``animated=True``, since the rest is then drawn once, beneath it.

        Returns
        -------
        Exhibit
            End a cell with it to show the figure.

        Examples
        --------
        >>> from gplib.report import plots
        >>> figure, ax = plots.panels()
        >>> data = pd.DataFrame({"size": [3, 9, 27]})
        >>> _ = ax.plot(data["size"])
        >>> _ = gp.Report(folder="mine").figure("growth", figure, data, "Size triples.")
        >>> pd.read_csv("mine/growth.csv").equals(data)
        True
        """
        _require("figure", figure, Figure, "a matplotlib Figure")
        _require("data", data, pd.DataFrame, "a data frame")
        if not any(data.index.names) and pd.api.types.is_integer_dtype(data.index):
            data = data.reset_index(drop=True)  # row numbers left over from a filter mean nothing
        table = self._write_data(name, data, caption)
        stem = self.folder / name
        save_pictures(figure, stem)
        if frames is not None:
            save_animation(figure, frames, stem)
        return Exhibit(
            text=f"Figure {name}: {caption}\n[{len(table):,} rows of data, checksum {_checksum(table)}]",
            record=self._record("figure", name, caption) | {"animated": frames is not None},
            picture=Path(f"{stem}.png").read_bytes(),
        )

    def table(self, name: str, data: pd.DataFrame, caption: str) -> Exhibit:
        """Write NAME.csv, .tex and .bib.

        Parameters
        ----------
        name, caption
            As for `figure`.
        data
            The table. A column of results of ``gp.interval`` becomes three columns of numbers in the CSV.

        Returns
        -------
        Exhibit
            End a cell with it to show the table.

        Examples
        --------
        >>> _ = gp.Report(folder="mine").table("ends", pd.DataFrame({"size": [gp.interval([8, 9])]}), "Sizes.")
        >>> pd.read_csv("mine/ends.csv").columns.tolist()
        ['size', 'size low', 'size high']
        """
        words = files.in_words(self._write_data(name, data, caption))
        latex.write_table(words, caption, name, self.folder / f"{name}.tex", self.maths)
        rows = [list(words.columns), *words.to_numpy().tolist()]
        lines = [" | ".join(row) for row in rows]
        page = f"<p>{html.escape(caption)}</p>{words.to_html(index=False, border=0)}"
        return Exhibit(
            text="\n".join([f"Table {name}: {caption}", *lines]),
            record=self._record("table", name, caption) | {"rows": rows},
            page=page if self.maths else f'<div class="{NO_MATHS}">{page}</div>',
        )

    def claim(
        self,
        id: str,
        statement: str,
        *,
        section: str | None = None,
        published: Published,
        ours: Evidence,
        group: str = "",
        fitted: bool = False,
        skip_undefined: bool = False,
        if_differs: str = "",
        unit: str = "runs",
    ) -> None:
        """Test a statement of one of the papers, or a hypothesis. `verdicts` shows the result.

        Parameters
        ----------
        id
            Permanent, since it ends the claim's address: letters, digits, - and _.
        statement
            It must make sense alone, and give the measure's units.
        section
            Where the paper says it, such as "3" (1996), or "8.5.1" or "Table 8.3" (1999). Without one, the
            claim is a hypothesis of your own, and is supported, undecided or contradicted.
        published
            What the paper says, with its margin: a kind from ``gplib.report.published``, such as ``Count(46)``.
        ours
            A number or a flag for each run, one number that is known exactly, or an interval. To try other
            readings of a lost detail, give a dict or a data frame of those, with the keys or columns "ours"
            and, say, "room: blocks".
        group
            Claims that give the same name, such as the cells of a table on one problem, share one other reading.
        fitted
            Whether a choice was made so as to match this claim. It is then at best compatible.
        skip_undefined
            Leave out the runs whose value is NaN because the measure does not apply to them.
        if_differs
            A sentence on the reason, shown if the verdict is "differs".
        unit
            What ``ours`` has a value for, if not runs. It is a plural, such as "settings".

        Raises
        ------
        ValueError
            In the book's build, if evidence is missing or infinite. Elsewhere the verdict is "not measured".

        Examples
        --------
        >>> from gplib.report.published import Count
        >>> book = gp.Report()
        >>> book.claim("bloats", "Runs that bloat", section="8.5.1", published=Count(46), ours=np.arange(50) < 47)
        >>> book.verdicts()
        bloats | 1999, section 8.5.1 | Runs that bloat | 46 of 50 | ±10 | 47 (41.9 to 49) | 50 | reproduced
        """
        _require_name(id)
        _require("statement", statement, str, "text")
        _require("group", group, str, "text")
        _require("if_differs", if_differs, str, "text")
        _require("unit", unit, str, "text")
        _require("published", published, Published, "a kind from gplib.report.published, such as Mean(10)")
        if id in self._claims:
            is_rerun_of_a_cell = not self._book and self._claims[id].statement == statement
            if not is_rerun_of_a_cell:
                raise ValueError(f"another claim has the id {id!r}; if you reworded it, run all cells again")
        results = measure(published, ours, skip_undefined)
        for reading, result in results.items():
            if self._book and result.verdict == NOT_MEASURED:
                raise ValueError(f"the evidence for {id!r} is missing or infinite under the reading {reading!r}")
        claim = Claim(id, statement, source_of(section), published, results, group, fitted, if_differs, unit)
        self._claims[id] = claim
        self._unshown[id] = claim

    def _judged(self) -> list[Row]:
        return judge(list(self._claims.values()))

    def verdicts(self) -> Exhibit:
        """Judge the claims made since the last call. The book's scorecard collects them.

        Returns
        -------
        Exhibit
            End a cell with it to show their table.

        Examples
        --------
        >>> from gplib.report.published import Above
        >>> book = gp.Report()
        >>> book.claim("grows", "Programs grow (nodes)", published=Above(0, matters=1), ours=[9, 10, 11])
        >>> book.verdicts()
        grows | this book | Programs grow (nodes) | > 0 | 1 would matter | 10 (7.52 to 12.5) | 3 | supported
        """
        groups = {claim.group for claim in self._unshown.values() if claim.group}
        for claim in self._claims.values():
            if claim.group in groups and claim.id not in self._unshown:
                raise ValueError(f"the claims of the group {claim.group!r} must be shown together")
        rows = [row for row in self._judged() if row.id in self._unshown]
        self._unshown = {}
        for row in rows:
            if self._book and row.verdict == DIFFERS and row.source != HYPOTHESIS and not row.note:
                raise ValueError(f"the claim {row.id!r} differs, so the book needs its reason in if_differs")
        departure = self._protocol.departure(rows)
        return Exhibit(
            text=f"{departure}\n{claim_tables.as_text(rows)}".lstrip(),
            record={"kind": "claims", "rows": [claim_tables.to_record(row) for row in rows], "departure": departure},
            page=claim_tables.as_tables(rows, departure),
        )

    def by_room(self, name: str, caption: str) -> Exhibit:
        """Publish a `table` of all the claims so far that were also measured in other rooms.

        Parameters
        ----------
        name, caption
            As for `figure`.

        Returns
        -------
        Exhibit

        Examples
        --------
        >>> from gplib.report.published import Exactly
        >>> book = gp.Report(folder="mine")
        >>> book.claim("end", "It ends in column 2", published=Exactly(2), ours={"ours": 2, "room: blocks": 3})
        >>> book.by_room("ends", "In each room.")
        Table ends: In each room.
        claim | barriers | blocks | verdicts
        It ends in column 2 | 2 | 3 | supported, contradicted
        """
        _require("caption", caption, str, "text")
        rows = self._judged()
        departure = self._protocol.departure(rows)
        return self.table(name, claim_tables.by_room(rows), f"{caption} {departure}".rstrip())
