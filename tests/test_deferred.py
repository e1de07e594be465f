"""A reader's code may import lazily, and its annotations may name what only a type checker imports."""

import importlib
import math
import sys

import pytest

import gplib as gp

pytestmark = pytest.mark.filterwarnings("error")  # such as that the study runs on one core

MY_MODULE = """
from dataclasses import dataclass
from typing import NamedTuple

lazy import math
lazy import deferred_weights
lazy from math import atan

class Step(NamedTuple):
    length: Unknown

def curve(a: Unknown) -> Unknown:
    return math.cosh(a) + atan(a) + deferred_weights.W

def to_last_leaf(tree: Unknown, rng: Unknown) -> Unknown:
    return tree.subtree(tree.size - 1)

def weigh(population: Unknown):
    return frozendict(weight=deferred_weights.W)

@dataclass
class Weigher:
    factor: Unknown = 2

    def __call__(self, population: Unknown):
        return {"weight": self.factor * Step(deferred_weights.W).length}
"""


@pytest.fixture(scope="module")
def readers_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("reader")


def forget_the_modules():
    for name in "deferred", "deferred_weights":
        sys.modules.pop(name, None)


def imported_afresh(folder, weight):
    """The reader's module, none of whose lazy imports has been carried out."""
    forget_the_modules()
    (folder / "deferred.py").write_text(MY_MODULE)
    (folder / "deferred_weights.py").write_text(f"W = {weight}")
    module = importlib.import_module("deferred")
    assert "deferred_weights" not in sys.modules
    return module


@pytest.fixture
def mine(readers_folder, monkeypatch):
    monkeypatch.syspath_prepend(readers_folder)
    yield imported_afresh(readers_folder, weight=3)
    forget_the_modules()


def weights(measure, workers):
    study = gp.run(gp.Parity(3), gp.Evolution(4, 1), runs=4, workers=workers, measures=measure)
    return set(study.history.weight)


def test_a_function_of_numbers_is_compiled(mine):
    problem = gp.Regression([[0.0], [1.0]], [0.0, 1.0], ["add", mine.curve])
    predicted = problem.predict(problem.parse("curve(x0)"), [[0.0], [1.0]])
    assert predicted == pytest.approx([4, math.cosh(1) + math.pi / 4 + 3])


@pytest.mark.parametrize("compiled", [False, True])
def test_an_operator_runs(mine, compiled):
    search = gp.Evolution(10, 1, variation=gp.Mutation(mine.to_last_leaf, compiled=compiled))
    assert gp.run(gp.Sextic(), search).final.mean_size[0] == 1


@pytest.mark.parametrize("workers", [1, 2])
def test_a_readers_class_is_copied_and_sent(mine, workers):
    assert weights(mine.Weigher(), workers) == {6}


def test_workers_see_an_edit_to_a_module_that_was_not_yet_imported(mine, readers_folder):
    assert weights(mine.weigh, workers=2) == {3}
    edited = imported_afresh(readers_folder, weight=777)
    assert weights(edited.weigh, workers=2) == {777}
