"""Run shard functions in local processes, or on a Dask cluster with a shared directory."""

import gc
import os
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Future,
    as_completed,
    wait,
)
from contextlib import contextmanager
from typing import Any

import loky

from kgbuild.concurrency import exit_with_parent, get_available_memory
from kgbuild.errors import KgbuildError
from kgbuild.pipeline.plan import get_installed_version, hash_package
from kgbuild.pipeline.stage import ShardCall
from kgbuild.process_tuning import GC_THRESHOLD, SINGLE_THREAD_ENVIRONMENT, release_free_memory

CONNECT_TIMEOUT_SECONDS = 10
WORKER_IDLE_TIMEOUT_SECONDS = 20  # a new worker spends seconds on imports
IDLE_CORE_POLL_SECONDS = 0.02
# Each shard reallocates the memory that the previous one freed, so allocators should retain it.
# Only with `top_pad` do threads' heaps get huge pages, which saves a fifth of the store's load.
# Without fast bins (`mxfast`), the store's keys are allocated side by side and sort faster.
ALLOCATOR_ENVIRONMENT = {
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold=0x2000000"
    ":glibc.malloc.trim_threshold=0x8000000:glibc.malloc.top_pad=0x4000000:glibc.malloc.mxfast=0",
    "_RJEM_MALLOC_CONF": "dirty_decay_ms:3000",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "6e8",  # memory growth, in bytes, at which a worker is replaced
}
# Memory budgets for each worker and for the main process.
WORKER_MEMORY_BYTES, MAIN_MEMORY_BYTES = 1_000_000_000, 3_000_000_000


def get_default_job_count() -> int:
    """Return the CPU count, reduced to the number of workers that fit in memory."""
    max_workers = (get_available_memory() - MAIN_MEMORY_BYTES) // WORKER_MEMORY_BYTES
    return max(1, min(os.process_cpu_count() or 1, max_workers))


class LocalExecutor:
    """Runs calls in `jobs` local processes."""

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs
        self._shared_pool: Any = None
        self._pools: list[Any] = []
        self._lock, self._is_closed = threading.RLock(), False
        self._shard_futures: list[Future[None]] = []  # includes every unfinished one
        self._reserved_core_count = 0  # in use outside the shared pool

    @contextmanager
    def reserve_cores(self, core_count: int) -> Iterator[None]:
        """Withhold `core_count` more cores from background calls; fewer if it is negative."""
        with self._lock:
            self._reserved_core_count += core_count
        try:
            yield
        finally:
            with self._lock:
                self._reserved_core_count -= core_count

    def run_calls(self, calls: Sequence[ShardCall], *, is_background: bool) -> Iterator[None]:
        """Run `calls`, yield once as each completes, and raise the first exception.

        If `is_background`, each call starts only when a core is idle. Otherwise the calling thread
        must have reserved one core, which is released while it waits.
        """
        if self.jobs == 1 or len(calls) <= 1:
            for call in calls:
                self._check_open()
                call()
                yield
        elif is_background:
            yield from _iterate_results(self._submit_to_idle_cores(calls))
        else:
            with self._lock, _report_worker_death():
                futures = list(map(self._submit_shard, calls))
            with self.reserve_cores(-1):
                yield from _iterate_results(as_completed(futures))

    def run_in_subprocess[Value](self, call: Callable[[], Value]) -> Value:
        """Return `call()` from a dedicated process, which is killable and frees its memory."""
        with self._lock:
            pool = self._start_pool(1)
            future: Future[Value] = pool.submit(call)
        try:
            self._stop_blocked_workers()
            release_free_memory()
            return next(_iterate_results([future]))
        finally:
            pool.shutdown(kill_workers=True)

    def _submit_shard(self, call: ShardCall) -> Future[None]:
        self._shared_pool = self._shared_pool or self._start_pool(self.jobs)
        self._shard_futures.append(self._shared_pool.submit(call))
        return self._shard_futures[-1]

    def _count_unfinished_shards(self) -> int:
        self._shard_futures = [future for future in self._shard_futures if not future.done()]
        return len(self._shard_futures)

    def _submit_to_idle_cores(self, calls: Sequence[ShardCall]) -> Iterator[Future[None]]:
        """Submit each of `calls` when a core is idle, and yield its future when it is done."""
        pending, running = deque(calls), set[Future[None]]()
        while pending or running:
            with self._lock:
                self._check_open()
                busy_count = self._reserved_core_count + self._count_unfinished_shards()
                for _ in range(min(self.jobs - busy_count, len(pending))):
                    running.add(self._submit_shard(pending.popleft()))
            if not running:
                time.sleep(IDLE_CORE_POLL_SECONDS)
            done, running = wait(running, IDLE_CORE_POLL_SECONDS, FIRST_COMPLETED)
            yield from done

    def _stop_blocked_workers(self) -> None:
        """If all cores are reserved, free the shared pool's memory once its calls are done."""
        if self._reserved_core_count >= self.jobs:
            wait(list(self._shard_futures))
        with self._lock:
            is_blocked = self._reserved_core_count >= self.jobs
            if self._shared_pool and is_blocked and not self._count_unfinished_shards():
                self._shared_pool.shutdown(kill_workers=True)
                self._shared_pool = None

    def close(self) -> None:
        """Kill the running calls and reject new ones."""
        with self._lock:
            self._is_closed = True
            for pool in self._pools:
                pool.shutdown(kill_workers=True)

    def _check_open(self) -> None:
        if self._is_closed:
            raise CancelledError

    def _start_pool(self, worker_count: int) -> Any:
        self._check_open()
        # loky warns when it replaces a worker whose memory has grown, which is expected.
        warnings.filterwarnings("ignore", module="loky")
        # Unlike multiprocessing, loky does not re-execute the caller's script in each worker.
        pool = loky.ProcessPoolExecutor(
            worker_count,
            timeout=WORKER_IDLE_TIMEOUT_SECONDS,
            initializer=_initialize_worker,
            initargs=(os.getpid(),),
            env=SINGLE_THREAD_ENVIRONMENT | ALLOCATOR_ENVIRONMENT,
        )
        self._pools.append(pool)
        return pool


class DaskExecutor(LocalExecutor):
    """Runs shards on Dask workers, which need the same versions of kgbuild and `libraries`."""

    def __init__(self, jobs: int, address: str, libraries: Sequence[str]) -> None:
        super().__init__(jobs)
        try:
            import distributed
        except ImportError:
            raise KgbuildError("--scheduler needs Dask: install kgbuild's `dask` extra") from None
        self._dask, self._libraries = distributed, libraries
        try:
            self._client: Any = distributed.Client(address, timeout=CONNECT_TIMEOUT_SECONDS)
        except (OSError, ValueError) as error:
            raise KgbuildError(f"{address}: cannot connect to a Dask scheduler ({error})") from None

    def run_calls(self, calls: Sequence[ShardCall], *, is_background: bool) -> Iterator[None]:
        local_versions = _get_versions(self._libraries)
        futures = [
            self._client.submit(_check_versions_and_call, call, local_versions, pure=False)
            for call in calls
        ]
        try:
            for future in self._dask.as_completed(futures):
                yield future.result()
        except self._dask.KilledWorker as error:
            raise KgbuildError(f"one shard repeatedly killed Dask workers: {error}") from None

    def close(self) -> None:
        super().close()
        self._client.close()


def _iterate_results[Value](futures: Iterable[Future[Value]]) -> Iterator[Value]:
    with _report_worker_death():
        for future in futures:
            yield future.result()


@contextmanager
def _report_worker_death() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor:
        raise KgbuildError(
            "a worker process died, perhaps for lack of memory; "
            "rerun with a lower --jobs to resume the build"
        ) from None


def _get_versions(libraries: Sequence[str]) -> dict[str, str | None]:
    return {"kgbuild": hash_package()} | {name: get_installed_version(name) for name in libraries}


def _check_versions_and_call(call: ShardCall, expected_versions: dict[str, str | None]) -> None:
    """Run `call` if the installed versions match `expected_versions`.

    Different versions may hash titles or stem words differently and corrupt the build.
    """
    for name, worker_version in _get_versions(
        [name for name in expected_versions if name != "kgbuild"]
    ).items():
        expected = expected_versions[name]
        if worker_version and expected and worker_version != expected:
            raise KgbuildError(f"a Dask worker has {name} {worker_version}, expected {expected}")
    call()


def _initialize_worker(parent_pid: int) -> None:
    gc.set_threshold(GC_THRESHOLD)
    exit_with_parent(parent_pid)
