"""A regression in Operon. It has no build for gplib's Python, so it runs in an environment of its own."""

import pickle
import subprocess
from pathlib import Path
from typing import Any

from .timing import Outcome

HERE = Path(__file__).parent
COMMAND = (HERE.parent / ".venv/operon/bin/python", HERE / "operon_search.py")


def search(problem: Any, population: int, generations: int, seed: int) -> Outcome:
    functions = problem.symbols.names[: -len(problem.columns)]
    arguments = pickle.dumps((problem.X, problem.y, functions, population, generations, seed))
    done = subprocess.run(COMMAND, input=arguments, stdout=subprocess.PIPE, check=True)
    return Outcome(*map(float, done.stdout.split()))
