"""Expected numbers of copies, by rank.

Most programs tie with many others. So a hash table first finds the distinct costs, and only those are sorted.
"""

import numpy as np

from ..scoring.elementary import to_bits
from ..support.jit import as_index, i64, inline, kernel, u64
from ..support.records import record_type
from ..support.rng import WORD_BITS

SPREAD = np.uint64(0x9E3779B97F4A7C15)  # 2^64 divided by the golden ratio
EMPTY = -1  # a slot of the hash table

# All the programs that have one cost.
TIE = record_type([("cost", "f8"), ("members", "i8"), ("copies_each", "f8")])


@inline
def _slot_for(table: np.ndarray, slot_bits: int, ties: np.ndarray, cost: float) -> int:
    """The slot that holds the tie of this cost, or else the empty one where it belongs."""
    mixed = u64(to_bits(cost + 0.0)) * SPREAD  # adding 0.0 turns -0.0 into 0.0
    slot = i64(mixed >> u64(WORD_BITS - slot_bits))
    while table[slot] != EMPTY and ties[as_index(table[slot])].cost != cost:
        slot = as_index((slot + 1) % len(table))
    return slot


@kernel
def _find_ties(population: np.ndarray, table: np.ndarray, slot_bits: int, ties: np.ndarray, tie_of: np.ndarray) -> int:
    """List the ties, note each row's, and return how many there are."""
    table[:] = EMPTY
    found = 0
    for row in range(len(population)):
        cost = population[row].cost
        slot = _slot_for(table, slot_bits, ties, cost)
        if table[slot] == EMPTY:
            table[slot] = found
            ties[found].cost = cost
            ties[found].members = 0
            found += 1
        tie = as_index(table[slot])
        ties[tie].members += 1
        tie_of[row] = tie
    return found


@kernel
def _share_out(ties: np.ndarray, best_first: np.ndarray, tie_of: np.ndarray, wanted: int, expected: np.ndarray) -> None:
    count = len(tie_of)
    first_rank = 0
    for tie in best_first:
        last_rank = first_rank + ties[tie].members - 1
        relative = 2 - (first_rank + last_rank) / (count - 1) if count > 1 else 1.0
        ties[tie].copies_each = relative * wanted / count
        first_rank = last_rank + 1
    for row in range(count):
        expected[row] = ties[as_index(tie_of[row])].copies_each


def expected_by_rank(population: np.ndarray, wanted: int) -> np.ndarray:
    """Each row's share of so many copies: from twice the mean for the best rank to 0 for the worst."""
    count = len(population)
    slot_bits = count.bit_length() + 1  # so the table is less than half full
    table = np.empty(2**slot_bits, np.int32)
    ties = np.empty(count, TIE)
    tie_of = np.empty(count, np.int32)
    found = _find_ties(population, table, slot_bits, ties, tie_of)
    best_first = ties["cost"][:found].argsort()
    expected = np.empty(count)
    _share_out(ties, best_first, tie_of, wanted, expected)
    return expected
