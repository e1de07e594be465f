"""Send a job to a worker together with the reader's code, as that code is now.

Pickle sends a function as its module's name and its own, and a worker then uses its own copy of the module.
That copy knows nothing of later edits, reloads or assignments. So the reader's modules are sent by value: each
function goes with the global variables that it names. Code that reaches others in some further way is refused.
"""

import dis
import importlib.util
import io
import os
import pickle
import sys
import sysconfig
from annotationlib import ForwardRef
from collections.abc import Callable
from types import CellType, CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any

import cloudpickle

from . import source
from .deferred import imported, without_annotations

_STANDARD_LIBRARY = (sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib"))
_GPLIB = os.path.dirname(os.path.dirname(__file__)) + os.sep
_LIBRARY_FOLDERS = ("site-packages", "dist-packages")
_LOOKUP_BUILTINS = {"eval", "exec", "globals", "__import__"}
_LOOKUP_NAMES = {"import_module", "modules", "__globals__"}


class CannotShip(Exception):
    """A worker would not run the same code as this process. The message says why."""


def is_library_file(file: str) -> bool:
    """Whether a file belongs to Python, to an installed library or to gplib."""
    return file.startswith((*_STANDARD_LIBRARY, _GPLIB)) or any(folder in file for folder in _LIBRARY_FOLDERS)


def _is_readers(name: str, file: object) -> bool:
    """Whether a module is Python source that belongs to no installed library."""
    if not isinstance(file, str) or not file.endswith(".py") or name.partition(".")[0] == "gplib":
        return False
    return not is_library_file(file)


def _readers_modules() -> dict[str, ModuleType]:
    found = {}
    for name, module in list(sys.modules.items()):
        is_plain_module = type(module) is ModuleType and module.__name__ == name
        if is_plain_module and _is_readers(name, vars(module).get("__file__")):
            found[name] = module
    return found


def _is_library(imported: str) -> bool:
    """A relative import, or a folder without ``__init__.py``, counts as the reader's."""
    package = imported.partition(".")[0]
    if package in sys.stdlib_module_names:
        return True
    spec = importlib.util.find_spec(package) if package else None
    return spec is not None and spec.origin is not None and not _is_readers(package, spec.origin)


def _require_plain_names(code: CodeType) -> None:
    """Refuse a function that finds some of the reader's names only as it runs."""
    for instruction in dis.get_instructions(code):
        name = instruction.argval
        if instruction.opname == "IMPORT_NAME" and not _is_library(name):
            raise CannotShip(f"{code.co_name} imports your own module in its body, and not at the top of its file")
        if instruction.opname == "LOAD_GLOBAL" and name in _LOOKUP_BUILTINS:
            raise CannotShip(f"{code.co_name} looks names up with {name}")
    for name in _LOOKUP_NAMES.intersection(code.co_names):
        raise CannotShip(f"{code.co_name} looks names up with {name}")


class ShippedModule:
    """Stands in for a module on a worker. Its attributes are the very globals of that module's functions."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.__dict__ = namespace


def _code_in_file(make: Callable[..., CodeType], arguments: tuple[Any, ...], file: str) -> CodeType:
    """Give code back the name of its file, which cloudpickle drops, and which tracebacks and debuggers need."""
    return make(*arguments).replace(co_filename=file)


class _Packer(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, readers: dict[str, ModuleType]) -> None:
        super().__init__(file)
        self.readers = readers
        self.cells: dict[int, CellType] = {}  # an empty stand-in for each variable of a closure

    def _module_by_value(self, module: ModuleType) -> tuple[Any, ...]:
        namespace = self.globals_ref.setdefault(id(vars(module)), {})  # cloudpickle gives its functions this dict
        contents = {name: value for name, value in vars(module).items() if name != "__builtins__"}
        return ShippedModule, (namespace,), contents

    def _with_shared_cells(self, function: FunctionType, reduced: tuple[Any, ...]) -> tuple[Any, ...]:
        """Let closures that share a variable go on sharing it. cloudpickle would give each one its own."""
        make, (*arguments, _), *state = reduced
        cells = tuple(self.cells.setdefault(id(cell), CellType()) for cell in function.__closure__ or ())
        return make, (*arguments, cells), *state

    def _is_pickled_by_name(self, value: Any) -> bool:
        is_readers = callable(value) and getattr(value, "__module__", None) in self.readers
        return is_readers and isinstance(value.__reduce_ex__(self.proto), str)

    def _as_cloudpickle_would(self, value: Any) -> Any:
        try:
            return super().reducer_override(value)
        except NameError:  # an annotation names what only a type checker imports
            return super().reducer_override(without_annotations(value))

    def reducer_override(self, value: Any) -> Any:
        """Pickle asks this first about every object. NotImplemented leaves the object to its usual treatment."""
        if isinstance(value, LazyImportType):
            return imported, (imported(value),)  # it arrives as what it stands for
        if isinstance(value, ForwardRef):
            return ForwardRef, (value.__forward_arg__,)  # the annotation's text, without all its module's globals
        if isinstance(value, CodeType):
            _require_plain_names(value)
            return _code_in_file, (*self.dispatch_table[CodeType](value), value.co_filename)
        if isinstance(value, ModuleType) and value.__name__ in self.readers:
            return self._module_by_value(value)
        reduced = self._as_cloudpickle_would(value)
        if reduced is NotImplemented and self._is_pickled_by_name(value):
            raise CannotShip(f"{getattr(value, '__name__', value)} has a decorator, such as a cache, that pins it here")
        if reduced is not NotImplemented and isinstance(value, FunctionType):
            return self._with_shared_cells(value, reduced)
        return reduced


def _packed_with(modules: dict[str, ModuleType], job: Callable[..., Any]) -> bytes:
    already = cloudpickle.list_registry_pickle_by_value()
    registered = [module for name, module in modules.items() if name not in already]
    for module in registered:
        cloudpickle.register_pickle_by_value(module)
    try:
        parcel = io.BytesIO()
        _Packer(parcel, modules).dump(job)
        return parcel.getvalue()
    except Exception as error:  # such as an open file or a lock among the reader's variables
        raise CannotShip(str(error)) from error
    finally:
        for module in registered:
            cloudpickle.unregister_pickle_by_value(module)


def _packed(job: Callable[..., Any]) -> bytes:
    """Packing carries out the job's lazy imports. If those bring in more of the reader's modules, it starts again."""
    while True:
        modules = _readers_modules()
        parcel = _packed_with(modules, job)
        if _readers_modules().keys() <= modules.keys():
            return parcel


class Shipment:
    """A job that is packed once. It unpickles as the job itself, and in a thread it can be called as it is."""

    def __init__(self, job: Callable[..., Any]) -> None:
        if source.has_replaced_method():
            raise CannotShip("one of gplib's methods has been replaced, and a worker would have the original")
        self.job = job
        self.parcel = _packed(job)

    def __call__(self, *arguments: Any) -> Any:
        return self.job(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self.parcel,)
