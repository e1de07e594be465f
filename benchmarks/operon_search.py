"""Operon's side of `with_operon.py`: it reads a search's arguments, and prints the fields of its Outcome."""

import pickle
import sys
import time
from typing import Any
from unittest import mock

import numpy as np
import pyoperon
from pyoperon.sklearn import SymbolicRegressor


class _Census:
    """Counts the nodes of every generation, and the time that this takes.

    Operon reports after it has swapped the better children with the worse parents. Together the two groups still
    hold the last parents and the new children, so the children's nodes are the difference.
    """

    def __init__(self) -> None:
        self.nodes = 0
        self.parents_nodes = 0
        self.seconds = 0.0

    def count(self, algorithm: Any) -> None:
        began = time.process_time()
        sizes = [individual.Genotype.Length for individual in algorithm.Individuals]
        self.nodes += sum(sizes) - self.parents_nodes
        self.parents_nodes = sum(sizes[: len(sizes) // 2])
        self.seconds += time.process_time() - began

    def algorithm(self) -> type:
        """Operon's algorithm, reporting here. Its scikit-learn interface takes no callback."""
        count = self.count

        class Reporting(pyoperon.GeneticProgrammingAlgorithm):
            def Run(self, rng: Any, _: None, *options: Any) -> None:
                super().Run(rng, lambda: count(self), *options)

        return Reporting


def search(
    X: np.ndarray, y: np.ndarray, functions: tuple[str, ...], population: int, generations: int, seed: int
) -> tuple[float, ...]:
    model = SymbolicRegressor(
        allowed_symbols=",".join([*functions, "constant", "variable"]),
        population_size=population,
        pool_size=population,
        generations=generations,
        tournament_size=7,
        crossover_probability=0.9,
        mutation_probability=0,
        optimizer_iterations=0,
        max_length=8000,
        max_depth=1000,
        initialization_max_length=63,
        max_evaluations=10**9,
        objectives=["mae"],
        n_threads=1,
        random_state=seed,
    )
    census = _Census()
    with mock.patch.object(pyoperon, "GeneticProgrammingAlgorithm", census.algorithm()):
        began = time.process_time()
        model.fit(X.copy(), y.copy())
        seconds = time.process_time() - began
    error = np.abs(model.predict(X.copy()) - y).mean()
    return seconds - census.seconds, census.nodes, census.parents_nodes / population, error


if __name__ == "__main__":
    print(*search(*pickle.load(sys.stdin.buffer)))
