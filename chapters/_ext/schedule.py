"""How notebooks share the machine, in the build and in the tests: how many run at once, and which start first."""

import math
import os
from pathlib import Path

import joblib
import psutil

# From cold. Protection comes after removal bias, so that it finds the runs that they share in the cache.
LONGEST = ("without-crossover", "which-cure", "removal-bias", "quadratic", "two-cures", "protection", "growth-law")
MOST_AT_ONCE = 4  # the longest is a quarter of the work, so further cores do more good as workers of gp.run
MEMORY_EACH = 1.8e9  # bytes


def place_in_queue(path: Path) -> int:
    """The longest start first, so that no core is left to finish alone."""
    return LONGEST.index(path.stem) if path.stem in LONGEST else len(LONGEST)


def at_once() -> int:
    fit_in_memory = int(psutil.virtual_memory().total // MEMORY_EACH)
    return max(1, min(joblib.cpu_count(), fit_in_memory, MOST_AT_ONCE))


def share_of_cores(notebooks: int) -> dict[str, str]:
    """The environment of each of so many notebooks. With one core, gp.run starts no workers."""
    cores = str(math.ceil(joblib.cpu_count() / notebooks))
    return {"LOKY_MAX_CPU_COUNT": cores, "OPENBLAS_NUM_THREADS": cores}


def share_in_tests() -> dict[str, str]:
    """The same, for a notebook that one of pytest's processes runs."""
    return share_of_cores(int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")))
