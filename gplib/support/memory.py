"""How much memory a run may reserve, and the errors when it needs more."""

import math
import threading
import weakref
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

    from ..search.study import Study

DEFAULT = 2e9  # bytes for a run
SPARE = 200_000_000  # bytes left for Python and the compiler
LEAST = 1e6
CACHE_LINE = 64  # bytes
HUGE_PAGE = 2**21
LARGE = 16 * HUGE_PAGE
PATIENCE = 0.5  # seconds for which an idle worker keeps what its last run left


class OutOfMemory(MemoryError):
    """A run's programs grew too large to hold. `run` raises this once the other runs have finished.

    Attributes
    ----------
    history : pandas.DataFrame
        The history of all runs, with the stopped ones as far as they got.
    study : Study or None
        The runs that finished, or None if none did.

    Examples
    --------
    >>> growing = gp.Evolution(50, 10_000, max_size=None, penalty=gp.LinearPenalty(-1))
    >>> try:
    ...     gp.run(gp.Parity(3), growing, memory=5e6)
    ... except gp.OutOfMemory as error:
    ...     print(error.history.mean_size.max() > 1000)
    True
    """

    history: pd.DataFrame
    study: Study | None


class ProgramTooLarge(OutOfMemory):
    """One program passed the size that a node can count. More memory would not help."""


class Leftovers:
    """Large blocks of memory that one run of a study leaves for the next.

    The system clears every page that it hands over, which can take a tenth of a run. A block comes here only once
    no array uses it, so threads and nested studies never share one. A run must expect anything to be left in it.
    """

    def __init__(self) -> None:
        self.blocks: dict[int, np.ndarray] | None = None  # by size; None unless they are being kept
        self.timer: threading.Timer | None = None
        self.most = math.inf

    def keep(self, most: float = math.inf) -> None:
        """Keep blocks from now until `free` is called, or a run uses more than `most` bytes."""
        self.most = most
        if self.timer is not None:
            self.timer.cancel()
        if self.blocks is None:
            self.blocks = {}

    def free(self) -> None:
        """Let the system have the blocks, and also those that are in use now, once they are not."""
        blocks = self.blocks or {}
        self.blocks = None
        blocks.clear()

    def end_run(self, peak_bytes: int) -> None:
        """Keep nothing of a run that used too much."""
        if peak_bytes > self.most:
            self.free()

    def free_soon(self) -> None:
        """Free the blocks unless another run begins in a moment. A worker is never told that a study has ended."""
        timer = threading.Timer(PATIENCE, self.free)
        timer.daemon = True
        timer.start()
        self.timer = timer

    def block(self, size: int) -> np.ndarray:
        """So many uninitialised bytes."""
        blocks = self.blocks
        if blocks is None:
            return np.empty(size, np.uint8)
        block = blocks.pop(size, None)
        if block is None:
            blocks.clear()  # they were made for other work, and must not add to this run's memory
            block = np.empty(size, np.uint8)
        loan = np.frombuffer(block.data, np.uint8)  # every view of this keeps it alive
        weakref.finalize(loan, blocks.__setitem__, size, block)
        return loan


LEFTOVERS = Leftovers()


def reserved(count: int, dtype: np.dtype | type) -> np.ndarray:
    """An uninitialised array that starts on a line of the CPU's cache, so that no item lies across two needlessly.

    A large one starts on a huge page, which the system hands over much sooner than as many small ones.
    """
    size = count * np.dtype(dtype).itemsize
    if size > LARGE:
        boundary = HUGE_PAGE
        memory = LEFTOVERS.block(size + boundary)
    else:
        boundary = CACHE_LINE
        memory = np.empty(size + boundary, np.uint8)
    start = -memory.ctypes.data % boundary
    return memory[start : start + size].view(dtype)


def granted(wanted: float) -> float:
    """The bytes wanted, halved until the system will promise them.

    A run reserves its whole budget at the start, and the system hands over each page when it is first used.
    That costs nothing, unless the process has a limit on its address space, as jobs on clusters often do.
    """
    while wanted > LEAST:
        try:
            np.empty(int(wanted) + SPARE, np.uint8)
        except MemoryError:
            if LEFTOVERS.blocks:
                LEFTOVERS.free()  # they may be what is in the way
            else:
                wanted /= 2
        else:
            break
    return wanted
