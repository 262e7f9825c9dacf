"""Run stages in dependency order, caching each result under a hash of its inputs."""

import shutil
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from kgbuild.builds.layout import OutputLayout
from kgbuild.concurrency import run_in_thread, wait_for_first
from kgbuild.import_graph import list_files
from kgbuild.io.atomic import remove_directory_atomically, write_disposable_file
from kgbuild.io.checksums import IGNORED_PREFIXES, DirectoryChecksums
from kgbuild.io.files import hash_file, hash_value
from kgbuild.pipeline.executor import LocalExecutor
from kgbuild.pipeline.instances import StageInstance
from kgbuild.pipeline.plan import load_stage
from kgbuild.pipeline.progress import CACHED_NOTE, Progress
from kgbuild.pipeline.stage import SCRATCH_DIRECTORY, StageContext

METADATA_FILE = "stage.json"
# Other stages use the idle cores while one runs serial code. More would cost memory.
MAX_FOREGROUND_STAGES, MAX_BACKGROUND_STAGES = 2, 1


class StageMetadata(msgspec.Struct):
    """The contents of stage.json. The file is written last and marks the stage complete."""

    implementation: str
    version: str  # identifies the output tables in the cache keys of dependent stages
    counts: dict[str, Any]
    manifest: dict[str, Any]
    warnings: list[str]
    seconds: float
    file_count: int = 0  # of output files, whose checksums are recorded


class StageResult(NamedTuple):
    instance: StageInstance
    key: str
    directory: Path
    metadata: StageMetadata


@dataclass(frozen=True)
class PipelineEngine:
    layout: OutputLayout
    executor: LocalExecutor
    progress: Progress
    # Threads cannot be cancelled, so these may keep running after a failure.
    running_stages: list[Future[StageResult]] = field(default_factory=list)

    def run_instances(self, instances: Sequence[StageInstance]) -> list[StageResult]:
        """Return the result of each of `instances`. Ready instances start in list order."""
        pending, results = list(instances), dict[StageInstance, StageResult]()
        running = list[StageInstance]()
        while pending or running:
            completed = set(results)
            ready = (item for item in pending if completed >= {*item.dependencies})
            if instance := next((item for item in ready if self._can_start(item, running)), None):
                pending.remove(instance)
                running.append(instance)
                self.running_stages.append(
                    run_in_thread(partial(self._get_or_compute_result, instance, results))
                )
            else:
                self.running_stages.remove(finished := wait_for_first(self.running_stages))
                running.remove(finished.result().instance)
                results[finished.result().instance] = finished.result()
        return [results[instance] for instance in instances]

    def _can_start(self, instance: StageInstance, running: Sequence[StageInstance]) -> bool:
        if self.executor.jobs == 1:
            return not running
        is_background = instance.spec.is_background
        limit = MAX_BACKGROUND_STAGES if is_background else MAX_FOREGROUND_STAGES
        return sum(other.spec.is_background == is_background for other in running) < limit

    def _get_or_compute_result(
        self, instance: StageInstance, results: Mapping[StageInstance, StageResult]
    ) -> StageResult:
        spec = instance.spec
        versions = [results[dependency].metadata.version for dependency in instance.dependencies]
        settings = {name: instance.inputs.compute_fingerprint(name) for name in spec.settings}
        key = hash_value([spec.name, instance.wiki, spec.implementation_hash, versions, settings])
        directory = self.layout.get_stage_directory(instance.name, key)
        self.progress.start(instance.name)
        cached_metadata = self._read_intact_entry(instance.name, directory)
        metadata = cached_metadata or self._execute_stage(instance, key, directory, results)
        shutil.rmtree(directory / SCRATCH_DIRECTORY, ignore_errors=True)
        self.progress.finish(
            instance.name, CACHED_NOTE if cached_metadata else f"{metadata.seconds:.1f} s"
        )
        for warning in metadata.warnings:
            self.progress.warn(warning)
        return StageResult(instance, key, directory, metadata)

    def _read_intact_entry(self, name: str, directory: Path) -> StageMetadata | None:
        """Return the metadata of the entry in `directory`. A damaged entry is removed."""
        if metadata := _read_metadata(directory):
            damage = _find_damage(directory, metadata)
        elif directory.exists() and not (directory / SCRATCH_DIRECTORY).exists():
            damage = f"{METADATA_FILE} is unreadable"
        else:
            return None  # not started, or interrupted and resumable
        if not damage:
            return metadata
        self.progress.warn(f"the cached stage {name} is damaged ({damage}), so it runs again")
        # Overwriting the files would modify the builds that share them through hard links.
        remove_directory_atomically(directory, self.layout.temporary)
        return None

    def _execute_stage(
        self,
        instance: StageInstance,
        key: str,
        directory: Path,
        results: Mapping[StageInstance, StageResult],
    ) -> StageMetadata:
        spec, inputs = instance.spec, instance.inputs
        context = StageContext(
            instance.name,
            directory,
            self.layout,
            self.executor,
            self.progress,
            declared_settings={name: getattr(inputs.settings, name) for name in spec.settings},
            declared_tables={
                name: results[producer].directory for name, producer in instance.reads.items()
            },
            gathered_tables={
                name: [results[producer].directory for producer in producers]
                for name, producers in instance.gathers.items()
            },
            input_hashes=[(file.option, file.sha256) for file in inputs.hash_files(spec.settings)],
            previous_results=self._find_previous_results(instance),
            is_background=spec.is_background,
        )
        start_time = time.perf_counter()
        context.scratch_directory.mkdir(parents=True, exist_ok=True)
        with self.executor.reserve_cores(0 if spec.is_background else 1):
            load_stage(spec.module).run(context)
        warnings = [
            f"{instance.wiki}: {text}" if instance.wiki else text for text in context.warnings
        ]
        seconds = round(time.perf_counter() - start_time, 2)
        version = _hash_output_files(directory) if spec.by_content else key
        metadata = StageMetadata(
            spec.implementation_hash,
            version,
            context.counts,
            context.manifest,
            warnings,
            seconds,
            file_count=get_stage_checksums(directory).record_files(),
        )
        write_disposable_file(directory / METADATA_FILE, encoded := msgspec.json.encode(metadata))
        return msgspec.json.decode(encoded, type=StageMetadata)

    def _find_previous_results(self, instance: StageInstance) -> list[Path]:
        """Return cached results of the same code for other inputs, newest first."""
        spec = instance.spec
        directories = [
            directory
            for directory in self.layout.stages.glob("*")
            if directory.name.startswith(f"{instance.name}-")
            and (metadata := _read_metadata(directory))
            and metadata.implementation == spec.implementation_hash
            and not _find_damage(directory, metadata)
        ]
        return sorted(
            directories, key=lambda directory: -(directory / METADATA_FILE).stat().st_mtime_ns
        )


def get_stage_checksums(directory: Path) -> DirectoryChecksums:
    return DirectoryChecksums(directory, excluded_names=(METADATA_FILE, SCRATCH_DIRECTORY))


def _find_damage(directory: Path, metadata: StageMetadata) -> str | None:
    return get_stage_checksums(directory).find_damage() if metadata.file_count else None


def list_output_files(directory: Path) -> list[Path]:
    """Return the files in the stage's `directory`, except for metadata and temporary files."""
    return sorted(
        file
        for file in list_files(directory)
        if (name := file.relative_to(directory).parts[0]) not in (METADATA_FILE, SCRATCH_DIRECTORY)
        and not name.startswith(IGNORED_PREFIXES)
        and not file.name.startswith(IGNORED_PREFIXES)
    )


def _hash_output_files(directory: Path) -> str:
    return hash_value(
        {str(file.relative_to(directory)): hash_file(file) for file in list_output_files(directory)}
    )


def _read_metadata(directory: Path) -> StageMetadata | None:
    try:
        return msgspec.json.decode((directory / METADATA_FILE).read_bytes(), type=StageMetadata)
    except FileNotFoundError, UnicodeDecodeError, msgspec.DecodeError:
        return None
