"""The steps that score a Boolean program by rows. Each bit of a word is one case, so one instruction works out 64.

One formula serves all functions, because a branch on the symbol would often be mispredicted. It joins five terms in
the arguments a, b and c by exclusive or, and each function has a mask for each term, which keeps it or drops it.
"""

from typing import NamedTuple

import numpy as np

from ..support.jit import Kernel, inline, template, u32, u64
from ..support.records import Record, record_type
from ..trees.brood import Individual

WORD_BITS = 64
WORD_BYTES = 8
ALL_ONES = np.uint64(2**WORD_BITS - 1)

TERMS = ("true", "a_and_b", "a_xor_b", "a", "c_unless_a")  # functions of two arguments need only the first three
TRUE, A_AND_B, A_XOR_B, A, C_UNLESS_A = TERMS
MASKS = record_type([(term, "u8") for term in TERMS])


class Gate(NamedTuple):
    """A Boolean function."""

    arity: int
    terms: list[str]


GATES = {
    "and": Gate(2, [A_AND_B]),
    "or": Gate(2, [A_AND_B, A_XOR_B]),
    "nand": Gate(2, [TRUE, A_AND_B]),
    "nor": Gate(2, [TRUE, A_AND_B, A_XOR_B]),
    "xor": Gate(2, [A_XOR_B]),
    "not": Gate(1, [TRUE, A]),
    "if": Gate(3, [A_AND_B, C_UNLESS_A]),
}


class Bits(NamedTuple):
    """A truth table, and the rows of words in which its programs are worked out."""

    values: np.ndarray  # a row for each node, end to end
    inputs: np.ndarray  # a row for each input
    target: np.ndarray
    counted: np.ndarray  # a row in which the bits of padding are 0
    masks: np.ndarray  # the MASKS of each function, by its code
    first_input: int  # its code
    cases: int


def packed(bits: np.ndarray) -> np.ndarray:
    """Rows of truth values as rows of words."""
    return np.ascontiguousarray(np.packbits(bits, axis=-1)).view(np.uint64)


def masks_of(gates: list[Gate]) -> np.ndarray:
    """For each gate, all ones for the terms that it keeps."""
    masks = np.zeros(len(gates), MASKS)
    for code, gate in enumerate(gates):
        for term in gate.terms:
            masks[term][code] = ALL_ONES
    return masks


@inline
def load(bits: Bits, leaf: Record, row: int) -> None:
    """Fill a row with an input's values."""
    words = len(bits.target)
    for word in range(words):
        bits.values[row * words + word] = bits.inputs[leaf.symbol - bits.first_input, word]


@template
def applier(words: int, has_other_arities: bool) -> Kernel:
    """Make the step that applies a function to rows of so many words."""

    def apply(bits: Bits, symbol: int, arguments: tuple[int, ...], row: int) -> None:
        values = bits.values
        masks = bits.masks[u32(symbol)]
        keeps_true = masks.true
        keeps_and = masks.a_and_b
        keeps_xor = masks.a_xor_b
        keeps_a = masks.a
        keeps_c = masks.c_unless_a
        for word in range(u64(words)):
            a = values[u64(arguments[0] * words) + word]
            b = values[u64(arguments[1] * words) + word]
            result = (a & b & keeps_and) ^ ((a ^ b) & keeps_xor) ^ keeps_true
            if has_other_arities:
                c = values[u64(arguments[2] * words) + word]
                result ^= (a & keeps_a) ^ (c & ~a & keeps_c)
            values[u64(row * words) + word] = result

    return apply


@inline
def _count_ones(word: int) -> int:
    """The compiler knows this loop, and makes it one instruction."""
    count = 0
    while word:
        word &= word - u64(1)  # clears the lowest 1
        count += 1
    return count


@template
def judger(words: int) -> Kernel:
    """Make the step that sets a child's fitness to the number of cases that its row has right."""

    def judge(bits: Bits, row: int, child: Individual) -> None:
        wrong = 0
        for word in range(u64(words)):
            differences = bits.values[u64(row * words) + word] ^ bits.target[word]
            wrong += _count_ones(differences & bits.counted[word])
        child.fitness = bits.cases - wrong
        child.solved = wrong == 0

    return judge
