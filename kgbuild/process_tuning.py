"""Thread counts and memory management. Changes to a caller's process are only temporary."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# These take effect only if they are set before Polars and NumPy are imported.
SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(
    ["POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1"
)
# Imports and shards allocate many small objects with few cycles, so frequent collection is wasted.
GC_THRESHOLD = 100_000


@contextmanager
def pause_garbage_collection() -> Iterator[None]:
    """Disable the cycle collector in the block, and then restore its previous state."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def release_free_memory() -> None:
    """Return freed memory to the system. glibc otherwise retains it in each thread's heap."""
    import ctypes  # every command imports this module, and few need ctypes

    if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        malloc_trim(0)
