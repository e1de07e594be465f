"""Give each run its own copy of a reader's code, so that its state never leaks from one run to the next.

The copy is what a worker would get: objects, and also the classes, closures and global variables that they use.
The whole experiment is copied at once, so whatever its parts share, such as one object, they still share.
"""

import copy
import functools
import io
import pickle
import types
import warnings
from collections.abc import Callable
from typing import Any

from ..support import store
from ..support.shipping import CannotShip, Shipment
from .experiment import Experiment, RunRecord

type Performer = Callable[[int, float], RunRecord]  # as `Experiment.perform`


def _new_class(make: Callable[..., type], kind: type, name: str, bases: tuple[type, ...], *rest: Any) -> type:
    """Without its tracking id, cloudpickle makes a class anew. With it, it would overwrite the reader's own."""
    keywords, tracking_id, extra = rest
    classes = types.resolve_bases(bases)  # as written, a base may be no class, such as NamedTuple
    is_error = any(issubclass(base, BaseException) for base in classes)  # the reader must be able to catch it
    return make(kind, name, bases, keywords, tracking_id if is_error else None, extra)


class _Unpacker(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if name == "_make_skeleton_class":  # cloudpickle keeps this function as it is, for the sake of old pickles
            return functools.partial(_new_class, found)
        return found


def _perform_unpacked(parcel: bytes, number: int, memory: float) -> RunRecord:
    perform = _Unpacker(io.BytesIO(parcel)).load()
    return perform(number, memory)


def _perform_copied(experiment: Experiment, number: int, memory: float) -> RunRecord:
    shared = {id(experiment.problem): experiment.problem}  # it may hold what cannot be copied, such as a simulator
    try:
        own = copy.deepcopy(experiment, shared)
    except TypeError as error:
        raise ValueError(f"each run needs its own copy of your search and measures, but {error}") from None
    return own.perform(number, memory)


def _may_keep_state(experiment: Experiment) -> bool:
    """Whether the search or a measure has code of the reader's. A fitness must depend on the program alone."""
    try:
        store.describe((experiment.search, experiment.measures))
    except store.ReadersCode:
        return True
    return False


def performer(experiment: Experiment) -> Performer:
    """What carries out this experiment's runs."""
    if not _may_keep_state(experiment):
        return experiment.perform
    try:
        return functools.partial(_perform_unpacked, Shipment(experiment.perform).parcel)
    except CannotShip as reason:
        shared = "each run gets a copy of your objects, but all share global variables and closures"
        warnings.warn(f"{shared}, because {reason}", stacklevel=1)
        return functools.partial(_perform_copied, experiment)
