"""Locate the kernels' machine code on disk, without the cost of importing Numba."""

import atexit
import logging
import os
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from kgbuild.import_graph import PACKAGE_DIRECTORY, find_dependencies, hash_source_files

logger = logging.getLogger("kgbuild.jit")


@cache
def find_cache_directory(module: str) -> Path:
    """Return a writable directory for the machine code of `module`, seeded from read-only ones.

    Numba only notices changes to a kernel's own file, so the name hashes all that it imports.
    """
    name = f"kernels-{hash_source_files(find_dependencies(module).files)}"
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    numba_cache = os.environ.get("NUMBA_CACHE_DIR")
    roots = [numba_cache, PACKAGE_DIRECTORY / "__pycache__", f"{user_cache}/kgbuild"]
    candidates = [Path(root, name) for root in roots if root]
    directory = next(filter(_create_if_writable, candidates), None)
    if directory is None:
        directory = Path(tempfile.mkdtemp(), name)
        directory.mkdir()
        atexit.register(shutil.rmtree, directory.parent, ignore_errors=True)
    for candidate in candidates:
        if not os.access(candidate, os.W_OK):
            for file in candidate.glob("*.nb[ic]"):
                with suppress(FileExistsError):
                    (directory / file.name).symlink_to(file)
    return directory


def _create_if_writable(directory: Path) -> bool:
    with suppress(OSError):
        directory.mkdir(parents=True, exist_ok=True)
    return os.access(directory, os.W_OK)


def announce_compilation(module: str) -> None:
    """Log that worker processes will compile the kernels of `module`, unless they are cached."""
    if not any(find_cache_directory(module).glob("*.nbi")):
        log_compilation()


@cache
def log_compilation() -> None:
    logger.info("compiling numerical code, which happens once after each installation")
