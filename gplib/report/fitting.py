"""Fit a table of text to the page of a plain LaTeX article: wrap its cells, and split it only if that fails.

Lengths are in points, except the widths of text, which are in ems. Those are estimates, and err on the wide side.
"""

import math
import re
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pandas as pd

from .files import count_labels, split_interval

LINE = 345
PAGE = 515  # of its 550, as the rules and the space round a caption need some
NORMAL_EM = 10
NORMAL_LEADING = 12
NORMAL_GAP = 12  # between columns
LEADINGS = {"footnotesize": 9.5, "scriptsize": 8}
SMALL_EMS = {"footnotesize": 8.5, "scriptsize": 8.0}  # small type is wide for its height
GAP = 0.016  # between wrapped columns, as a share of the line
ROW_GAP = 2

RAGGEDNESS = 1.15  # wrapped lines are not full
NEW_LINE = "\u2028"  # marks where a cell must be broken
LONGEST_WORD = 16  # characters
BREAK = "\u200b"  # marks where a longer one may be broken
_WORD = re.compile(rf"[^ {BREAK}]+?(?:(?<=[a-z])-(?=[a-z])|(?=[ {BREAK}]|$))")  # a hyphen ends a word too
_CHARACTER_WIDTHS = {
    **dict.fromkeys("il.,:;'!|", 0.28),
    **dict.fromkeys(" -fj", 0.34),
    **dict.fromkeys("()[]rst", 0.4),
    **dict.fromkeys("cez", 0.45),
    **dict.fromkeys("0123456789ago–", 0.5),
    **dict.fromkeys("bdhknpquvxy", 0.56),
    **dict.fromkeys("MW—", 1.03),
}
_OTHER_WIDTH = 0.9
_TOLERANCE = 1e-6

type Widths = npt.NDArray[np.float64]


@dataclass(frozen=True)
class Part:
    """As much of a table as fits one page, with its LaTeX font size and each column's share of the line."""

    table: pd.DataFrame
    font: str
    shares: Widths


def breakable(text: str) -> str:
    """The text with a `BREAK` in any word that is too long for a column."""
    return re.sub(rf"(\S{{{LONGEST_WORD}}})(?=\S)", rf"\1{BREAK}", text)


def _width(text: str) -> float:
    return sum(_CHARACTER_WIDTHS.get(character, _OTHER_WIDTH) for character in text)


def _words(text: str) -> list[str]:
    return _WORD.findall(breakable(" ".join(text.split())))


def _needed(text: str, lines: float) -> float:
    """The width at which a cell takes about so many lines. An interval's limits go beneath its estimate."""
    longest_word = max(map(_width, _words(text)), default=1)
    _, limits = split_interval(text)
    if lines == 1:
        return max(longest_word, _width(text))
    if limits:
        return max(longest_word, _width(limits)) if lines == 2 else longest_word
    return max(longest_word, RAGGEDNESS * _width(text) / lines)


def _column_widths(table: pd.DataFrame, lines: float = math.inf) -> Widths:
    """The widths at which no cell takes more lines. By default, the least that hold every word."""
    heading_lines = 1 if lines == 1 else math.inf  # a tall heading costs little
    widths = []
    for heading, cells in table.items():
        needs = [_needed(cell, lines) for cell in cells]
        widths.append(max([_needed(str(heading), heading_lines), *needs]))
    return np.array(widths)


def _room(columns: int, font: str) -> float:
    """The ems that the gaps leave for text."""
    rounding = 0.001 * columns  # shares are written to three places
    return LINE * (1 - GAP * (columns - 1) - rounding) / SMALL_EMS[font]


def _fits(table: pd.DataFrame, font: str = "scriptsize", lines: float = math.inf) -> bool:
    return bool(_column_widths(table, lines).sum() <= _room(len(table.columns), font))


def _share_out(table: pd.DataFrame, font: str) -> Widths:
    """Give the room first to the columns whose cells would be tallest."""
    widths = _column_widths(table)
    for lines in 4, 3, 2, 1:
        spare = _room(len(widths), font) - widths.sum()
        lacking = np.maximum(_column_widths(table, lines) - widths, 0)
        if lacking.any():
            widths = widths + lacking * min(spare / lacking.sum(), 1)
    return widths


def _with_limits_beneath(table: pd.DataFrame, widths: Widths) -> pd.DataFrame:
    """Break all the intervals of a column in the same place, if any must be broken."""
    table = table.copy()
    for name, width, full in zip(table.columns, widths, _column_widths(table, lines=1)):
        if width + _TOLERANCE < full:
            table[name] = [NEW_LINE.join(filter(None, split_interval(cell))) for cell in table[name]]
    return table


def _count_lines(text: str, width: float) -> int:
    lines = 0
    for paragraph in text.split(NEW_LINE):
        used = math.inf
        for word in _words(paragraph):
            used += _width(f" {word}")
            if used > width + _TOLERANCE:
                lines += 1
                used = _width(word)
    return max(lines, 1)


def _caption_height(caption: str) -> float:
    return NORMAL_LEADING * _count_lines(f"Table 10: {caption}", LINE / NORMAL_EM)


def fits_as_it_is(table: pd.DataFrame, caption: str) -> bool:
    """Whether it fits a page in normal type, with no cell wrapped."""
    full = _column_widths(table, lines=1)
    width = NORMAL_EM * full.sum() + NORMAL_GAP * len(full)
    height = _caption_height(caption) + NORMAL_LEADING * (len(table) + 1)
    return bool(width <= LINE and height <= PAGE)


def _split_columns(table: pd.DataFrame) -> list[pd.DataFrame]:
    """Tables that are each narrow enough. They repeat the rows' labels, if those leave room."""
    labels = list(table.columns[: count_labels(table)])
    others = table.columns[len(labels) :]
    if not all(_fits(table[[*labels, name]]) for name in others):
        labels = []
    groups = [labels]
    for name in table.columns[len(labels) :]:
        if _fits(table[[*groups[-1], name]]):
            groups[-1] = [*groups[-1], name]
        else:
            groups.append([*labels, name])
    return [table[group] for group in groups]


def _split_rows(table: pd.DataFrame, widths: Widths, leading: float, caption: str) -> list[pd.DataFrame]:
    """Tables that are each short enough."""

    def height(cells: npt.ArrayLike) -> float:
        lines = max(map(_count_lines, np.asarray(cells), widths))
        return leading * lines + ROW_GAP

    room = PAGE - _caption_height(caption) - height(table.columns)
    starts = [0]
    used = 0.0
    for row, cells in enumerate(table.to_numpy()):
        if used and used + height(cells) > room:
            starts.append(row)
            used = 0
        used += height(cells)
    ends = [*starts[1:], len(table)]
    return [table.iloc[start:end] for start, end in zip(starts, ends)]


def parts(table: pd.DataFrame, caption: str) -> list[Part]:
    """The table in small type with wrapped cells, in as few parts as will fit."""
    found = []
    for narrow in _split_columns(table):
        font = "footnotesize" if _fits(narrow, "footnotesize", lines=2) else "scriptsize"
        widths = _share_out(narrow, font)
        shares = np.ceil(1000 * widths * SMALL_EMS[font] / LINE) / 1000
        for rows in _split_rows(_with_limits_beneath(narrow, widths), widths, LEADINGS[font], caption):
            found.append(Part(rows, font, shares))
    return found
