"""Records: the structs of compiled code. An array of them lies in one block of memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np


class Record(np.void):  # type: ignore[misc]  # np.record is made in the same way
    """One element of an array of records. Its fields are attributes, in Python as they are in compiled code."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except IndexError, ValueError:
            raise AttributeError(name) from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def joined(arrays: Sequence[np.ndarray], dtype: np.dtype) -> np.ndarray:
    """Arrays of one type of record, end to end. They are joined as bytes, since NumPy is slow with records."""
    as_bytes = [array.view(np.uint8) for array in arrays]
    return np.concatenate(as_bytes).view(dtype)


def record_type(fields: Any) -> np.dtype:
    """The type of a record, from anything that `np.dtype` takes.

    No field may share its name with an attribute of NumPy's scalars, such as ``size`` or ``base``. Compiled
    code would read the field, and Python the attribute. So the size of a program is called its ``length``.
    """
    layout = np.dtype(fields, align=True)
    for name in layout.names or ():
        if hasattr(np.void, name):
            raise TypeError(f"a record cannot have a field called {name!r}")
    return np.dtype((Record, layout))
