"""The disk cache of finished runs, large samples and compiled code. An entry is a compressed file, with a checksum."""

import contextlib
import dataclasses
import hashlib
import os
import pickle
import uuid
from compression import zstd
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from . import source

LIMIT = 4 * 10**9  # bytes; the least recently used entries go first
TRIMS_PER_LIMIT = 50  # the folder is measured whenever this part of the limit has been written
CHECKSUM_BYTES = 32
COMPRESSION = 1  # Zstandard's level; higher ones are slower, and save only a few percent of a run
_written_since_trim = LIMIT  # so that the first write of a process trims


class ReadersCode(Exception):
    """The value involves code outside the engine, whose edits no key can see."""


def describe(value: object) -> object:
    """Reduce frozen settings, with their data, to plain values that identify them."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float | bytes):
        return value
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    if isinstance(value, tuple | list):
        return [describe(item) for item in value]
    if dataclasses.is_dataclass(value) and source.is_in_engine(type(value)):
        fields = [describe(getattr(value, field.name)) for field in dataclasses.fields(value)]
        return type(value).__name__, fields
    raise ReadersCode


def key_of(settings: object) -> str | None:
    """What identifies these settings in the cache, or None if they involve the reader's own code."""
    if source.has_replaced_method():
        return None
    try:
        return path_for(describe(settings)).name
    except ReadersCode:
        return None


def path_for(key: object) -> Path:
    """The file of the entry with this key, for this engine and these dependencies."""
    folder = Path(os.environ.get("GPLIB_CACHE") or platformdirs.user_cache_dir("gplib-bloat"))
    name = hashlib.sha256(repr((source.FINGERPRINT, key)).encode()).hexdigest()
    return folder.absolute() / f"{name}.gplib"


def _checksum(path: Path, body: bytes) -> bytes:
    checksum = hashlib.sha256(path.name.encode())
    checksum.update(body)
    return checksum.digest()


def load(path: Path) -> Any:
    """The stored value, or None if it is missing or damaged."""
    try:
        with path.open("rb") as file:
            checksum = file.read(CHECKSUM_BYTES)
            body = file.read()
    except OSError:
        return None
    if checksum != _checksum(path, body):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)  # marks it as recently used
    return pickle.loads(zstd.decompress(body))


def save(path: Path, pickled: bytes) -> None:
    """Store a pickled value atomically. A full or read-only disk costs the entry and nothing else."""
    global _written_since_trim
    body = zstd.compress(pickled, COMPRESSION)
    draft = path.with_name(f"{uuid.uuid4().hex}.gplib")
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(_checksum(path, body) + body)
        draft.replace(path)
        _written_since_trim += len(body)
        if _written_since_trim > LIMIT // TRIMS_PER_LIMIT:
            _written_since_trim = 0
            _trim(path.parent)


def _trim(folder: Path) -> None:
    """Delete all but the most recently used entries that fit in the limit."""
    statuses = {}
    for entry in list(os.scandir(folder)):
        if entry.name.endswith(".gplib"):
            with contextlib.suppress(FileNotFoundError):  # another process may be trimming too
                statuses[entry.path] = entry.stat()
    total = 0
    for path in sorted(statuses, key=lambda path: statuses[path].st_mtime_ns, reverse=True):
        total += statuses[path].st_size
        if total > LIMIT:
            Path(path).unlink(missing_ok=True)
