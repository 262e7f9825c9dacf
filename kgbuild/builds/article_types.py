"""The types of a build's articles: their direct hypernyms, from the wordnet or induced."""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from kgbuild.builds.build import Build
from kgbuild.io.files import create_scratch_directory
from kgbuild.storage.columns import Array, StringColumn, read_column, write_table
from kgbuild.storage.external_sort import partition_by_range
from kgbuild.wikifier.array_ops import find_sorted_rows, gather_or_zero


def _write_article_types(build: Build, directory: Path) -> None:
    """Write `article_id`, its `types` and their `labels`, most confident first, and `main_type`.

    The articles are sorted on disk, so memory use does not depend on their number.
    """
    wordnet = build.wordnet
    hypernyms = (
        build.aligned_wordnet.get_hypernyms().lazy().select(synset="source", hypernym="target")
    )
    inherited = build.links.filter("main_for_article").join(hypernyms, "synset")
    columns = "article_id", "hypernym", "confidence"
    edges = pl.concat(
        [inherited.select(columns), build.edges.select(columns)], how="vertical_relaxed"
    ).drop_nulls(["article_id", "hypernym"])
    synsets = wordnet.synsets.select(synset="id").with_row_index("main_type")
    labels = wordnet.get_labels().join(synsets, "synset").lazy()

    def group_types(partition: pl.LazyFrame) -> pl.DataFrame:
        return (
            partition.join(labels, left_on="hypernym", right_on="synset")
            .sort("article_id", "confidence", "hypernym", descending=[False, True, False])
            .unique(["article_id", "hypernym"], keep="first", maintain_order=True)
            .group_by("article_id", maintain_order=True)
            .agg(pl.first("main_type"), types="hypernym", labels=pl.coalesce("label", "hypernym"))
            .with_columns(pl.col("types", "labels").list.join("\t"))
            .collect()
        )

    with create_scratch_directory(directory) as scratch_directory:
        partitions = partition_by_range(edges, "article_id", scratch_directory / "edges")
        write_table(directory, map(group_types, partitions))


class ArticleTypes:
    """A memory-mapped look-up, derived from `build` on first use."""

    def __init__(self, build: Build) -> None:
        directory = build.get_derived_directory(
            "article-types-2", partial(_write_article_types, build)
        )
        self._main_types = read_column(directory, "main_type")
        self._article_ids = read_column(directory, "article_id")
        self._types, self._labels = (StringColumn(directory, name) for name in ("types", "labels"))

    def find_main_types(self, article_ids: Array) -> Array:
        """Return each article's most confident type as a row of the build's synsets, or -1."""
        rows = find_sorted_rows(self._article_ids, article_ids)
        return np.where(rows >= 0, gather_or_zero(self._main_types, rows).astype(np.int32), -1)

    def get_types(self, article_id: int) -> list[str]:
        return self._get_list(self._types, article_id)

    def get_labels(self, article_id: int) -> list[str]:
        """Return the first lemma of each of the article's types."""
        return self._get_list(self._labels, article_id)

    def _get_list(self, column: StringColumn, article_id: int) -> list[str]:
        row = int(self._article_ids.searchsorted(article_id))
        is_known = row < len(self._article_ids) and self._article_ids[row] == article_id
        return column[row].split("\t") if is_known else []
