"""Run notebooks side by side, each in a kernel of its own."""

import os
import time
from collections.abc import Generator, Mapping
from pathlib import Path
from typing import NamedTuple

import joblib
import nbformat
import schedule
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from traitlets.config import Config

LONGEST_CELL = 3600  # seconds


class Outcome(NamedTuple):
    path: Path
    notebook: NotebookNode
    seconds: float
    failure: str  # the chapter, the cell and its traceback; or "" if every cell ran


def _execute(path: Path, variables: Mapping[str, str]) -> Outcome:
    start = time.perf_counter()
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(
        notebook,
        config=Config({"KernelManager": {"transport_encryption": "auto"}}),  # or each kernel warns
        timeout=LONGEST_CELL,
        record_timing=False,
        coalesce_streams=True,  # or printed text would break wherever the kernel happened to flush
        skip_cells_with_tag="",  # a skipped cell would keep its stored output
        resources={"metadata": {"path": path.parent}},
    )
    failure = ""
    try:
        client.execute(env={**os.environ, **variables, "TQDM_DISABLE": "1"})
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        failure = f"{path} failed. {error}"
    return Outcome(path, notebook, time.perf_counter() - start, failure)


def execute_all(notebooks: Mapping[Path, Mapping[str, str]]) -> Generator[Outcome]:
    """Start the notebooks, each with its environment variables. The result yields them as they end, until closed."""
    at_once = min(schedule.at_once(), len(notebooks))
    cores = schedule.share_of_cores(at_once)
    queue = sorted(notebooks, key=schedule.place_in_queue)
    pool = joblib.Parallel(at_once, return_as="generator_unordered", batch_size=1)
    return pool(joblib.delayed(_execute)(path, {**notebooks[path], **cores}) for path in queue)
