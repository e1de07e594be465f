"""Every public call works with good arguments. With nonsense in any one, it works or raises ValueError."""

import inspect
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gplib as gp
from gplib import cures
from gplib.operators.initial import Initial
from gplib.operators.penalties import Penalty
from gplib.operators.selection import Selection
from gplib.operators.variation import Variation

NUMBERS = [None, -1, 0, 0.5, 2**70, np.nan, np.inf, True, np.int8(3)]
CONTAINERS = ["", "x", b"x", [], [-1], [[1, 2]], {}, np.zeros((0, 2)), pd.DataFrame()]
MEANINGLESS = object()
NONSENSE = [*NUMBERS, *CONTAINERS, MEANINGLESS, len, gp.Ant]

ANT, MAZE, SEXTIC = gp.Ant(), gp.Maze(), gp.Sextic()
TREE = ANT.parse("prog2(move, left)")
ROBOT = MAZE.parse("progn(left, back)")
FORMULA = SEXTIC.parse("add(x, 1)")
SEARCH = gp.Evolution(4, 5)
STUDY = gp.run(ANT, gp.soule(population=6, generations=5, initial=gp.UniformTrees(9)), individuals=True)
GOOD = {
    "problem": ANT,
    "tree": TREE,
    "donor": TREE,
    "trees": [ROBOT],
    "search": SEARCH,
    "source": STUDY,
    "size": 5,
    "sizes": [5],
    "depth": 3,
    "n": 3,
    "function": lambda tree, *_: tree,
    "X": [[1.0], [2.0]],
    "y": [1, 2],
    "x": [1.0],
    "symbols": {"f": 2, "x": 0},
    "fitness": lambda tree: 1,
    "mutation": gp.PointMutation(),
    "initial": gp.RandomTrees(),
    "options": [gp.PointMutation(), []],
    "path": Path(__file__).parent / "data/format-1.study",
    "per_node": 0.1,
    "mean_size": 5,
    "values": [1, 2],
    "program": "move",
    "point": 1,
    "population": 4,
    "generations": 2,
    "trials": 9,
    "first": 2,
    "meanings": {"prog2": max, "move": 1, "left": 2},
    "workers": 1,
    "cache": False,
}
RESULTS = (
    "ROOMS",
    "OutOfMemory",
    "NoForecast",
    "Study",
    "Diagnosis",
    "Population",
)  # readers get these, and do not make them
CALLS = {name: (getattr(gp, name), {}) for name in gp.__all__ if name not in RESULTS}
for method in ANT.parse, ANT.fitness, ANT.path, TREE.subtree, TREE.replace, TREE.evaluate, SEXTIC.target:
    CALLS[method.__qualname__] = method, {}
CALLS["Tree.random_tree"] = TREE.random_tree, {"rng": np.random.default_rng(0)}
for method in MAZE.edited, MAZE.executed:
    CALLS[method.__qualname__] = method, {"tree": ROBOT}
for method in SEXTIC.predict, SEXTIC.is_general:
    CALLS[method.__qualname__] = method, {"tree": FORMULA}
CALLS["TruthTable"] = gp.TruthTable, {"X": [[0], [1]], "y": [1, 0]}
GROWING = pd.DataFrame({"generation": range(31), "mean_size": np.arange(3, 34) ** 2})
CALLS["forecast"] = gp.forecast, {"source": GROWING}
CALLS["DeapRecorder"] = gp.DeapRecorder, {"maximise": True}
CALLS["compile"] = gp.DeapRecorder().compile, {"population": []}
RIVALS = {"control": STUDY, "mine": STUDY}
CALLS["compare"] = gp.compare, {"studies": RIVALS}
CALLS["draw_trade_off"] = gp.draw_trade_off, {"comparison": gp.compare(RIVALS)}
CALLS["cured"] = cures.cured, {"cure": "linear penalty", "span": 89}
CALLS["Tree"] = gp.Tree, {"symbols": ANT.symbols, "codes": [0], "constants": []}
ROLES = {Selection: "selection", Variation: "variation", Penalty: "penalty", Initial: "initial"}
ANYTHING_GOES = {("DeapRecorder", "run")}  # any value can name a run


def use(thing):
    """Settings that were accepted must also run."""
    if hasattr(thing, "most_steps"):
        gp.run(ANT, thing, cache=False)
    elif hasattr(thing, "scorer"):
        gp.run(thing, SEARCH, cache=False)
    elif isinstance(thing, gp.CodeCounts):
        gp.run(MAZE, SEARCH, cache=False, measures=thing)
    for kind, role in ROLES.items():
        if isinstance(thing, kind):
            gp.run(MAZE, gp.Evolution(4, 2, **{role: thing}), cache=False)


@pytest.mark.parametrize("name", CALLS)
def test_nonsense_is_refused_or_harmless(name):
    call, overrides = CALLS[name]
    parameters = [it.name for it in inspect.signature(call).parameters.values() if it.kind != it.VAR_POSITIONAL]
    good = {key: value for key, value in (GOOD | overrides).items() if key in parameters}
    use(call(**good))

    faults = []
    for parameter in parameters:
        for nonsense in NONSENSE:
            if callable(nonsense) and parameter in ("fitness", "function", "selection"):
                continue  # the reader's own function may raise what it likes
            try:
                use(call(**good | {parameter: nonsense}))
            except ValueError, FileNotFoundError:
                continue
            except Exception as error:
                faults.append(f"{parameter}={nonsense!r}: {error!r:.100}")
            else:
                if nonsense is MEANINGLESS and (name, parameter) not in ANYTHING_GOES:
                    faults.append(f"{parameter} takes anything")
    assert not faults, "\n".join(faults)
