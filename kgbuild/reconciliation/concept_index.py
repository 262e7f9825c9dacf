"""A memory-mapped index of the names, words and classes of all synsets and of one wiki's articles.

A node is a synset or an article. Synsets come first, and each group is sorted by id.
"""

from bisect import bisect_left
from enum import IntEnum
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from kgbuild.article_ids import parse_article_name
from kgbuild.language.words import Language
from kgbuild.learning.matrices import Matrix, binarize_matrix, drop_empty_columns
from kgbuild.reconciliation.text_keys import TERM_COUNT
from kgbuild.search.inverted_index import InvertedIndex
from kgbuild.storage.columns import Array, StringColumn, read_column
from kgbuild.tables.site import Site
from kgbuild.wikifier.array_ops import expand_ranges

FORMAT_VERSION = 1  # part of the directory name, so a new format is written on first use
NO_NODE = -1
MAX_IDF = 12.5
NAMES_DIRECTORY = "names"
# SciPy's product takes time proportional to the width. With fewer values per column than this,
# it is faster to drop the empty columns first.
MAX_COMPACTED_DENSITY = 0.05


class NameKind(IntEnum):
    """The relation of an indexed name to its node."""

    TITLE = 0  # or a redirect
    LEMMA = 1  # the value is the sense's rank
    BARE_TITLE = 2  # without the qualifier
    ALIAS = 3  # stated in the lead
    ANCHOR = 4  # the value is the link count; the node is NO_NODE if the target has no page
    LOOSE = 5  # the node is a row of the name table


class ListColumn:
    """A column of sorted integer lists, read as the rows of a binary sparse matrix."""

    def __init__(self, directory: Path, name: str, width: int) -> None:
        self._values, self._width = read_column(directory, name), width
        self._starts = read_column(directory, f"{name}_starts")

    def get_matrix(self, rows: Array) -> Matrix:
        """Return one matrix row for each of `rows`. It is empty for NO_NODE."""
        starts = self._starts[rows]
        ends = np.where(rows == NO_NODE, starts, self._starts[rows + 1])
        columns = self._values[expand_ranges(starts, ends)[1]]
        offsets = np.append(0, (ends - starts).cumsum()).astype(np.int32)
        ones = np.ones(len(columns), np.float32)
        return sparse.csr_array((ones, columns, offsets), shape=(len(rows), self._width))

    def find_rows(self, value: int, max_scanned_values: int) -> Array:
        """Return the rows that contain `value`, among the first `max_scanned_values` values."""
        positions = np.flatnonzero(self._values[:max_scanned_values] == value)
        return np.asarray(self._starts.searchsorted(positions, "right") - 1)

    def count_values(self) -> Array:
        """Return the number of rows that contain each value."""
        return np.bincount(self._values, minlength=self._width)

    def multiply_left(self, weights: Matrix) -> Matrix:
        """Return `weights @ matrix`, reading only the rows that `weights` uses."""
        weights, rows = drop_empty_columns(weights)
        matrix = self.get_matrix(rows)
        if matrix.nnz > MAX_COMPACTED_DENSITY * self._width:
            return weights @ matrix
        matrix, columns = drop_empty_columns(matrix)
        product = weights @ matrix
        arrays = product.data, columns[product.indices], product.indptr
        return sparse.csr_array(arrays, shape=(weights.shape[0], self._width))


class ConceptIndex:
    """The columns that `index_writer` wrote to `directory`."""

    def __init__(self, directory: Path) -> None:
        self.site = Site.read(directory)
        self.language = Language(self.site.language)
        # By node.
        self.ids = StringColumn(directory, "ids")
        self.labels = StringColumn(directory, "labels")
        self.definitions = StringColumn(directory, "definitions")
        self.external_ids = StringColumn(directory, "external_ids")  # ILI or Wikidata
        self.counterparts = read_column(directory, "counterparts")  # by the main link
        self.is_named = read_column(directory, "is_named")
        self.is_noun = read_column(directory, "is_noun")
        self.lexfiles = read_column(directory, "lexfiles")  # rows of `lexfile_names`; 0 if unknown
        self.inlink_counts = read_column(directory, "inlink_counts")
        # By synset.
        self.descendant_counts = read_column(directory, "descendant_counts")  # of all nodes
        self.hyponym_counts = read_column(directory, "hyponym_counts")  # of synsets, at any depth
        self.node_count, self.synset_count = len(self.ids), len(self.descendant_counts)
        self.parents = ListColumn(directory, "parents", self.synset_count)
        self.terms = ListColumn(directory, "terms", TERM_COUNT)
        self.label_terms = ListColumn(directory, "label_terms", TERM_COUNT)
        self.closure = ListColumn(directory, "closure", self.synset_count)  # includes the synset
        self.related = ListColumn(directory, "related", self.synset_count)
        # The model's weights hold for any build size if the rarest term always has MAX_IDF.
        self.idf_scale = float(MAX_IDF / np.log(self.node_count + 2))
        self.idf = read_column(directory, "idf") * self.idf_scale
        self.lexfile_names = StringColumn(directory, "lexfile_names")
        self.lexfile_fractions = read_column(directory, "lexfile_fractions")
        self._article_ids = read_column(directory, "article_ids")
        self._names_directory = directory / NAMES_DIRECTORY
        self._keys = {
            name: read_column(directory, f"key_{name}")
            for name in ("hash", "node", "kind", "value", "spelling")
        }
        # By row of the name table, which has no anchors.
        self.name_texts = StringColumn(self._names_directory, "text")
        self.name_nodes = read_column(self._names_directory, "node")
        self.name_kinds = read_column(self._names_directory, "kind")
        self.name_ranks = read_column(self._names_directory, "value")
        self.name_lengths = read_column(self._names_directory, "word_count")

    @cached_property
    def word_index(self) -> InvertedIndex:
        """The rows of the name table by word."""
        return InvertedIndex(self._names_directory)

    def look_up_keys(self, keys: pl.Series, max_entries: int) -> pl.DataFrame:
        """Return `row` of `keys`, `node`, `kind`, `value` and `spelling`; `max_entries` per key."""
        hashes, queries = self._keys["hash"], keys.to_numpy()
        starts = hashes.searchsorted(queries)
        ends = np.minimum(hashes.searchsorted(queries, "right"), starts + max_entries)
        rows, entries = expand_ranges(starts, ends)
        columns = {name: values[entries] for name, values in self._keys.items() if name != "hash"}
        return pl.DataFrame({"row": rows.astype(np.uint32), **columns})

    def find_node(self, identifier: str) -> int:
        """Return the node of a synset id or an article name such as `12`, or NO_NODE."""
        high = self.synset_count
        row = bisect_left(range(high), identifier, key=self.ids.__getitem__)
        if row < high and self.ids[row] == identifier:
            return row
        if (article_id := parse_article_name(identifier)) is not None:
            row = int(self._article_ids.searchsorted(article_id))
            if row < len(self._article_ids) and self._article_ids[row] == article_id:
                return self.synset_count + row
        return NO_NODE

    def pair_nodes(self, nodes: Array) -> tuple[Array, Array]:
        """Return the synset and the article of each of `nodes`: itself and its counterpart."""
        is_synset, counterparts = nodes < self.synset_count, self.counterparts[nodes]
        return np.where(is_synset, nodes, counterparts), np.where(is_synset, counterparts, nodes)

    def get_parents(self, synsets: Array, articles: Array) -> Matrix:
        """Return a binary matrix of the direct hypernyms of each pair of nodes."""
        return binarize_matrix(self.parents.get_matrix(synsets) + self.parents.get_matrix(articles))

    def get_ancestors(self, synsets: Array, articles: Array) -> Matrix:
        """Return a binary matrix of the synsets above each pair of `synsets` and `articles`."""
        return binarize_matrix(self.closure.multiply_left(self.get_parents(synsets, articles)))

    @cached_property
    def mean_inlink_count(self) -> float:
        """The mean over the articles, or 1 if that is less."""
        return max(float(self.inlink_counts.sum()) / max(len(self._article_ids), 1), 1)

    @cached_property
    def class_information(self) -> Array:
        """The information content of each synset as a class of nodes, from 0 to 1."""
        counts = self.descendant_counts.astype(np.float32)
        return np.asarray(1 - np.log1p(counts) / np.log1p(self.node_count), np.float32)
