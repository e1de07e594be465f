"""Keep the result of a slow analysis in the disk cache, as `run` keeps its runs."""

import hashlib
import pickle
from collections.abc import Callable
from pathlib import Path

from ..support import store
from ..support.jit import IS_COMPILING


class Code:
    """A module's text as it was imported, so that an edit does not find the results from before it.

    A module makes its own with ``Code(__file__)``, and adds that of any other outside the engine that decides them.
    """

    def __init__(self, file: str, *others: Code) -> None:
        texts = [Path(file).read_text("utf-8"), *(other.digest for other in others)]
        self.digest: str = hashlib.sha256("".join(texts).encode()).hexdigest()

    def remembered[Result](self, compute: Callable[[], Result], settings: tuple[object, ...]) -> Result:
        """The result of ``compute()``, from the cache if it is there.

        The settings must hold all that decides it, but for the engine and this code. If they involve a reader's
        code, nothing is kept.
        """
        key = store.key_of((self.digest, settings)) if IS_COMPILING else None
        if key is None:
            return compute()
        path = store.path_for(key)
        result: Result | None = store.load(path)
        if result is None:
            result = compute()
            store.save(path, pickle.dumps(result, protocol=5))
        return result
