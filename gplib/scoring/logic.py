"""The steps that score a Boolean program by rows. Each bit of a word is one case, so one instruction works out 64.

One formula serves all functions, because a branch on the symbol would often be mispredicted. It joins five terms in
the arguments a, b and c by exclusive or, and each function has a mask for each term, which keeps it or drops it.
"""

from typing import NamedTuple

import numpy as np

from ..support.jit import Kernel, inline, template, u32, u64
from ..support.records import Record
from ..trees.brood import Individual

WORD_BITS = 64
WORD_BYTES = 8
ALL_ONES = np.uint64(2**WORD_BITS - 1)

TERMS = 5
TRUE, A_AND_B, A_XOR_B, A, C_UNLESS_A = range(TERMS)  # functions of two arguments need only the first three


class Gate(NamedTuple):
    """A Boolean function."""

    arity: int
    terms: list[int]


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

    values: np.ndarray  # a row for each node
    inputs: np.ndarray  # a row for each input
    target: np.ndarray
    counted: np.ndarray  # a row in which the bits of padding are 0
    masks: np.ndarray  # for each function's code, a word for each term
    first_input: int  # its code
    cases: int


def packed(bits: np.ndarray) -> np.ndarray:
    """Rows of truth values as rows of words."""
    return np.ascontiguousarray(np.packbits(bits, axis=-1)).view(np.uint64)


def masks_of(gates: list[Gate]) -> np.ndarray:
    """A row for each gate, with all ones for the terms that it keeps."""
    masks = np.zeros((len(gates), TERMS), np.uint64)
    for code, gate in enumerate(gates):
        masks[code, gate.terms] = ALL_ONES
    return masks


@inline
def load(bits: Bits, leaf: Record, row: int) -> None:
    """Fill a row with an input's values."""
    for word in range(len(bits.target)):
        bits.values[row, word] = bits.inputs[leaf.symbol - bits.first_input, word]


@template
def applier(words: int, has_other_arities: bool) -> Kernel:
    """Make the step that applies a function to rows of so many words."""

    def apply(bits: Bits, symbol: int, arguments: tuple[int, ...], row: int) -> None:
        values = bits.values
        code = u32(symbol)
        keeps_true = bits.masks[code, TRUE]
        keeps_and = bits.masks[code, A_AND_B]
        keeps_xor = bits.masks[code, A_XOR_B]
        keeps_a = bits.masks[code, A]
        keeps_c = bits.masks[code, C_UNLESS_A]
        for word in range(u64(words)):
            a = values[u64(arguments[0]), word]
            b = values[u64(arguments[1]), word]
            result = (a & b & keeps_and) ^ ((a ^ b) & keeps_xor) ^ keeps_true
            if has_other_arities:
                c = values[u64(arguments[2]), word]
                result ^= (a & keeps_a) ^ (c & ~a & keeps_c)
            values[u64(row), word] = result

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
            differences = bits.values[u64(row), word] ^ bits.target[word]
            wrong += _count_ones(differences & bits.counted[word])
        child.fitness = bits.cases - wrong
        child.solved = wrong == 0

    return judge
