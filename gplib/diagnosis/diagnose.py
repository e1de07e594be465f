"""Why does this run bloat, and what should be done? Six answers, one figure and a short table."""

import base64
import html
import io
import os
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from ..analysis.intervals import Interval
from ..report import files
from ..report.exhibits import Exhibit, Report
from ..search.study import Study
from .advice import Step, advise
from .answers import answer
from .descent import Cause, Mechanism
from .figure import caption, draw_findings, plotted_data
from .findings import Findings, examine
from .progress import Payoff
from .readings import tabulate

LINE_WIDTH = 88
INDENT = "    "


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """The result of `diagnose`. ``print`` gives its answers and its table, and a notebook adds the figure.

    Attributes
    ----------
    cause
        Where the growth comes from:

        - ``"selection"``: larger programs have more children.
        - ``"operator bias"``: children are larger than their parents.
        - ``"filtering"``: children are refused for their fitness or size, and those that remain have grown.
        - ``"newcomers"``: individuals without a parent, such as migrants, are large.
        - ``"none"``: there is no growth that chance does not explain.
        - ``"inconclusive"``: size has grown, but the runs do not tell any term from no effect.
        - ``"unknown"``: there is no population with parents, or the discarded children are needed and are missing.
    mechanism
        Which part of `price_sources` carries the growth: "protection", "removal bias" or "crossover bias". It is
        "mixed" if the intervals do not put one above both others, "inconclusive" if they say nothing, as with one
        run, and "undefined" unless the cause is selection. This is bookkeeping, and not an experiment.
    limit
        The limit that is holding size down, in words, or "" if none is seen to, or the table could not show one.
    payoff
        What the second half of the runs did for the best program's fitness, on held-out cases if there are any:
        "improving", "stalled", "worsening", "inconclusive" or "undefined". That fitness improves while programs
        grow does not show that it needs the growth.
    expected_size
        The `forecast` of mean size in runs twice as long, or None if there is none.
    expected_generation
        The generation that it is for.
    next_step
        One thing to do. Its ``action`` is "nothing", "make more runs", "set a limit", "break ties by size",
        "use a fair operator" or "check the newcomers". Its ``words`` say why, and its ``code`` is Python to paste,
        or "".
    answers
        All of those in words, as they are printed: a series, indexed by the question.
    table
        A row for each measure, with its ``value`` and a ``reading`` in words. Values have 95% intervals if there
        are several runs. The reading of a measure that the data cannot support starts with "undefined", and says why.
    data
        What the figure plots, for each run and generation.
    caption
        The figure's caption.
    seed
        The study's seed, or None for a data frame.

    See Also
    --------
    diagnose : Makes one.

    Examples
    --------
    >>> history = pd.DataFrame({"generation": [0, 1, 2], "mean_size": [10, 20, 40]})
    >>> diagnosis = gp.diagnose(history)
    >>> print(diagnosis.table.value["growth in mean size"], diagnosis.cause)
    4 unknown
    """

    cause: Cause
    mechanism: Mechanism
    limit: str
    payoff: Payoff
    expected_size: Interval | None
    expected_generation: int
    next_step: Step
    answers: pd.Series
    table: pd.DataFrame
    data: pd.DataFrame
    caption: str
    seed: int | None
    _findings: Findings

    @cached_property
    def figure(self) -> Figure:
        """Growth, Price's terms, removal bias, neutral offspring and the path among tree shapes."""
        return draw_findings(self._findings, self.data)

    def save(self, name: str, folder: str | os.PathLike[str] = "figures") -> Exhibit:
        """Write the figure, the table and the answers to files for a paper, in every format of `Report`.

        Parameters
        ----------
        name
            The figure's files are called NAME, the table's NAME-table, and the answers' NAME-answers.
        folder
            Where they go. It is made if need be.

        Returns
        -------
        Exhibit
            The figure, for a notebook to show.

        Examples
        --------
        >>> history = pd.DataFrame({"generation": [0, 1, 2], "mean_size": [10, 20, 40]})
        >>> shown = gp.diagnose(history).save("my-run")
        >>> pd.read_csv("figures/my-run.csv").mean_size.tolist()
        [10.0, 20.0, 40.0]
        """
        with matplotlib.rc_context():  # a Report sets the book's style, which the reader has not asked for
            report = Report(self.seed, folder)
            report.table(f"{name}-table", self.table, "A diagnosis of growth in program size.")
            report.table(f"{name}-answers", self.answers.to_frame(), "What a diagnosis of growth in size concludes.")
            return report.figure(name, self.figure, self.data, self.caption)

    def _in_words(self) -> pd.DataFrame:
        return files.in_words(files.flat(self.table))

    @property
    def summary(self) -> str:
        """The answers and the code of the next step, as text. ``print`` starts with this."""
        sentences = [f"{question}: {words}" for question, words in self.answers.items()]
        lines = [textwrap.fill(sentence, LINE_WIDTH, subsequent_indent="  ") for sentence in sentences]
        if self.next_step.code:
            lines.append(textwrap.indent(self.next_step.code, INDENT))
        return "\n".join(lines)

    def __repr__(self) -> str:
        rows = [f"{measure}: {value} [{reading}]" for measure, value, reading in self._in_words().to_numpy()]
        return "\n".join([self.summary, "", *rows])

    def _repr_html_(self) -> str:
        picture = io.BytesIO()
        self.figure.savefig(picture, format="png", dpi=110)
        encoded = base64.b64encode(picture.getvalue()).decode()
        table = self._in_words().to_html(index=False, border=0)
        answers = "".join(f"<p><b>{question}:</b> {html.escape(words)}</p>" for question, words in self.answers.items())
        code = f"<pre>{html.escape(self.next_step.code)}</pre>" if self.next_step.code else ""
        image = f'<img alt="Diagnosis" style="max-width: 100%" src="data:image/png;base64,{encoded}">'
        return f"<div>{answers}{code}{image}{table}</div>"


def diagnose(
    source: Study | pd.DataFrame,
    maximise: bool | None = None,
    arities: Sequence[int] | None = None,
    neutral: float | None = None,
) -> Diagnosis:
    """Measure the growth in your own runs, name its cause, and advise one next step.

    The cause is the largest term of Price's equation that passes three standard deviations of chance, and adds at
    least a quarter of the growth. With several runs, its 95% interval must also lie above zero. Growth from parent
    to child is put down to filtering if the study has a stage that refuses children, or if no child is worse than
    its parent. If a table's column ``discarded`` says that children are missing, its cause is unknown. The manual
    gives the rules for the other answers.

    Parameters
    ----------
    source
        A `Study` run with ``individuals=True``, or a table of individuals as the manual describes it. A history
        alone gives everything but the cause, its mechanism and the fates of children.
    maximise
        Whether higher fitness is better, if the table does not say.
    arities
        The numbers of arguments that the functions take, if the table does not say. Shapes need them.
    neutral
        A smaller change of fitness counts as none. By default it is a millionth of the typical fitness.

    Returns
    -------
    Diagnosis
        The answers, a table and a figure.

    See Also
    --------
    DeapRecorder : Makes the table for a run of DEAP.
    price : The terms behind the cause.
    removal_bias : The fates of the children, in full.
    growth_law : The fit behind the exponent.

    References
    ----------
    Price (1970), Selection and Covariance.

    Langdon, Soule, Poli and Foster (1999), The Evolution of Size and Shape.

    Examples
    --------
    Ten programs have one child each, and every child is two nodes larger than its parent.

    >>> rows = [(age, k, k, 3 + 2 * age, 0.0) for age in range(5) for k in range(10)]
    >>> table = pd.DataFrame(rows, columns=["generation", "individual", "parent", "size", "fitness"])
    >>> gp.diagnose(table, maximise=True).cause
    'operator bias'
    """
    findings = examine(source, maximise, arities, neutral)
    data = plotted_data(findings)
    step = advise(findings, source)
    return Diagnosis(
        cause=findings.cause,
        mechanism=findings.mechanism,
        limit=findings.limit,
        payoff=findings.progress.payoff,
        expected_size=findings.outlook.size,
        expected_generation=findings.outlook.generation,
        next_step=step,
        answers=answer(findings, step),
        table=tabulate(findings),
        data=data,
        caption=caption(data),
        seed=source.seed if isinstance(source, Study) else None,
        _findings=findings,
    )
