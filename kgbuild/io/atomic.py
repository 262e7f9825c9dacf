"""Replace files, directories and symlinks atomically, so readers never see a partial write."""

import json
import os
import shutil
import socket
import uuid
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO

import psutil
from xopen import xopen

from kgbuild.errors import make_file_error

TEMPORARY_PREFIX = ".kgbuild-"
_temporary_directories: set[Path] = set()  # those that this process is using


@contextmanager
def open_files_atomically(*paths: Path) -> Iterator[tuple[Path, list[IO[bytes]]]]:
    """Yield a scratch directory and one open file per path, which replaces that path on success.

    `paths` must share a directory. An existing file keeps its mode, and a suffix such as `.gz`
    selects compression. If the block raises, no path is modified.
    """
    directory = paths[0].parent
    if not directory.is_dir():
        raise make_file_error(paths[0], f"there is no directory {directory}")
    for path in paths:
        if path.exists() and not path.is_file():
            raise make_file_error(path, "exists and is not a regular file")
    with _create_temporary_directory(directory) as staging_directory:
        temporary_paths = [staging_directory / path.name for path in paths]
        with ExitStack() as stack:
            yield (
                stack.enter_context(_create_temporary_directory(staging_directory)),
                [stack.enter_context(xopen(path, "wb", threads=0)) for path in temporary_paths],
            )
        for temporary_path, path in zip(temporary_paths, paths, strict=True):
            fsync_path(temporary_path)
            if path.exists():
                shutil.copymode(path, temporary_path)
        for temporary_path, path in zip(temporary_paths, paths, strict=True):
            temporary_path.replace(path)
    fsync_path(directory)


def write_text_atomically(path: Path, text: str) -> None:
    """Replace the contents of `path` with `text`, encoded as UTF-8."""
    with open_files_atomically(path) as (_, [file]):
        file.write(text.encode())


def write_json(path: Path, value: object) -> None:
    """Replace the contents of `path` with `value` as indented JSON."""
    write_text_atomically(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def write_disposable_file(path: Path, data: bytes) -> None:
    """Replace the contents of `path` without flushing to disk. The reader must validate them."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f"{TEMPORARY_PREFIX}{uuid.uuid4().hex}")
    try:
        temporary_path.write_bytes(data)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


@contextmanager
def create_directory_atomically(directory: Path, temporary_parent: Path) -> Iterator[Path]:
    """Yield a new directory in `temporary_parent` and rename it to `directory` on success.

    If another process creates `directory` first, its result is kept.
    """
    with _create_temporary_directory(temporary_parent) as temporary_directory:
        yield temporary_directory
        try:
            temporary_directory.rename(directory)
        except OSError:
            if not directory.exists():
                raise


def remove_directory_atomically(directory: Path, temporary_parent: Path) -> None:
    """Move `directory` into `temporary_parent` and delete it, so it never appears incomplete."""
    with _create_temporary_directory(temporary_parent) as parent, suppress(FileNotFoundError):
        directory.rename(parent / directory.name)


def replace_symlink(link: Path, target: Path) -> None:
    """Create or replace `link` so that it points to `target`."""
    temporary_link = link.with_name(f".{link.name}")
    temporary_link.unlink(missing_ok=True)
    temporary_link.symlink_to(target)
    temporary_link.replace(link)


def fsync_path(path: Path) -> None:
    """Flush the file or directory at `path` to disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove_temporary_directories() -> None:
    """Remove this process's temporary directories, before it exits without unwinding."""
    for directory in list(_temporary_directories):
        _remove_temporary_directory(directory)


@contextmanager
def _create_temporary_directory(parent: Path) -> Iterator[Path]:
    prefix = f"{TEMPORARY_PREFIX}{_get_host_id()}-"
    # A killed process cannot clean up, so the name identifies the owner for the next writer.
    for sibling in parent.glob(f"{prefix}*"):
        owner_pid = sibling.name.removeprefix(prefix).partition("-")[0]
        if owner_pid.isdecimal() and not psutil.pid_exists(int(owner_pid)):
            shutil.rmtree(sibling, ignore_errors=True)
    # Not tempfile, whose mode 0700 would survive the rename.
    directory = parent / f"{prefix}{os.getpid()}-{uuid.uuid4().hex[:16]}"
    _temporary_directories.add(directory)
    try:
        directory.mkdir(parents=True)
        yield directory
    finally:
        _remove_temporary_directory(directory)
        _temporary_directories.discard(directory)


def _remove_temporary_directory(directory: Path) -> None:
    # After an interrupt, other threads may still create files. The rename makes their paths fail.
    with suppress(OSError):
        directory = directory.rename(f"{directory}-removed")
    shutil.rmtree(directory, ignore_errors=True)


@cache
def _get_host_id() -> str:
    """Return an id of the machine or container, within which process ids are comparable."""
    namespace = ""
    with suppress(OSError):
        namespace = str(Path("/proc/self/ns/pid").readlink())
    return f"{zlib.crc32(os.fsencode(socket.gethostname() + namespace)):08x}"
