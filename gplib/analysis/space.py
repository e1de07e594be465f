"""The programs of one size: all of them, or a random sample."""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from numbers import Real

import numpy as np
import pandas as pd

from ..operators.initial import UniformTrees
from ..operators.state import RunState, bytes_per_node
from ..scoring.problem import BaseProblem
from ..support import checks, memory, source
from ..trees.brood import new_brood
from ..trees.forest import rewind
from ..trees.planting import join_all
from ..trees.random import shape_counts
from ..trees.tree import Tree
from .counting import count_programs
from .remembered import Code

MAX_PROGRAMS = 20_000_000
BATCH = 20_000  # nodes that are made, scored and forgotten together
SMALL_BENCH = 50_000  # nodes
LEAST_CACHED = 100_000  # nodes; fewer are scored in a few milliseconds
CODE = Code(__file__)

type Columns = dict[str, np.ndarray]


def check_bench(problem: BaseProblem, seed: int = 0) -> None:
    """Refuse what `on_workbench` could not work with."""
    checks.kind("problem", problem, BaseProblem, "a problem such as gp.Sextic()")
    checks.seed(seed)
    source.require_no_edits()


def on_workbench[Result](work: Callable[[RunState], Result], problem: BaseProblem, seed: int = 0) -> Result:
    """Make and score programs in a run that has no search.

    Most work fits a small forest, and takes less time than the system does to clear the first pages of a large one.
    Work that does not fit starts again, with the same random numbers.
    """
    node_bytes = bytes_per_node(problem)
    if SMALL_BENCH * node_bytes <= memory.LARGE:
        with contextlib.suppress(memory.OutOfMemory):
            return work(RunState(problem, np.random.SeedSequence(seed), SMALL_BENCH))
    room = int(memory.granted(memory.DEFAULT)) // node_bytes
    return work(RunState(problem, np.random.SeedSequence(seed), room))


def _columns(run: RunState, broods: Iterable[np.ndarray], keep: tuple[float, float] | None) -> Columns:
    """Score each brood, and forget its nodes before the next is made."""
    top = run.forest.state[0].top
    fitnesses = [np.empty(0)]
    depths = [np.empty(0, np.int32)]
    trees: list[Tree] = []
    for brood in broods:
        run.scorer(run.forest, brood)
        if keep is not None:
            lowest, highest = keep
            brood = brood[(brood["fitness"] >= lowest) & (brood["fitness"] <= highest)]
            trees += [run.tree(individual) for individual in brood]
        fitnesses.append(brood["fitness"].copy())
        depths.append(brood["depth"].copy())
        rewind(run.forest, top)
    columns: Columns = {"fitness": np.concatenate(fitnesses), "depth": np.concatenate(depths)}
    return columns if keep is None else columns | {"tree": np.array(trees, object)}


def _check_options(keep: tuple[float, float] | None, cache: bool) -> None:
    if keep is not None and len(checks.several("keep", keep, Real, "two numbers")) != 2:
        raise ValueError(f"keep must be the lowest and the highest fitness to keep, not {keep}")
    checks.flag("cache", cache)


def _table(compute: Callable[[], Columns], settings: tuple[object, ...], nodes: int, cache: bool) -> pd.DataFrame:
    """The table of programs with so many nodes in all, which these settings decide."""
    is_cached = cache and nodes >= LEAST_CACHED
    columns = CODE.remembered(compute, settings) if is_cached else compute()
    return pd.DataFrame(columns, copy=False)


def _random_broods(run: RunState, size: int, n: int, uniform: bool) -> Iterator[np.ndarray]:
    symbols = run.problem.symbols
    counts = symbols.counts if uniform else shape_counts(symbols.counts)
    trees = UniformTrees(size)
    batch = max(1, BATCH // size)
    for done in range(0, n, batch):
        yield trees.weighted_brood(run, min(batch, n - done), counts)


def sample_programs(
    problem: BaseProblem,
    size: int,
    n: int,
    seed: int = 1,
    uniform: bool = True,
    keep: tuple[float, float] | None = None,
    cache: bool = True,
) -> pd.DataFrame:
    """Score random programs of one size, to see how fitness is spread when there is no search.

    Parameters
    ----------
    problem
        Such as `Ant`.
    size
        In nodes, up to a million.
    n
        The number of programs, up to 20 million.
    seed
        Decides which are drawn.
    uniform
        Every program is equally likely. If false, every shape is, and symbols are drawn as in a run.
    keep
        A lowest and a highest fitness. Only the programs between them are listed.
    cache
        Keep a sample of 100,000 nodes or more on disk, and reuse it. A problem with your own code is never cached.

    Returns
    -------
    pandas.DataFrame
        A row for each program:

        - ``fitness``
        - ``depth``, in levels
        - ``tree``, the `Tree` itself, only if ``keep`` is given

    See Also
    --------
    enumerate_programs, count_programs, UniformTrees

    References
    ----------
    Langdon, Soule, Poli and Foster (1999), section 8.3.

    Examples
    --------
    >>> sample = gp.sample_programs(gp.Parity(7), size=21, n=1000)
    >>> print(sample.fitness.median())
    64.0
    """
    check_bench(problem, seed)
    checks.whole("size", size, 1, 10**6)
    checks.whole("n", n, 1, MAX_PROGRAMS)
    checks.flag("uniform", uniform)
    _check_options(keep, cache)

    def sample(run: RunState) -> Columns:
        if uniform:
            unweighted = replace(problem.symbols, weights=())
            run.forest = run.forest._replace(menus=unweighted.menus)
        return _columns(run, _random_broods(run, int(size), int(n), uniform), keep)

    settings = ("sample", problem, size, n, seed, uniform, keep)
    return _table(lambda: on_workbench(sample, problem, seed), settings, int(size) * int(n), cache)


def _ways_to_share(nodes: int, children: int) -> Iterator[tuple[int, ...]]:
    """Every way to share some nodes among a function's children."""
    for sizes in itertools.product(range(1, nodes + 1), repeat=children):
        if sum(sizes) == nodes:
            yield sizes


def _every_combination(run: RunState, symbol: int, choices: list[np.ndarray]) -> Iterator[np.ndarray]:
    """The roots of a function over every combination of children, in batches."""
    shape = [len(choice) for choice in choices]
    total = math.prod(shape)
    for start in range(0, total, BATCH):
        picks = np.unravel_index(np.arange(start, min(start + BATCH, total)), shape)
        kids = np.column_stack([choice[pick] for choice, pick in zip(choices, picks)])
        yield join_all(run.forest, symbol, kids)


def _programs(run: RunState, size: int, smaller: dict[int, np.ndarray]) -> Iterator[np.ndarray]:
    """The roots of all programs of a size, in batches, given those of each smaller size."""
    if size == 1:
        permanent = run.forest.nodes[: run.forest.state[0].permanent]
        yield np.flatnonzero(permanent["arity"] == 0)
        return
    for symbol, arity in enumerate(run.problem.symbols.arities):
        for sizes in _ways_to_share(size - 1, arity):
            yield from _every_combination(run, symbol, [smaller[part] for part in sizes])


def _every_brood(run: RunState, size: int) -> Iterator[np.ndarray]:
    """All programs of a size. Their parts are made at once, so that they outlast each brood."""
    least_arity = min(arity for arity in run.problem.symbols.arities if arity)
    largest_child = size - least_arity
    smaller: dict[int, np.ndarray] = {}
    for part in range(1, largest_child + 1):
        smaller[part] = np.concatenate([np.empty(0, np.int32), *_programs(run, part, smaller)])
    return (new_brood(run.forest, roots) for roots in _programs(run, size, smaller))


def enumerate_programs(
    problem: BaseProblem, size: int, keep: tuple[float, float] | None = None, cache: bool = True
) -> pd.DataFrame:
    """Score every program of one size.

    Parameters
    ----------
    problem
        Such as `Ant`.
    size
        In nodes. There may be at most 20 million such programs.
    keep
        A lowest and a highest fitness. Only the programs between them are listed.
    cache
        As in `sample_programs`.

    Returns
    -------
    pandas.DataFrame
        A row for each program, with the columns of `sample_programs`.

    See Also
    --------
    count_programs, sample_programs

    Examples
    --------
    >>> ants = gp.enumerate_programs(gp.Ant(), size=3)
    >>> len(ants), float(ants.fitness.max())
    (18, 11.0)
    """
    check_bench(problem)
    checks.whole("size", size, 1, 40)
    count = count_programs(problem, size)
    if count > MAX_PROGRAMS:
        raise ValueError(f"size {size} has {count:,} programs, more than {MAX_PROGRAMS:,}: use sample_programs")
    _check_options(keep, cache)

    def score_all(run: RunState) -> Columns:
        broods = _every_brood(run, int(size)) if count else []
        return _columns(run, broods, keep)

    settings = ("enumerate", problem, size, keep)
    return _table(lambda: on_workbench(score_all, problem), settings, int(size) * count, cache)
