import numpy as np
import pandas as pd
import plain
import pytest
from helpers import PROBLEMS, children, families, first_programs, generations, new_run
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import gplib as gp
from gplib.operators.ranks import expected_by_rank
from gplib.trees.brood import INDIVIDUAL

SEXTIC, ANT, PARITY = PROBLEMS["sextic"], PROBLEMS["ant"], PROBLEMS["parity"]


def swap_ends(tree, rng):
    return tree.replace(tree.size - 1, tree.subtree(int(rng.integers(tree.size))))


def splice(tree, mate, rng):
    return tree.replace(int(rng.integers(tree.size)), mate.subtree(int(rng.integers(mate.size))))


MOVES = [
    gp.SubtreeCrossover(),
    gp.SubtreeCrossover(1, 0, children=2),
    gp.SizeFairCrossover(),
    gp.HomologousCrossover(),
    gp.OnePointCrossover(),
    gp.UniformCrossover(),
    gp.FairMutation(),
    gp.SubtreeFairMutation(),
    gp.SubtreeMutation(),
    gp.OneOf([gp.SubtreeCrossover(1), [gp.SubtreeMutation(), gp.NonDestructive()], []]),
    gp.PointMutation(),
    gp.ConstantRateMutation(per_node=0.2),
    gp.ConstantNumberMutation(),
    gp.Mutation(swap_ends),
    gp.Crossover(splice),
]


@pytest.mark.parametrize("move", MOVES, ids=lambda move: type(move).__name__)
@pytest.mark.parametrize("name", ["ant", "short table"])
def test_every_move_keeps_the_limits_and_true_records(name, move):
    problem, before = PROBLEMS[name], None
    search = gp.Evolution(31, 8, gp.Tournament(2), move, gp.LinearPenalty(-1), max_size=21, max_depth=5)
    for brood, trees in generations(problem, search):
        assert brood["length"].tolist() == [tree.size for tree in trees] and brood["length"].max() <= 21
        assert brood["depth"].tolist() == [tree.depth for tree in trees] and brood["depth"].max() <= 5
        assert brood["fitness"].tolist() == pytest.approx([plain.fitness(problem, tree) for tree in trees])
        if before is not None:
            assert (brood["length"] == before["length"][brood["parent"]] - brood["removed"] + brood["inserted"]).all()
            assert brood["varied"].any()
        before = brood


def test_a_limit_too_small_for_any_start_is_refused():
    with pytest.raises(ValueError, match="fits max_size"):
        gp.run(SEXTIC, gp.Evolution(10, 1, max_size=2))


@pytest.mark.parametrize("move", MOVES, ids=lambda move: type(move).__name__)
def test_a_population_of_leaves_goes_on(move):
    study = gp.run(ANT, gp.Evolution(5, 3, variation=move, initial=gp.UniformTrees(1)))
    assert len(study.history) == 4


def test_ramped_half_and_half():
    trees = first_programs(SEXTIC, gp.RampedHalfAndHalf(), 3000)
    assert {tree.depth for tree in trees} == {2, 3, 4, 5, 6}
    assert np.mean([tree.size == 63 for tree in trees]) == pytest.approx(0.1, abs=0.02)
    labels = [label for tree in trees for label in tree.labels]
    assert labels.count("x") == pytest.approx(sum(isinstance(label, float) for label in labels), rel=0.03)


def test_random_robots_have_nine_statements():
    trees = first_programs(PROBLEMS["maze"], gp.RandomTrees(), 3000)
    assert np.mean([tree.size for tree in trees]) == pytest.approx(9, rel=0.07)


@pytest.mark.parametrize("initial, depth", [(gp.FullTrees(5), 5), (gp.MinimalTrees(16), 16)])
def test_full_and_minimal_trees(initial, depth):
    assert {(tree.size, tree.depth) for tree in first_programs(PARITY, initial, 100)} == {(31, depth)}


def test_given_trees_are_used_equally_often():
    given = [SEXTIC.parse(f"add(x, {number})") for number in range(20)]
    assert first_programs(SEXTIC, gp.GivenTrees(given), 20) == given
    uses = pd.Series(first_programs(SEXTIC, gp.GivenTrees(iter(given)), 45)).value_counts()
    assert sorted(uses) == [2] * 15 + [3] * 5
    few = first_programs(SEXTIC, gp.GivenTrees(given), 10)
    assert len(set(few)) == 10 and few != given[:10]


def test_a_given_tree_that_breaks_a_limit_is_not_dropped_in_silence():
    given = gp.GivenTrees([SEXTIC.parse("x"), SEXTIC.parse("add(x, x)")])
    with pytest.raises(ValueError, match="given tree 1 has 3 nodes"):
        gp.run(SEXTIC, gp.Evolution(2, 0, initial=given, max_size=1))


@pytest.mark.parametrize("problem, size, shapes", [(SEXTIC, 9, 14), (ANT, 7, 8), (PROBLEMS["short table"], 6, 21)])
def test_uniform_trees_give_every_shape_the_same_chance(problem, size, shapes):
    trees = first_programs(problem, gp.UniformTrees(size), 4000)
    counts = pd.Series([tree.arities.tobytes() for tree in trees]).value_counts()
    assert len(counts) == shapes and stats.chisquare(counts).pvalue > 0.001


def population(costs, sizes=1):
    run = new_run(ANT)
    run.population = np.zeros(len(costs), INDIVIDUAL)
    run.population["cost"], run.population["length"] = costs, sizes
    return run


def shares(selection, run, n=100_000):
    return np.bincount(selection.choose(run, n), minlength=len(run.population)) / n


def test_tournaments():
    assert shares(gp.Tournament(2), population([3, 1, 2, 2])) == pytest.approx(np.array([1, 7, 4, 4]) / 16, abs=0.005)
    tied = population([1, 1, 2], [9, 3, 1])
    assert shares(gp.LexicographicTournament(2), tied) == pytest.approx(np.array([3, 5, 1]) / 9, abs=0.005)
    assert shares(gp.DoubleTournament(2), population([1, 1], [9, 3])) == pytest.approx([0.4, 0.6], abs=0.005)


def test_stochastic_remainder_gives_whole_copies_and_at_most_one_more():
    run, expected = population([5, 1, 3, 3, 9]), np.array([0.5, 2, 1.25, 1.25, 0])
    copies = np.array([np.bincount(gp.StochasticRemainder().choose(run, 5), minlength=5) for _ in range(2000)])
    assert (copies.min(axis=0) == np.floor(expected)).all() and (copies.max(axis=0) == np.ceil(expected)).all()
    assert copies.mean(axis=0) == pytest.approx(expected, abs=0.08)  # drawing without replacement bends them


@given(st.lists(st.sampled_from([0.0, -0.0, 1.0, np.inf]) | st.floats(allow_nan=False), min_size=2, max_size=80))
def test_expected_copies_follow_the_mean_rank_of_each_tie(costs):
    brood = np.zeros(len(costs), INDIVIDUAL)
    brood["cost"] = costs
    ranks = stats.rankdata(costs) - 1
    assert expected_by_rank(brood, len(costs)) == pytest.approx(2 - 2 * ranks / (len(costs) - 1))


def test_two_children_are_the_same_when_their_paths_do_not_all_fit():
    (chain,) = first_programs(PARITY, gp.MinimalTrees(100), 1)

    def crossed(room):
        run = new_run(PARITY, room=room)
        run.population = gp.GivenTrees(chain).brood(run, 1)
        breed = gp.SubtreeCrossover(1, children=2).after(run, lambda n: run.copies_of(np.zeros(n, int)))
        brood = breed(400)
        run.score(brood)
        return brood[["point", "length", "depth", "fitness"]].tolist(), run.forest.state[0].steps_dropped

    roomy, dropped_in_roomy = crossed(1_000_000)
    cramped, dropped_in_cramped = crossed(1500)
    assert dropped_in_roomy == 0 < dropped_in_cramped
    assert cramped == roomy


def test_crossover_points():
    crossed = children(SEXTIC, gp.SubtreeCrossover(), gp.UniformTrees(41), 6000)
    assert len(crossed) / 6000 == pytest.approx(0.9, abs=0.015)
    assert np.mean(crossed.removed == 1) == pytest.approx(0.1 * 21 / 41, abs=0.01)
    assert np.mean(crossed.removed == 41) == pytest.approx(0.9 / 20 + 0.1 / 41, abs=0.01)


def test_an_oversized_child_gives_way_to_its_sibling():
    search = gp.Evolution(500, 1, variation=gp.SubtreeCrossover(1), initial=gp.UniformTrees(21), max_size=21)
    _, (brood, _) = generations(SEXTIC, search)
    assert brood["varied"].all() and brood["length"].mean() < 16


def test_two_children_conserve_their_parents_nodes():
    pairs = families(ANT, gp.SubtreeCrossover(1, 0, 2), gp.RampedHalfAndHalf(), 200)
    for (first, mother, father), (second, *parents) in zip(pairs, pairs[100:]):
        assert parents == [father, mother]
        assert sorted(first.labels + second.labels) == sorted(mother.labels + father.labels)


def is_zero(values):
    return abs(values.mean()) <= 4 * values.sem()


@pytest.mark.parametrize(
    "move", [gp.SizeFairCrossover(), gp.HomologousCrossover(), gp.FairMutation(), gp.SubtreeCrossover()]
)
def test_fair_moves_have_zero_mean_change_for_each_removed_size(move):
    table = children(ANT, move, gp.UniformTrees(41), 20_000).query("3 <= removed <= 15")
    is_fair = all(is_zero(changes) for _, changes in table.groupby("removed").change)
    assert is_fair == (type(move) is not gp.SubtreeCrossover)
    assert table.change.std() > 1


def test_size_fair_donors():
    table = children(SEXTIC, gp.SizeFairCrossover(1), gp.UniformTrees(41), 20_000)
    assert (table.inserted <= 1 + 2 * table.removed).all()
    assert (table.query("removed == 5").change == 0).mean() == pytest.approx(1 / 5, abs=0.02)


@pytest.mark.parametrize("move", [gp.SizeFairCrossover(1), gp.HomologousCrossover(1)])
def test_size_fair_weights_sizes_and_not_subtrees(move):
    """A full tree of 31 nodes has 16 leaves and 8 subtrees of 3. A cut of 7 is offered 1, 3, 7 and 15."""
    inserted = children(PARITY, move, gp.FullTrees(5), 12_000).query("removed == 7").inserted
    inserted = inserted.value_counts(normalize=True)
    larger = 6 / 7 * 5 / (5 + 8)  # the mean shortfall is 5, and the mean excess 8
    smaller = 6 / 7 - larger
    assert inserted[[1, 3, 7, 15]].tolist() == pytest.approx([smaller / 2, smaller / 2, 1 / 7, larger], abs=0.02)


def test_subtree_fair_mutation_is_fair_overall():
    table = children(ANT, gp.SubtreeFairMutation(), gp.UniformTrees(41), 20_000)
    assert is_zero(table.change) and table[["removed", "inserted"]].max().tolist() == [30, 30]


@pytest.mark.parametrize("symmetric, sizes", [(True, {3}), (False, {3, 4})])
def test_the_plain_50_150_rule_is_unfair_to_three_nodes(symmetric, sizes):
    """No ant has 2 nodes, so nothing can balance a change from 3 to 4."""
    table = children(ANT, gp.FairMutation(symmetric=symmetric), gp.UniformTrees(41), 500)
    assert set(table.query("removed == 3").inserted) == sizes


@pytest.mark.parametrize("restart_tiny", [True, False])
@pytest.mark.parametrize(
    "mutation, size, share", [(gp.FairMutation, 1, 1), (gp.FairMutation, 3, 1 / 3), (gp.SubtreeFairMutation, 1, 1)]
)
def test_tiny_programs_start_afresh(mutation, size, share, restart_tiny):
    """A fresh sextic program has 3 nodes if its ramp has 2 levels, or if it is grown and gets two leaves."""
    larger_than_three = 1 - (1 / 5 + 4 / 5 * 1 / 2 * 1 / 4)
    table = children(SEXTIC, mutation(restart_tiny=restart_tiny), gp.UniformTrees(size), 5000)
    assert np.mean(table.inserted > 3) == pytest.approx(restart_tiny * share * larger_than_three, abs=0.04)


def paths(tree):
    """Each subtree, by the slots that lead to it."""

    def below(node, path):
        yield path, plain.without_points(node)
        for slot, kid in enumerate(node[2:]):
            yield from below(kid, (*path, slot))

    return dict(below(plain.nested(tree), ()))


def put(node, path, donor):
    slot = path[0] + 1 if path else 0
    return (*node[:slot], put(node[slot], path[1:], donor), *node[slot + 1 :]) if path else donor


def region(mine, theirs):
    return [
        path for path in mine if all(len(mine[path[:i]]) == len(theirs.get(path[:i], ())) for i in range(len(path)))
    ]


@pytest.mark.parametrize("move", [gp.OnePointCrossover(1), gp.SubtreeCrossover(1)])
def test_one_point_uses_the_same_path_in_both_parents(move):
    explained = []
    for family in families(ANT, move, gp.RampedHalfAndHalf(3, 4), 200):
        child, mine, theirs = map(paths, family)
        explained.append(any(put(mine[()], path, theirs[path]) == child[()] for path in region(mine, theirs)))
    assert all(explained) == (type(move) is gp.OnePointCrossover)


def test_one_point_is_uniform_in_the_region_with_or_without_sharing():
    for initial in gp.FullTrees(3), gp.GivenTrees(PARITY.parse("or(or(d0, d1), or(d2, d3))")):
        removed = children(PARITY, gp.OnePointCrossover(1), initial, 3500).removed
        assert np.bincount(removed)[[1, 3, 7]] / 500 == pytest.approx([4, 2, 1], abs=0.2)


def test_uniform_crossover_tosses_a_coin_at_each_place():
    from_mate = []
    for family in families(ANT, gp.UniformCrossover(1), gp.RampedHalfAndHalf(3, 4), 1000):
        child, mine, theirs = map(paths, family)
        for path in region(mine, theirs):
            is_inside = len(mine[path]) == len(theirs[path]) > 1
            got, *offered = (tree[path][0] if is_inside else tree[path] for tree in (child, mine, theirs))
            assert got in offered
            if offered[0] != offered[1]:
                from_mate.append(got == offered[1])
    assert np.mean(from_mate) == pytest.approx(0.5, abs=0.04)


def test_homologous_donors_come_from_the_same_place_when_they_can():
    def moved(move):
        tree = SEXTIC.parse("add(add(add(1, 2), add(3, 4)), add(add(5, 6), add(7, 8)))")
        made = [child for child, _, _ in families(SEXTIC, move, gp.GivenTrees(tree), 300)]
        return [child != tree for child in made if child.size == tree.size]

    assert not any(moved(gp.HomologousCrossover(1))) and any(moved(gp.SizeFairCrossover(1)))


@pytest.mark.parametrize(
    "move, size, expected",
    [
        (gp.PointMutation(), 51, 1),
        (gp.ConstantRateMutation(), 51, 1.02),
        (gp.ConstantRateMutation(), 201, 4.02),
        (gp.ConstantRateMutation(per_node=1), 11, 11),
        (gp.ConstantNumberMutation(), 51, 1.2),
        (gp.ConstantNumberMutation(), 201, 1.2),
    ],
)
def test_node_mutations_change_symbols_and_not_shapes(move, size, expected):
    made = families(PARITY, move, gp.UniformTrees(size), 3000)
    assert all((child.arities == parent.arities).all() for child, parent, _ in made)
    changed = [(child.codes != parent.codes).sum() for child, parent, _ in made]
    assert np.mean(changed) == pytest.approx(expected, rel=0.08)


@pytest.mark.parametrize("strict", [False, True])
def test_non_destructive_crossover(strict):
    (before, _), (after, _) = generations(
        PARITY, gp.soule(gp.NonDestructive(strict), generations=1, initial=gp.UniformTrees(15))
    )
    gain = (after["fitness"] - before["fitness"][after["parent"]])[after["varied"]]
    assert (gain.min() > 0) if strict else (gain.min() == 0)


def penalised(penalty, problem=PARITY):
    search = gp.Evolution(1500, 1, gp.Tournament(1), penalty=penalty)
    return gp.run(problem, search, individuals=True, cache=False)


def test_penalties_leave_raw_fitness_alone():
    study = penalised(gp.LengthPenalty())
    table = study.individuals.query("generation == 1")
    assert (table.cost + table.fitness == np.maximum(0, (table["size"] - 50) // 15)).all()
    assert study.final.mean_fitness[0] == pytest.approx(table.fitness.mean())
    assert study.final.mean_penalised[0] == pytest.approx(-table.cost.mean()) != table.fitness.mean()


def test_tarpeian_strikes_only_above_the_mean():
    table = penalised(gp.Tarpeian()).individuals.query("generation == 0")
    struck = np.isinf(table.cost).groupby(table["size"] > table["size"].mean()).mean()
    assert struck[False] == 0 and struck[True] == pytest.approx(0.3, abs=0.05)


def test_covariant_parsimony_cancels_the_covariance():
    table = penalised(gp.CovariantParsimony(), gp.Ant(steps=100)).individuals.query("generation == 1")
    assert abs(table["size"].corr(table.cost)) < 1e-9 < 0.05 < abs(table["size"].corr(table.fitness))


def test_neutral_penalty():
    parents, children = (rows for _, rows in penalised(gp.NeutralPenalty()).individuals.groupby("generation"))
    is_neutral = children.varied & (children.fitness == parents.fitness.to_numpy()[children.parent])
    assert is_neutral.any() and (np.isinf(children.cost) == is_neutral).all()


def test_equalisation_flattens_the_sizes():
    search = gp.Evolution(400, 10, variation=[gp.SubtreeCrossover(), gp.Equalisation(100)])
    *_, (brood, _) = generations(PARITY, search)
    assert np.bincount((brood["length"] - 1) // 5).tolist() == [20] * 20


def test_equalisation_ends_when_no_child_fits():
    search = gp.Evolution(20, 2, variation=gp.Equalisation(10), initial=gp.FullTrees(5))
    assert gp.run(PARITY, search).final.mean_size[0] == 31
