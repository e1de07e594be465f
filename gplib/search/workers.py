"""Carry out runs, in this process or on joblib's workers, and yield each as it finishes."""

import functools
import os
import pickle
import sys
import traceback
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import cloudpickle
import joblib

from ..support import source
from ..support.memory import LEFTOVERS
from ..support.shipping import CannotShip, Shipment
from .copies import Performer
from .experiment import RunRecord

type Arrivals = Iterator[tuple[int, RunRecord]]
MOST_LEFT = 200_000_000  # bytes that a run may leave to a worker's next one; joblib takes 300 MB for a leak


class _Failure(NamedTuple):
    """A run's error, as a result. If a worker raised it, joblib would discard the runs under way."""

    error: Exception | None  # None if it would not survive the journey
    traceback: str


def _name_the_run(error: BaseException, number: int) -> None:
    error.add_note(f"This happened in run {number}.")


def perform_here(perform: Performer, numbers: list[int], memory: float) -> Arrivals:
    """The runs with these numbers, one after another."""
    for number in numbers:
        LEFTOVERS.keep()
        try:
            record = perform(number, memory)
        except BaseException as error:
            _name_the_run(error, number)
            raise
        yield number, record


def _require_same_engine(fingerprint: dict[str, str]) -> None:
    for part, wanted in fingerprint.items():
        found = source.FINGERPRINT[part]
        if found != wanted:
            raise RuntimeError(
                f"a worker differs from this process in {part} ({found[:12]}, not {wanted[:12]}): "
                "install the same in both, and then restart both"
            )


def _if_it_travels(error: Exception) -> Exception | None:
    try:
        pickle.loads(cloudpickle.dumps(error))
    except Exception:
        return None
    return error


def _work(
    fingerprint: dict[str, str], perform: Performer, memory: float, number: int
) -> tuple[int, RunRecord | _Failure]:
    """What a worker does."""
    _require_same_engine(fingerprint)
    LEFTOVERS.keep(MOST_LEFT)
    try:
        return number, perform(number, memory)
    except Exception as error:
        return number, _Failure(_if_it_travels(error), traceback.format_exc())
    finally:
        LEFTOVERS.free_soon()


def _rebuilt(number: int, failure: _Failure) -> Exception:
    error = failure.error or RuntimeError(failure.traceback.splitlines()[-1])
    error.add_note(f"In the worker:\n{failure.traceback.rstrip()}")
    _name_the_run(error, number)
    return error


def _pool(workers: int | None) -> joblib.Parallel:
    """Workers that have this process's folder and environment.

    They get those when they start, and joblib reuses them for as long as their initializer's arguments stay the
    same. So we give it one that does nothing, with a hash of the surroundings.
    """
    surroundings = hash((os.getcwd(), tuple(sys.path), frozenset(os.environ.items())))
    every_core = -1
    return joblib.Parallel(
        n_jobs=int(workers or every_core),
        return_as="generator_unordered",
        max_nbytes=None,
        initializer=int,
        initargs=(surroundings,),
    )


def perform_on_workers(perform: Performer, numbers: list[int], memory: float, workers: int | None) -> Arrivals:
    """The runs with these numbers, in parallel. After an error, those that were already handed out still arrive."""
    try:
        job = Shipment(functools.partial(_work, source.FINGERPRINT, perform, memory))
    except CannotShip as reason:
        warnings.warn(f"this study runs on one core, because {reason}. workers=1 silences this", stacklevel=1)
        yield from perform_here(perform, numbers, memory)
        return

    failures: dict[int, _Failure] = {}
    jobs = (joblib.delayed(job)(number) for number in numbers if not failures)
    for number, result in _pool(workers)(jobs):
        if isinstance(result, _Failure):
            failures[number] = result
        else:
            yield number, result
    if failures:
        first = min(failures)
        raise _rebuilt(first, failures[first])
