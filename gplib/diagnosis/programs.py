"""Read the program in a DEAP individual, without importing DEAP."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..trees.prefix import is_one_tree, measure, smallest_graft

type Nodes = list[tuple[str, int]]  # each node's label and arity, in prefix order


def _nodes(tree: Any) -> Nodes:
    # Random constants share a name, so a leaf's label is the text that DEAP prints for it.
    return [(node.name if node.arity else node.format(), node.arity) for node in tree]


@dataclass(slots=True)
class Program:
    """An individual's trees: one, or several if it has automatically defined functions.

    Attributes
    ----------
    trees
        The nodes of each tree. Programs with equal trees are equal.
    node_arities
        For each tree, the arity at each point.
    size
        The nodes in all its trees.
    depth
        Its levels, or NaN if it has several trees, since no one depth goes with their total size.
    arities
        The arities that occur in it.
    """

    trees: list[Nodes]
    node_arities: list[np.ndarray] = field(compare=False)
    size: int = field(compare=False)
    depth: float = field(compare=False)
    arities: set[int] = field(compare=False)

    @classmethod
    def read(cls, individual: Any, row: int) -> Program:
        """Read a ``PrimitiveTree``, or a list of them. Its row is for error messages."""
        try:
            is_one = hasattr(individual[0], "arity")
            trees = [_nodes(individual)] if is_one else [_nodes(tree) for tree in individual]
        except AttributeError, LookupError, TypeError:
            raise ValueError(f"individual {row} is neither a DEAP PrimitiveTree nor a list of them") from None
        node_arities = []
        all_arities: set[int] = set()
        for nodes in trees:
            listed = [arity for _, arity in nodes]
            all_arities.update(listed)
            arities = np.array(listed, int)
            if not is_one_tree(arities):
                raise ValueError(f"individual {row} is not made of whole trees")
            _, levels = measure(arities)
            node_arities.append(arities)
        depth = int(levels.max()) if len(trees) == 1 else np.nan
        return cls(trees, node_arities, sum(map(len, trees)), depth, all_arities)

    def graft_to(self, child: Program) -> tuple[int, int]:
        """The nodes removed and inserted by the smallest graft in each tree that turns this program into the child."""
        if len(self.trees) != len(child.trees):
            return self.size, child.size
        removed_in_all = 0
        for before, after, *arities in zip(self.trees, child.trees, self.node_arities, child.node_arities):
            _, removed, _ = smallest_graft(before, after, *arities)
            removed_in_all += removed
        return removed_in_all, removed_in_all + child.size - self.size
