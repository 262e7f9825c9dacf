"""Detect damage to a cached directory by comparing its files with their recorded checksums.

A file is read again only if its size or timestamps changed, or if the machine has restarted, since
a power failure can lose written data without changing them.
"""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
import psutil
from isal import isal_zlib

from kgbuild.io.atomic import TEMPORARY_PREFIX, write_disposable_file

RECORD_FILE = ".checksums.json"
FILE_MANAGER_FILES = (".DS_Store", "Thumbs.db")
IGNORED_PREFIXES = (RECORD_FILE, TEMPORARY_PREFIX, ".nfs", *FILE_MANAGER_FILES)
CHUNK_BYTES = 1 << 20
BOOT_TIME_TOLERANCE_SECONDS = 10  # the reported boot time follows adjustments of the clock


class _FileRecord(msgspec.Struct, array_like=True):
    checksum: int
    size: int
    mtime_ns: int
    ctime_ns: int


class _DirectoryRecord(msgspec.Struct):
    boot_time: float
    files: dict[str, _FileRecord]


class DirectoryChecksums:
    """The checksums of the files in `directory`, except for the top-level `excluded_names`."""

    def __init__(
        self, directory: Path, excluded_names: tuple[str, ...] = (), record_path: Path | None = None
    ) -> None:
        self._directory, self._excluded_names = directory, excluded_names
        self._record_path = record_path or directory / RECORD_FILE

    def record_files(self) -> int:
        """Record the current files as intact and return their count."""
        files = {
            name: _create_file_record(compute_checksum(self._directory / name), stat)
            for name, stat in self._stat_files().items()
        }
        self._write_record(_DirectoryRecord(_get_boot_time(), files))
        return len(files)

    def find_damage(self) -> str | None:
        """Return a description of the first difference from the record, or None."""
        try:
            record, stats = self._read_record(), self._stat_files()
            if names := sorted(record.files.keys() ^ stats.keys()):
                return f"{names[0]} is {'unexpected' if names[0] in stats else 'missing'}"
            has_restarted = abs(record.boot_time - _get_boot_time()) > BOOT_TIME_TOLERANCE_SECONDS
            files = {
                name: _create_file_record(file.checksum, stats[name])
                for name, file in record.files.items()
            }
            for name, file in record.files.items():
                if (has_restarted or file != files[name]) and (
                    file.size != files[name].size
                    or file.checksum != compute_checksum(self._directory / name)
                ):
                    return f"{name} has changed"
        except msgspec.DecodeError, UnicodeDecodeError:
            return "its checksums are unreadable"
        except OSError as error:
            return f"{Path(error.filename or self._directory).name}: {error.strerror}"
        if has_restarted or files != record.files:
            with suppress(OSError):  # the directory may be read-only
                self._write_record(_DirectoryRecord(_get_boot_time(), files))
        return None

    def accept_link_changes(self) -> None:
        """Update the recorded ctimes, which change when a hard link is added or removed.

        Call it only on files that were just verified. It saves reading them on the next run.
        """
        with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
            record, is_changed = self._read_record(), False
            for name, stat in self._stat_files().items():
                if (file := record.files.get(name)) and file.ctime_ns != stat.st_ctime_ns:
                    file.ctime_ns, is_changed = stat.st_ctime_ns, True
            if is_changed:
                self._write_record(record)

    def _stat_files(self) -> dict[str, os.stat_result]:
        stats, prefixes = {}, [""]
        for prefix in prefixes:
            with os.scandir(self._directory / prefix) as entries:
                for entry in entries:
                    name = prefix + entry.name
                    if entry.name.startswith(IGNORED_PREFIXES) or name in self._excluded_names:
                        continue
                    if entry.is_dir():
                        prefixes.append(f"{name}/")
                    else:
                        stats[name] = entry.stat()
        return stats

    def _read_record(self) -> _DirectoryRecord:
        return msgspec.json.decode(self._record_path.read_bytes(), type=_DirectoryRecord)

    def _write_record(self, record: _DirectoryRecord) -> None:
        write_disposable_file(self._record_path, msgspec.json.encode(record))


def _create_file_record(checksum: int, stat: os.stat_result) -> _FileRecord:
    return _FileRecord(checksum, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)


def compute_checksum(path: Path) -> int:
    """Return the CRC-32 of `path`, which is several times faster than a cryptographic hash."""
    checksum = 0
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(CHUNK_BYTES):
            checksum = isal_zlib.crc32(chunk, checksum)
    return checksum


@cache
def _get_boot_time() -> float:
    return psutil.boot_time()
