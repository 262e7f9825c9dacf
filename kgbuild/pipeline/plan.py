"""Stage declarations as plain data, cached so that a rerun does not import the stages."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import msgspec

from kgbuild.import_graph import (
    PACKAGE_DIRECTORY,
    find_dependencies,
    hash_source_files,
    list_files,
    list_package_files,
)
from kgbuild.io.atomic import write_disposable_file
from kgbuild.io.files import hash_value
from kgbuild.pipeline.stage import Stage

# Modules whose distribution has another name. Looking them up would read every installed package.
DISTRIBUTIONS = {
    "sklearn": "scikit-learn",
    "Stemmer": "pystemmer",
    "markdown_it": "markdown-it-py",
    "yaml": "pyyaml",
}
_import_lock = threading.Lock()


class StageSpec(msgspec.Struct, frozen=True):
    """A serializable `Stage`: table names, and a hash of the code and data it imports."""

    module: str
    reads: list[str]
    gathers: list[str]
    writes: list[str]
    settings: list[str]
    build_path: str | None
    by_content: bool
    per_wiki: bool
    is_background: bool
    code_hash: str
    libraries: list[str]  # distribution names

    @property
    def name(self) -> str:
        return self.module.rpartition(".")[2]

    @property
    def implementation_hash(self) -> str:
        """A hash of the stage's code and of its libraries' versions."""
        return hash_value([self.code_hash, list(map(get_installed_version, self.libraries))])


class _CachedPlan(msgspec.Struct):
    key: str
    specs: list[StageSpec]


def load_stage_specs(modules: Sequence[str], cache_path: Path) -> list[StageSpec]:
    """Return the spec of each of `modules`, from `cache_path` if the package is unchanged."""
    key = hash_value([modules, hash_package()])
    with suppress(FileNotFoundError, UnicodeDecodeError, msgspec.DecodeError):
        cached_plan = msgspec.json.decode(cache_path.read_bytes(), type=_CachedPlan)
        if cached_plan.key == key:
            return cached_plan.specs
    specs = list(map(_create_stage_spec, modules))
    write_disposable_file(cache_path, msgspec.json.encode(_CachedPlan(key, specs)))
    return specs


def load_stage(module: str) -> Stage:
    # Threads that import the same library concurrently may see it partially initialized.
    with _import_lock:
        stage: Stage = import_module(module).STAGE
    return stage


@cache
def hash_package() -> str:
    return hash_source_files(list_package_files())


@cache
def get_installed_version(distribution: str) -> str | None:
    try:
        return version(distribution)
    except PackageNotFoundError:
        return None


@cache
def _create_stage_spec(module: str) -> StageSpec:
    stage, (files, libraries) = load_stage(module), find_dependencies(module)
    # A package's data files are in its `data` subdirectory.
    data_directories = [
        *{file.parent / "data" for file in files},
        *(PACKAGE_DIRECTORY / name for name in stage.data_directories),
    ]
    files.update(
        file
        for directory in data_directories
        if directory.is_dir()
        for file in list_files(directory)
    )
    return StageSpec(
        module,
        [table.name for table in stage.reads],
        [table.name for table in stage.gathers],
        [table.name for table in stage.writes],
        list(stage.settings),
        stage.build_path,
        stage.by_content,
        stage.per_wiki,
        stage.is_background,
        hash_source_files(files),
        sorted(DISTRIBUTIONS.get(library, library) for library in libraries),
    )
