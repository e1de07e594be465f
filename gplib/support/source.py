"""Make sure that the code which runs is the code that the cache's keys describe.

The engine is the part of gplib that can change a run. `load_engine` reads and imports all of it at once,
and notes what every name in it means. Later, a run can ask whether anything has changed since.
"""

import hashlib
import importlib
import operator
import os
import sys
from importlib.metadata import version
from pathlib import Path

ENGINE = ("support", "trees", "scoring", "operators", "search", "problems")
_PACKAGE = Path(__file__).parent.parent
_BOOKKEEPING = ("gplib.support.source", "gplib.support.store")  # these keep counts, and decide no result
_NOTES = ("__doc__", "__annotate_func__", "__annotations_cache__")  # Python may rewrite these when they are first read
_RESTART = "restart Python, or the notebook's kernel, so that the new code is compiled"


def _engine_files() -> dict[str, Path]:
    """Each module's file, by the module's name."""
    files = {}
    for layer in ENGINE:
        for file in sorted((_PACKAGE / layer).rglob("*.py")):
            parts = file.relative_to(_PACKAGE).with_suffix("").parts
            if all(part.isidentifier() for part in parts):  # editors leave backups with other names
                name = ".".join(["gplib", *parts]).removesuffix(".__init__")
                files[name] = file
    return files


def _edit_times() -> list[int]:
    return [os.stat(file).st_mtime_ns for file in _FILES.values()]


def _digest() -> str:
    """A hash of the engine's text. Reading it as text makes all line ends alike."""
    digest = hashlib.sha256()
    for name in sorted(_FILES):
        digest.update(name.encode())
        digest.update(_FILES[name].read_text("utf-8").encode())
    return digest.hexdigest()


_FILES = _engine_files()
_EDIT_TIMES = _edit_times()
FINGERPRINT = {
    "gplib's source": _digest(),
    "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
    "llvmlite": version("llvmlite"),
    "Numba": version("numba"),
    "NumPy": version("numpy"),
}
_modules_as_loaded: dict[object, dict[str, object]] = {}
_classes_as_loaded: dict[type, dict[str, object]] = {}


def load_engine() -> None:
    """Import the whole engine, and note the contents of its modules and classes."""
    if _modules_as_loaded:
        return
    modules = [importlib.import_module(name) for name in _FILES if name not in _BOOKKEEPING]
    for module in modules:
        _modules_as_loaded[module] = dict(vars(module))
        for value in vars(module).values():
            if isinstance(value, type) and value.__module__ == module.__name__:
                _classes_as_loaded[value] = {name: member for name, member in vars(value).items() if name not in _NOTES}


def is_in_engine(thing: object) -> bool:
    """Whether a class or a function is defined in the engine."""
    return getattr(thing, "__module__", None) in _FILES


def _is_intact(owner: object, as_loaded: dict[str, object]) -> bool:
    """Whether each name of a module or a class still means the very object that it did."""
    values_now = map(vars(owner).get, as_loaded)
    return all(map(operator.is_, values_now, as_loaded.values()))


def has_replaced_method() -> bool:
    """Whether the reader has replaced, or overridden in place, a method or a default of the engine's classes."""
    for owner, as_loaded in _classes_as_loaded.items():
        added = vars(owner).keys() - as_loaded.keys()
        is_extended = any(not name.startswith("__") for name in added)  # Python adds notes of its own
        if is_extended or not _is_intact(owner, as_loaded):
            return True
    return False


def require_modules_as_loaded() -> None:
    """Refuse to go on if a module was reloaded or patched. Code that is already compiled would not follow."""
    if not _modules_as_loaded:
        raise RuntimeError(f"gplib was reloaded: {_RESTART}")
    for module, as_loaded in _modules_as_loaded.items():
        if not _is_intact(module, as_loaded):
            raise RuntimeError(f"{as_loaded['__name__']} was reloaded or patched: {_RESTART}")


def require_no_edits() -> None:
    """Refuse to go on if the engine has changed since it was loaded, in memory or on disk."""
    require_modules_as_loaded()
    try:
        is_edited = _edit_times() != _EDIT_TIMES and _digest() != FINGERPRINT["gplib's source"]
    except FileNotFoundError:
        is_edited = True
    if is_edited:
        raise RuntimeError(f"gplib's source was edited after it was imported: {_RESTART}")
