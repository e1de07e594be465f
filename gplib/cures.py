"""The cures of bloat that the book compares, and the four problems on which it compares them."""

from dataclasses import replace
from typing import Any

import gplib as gp

from .search.evolution import stages_of
from .support import checks

# From mild to strong. A cure with no parameter has the one strength None.
STRENGTHS: dict[str, tuple[float | None, ...]] = {
    "depth limit": (17, 12, 8),  # levels
    "size limit": (400, 200, 100),  # nodes
    "linear penalty": (1e-5, 1e-4, 1e-3),  # of the range of fitness, for each node
    "lexicographic": (None,),
    "double tournament": (0.6, 0.7, 0.8),  # the chance that the smaller of two winners is taken
    "Tarpeian": (0.1, 0.3, 0.5),  # the chance that a large program is struck
    "covariant": (None,),
    "equalisation": (200, 100, 50),  # nodes
    "size-fair": (None,),
    "non-destructive": (None,),
}
SPANS = {"sextic": 0.05, "maze": 17, "parity": 64, "ant": 89}  # each problem's range of fitness
UNITS = {"sextic": "error", "maze": "column", "parity": "cases right", "ant": "pellets"}  # of fitness


def problems() -> dict[str, gp.Sextic | gp.Maze | gp.Parity | gp.Ant]:
    """The four problems of the two papers.

    Returns
    -------
    dict
        Each under its name. `SPANS` and `UNITS` have the range and the unit of its fitness.

    Examples
    --------
    >>> from gplib import cures
    >>> list(cures.problems())
    ['sextic', 'maze', 'parity', 'ant']
    """
    return {"sextic": gp.Sextic(), "maze": gp.Maze(), "parity": gp.Parity(7), "ant": gp.Ant()}


def _tournament_size(search: gp.Evolution, cure: str) -> int:
    if not isinstance(search.selection, gp.Tournament):
        raise ValueError(f"the cure {cure!r} changes a plain gp.Tournament, but this search has {search.selection}")
    return search.selection.size


def _made_size_fair(search: gp.Evolution) -> list[Any]:
    stages: list[Any] = list(stages_of(search.variation))
    for place, stage in enumerate(stages):
        if isinstance(stage, gp.SubtreeCrossover):
            stages[place] = gp.SizeFairCrossover(stage.rate, stage.function_points)
            return stages
    raise ValueError("the cure 'size-fair' replaces a gp.SubtreeCrossover, but no stage of this search is one")


def _changes(search: gp.Evolution, cure: str, strength: Any, span: Any) -> dict[str, Any]:
    stages = stages_of(search.variation)
    match cure:
        case "depth limit":
            return {"max_depth": strength}
        case "size limit":
            return {"max_size": strength}
        case "linear penalty":
            checks.number("span, the range of the problem's fitness,", span, 0)
            return {"penalty": gp.LinearPenalty(float(strength) * float(span))}
        case "lexicographic":
            return {"selection": gp.LexicographicTournament(_tournament_size(search, cure))}
        case "double tournament":
            return {"selection": gp.DoubleTournament(_tournament_size(search, cure), parsimony=strength)}
        case "Tarpeian":
            return {"penalty": gp.Tarpeian(strength)}
        case "covariant":
            return {"penalty": gp.CovariantParsimony()}
        case "equalisation":
            return {"variation": [*stages, gp.Equalisation(strength)]}
        case "size-fair":
            return {"variation": _made_size_fair(search)}
        case _:
            return {"variation": [*stages, gp.NonDestructive()]}


def cured(search: gp.Evolution, cure: str, strength: float | None = None, span: float | None = None) -> gp.Evolution:
    """Add one of the book's cures to a search. To combine cures, call it again on the result.

    Parameters
    ----------
    search
        The book's own is ``gp.Evolution(500, max_size=None)``.
    cure
        "depth limit", "size limit", "linear penalty", "lexicographic", "double tournament", "Tarpeian", "covariant",
        "equalisation", "size-fair" or "non-destructive".
    strength
        By default, the middle one of those that the book tries, which are in ``STRENGTHS[cure]``.
    span
        The range of the problem's fitness. Only the linear penalty needs it, since its strength is a share of that.

    Returns
    -------
    gp.Evolution

    Examples
    --------
    >>> from gplib import cures
    >>> limited = cures.cured(gp.Evolution(500, max_size=None), "size limit")
    >>> both = cures.cured(limited, "Tarpeian", 0.1)
    >>> both.max_size, both.penalty
    (200, Tarpeian(rate=0.1))
    """
    checks.kind("search", search, gp.Evolution, "a gp.Evolution")
    if not isinstance(cure, str) or cure not in STRENGTHS:
        raise ValueError(f"cure must be one of {', '.join(STRENGTHS)}, not {cure!r}")
    usual = STRENGTHS[cure]
    middle = usual[len(usual) // 2]
    if strength is None:
        strength = middle
    elif middle is None:
        raise ValueError(f"the cure {cure!r} has no strength")
    else:
        checks.number("strength", strength)
    changes = _changes(search, cure, strength, span)
    if "penalty" in changes and search.penalty is not None:
        raise ValueError(f"the cure {cure!r} is a penalty, but this search has one already")
    return replace(search, **changes)
