"""Find a module's transitive imports by scanning source files, without importing them."""

import hashlib
import re
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from isal import isal_zlib

PACKAGE_DIRECTORY = Path(__file__).parent
# The linter bans relative imports. A false match in a string only adds a dependency.
IMPORT_PATTERN = re.compile(r"\n *+(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*|.*))")


class ModuleDependencies(NamedTuple):
    files: set[Path]  # kgbuild source files, including the module and each parent package
    libraries: set[str]  # top-level third-party modules


def find_dependencies(module: str) -> ModuleDependencies:
    """Return the source files and libraries that `module` imports, transitively."""
    files, names, pending = _index_modules(), {module}, [module]
    while pending:
        if (name := pending.pop()) in files:
            new_names = _parse_imported_modules(name) - names
            names |= new_names
            pending += new_names
    libraries = {name.partition(".")[0] for name in names - files.keys()}
    return ModuleDependencies(
        {files[name] for name in names & files.keys()},
        libraries - sys.stdlib_module_names - {PACKAGE_DIRECTORY.name},
    )


def list_files(directory: Path) -> list[Path]:
    """Return all files under `directory`, recursively, excluding `__pycache__`."""
    files = []
    for path in directory.iterdir():
        if path.name != "__pycache__":
            files += list_files(path) if path.info.is_dir() else [path]
    return files


@cache
def list_package_files() -> list[Path]:
    return list_files(PACKAGE_DIRECTORY)


def hash_source_files(files: Iterable[Path]) -> str:
    """Return a hash of the package-relative paths and the contents of `files`."""
    return hashlib.sha256(b"".join(sorted(map(_hash_source_file, files)))).hexdigest()[:16]


@cache
def _hash_source_file(file: Path) -> bytes:
    # Every build reads the bundled models, so a cryptographic hash would slow the small ones.
    name, content = bytes(file).removeprefix(bytes(PACKAGE_DIRECTORY)), file.read_bytes()
    return b"%s\0%d %d\0" % (name, len(content), isal_zlib.crc32(content))


@cache
def _index_modules() -> dict[str, Path]:
    """Return the source file of each module and subpackage, by qualified name."""
    depth = len(PACKAGE_DIRECTORY.parent.parts)
    names = {
        ".".join(file.parts[depth:]).removesuffix(".py").removesuffix(".__init__"): file
        for file in list_package_files()
        if file.name.endswith(".py")
    }
    del names[PACKAGE_DIRECTORY.name]  # it imports the public functions only on demand
    return names


@cache
def _parse_imported_modules(module: str) -> set[str]:
    """Return the parent package of `module` and the modules that it imports."""
    files, names = _index_modules(), {module.rpartition(".")[0]}
    source = "\n" + files[module].read_text("utf-8")
    for imported, parent, members in IMPORT_PATTERN.findall(source):
        names.add(imported or parent)
        names |= {f"{parent}.{member}" for member in re.findall(r"\w+", members)} & files.keys()
    return names
