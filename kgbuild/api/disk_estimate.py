"""Estimate a build's disk usage. `benchmarks/` compares the estimate with real builds."""

import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kgbuild.builds.directory import locate_current_build
from kgbuild.builds.layout import OutputLayout
from kgbuild.builds.manifest import read_manifest
from kgbuild.errors import KgbuildError
from kgbuild.io.atomic import write_json
from kgbuild.io.disk import compute_disk_usage, require_free_space
from kgbuild.io.files import COMPRESSED_SUFFIXES, hash_value
from kgbuild.pipeline.inputs import BuildInputs
from kgbuild.pipeline.retention import list_cache_entries

# Peak disk usage per item. An article's cost is mostly its triples in the store and the dumps.
BYTES_PER_ARTICLE = 11_000
BYTES_PER_REDIRECT = 700
BYTES_PER_LINK = 100
BYTES_PER_XML_BYTE = 0.4
BYTES_PER_WORDNET_BYTE = 19
SOURCE_SETTINGS = "wordnet", "wikipedia"
WORDNET_COMPRESSION_RATIO = 8
# Sampling is skipped if free space exceeds this multiple of the input size.
MAX_EXPANSION_RATIO = 100


def estimate_disk_bytes(wordnets: Sequence[Path], dumps: Sequence[Path]) -> int:
    """Return the estimated peak disk usage of a build from `wordnets` and `dumps`."""
    # Imported lazily, because NumPy slows down a fully cached build.
    from kgbuild.sources.wikipedia.sampling import estimate_dump_contents

    uncompressed_sizes = (
        compute_disk_usage(path)
        * (WORDNET_COMPRESSION_RATIO if path.suffix in COMPRESSED_SUFFIXES else 1)
        for path in wordnets
    )
    contents = estimate_dump_contents(dumps)
    return round(
        BYTES_PER_WORDNET_BYTE * sum(uncompressed_sizes)
        + BYTES_PER_ARTICLE * contents.articles
        + BYTES_PER_REDIRECT * contents.redirects
        + BYTES_PER_LINK * contents.link_count
        + BYTES_PER_XML_BYTE * contents.xml_bytes
    )


def check_disk_space(inputs: BuildInputs) -> None:
    """Raise if the output directory has too little free space to build `inputs`."""
    output_directory = inputs.settings.output
    wordnets, dumps = map(inputs.settings.get_paths, SOURCE_SETTINGS)
    input_bytes = sum(map(compute_disk_usage, [*wordnets, *dumps]))
    if shutil.disk_usage(output_directory).free >= MAX_EXPANSION_RATIO * input_bytes:
        return
    cache_path = OutputLayout(output_directory).disk_estimate_file
    estimates = json.loads(cache_path.read_bytes()) if cache_path.exists() else {}
    key = hash_value(list(map(inputs.compute_fingerprint, SOURCE_SETTINGS)))
    if key not in estimates:
        write_json(cache_path, estimates := {key: estimate_disk_bytes(wordnets, dumps)})
    required_bytes = estimates[key] - _count_reusable_bytes(inputs)
    require_free_space(output_directory, required_bytes, "the build")


def _count_reusable_bytes(inputs: BuildInputs) -> int:
    """Return the cached bytes of an interrupted run, or of a build from the same dumps."""
    output_directory, dumps = inputs.settings.output, inputs.hash_files(["wikipedia"])
    has_same_dumps = False
    with suppress(OSError, KgbuildError):
        manifest = read_manifest(locate_current_build(output_directory))
        input_hashes = {file.sha256 for file in manifest.inputs}
        has_same_dumps = all(dump.sha256 in input_hashes for dump in dumps)
    return sum(
        entry.byte_count
        for entry in list_cache_entries(output_directory)
        if entry.kind == "stage" and (has_same_dumps or not entry.is_used)
    )
