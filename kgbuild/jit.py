"""Kernels: numerical loops that Numba compiles on first use, or that run uncompiled if small.

Compiling a kernel takes seconds, and even loading Numba takes about one. A kernel declared with
`jit_if_large` therefore runs in the interpreter until its inputs add up to enough work.
"""

import inspect
import threading
from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, cast

import numpy as np

type Function = Callable[..., Any]


class _ThreadState(threading.local):
    is_interpreting = False


_thread_state = _ThreadState()


class Kernel:
    """A function that is callable from Python and from other kernels, with positional arguments."""

    is_interpreter_enabled = True

    def __init__(self, function: Function, parameter: str = "", item_budget: int = -1) -> None:
        self._function, self._item_budget = function, item_budget
        names = list(inspect.signature(function).parameters) if parameter else [""]
        self._parameter_index = names.index(parameter)
        update_wrapper(self, function)

    @cached_property
    def dispatcher(self) -> Function:
        from kgbuild.jit_compiler import create_dispatcher

        return create_dispatcher(self._function, type(self))

    def __call__(self, *arguments: Any) -> Any:
        if _thread_state.is_interpreting:
            return self._function(*arguments)
        if self._item_budget >= 0 and self.is_interpreter_enabled:
            self._item_budget -= len(arguments[self._parameter_index])
            if self._item_budget >= 0:
                return self._run_interpreted(arguments)
        return self.dispatcher(*arguments)

    def _run_interpreted(self, arguments: tuple[Any, ...]) -> Any:
        _thread_state.is_interpreting = True
        try:
            with np.errstate(over="ignore"):
                return self._function(*_widen_integers(arguments))
        finally:
            _thread_state.is_interpreting = False


def jit[F: Function](function: F) -> F:
    """Declare a kernel that is compiled, unless an interpreted kernel calls it."""
    return cast(F, Kernel(function))


def jit_if_large[F: Function](parameter: str, item_budget: int) -> Callable[[F], F]:
    """Declare a kernel that is interpreted for the first `item_budget` items of `parameter`.

    Both modes must give the same results. So the kernel and its callees cast to `np.int64` where
    they rely on overflow, and to `np.float64` before they mix a float32 with a Python number.
    """

    def decorate_function(function: F) -> F:
        return cast(F, Kernel(function, parameter, item_budget))

    return decorate_function


def disable_interpreter() -> None:
    """Compile every kernel from now on, which lets a small build fill the kernel cache."""
    Kernel.is_interpreter_enabled = False


class _IntegerArray(np.ndarray):
    """A view whose items are Python integers, since Numba widens small integers in arithmetic."""

    def __getitem__(self, index: Any) -> Any:
        if type(index) is int and self.ndim == 1:
            return self.item(index)
        item = np.ndarray.__getitem__(self, index)
        return item if type(item) is _IntegerArray else int(item)

    def __iter__(self) -> Any:
        return iter(self.tolist())


def _widen_integers(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype == np.uint8 and value.ndim == 1:
        return value.data  # a memoryview is much faster, but can only be indexed and sliced
    if isinstance(value, np.ndarray) and value.dtype.kind in "biu":
        return value.view(_IntegerArray)
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_widen_integers, value))
    return value
