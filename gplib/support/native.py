"""What Numba has no syntax for: prefetching, whole copies, sealed types, values at an address, and calls by address.

The last three join the engine to a reader's compiled function. The engine's loops call it by its address, so they are
compiled once and kept on disk, whatever the reader writes. The function finds the run's arrays at another address.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import make_attribute_wrapper, models, register_model

from .jit import KERNEL_OPTIONS, Kernel

# Its callers leave out the first argument, which Numba supplies.
intrinsic: Callable[[Kernel], Kernel] = extending.intrinsic

PREFETCH_HINTS = (0, 3, 1)  # to LLVM: for reading, into the nearest cache, and data rather than code


def prefetch(array: np.ndarray, offset: int) -> None:
    """In compiled code, have the CPU start to fetch the byte at an offset, and go on without waiting.

    It is only a hint: it changes nothing, and an offset outside the array does no harm.
    """


@extending.type_callable(prefetch)
def _type_prefetch(typing: Any) -> Any:
    return lambda array, offset: types.none


@extending.lower_builtin(prefetch, types.Array, types.int64)
def _write_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    address = cgutils.pointer_add(builder, start, arguments[1], cgutils.voidptr_t)
    hints = [cgutils.int32_t(hint) for hint in PREFETCH_HINTS]
    layout = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] + [cgutils.int32_t] * len(hints))
    builder.call(cgutils.get_or_insert_function(builder.module, layout, "llvm.prefetch.p0"), [address, *hints])
    return context.get_dummy_value()


def copy_record(target: np.ndarray, to: int, source: np.ndarray, at: int) -> None:
    """``target[to] = source[at]``, in one move. Numba's own copy of a record goes piece by piece."""
    target[to] = source[at]


@extending.overload(copy_record, jit_options=KERNEL_OPTIONS)
def _compile_copy(target, to, source, at):  # type: ignore[no-untyped-def]  # Numba wants the lambda's signature
    return lambda target, to, source, at: _move(target[to], source[at])


@intrinsic
def _move(typing: Any, target: Any, source: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        to, source = arguments
        cgutils.raw_memmove(builder, to, source, count=cgutils.intp_t(1), itemsize=target.size)
        return context.get_dummy_value()

    return types.none(target, target), write


def sealed_type(name: str, contents: types.Type) -> tuple[Any, Kernel]:
    """A new type that wraps a value, and the function that wraps one. The value is its ``_contents``.

    It can do only what is then overloaded for it. A bare tuple would have a length, items and an order of its own.
    """
    kind = type(f"Sealed{name}", (types.Type,), {})
    sealed = kind(name)
    register_model(kind)(lambda manager, _: models.StructModel(manager, sealed, [("contents", contents)]))
    make_attribute_wrapper(kind, "contents", "_contents")

    @intrinsic
    def seal(typing: Any, value: Any) -> Any:
        def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return cgutils.make_anonymous_struct(builder, arguments)

        return sealed(contents), write

    return sealed, seal


@intrinsic
def read_only(typing: Any, array: Any) -> Any:
    """The same array, as one that compiled code refuses to write to."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        context.nrt.incref(builder, array, arguments[0])
        return arguments[0]

    return array.copy(readonly=True)(array), write


@intrinsic
def store_at(typing: Any, address: Any, value: Any) -> Any:
    """Write a value at an address. Of an array, that writes only where it lies: the caller must keep it alive."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.inttoptr(arguments[0], arguments[1].type.as_pointer())
        builder.store(arguments[1], pointer)
        return context.get_dummy_value()

    return types.none(types.int64, value), write


def loader(type_of_value: Callable[[], types.Type]) -> Kernel:
    """The function that reads what `store_at` wrote. The value's type is not asked for until it is compiled."""

    @intrinsic
    def load(typing: Any, address: Any) -> Any:
        def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            layout = context.get_value_type(signature.return_type)
            return builder.load(builder.inttoptr(arguments[0], layout.as_pointer()))

        return type_of_value()(types.int64), write

    return load


def address_of(compiled: Any) -> int:
    """Where the machine code of a function with one signature starts."""
    (result,) = compiled.overloads.values()
    return result.library.get_pointer_to_function(result.fndesc.llvm_func_name)


def caller(called: Any) -> Kernel:
    """``call(address, arguments)``, for functions of this signature. Unlike a C callback, it passes errors on."""

    @intrinsic
    def call(typing: Any, address: Any, arguments: Any) -> Any:
        def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            convention = context.call_conv
            layout = convention.get_function_type(called.return_type, called.args)
            function = builder.inttoptr(values[0], layout.as_pointer())
            unpacked = cgutils.unpack_tuple(builder, values[1])
            status, result = convention.call_function(builder, function, called.return_type, called.args, unpacked)
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return result

        return called.return_type(types.int64, types.Tuple(called.args)), write

    return call
