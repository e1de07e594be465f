"""A reader's operators, compiled and not. Each compilation costs seconds, so one function serves many cases."""

import collections
import functools
import importlib
import pickle
import sys
import textwrap

import numba
import numpy as np
import pandas as pd
import plain
import pytest
from helpers import PROBLEMS, bred, generations, new_run, programs, python
from hypothesis import given
from hypothesis import strategies as st

import gplib as gp
from gplib.support.shipping import Shipment
from gplib.support.snapshots import snapshot
from gplib.trees.adoption import adopt, new_scratch
from gplib.trees.planting import plant
from gplib.trees.prefix import smallest_graft

ANT, SEXTIC = PROBLEMS["ant"], PROBLEMS["sextic"]
DEPTHS = [1, 2, 4]
RANGE = collections.namedtuple("Range", "low high")(-1, 3)


def point_by_depth(tree, rng):
    level = rng.integers(1, tree.depth + 1)
    return rng.choice(np.flatnonzero(tree.levels == level))


def medley(parent, mate, rng, *, edits=3):
    """Uses all that trees and generators have, in grafts of every kind."""
    kind = rng.integers(7)
    if kind == 0:
        return parent.replace(point_by_depth(parent, rng), mate.subtree(point_by_depth(mate, rng)))
    if kind == 1:
        return parent.subtree(rng.choice(parent.size, p=parent.sizes / parent.sizes.sum()))
    if kind == 2:
        return mate.replace(rng.choice(mate.size), parent)
    if kind == 3:
        return parent.replace(rng.integers(parent.size), parent.random_tree(rng, rng.choice(DEPTHS), rng.random()))
    if kind == 4:
        child = parent
        for _ in range(edits):
            leaf = rng.choice(np.flatnonzero(child.arities == 0))
            child = child.replace(leaf, child.random_tree(rng, depth=2))
        return child if child.depth % 2 else child.subtree(child.size // 2)
    if kind == 5:
        found = None
        for point in rng.permutation(mate.size):
            if mate.codes[point] == parent.codes[0] and mate.subtree(point) != parent:
                found = point
                break
        if found is not None:
            return mate.subtree(found)
    return parent if rng.uniform(RANGE.low, RANGE.high) < 0 or parent == mate else mate


def both_ways(kind, function, **options):
    return [kind(function, compiled=is_compiled, **options) for is_compiled in (False, True)]


def assert_same(first, second):
    pd.testing.assert_frame_equal(first.history, second.history, check_exact=True)
    pd.testing.assert_frame_equal(first.individuals, second.individuals, check_exact=True)
    assert first.best == second.best


SEARCHES = {
    "plain": lambda move: gp.Evolution(60, 12, variation=move),
    "limits": lambda move: gp.Evolution(60, 12, gp.Tournament(2), move, max_size=25, max_depth=6),
    "chained": lambda move: gp.Evolution(40, 6, variation=[gp.SubtreeCrossover(), move, gp.NonDestructive(), move]),
    "equalised": lambda move: gp.Evolution(40, 4, variation=[move, gp.Equalisation(60, 10)]),
}


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("name", ["ant", "sextic", "maze"])
def test_compiling_changes_no_number(name, search):
    moves = both_ways(gp.Crossover, medley, rate=0.9)
    options = {"runs": 2, "workers": 1, "individuals": True, "memory": 5e7}
    assert_same(*(gp.run(PROBLEMS[name], SEARCHES[search](move), **options) for move in moves))


def test_compiling_changes_no_number_in_local_search():
    searches = [gp.Annealing(1500, move, (3, 0.1), max_size=80) for move in both_ways(gp.Crossover, medley)]
    assert_same(*(gp.run(ANT, search, individuals=True) for search in searches))


@pytest.mark.parametrize("move", both_ways(gp.Crossover, medley), ids=["Python", "compiled"])
def test_records_are_true_while_the_forest_is_compacted(move):
    before = None
    for brood, trees in generations(ANT, gp.Evolution(30, 25, gp.Tournament(2), move, max_size=40), room=4000):
        assert brood["length"].tolist() == [tree.size for tree in trees]
        assert brood["depth"].tolist() == [tree.depth for tree in trees]
        assert brood["fitness"].tolist() == [plain.fitness(ANT, tree) for tree in trees]
        if before is not None:
            for child, tree in zip(brood, trees):
                assert (child.removed, child.inserted) == slow_smallest_graft(before[child.parent], tree)
                assert child.varied and child.mate >= 0
        before = trees


def slow_smallest_graft(parent, child):
    """The sizes removed and inserted, by trying every point."""
    if parent == child:
        return 0, 0
    points = range(min(parent.size, child.size))
    last = max(point for point in points if parent.replace(point, child.subtree(point)) == child)
    return parent.sizes[last], child.sizes[last]


def check_adoption(problem, parent, child):
    """All three ways to find the smallest graft agree with the slow one."""
    expected = slow_smallest_graft(parent, child)
    run, (in_python,) = bred(problem, gp.Mutation(lambda tree, rng: child), gp.GivenTrees(parent), 1)
    (in_forest,) = run.copies_of(np.array([0]))
    top = run.forest.state[0].top
    assert adopt(run.forest, new_scratch(run.forest), in_forest, 0, plant(run.forest, child), top)
    for individual in in_python, in_forest:
        assert (individual.removed, individual.inserted) == expected
        assert run.tree(individual) == child
    return expected


@given(st.sampled_from([ANT, SEXTIC]), st.data())
def test_the_child_is_what_the_operator_returned(problem, data):
    parent = child = data.draw(programs(problem, 8))
    for _ in range(data.draw(st.integers(1, 3))):
        child = child.replace(data.draw(st.integers(0, child.size - 1)), data.draw(programs(problem, 3)))
    check_adoption(problem, parent, child)


def test_a_common_start_and_end_do_not_make_a_graft():
    parent, child = ANT.parse("prog2(left, move)"), ANT.parse("prog2(right, prog2(right, move))")
    assert check_adoption(ANT, parent, child) == (3, 5)
    assert smallest_graft(parent.labels, child.labels, parent.arities, child.arities) == (0, 3, 5)


def test_the_sign_of_zero_is_a_change():
    assert check_adoption(SEXTIC, SEXTIC.parse("add(x, 0.0)"), SEXTIC.parse("add(x, -0.0)")) == (1, 1)


def test_random_trees():
    rng, leaf = np.random.default_rng(1), SEXTIC.parse("x")
    trees = [leaf.random_tree(rng, 3) for _ in range(2000)]
    shares = pd.Series([tree.size for tree in trees]).value_counts(normalize=True)
    assert shares[[3, 5, 7]].tolist() == pytest.approx([0.25, 0.5, 0.25], abs=0.04)
    assert {label for tree in trees for label in tree.labels} == {*SEXTIC.symbols.names, *SEXTIC.symbols.constants}
    assert all(SEXTIC.parse(str(tree)) == tree for tree in trees[:50])
    assert leaf.random_tree(rng, 1).size == 1


def doubled(tree, times):
    for _ in range(times):
        tree = tree.replace(1, tree).replace(1 + tree.size, tree)
    return tree


def unruly(tree, rng):
    """The tree's depth picks the fault."""
    fault = tree.depth
    if fault == 2:
        return tree.subtree(tree.size)
    if fault == 3:
        return tree.replace(-1, tree)
    if fault == 4:
        return tree.subtree(tree.size / 2)
    if fault == 5:
        return tree.subtree(rng.integers(0))
    if fault == 6:
        return tree.subtree(rng.choice(np.flatnonzero(tree.arities > 4)))
    if fault == 7:
        return tree.subtree(tree.sizes[10**9])
    if fault == 8:
        raise KeyError("my own")
    if fault == 9:
        return tree.random_tree(rng, 0)
    if fault == 10:
        return tree.random_tree(rng, 50, 0.0)
    if fault == 11:
        return tree.subtree(rng.choice(tree.size, p=tree.sizes / 2))
    if fault == 12:
        return doubled(tree, 10)  # past max_size
    if fault == 13:
        return doubled(tree, 100)
    if fault == 14:
        return tree.subtree(doubled(tree, 20).levels[1])
    if fault == 15:
        return tree.subtree(np.argmax(doubled(tree, 14).levels) % tree.size)  # a listing that the shelf cannot hold
    while fault == 16:
        tree = tree.replace(1, tree.subtree(1))
    return None


def unruly_run(fault, is_compiled):
    move = gp.Mutation(unruly, compiled=is_compiled)
    search = gp.Evolution(2, 1, variation=move, initial=gp.MinimalTrees(fault), max_size=100)
    return gp.run(PROBLEMS["parity"], search, individuals=True, memory=1e8)


@pytest.mark.parametrize("is_compiled", [False, True])
@pytest.mark.parametrize(
    "fault, kind, message",
    [
        (1, ValueError, r"the result of the operator must be a Tree, as from problem.parse\(text\), not None"),
        (2, ValueError, "point must be a whole number from 0 to 2, not 3"),
        (3, ValueError, "point must be a whole number from 0 to 4, not -1"),
        (4, ValueError, "point must be a whole number from 0 to 6, not 3.5"),
        (5, ValueError, "high <= 0"),
        (6, ValueError, "a cannot be empty"),
        (7, IndexError, "out of bounds"),
        (8, KeyError, "my own"),
        (9, ValueError, "depth must be a whole number from 1 to 100,000, not 0"),
        (10, ValueError, "a random tree has passed 100,000 nodes"),
        (11, ValueError, "Probabilities do not sum to 1"),
        (13, gp.OutOfMemory, "a program has passed 100,000,000 nodes"),
    ],
)
def test_a_fault_gets_the_same_error_compiled_or_not(fault, kind, message, is_compiled):
    with pytest.raises(kind, match=message):
        unruly_run(fault, is_compiled)


@pytest.mark.parametrize("fault", [14, 16])
def test_a_compiled_operator_keeps_to_the_runs_memory(fault):
    with pytest.raises(gp.OutOfMemory, match="memory"):
        unruly_run(fault, True)


def test_a_child_that_never_fits_stays_a_copy():
    for is_compiled in False, True:
        assert not unruly_run(12, is_compiled).individuals.varied.any()


def test_a_listing_may_be_larger_than_the_shelf():
    assert_same(unruly_run(15, False), unruly_run(15, True))


def mutated(function):
    return gp.mutants(ANT, ANT.parse("prog2(move, left)"), gp.Mutation(function, compiled=True), n=1)


def test_a_compiled_operator_must_return_a_tree():
    with pytest.raises(ValueError, match=r"the result of the operator must be a Tree.* not a value of type int64"):
        mutated(lambda tree, rng: 3)


def test_an_operator_that_compiling_would_change_is_refused():
    def seldom(tree, rng):
        return tree.subtree(1) if rng.random() < 2**-tree.depth else tree

    for _ in range(2):
        with pytest.raises(ValueError, match=r"seldom makes other children.*2\.0 \*\* -n"):
            mutated(seldom)


def test_an_error_that_compiling_would_hide_is_raised():
    with pytest.raises(ValueError, match=r"(?s)negative integer powers.*in Python"):
        mutated(lambda tree, rng: tree.subtree(2 ** -tree.sizes[0]))


def test_a_function_under_njit_needs_no_python_form():
    assert mutated(numba.njit(lambda tree, rng: tree.subtree(1))).change.tolist() == [-2]


def first_label(tree):
    return tree.labels[0]


def test_what_cannot_be_compiled_is_named_with_its_line():
    with pytest.raises(ValueError, match="cannot be compiled") as caught:
        mutated(lambda tree, rng: tree.subtree(len(first_label(tree))))
    cause, place, line, advice = str(caught.value).splitlines()
    assert "'labels'" in cause and "a tree has size" in advice
    assert place == f'  File "{__file__}", line {first_label.__code__.co_firstlineno + 1}'
    assert line == "    return tree.labels[0]"


def with_a_variable_of_two_types(tree, rng):
    child = tree
    for point in range(tree.size):
        child = point
    return child


@pytest.mark.parametrize(
    "function, cause",
    [
        (lambda tree, rng: tree.subtree(len(tree)), r"Numba has no len\(Tree\)"),
        (lambda tree, rng: tree.replace(tree, 0), "replace cannot take such arguments"),
        (lambda tree, rng: tree if tree.size else 3, "its result must have one type, but has several: int, Tree"),
        (with_a_variable_of_two_types, "a value may be (int or Tree|Tree or int)"),
    ],
)
def test_the_cause_is_put_plainly(function, cause):
    with pytest.raises(ValueError, match=f"{function.__name__} cannot be compiled: {cause}"):
        mutated(function)


def test_recursion_and_objects_are_refused():
    def endless(tree, rng):
        return endless(tree, rng).subtree(0)

    with pytest.raises(ValueError, match="endless calls itself"):
        mutated(endless)
    with pytest.raises(ValueError, match="must be a def, a lambda or a partial"):
        gp.Mutation(ANT.parse("move").replace, compiled=True)


SETTINGS = """
    import numpy as np
    POINT = 1
    TABLE = np.array([0, 1])
    def shift():
        return 0
"""


@pytest.fixture
def my_settings(tmp_path, monkeypatch):
    (tmp_path / "my_settings.py").write_text(textwrap.dedent(SETTINGS))
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("my_settings")
    del sys.modules["my_settings"]


def test_a_snapshot_changes_with_all_that_the_function_names(my_settings, monkeypatch):
    offset = 0

    def helper(scale=1):
        return [my_settings.TABLE[0] * scale for _ in DEPTHS]

    def operator(tree, rng, *, bias=0.0):
        return tree.subtree(my_settings.POINT + my_settings.shift() + helper()[0] + offset + bias)

    def set_offset():
        nonlocal offset
        offset = False  # equal to 0, but of another type

    seen = {snapshot(operator)}
    my_settings.UNUSED = 5
    assert snapshot(operator) in seen
    for change in [
        set_offset,
        lambda: setattr(my_settings, "POINT", 2),
        lambda: my_settings.TABLE.fill(1),
        lambda: setattr(my_settings, "shift", lambda: 1),
        lambda: setattr(helper, "__defaults__", (2,)),
        lambda: operator.__kwdefaults__.update(bias=-0.0),
        lambda: monkeypatch.setitem(globals(), "DEPTHS", [1, 2, 5]),
    ]:
        change()
        assert snapshot(operator) not in seen
        seen.add(snapshot(operator))


def test_a_copied_class_of_named_tuples_is_no_change():
    def operator_with(**options):
        cut = collections.namedtuple("Cut", "point", **options)
        return lambda tree, rng: tree.subtree(cut().point)

    assert snapshot(operator_with(defaults=[0])) == snapshot(operator_with(defaults=[0]))
    assert snapshot(operator_with(defaults=[0])) != snapshot(operator_with(defaults=[1]))


def test_workers_compile_the_code_as_it_is_now(my_settings):
    def prune(tree, rng, start):
        return tree.subtree(start + my_settings.POINT)

    tree = ANT.parse("prog2(prog2(move, left), right)")
    move = gp.Mutation(functools.partial(prune, start=0), compiled=True)
    search = gp.Evolution(1, 1, variation=move, initial=gp.GivenTrees(tree))
    assert gp.run(ANT, search, 4, workers=2).final.mean_size.tolist() == [3] * 4
    my_settings.POINT = 2
    assert gp.run(ANT, search, 4, workers=2).final.mean_size.tolist() == [1] * 4


def test_code_that_is_shipped_again_is_not_compiled_again():
    move = gp.Crossover(medley, compiled=True)
    entry = move.settings(new_run(ANT)).entry
    for _ in range(2):
        on_worker = pickle.loads(pickle.dumps(Shipment(functools.partial(list, [move]))))()[0]
        assert on_worker.function is not medley
        assert on_worker.settings(new_run(SEXTIC)).entry == entry


def test_compiled_operators_run_with_the_compiler_off():
    code = """
        import gplib as gp
        def regrow(tree, rng):
            return tree.replace(rng.integers(tree.size), tree.random_tree(rng, 3))
        search = gp.Evolution(20, 4, variation=gp.Mutation(regrow, compiled=True))
        print(gp.run(gp.Sextic(), search, individuals=True).individuals.to_csv())
    """
    code = textwrap.dedent(code)
    assert python(code, NUMBA_DISABLE_JIT="1", PYTHONWARNINGS="error") == python(code, PYTHONWARNINGS="error")
