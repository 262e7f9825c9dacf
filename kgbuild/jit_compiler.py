"""Compile kernels with Numba, and cache their machine code on disk."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Self

import numba
from numba.core import event
from numba.extending import typeof_impl

from kgbuild.jit_cache import find_cache_directory, log_compilation

_config_lock = threading.Lock()


def create_dispatcher(function: Callable[..., Any], kernel_type: type) -> Callable[..., Any]:
    """Return Numba's dispatcher for `function`, which may call instances of `kernel_type`."""
    with _config_lock:
        _register_hooks(kernel_type)
        # The setting is global, so it is restored for the caller's own Numba functions.
        previous_locators = numba.config.CACHE_LOCATOR_CLASSES
        numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{KernelCacheLocator.__name__}"
        try:
            dispatcher: Callable[..., Any] = numba.njit(cache=True, nogil=True)(function)
        finally:
            numba.config.CACHE_LOCATOR_CLASSES = previous_locators
    return dispatcher


class KernelCacheLocator:
    """Numba's cache locator interface, keyed by source code and not by installation path."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    @classmethod
    def from_function(cls, function: Callable[..., Any], _source_path: str) -> Self:
        return cls(find_cache_directory(function.__module__))

    def get_cache_path(self) -> str:
        return str(self._directory)

    def ensure_cache_path(self) -> None:
        self._directory.mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> str:
        return self._directory.name

    def get_disambiguator(self) -> str:
        return "0"


class _CompilationListener(event.Listener):  # type: ignore[misc]
    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("kgbuild."):
            log_compilation()

    def on_end(self, compilation: Any) -> None:
        pass


@cache
def _register_hooks(kernel_type: type) -> None:
    typeof_impl.register(kernel_type)(lambda kernel, _: numba.typeof(kernel.dispatcher))
    event.register("numba:compile", _CompilationListener())
