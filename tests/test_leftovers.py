"""One run's memory serves the next, is never shared, and is given back."""

import gc

import numpy as np
import pytest
from helpers import PROBLEMS

import gplib as gp
from gplib.search import workers
from gplib.search.experiment import Experiment
from gplib.support import source
from gplib.support.memory import DEFAULT, LEFTOVERS, Leftovers

ANT = PROBLEMS["ant"]
SEARCH = gp.Evolution(30, 5)


def test_a_block_is_lent_again_only_when_no_view_of_it_is_left():
    leftovers = Leftovers()
    leftovers.keep()
    view = leftovers.block(800)[:80].view(np.int64)
    address = view.ctypes.data
    other = leftovers.block(800)
    assert other.ctypes.data != address
    del view
    assert leftovers.blocks[800].ctypes.data == address
    assert leftovers.block(800).ctypes.data == address


@pytest.mark.parametrize("name", PROBLEMS)
def test_what_is_left_in_memory_changes_no_number(name):
    experiment = Experiment(PROBLEMS[name], SEARCH, 1, False, ())
    arrivals = workers.perform_here(experiment.perform, [0, 0], DEFAULT)
    _, first = next(arrivals)
    gc.collect()  # if the run compiled anything, Numba's garbage still holds the arrays
    assert len(LEFTOVERS.blocks) >= 2
    for block in LEFTOVERS.blocks.values():
        block[: 2**22] = 0xFF
    _, second = next(arrivals)
    LEFTOVERS.free()
    assert second.summaries.tobytes() == first.summaries.tobytes()


def test_a_study_inside_a_study_changes_neither_and_nothing_is_kept():
    def inner(population):
        return {"inner": gp.run(ANT, SEARCH, 2, workers=1, cache=False).final.mean_size.sum()}

    alone = gp.run(ANT, SEARCH, 2, workers=1, cache=False)
    nested = gp.run(ANT, SEARCH, 2, workers=1, measures=inner).history
    assert nested.drop(columns="inner").equals(alone.history)
    assert set(nested.inner) == {alone.final.mean_size.sum()}
    assert LEFTOVERS.blocks is None


def test_an_idle_worker_gives_its_memory_back():
    experiment = Experiment(ANT, SEARCH, 1, False, ())
    workers._work(source.FINGERPRINT, experiment.perform, DEFAULT, 0)
    LEFTOVERS.timer.join()
    assert LEFTOVERS.blocks is None


def test_a_large_run_leaves_nothing_on_a_worker():
    experiment = Experiment(PROBLEMS["sextic"], gp.Evolution(1000, 0, initial=gp.FullTrees(11)), 1, False, ())
    next(workers.perform_here(experiment.perform, [0], DEFAULT))
    assert LEFTOVERS.blocks is not None
    workers._work(source.FINGERPRINT, experiment.perform, DEFAULT, 0)
    assert LEFTOVERS.blocks is None
