import numpy as np
import pandas as pd
import plain
import pytest
from helpers import PROBLEMS, programs
from hypothesis import given
from scipy import stats

import gplib as gp
from gplib.analysis.outcome_means import outcome_means
from gplib.analysis.viability import _changes_output

SEXTIC, ANT, MAZE, PARITY = (PROBLEMS[name] for name in ("sextic", "ant", "maze", "parity"))


def test_enumeration_is_complete_and_sampling_uniform():
    everything = gp.enumerate_programs(ANT, 7, keep=(0, 89))
    assert everything.tree.nunique() == len(everything) == 3969
    assert gp.enumerate_programs(ANT, 2).empty
    for problem, size in (ANT, 7), (MAZE, 3):
        counts = gp.sample_programs(problem, size, 20_000, keep=(0, 89)).tree.value_counts()
        counts = np.append(counts, [0] * (gp.count_programs(problem, size) - len(counts)))
        assert stats.chisquare(counts).pvalue > 0.001


def test_the_shortest_ants_that_finish():
    assert [len(gp.enumerate_programs(ANT, size, keep=(89, 89))) for size in range(1, 13)] == [0] * 10 + [12, 48]


def kinds(problem, text):
    table = gp.viability(problem, problem.parse(text))
    return "".join("O" if row.operative else "v" if row.viable else "." for row in table.itertuples())


def test_the_papers_examples_of_operative_and_viable_code():
    assert kinds(SEXTIC, "add(x, sub(1, sub(4, 3)))") == "OOvOOOO"
    assert kinds(SEXTIC, "add(x, mul(0, add(x, 0.5)))") == "OOvv..."
    assert kinds(MAZE, "if(no_wall_ahead, progn(left, back), progn(no_op, left))") == "O...OvO"
    assert kinds(ANT, "if_food_ahead(move, if_food_ahead(right, left))") == "OOO.O"


@given(programs(PARITY, 12))
def test_viability_is_exact_for_parity(tree):
    cases = dict(zip(PARITY.symbols.names[4:], np.indices([2] * 5).reshape(5, -1).astype(bool)))
    meanings = cases | {
        "and": np.logical_and,
        "or": np.logical_or,
        "xor": np.logical_xor,
        "nand": lambda a, b: ~(a & b),
    }
    false, true = PARITY.parse("xor(d0, d0)"), PARITY.parse("nand(d0, xor(d0, d0))")
    for row in gp.viability(PARITY, tree).itertuples():
        changes = [
            (tree.replace(row.Index, new).evaluate(meanings) != tree.evaluate(meanings)).any() for new in (false, true)
        ]
        assert (row.operative, row.viable) == (changes[0], any(changes))


@pytest.mark.parametrize("name", PROBLEMS)
def test_self_crossovers_are_all_there(name):
    problem = PROBLEMS[name]
    tree = gp.sample_programs(problem, 11, 1, uniform=False, keep=(0, np.inf)).tree[0]
    children = [tree.replace(point, tree.subtree(donor)) for point in range(11) for donor in range(11)]
    table = gp.self_crossovers(problem, tree)
    assert table.fitness.tolist() == pytest.approx([plain.fitness(problem, child) for child in children])
    assert table.change.tolist() == [child.size - 11 for child in children]


@pytest.mark.parametrize("problem", [ANT, MAZE])
def test_shortcuts_for_idle_code_change_nothing(problem):
    """The tree is large enough for several batches, and has code that only its children enter."""
    tree = gp.sample_programs(problem, 81, 1, uniform=False, keep=(0, np.inf)).tree[0]
    children = gp.self_crossovers(problem, tree).fitness.to_numpy().reshape(81, 81)
    for point in range(81):
        for donor in range(0, 81, 16):
            assert children[point, donor] == problem.fitness(tree.replace(point, tree.subtree(donor)))

    every_probe = _changes_output(problem, tree, np.arange(81), room_per_point=1000)
    table = gp.viability(problem, tree)
    assert table.viable.tolist() == every_probe[:, :-1].any(axis=1).tolist()
    assert 0 < table.viable.sum() < 81
    assert gp.viability(problem, tree, [40, 0, 1]).equals(table.loc[[40, 0, 1]])


@pytest.mark.parametrize("mutation", [None, gp.FairMutation(), gp.PointMutation()])
def test_outcome_means_are_those_of_each_programs_children(mutation):
    trees = pd.Series(map(SEXTIC.parse, ["add(0.05, mul(0, sub(x, 1)))", "x"]), index=["large", "small"])
    table = outcome_means(SEXTIC, trees, mutation, n=200, seeds=[7, 3], cache=False)
    for (name, tree), seed in zip(trees.items(), [7, 3]):
        children = gp.mutants(SEXTIC, tree, mutation, 200, seed) if mutation else gp.self_crossovers(SEXTIC, tree)
        assert table.outcome[name].tolist() == ["worse", "neutral", "better"]
        for row in table.loc[name].itertuples():
            these = children[children.outcome == row.outcome]
            expected = [*these[["removed", "inserted", "change"]].mean(), len(these) / len(children)]
            expected.append(len(these.query("removed == inserted == 1")) / len(children))
            assert row[2:] == pytest.approx(expected, nan_ok=True)


def test_outcome_means_of_no_programs_or_of_the_wrong_things():
    assert outcome_means(SEXTIC, []).empty
    with pytest.raises(ValueError, match="a number for each of the 1 trees, not 2"):
        outcome_means(SEXTIC, [SEXTIC.parse("x")], seeds=[1, 2])
    with pytest.raises(ValueError, match="each of trees"):
        outcome_means(SEXTIC, ["x"])


def test_mutants():
    tree = PARITY.parse("xor(d0, xor(d1, xor(d2, xor(d3, nand(d4, d4)))))")
    table = gp.mutants(PARITY, tree, gp.PointMutation(), 2500)
    assert len(table) == 2500 and set(table.outcome) == {"worse"} and not table.change.any()


@pytest.mark.parametrize("problem", [gp.Sextic(), gp.Ant()])
def test_work_that_outgrows_the_small_forest_has_the_same_result(problem, monkeypatch):
    def tables():
        sample = gp.sample_programs(problem, 81, 20, keep=(0, np.inf))
        tree = sample.tree[0]
        return sample, gp.mutants(problem, tree, gp.FairMutation(), 500), gp.self_crossovers(problem, tree)

    expected = tables()
    for nodes in 10, 100, 1000:
        monkeypatch.setattr("gplib.analysis.space.SMALL_BENCH", nodes)
        assert all(table.equals(other) for table, other in zip(tables(), expected))
