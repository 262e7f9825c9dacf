"""Write the concept index. Articles are processed in batches and names are sorted on disk."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from kgbuild.hypernyms.hierarchy import build_adjacency_matrix, compute_ancestor_distances
from kgbuild.io.files import create_scratch_directory
from kgbuild.language.lead_patterns import extract_aliases
from kgbuild.language.normalization import strip_qualifier
from kgbuild.language.tags import get_primary_language
from kgbuild.language.words import Language
from kgbuild.learning.matrices import Matrix, binarize_matrix, build_csr_matrix
from kgbuild.reconciliation import text_keys
from kgbuild.reconciliation.concept_index import NAMES_DIRECTORY, NO_NODE, NameKind
from kgbuild.search.inverted_index import write_inverted_index
from kgbuild.storage.columns import Array, write_column, write_table
from kgbuild.storage.external_sort import iterate_batches, sort_externally, spill_to_disk
from kgbuild.tables.wikipedia import Wikipedia
from kgbuild.tables.wikis import build_article_names
from kgbuild.tables.wordnet import Wordnet
from kgbuild.wikifier.index.name_extraction import ACRONYM

SHARDS_PER_BATCH = 4
MAX_LEAD_CHARACTERS = 500
MAX_RELATED_SYNSETS = 30
ALIAS_LENGTH_RANGE = (2, 60)
col = pl.col
NAME_SCHEMA = pl.Schema({"text": pl.String, "node": pl.Int32, "kind": pl.UInt8, "value": pl.Int32})


@dataclass(frozen=True)
class IndexSources:
    """The tables of a build that the index is written from."""

    wordnet: Wordnet
    wiki: Wikipedia
    id_offset: int  # converts the page ids of `wiki` to article ids
    links: pl.LazyFrame
    edges: pl.LazyFrame


def write_concept_index(sources: IndexSources, directory: Path) -> None:
    """Index the synsets and articles of `sources` in `directory`."""
    sources.wiki.site.write(directory)
    writer = _IndexWriter(sources, directory)
    with create_scratch_directory(directory) as scratch_directory:
        writer.write_graph()
        writer.write_texts(scratch_directory)
        writer.write_names(scratch_directory)


class _IndexWriter:
    def __init__(self, sources: IndexSources, directory: Path) -> None:
        self._sources, self._directory = sources, directory
        self._language = Language(sources.wiki.site.language)
        self._synsets = sources.wordnet.synsets.sort("id")
        self._synset_enum = pl.Enum(self._synsets["id"])
        article_ids = sources.wiki.articles.select("article_id").collect().to_series().sort()
        self._article_ids, self._synset_count = article_ids, len(self._synsets)
        self._node_count = self._synset_count + len(article_ids)
        self._document_frequencies = np.zeros(text_keys.TERM_COUNT, np.int64)

    def _to_synset_node(self, column: str) -> pl.Expr:
        return col(column).cast(self._synset_enum).to_physical().cast(pl.Int32)

    def _to_article_node(self, article_id: pl.Expr) -> pl.Expr:
        """Return the node of each `article_id`, or null if it belongs to another wiki."""

        def find_nodes(ids: pl.Series) -> pl.Series:
            rows = self._article_ids.search_sorted(ids.fill_null(-1)).cast(pl.Int32)
            is_found = self._article_ids.gather(rows, null_on_oob=True) == ids
            return pl.select(pl.when(is_found).then(rows + self._synset_count)).to_series()

        return article_id.map_batches(find_nodes, pl.Int32, is_elementwise=True)

    def write_graph(self) -> None:
        """Write the links, the hierarchy and the node attributes that depend on them."""
        sources, synset_count = self._sources, self._synset_count
        article_node = self._to_article_node(col("article_id"))
        links = sources.links.sort(
            "main_for_synset", "main_for_article", "confidence", "synset", "article_id"
        )
        link_nodes = links.select(self._to_synset_node("synset"), article_node).drop_nulls()
        synsets, articles = link_nodes.collect().to_numpy().reshape(-1, 2).T
        counterparts = np.full(self._node_count, NO_NODE, np.int32)
        counterparts[synsets] = articles  # the last assignment wins
        main_links = links.sort("main_for_article", "confidence", "synset").select(
            self._to_synset_node("synset"), article_node
        )
        synsets, articles = main_links.drop_nulls().collect().to_numpy().reshape(-1, 2).T
        counterparts[articles] = synsets
        hypernyms = sources.wordnet.get_hypernyms().select(
            self._to_synset_node("source"), self._to_synset_node("target"), "instance"
        )
        induced = sources.edges.select(
            source=pl.coalesce(self._to_synset_node("synset"), article_node),
            target=self._to_synset_node("hypernym"),
            instance=(col("kind") == "instance").fill_null(False),
        )
        edges = pl.concat([hypernyms, induced.drop_nulls().collect()])
        edge_array = edges.select("source", "target").to_numpy().reshape(-1, 2)
        parents = build_adjacency_matrix(edge_array, self._node_count)[:, :synset_count]
        linked = np.flatnonzero(counterparts[synset_count:] != NO_NODE) + synset_count
        shape = self._node_count, self._node_count
        inherited = build_csr_matrix(linked, counterparts[linked], shape) @ parents
        parents = binarize_matrix(parents + inherited)
        distances = compute_ancestor_distances(
            edge_array[edge_array[:, 0] < synset_count], synset_count
        )
        closure = binarize_matrix(distances + sparse.eye_array(synset_count, format="csr"))
        is_named = np.zeros(self._node_count, np.bool_)
        is_named[edges.filter("instance")["source"].to_numpy()] = True
        is_named[linked] = is_named[counterparts[linked]]
        columns = {
            "counterparts": counterparts,
            "is_named": is_named,
            "article_ids": self._article_ids.to_numpy(),
            "hyponym_counts": closure.sum(axis=0).astype(np.int32) - 1,
            "descendant_counts": (parents.sum(axis=0) @ closure).astype(np.int32),
            "inlink_counts": self._count_inlinks(),
        }
        for name, values in columns.items():
            write_column(self._directory, name, values)
        self._write_lexfiles(parents)
        self._write_matrix("parents", parents)
        self._write_matrix("closure", closure)
        self._write_matrix("related", self._build_relation_matrix())

    def _write_matrix(self, name: str, matrix: Matrix) -> None:
        write_column(self._directory, name, matrix.indices.astype(np.int32))
        write_column(self._directory, f"{name}_starts", matrix.indptr.astype(np.int64))

    def _write_lexfiles(self, parents: Matrix) -> None:
        """Write each synset's lexicographer file, and for an article that of its first parent."""
        lexfiles = self._synsets["lexfile"].fill_null("")
        names = pl.concat([pl.Series([""]), lexfiles.alias("")]).unique().sort()
        codes = np.zeros(self._node_count, np.int32)
        codes[: self._synset_count] = names.search_sorted(lexfiles).to_numpy()
        typed = np.flatnonzero(np.diff(parents.indptr)[self._synset_count :]) + self._synset_count
        codes[typed] = codes[parents.indices[parents.indptr[typed]]]
        write_table(self._directory, [names.to_frame("lexfile_names")])
        write_column(self._directory, "lexfiles", codes)
        counts = np.bincount(codes, minlength=len(names)) + 1
        write_column(self._directory, "lexfile_fractions", counts / counts.sum())

    def _build_relation_matrix(self) -> Matrix:
        """Return each synset's neighbours by any relation, preferring those with many relations."""
        wordnet = self._sources.wordnet
        sense_synsets = wordnet.senses["id"], wordnet.senses["synset"]
        between_senses = wordnet.sense_relations.select(
            col("source", "target").replace_strict(*sense_synsets, return_dtype=pl.String)
        )
        pairs = pl.concat([wordnet.synset_relations.select("source", "target"), between_senses])
        pairs = pairs.select(self._to_synset_node("source"), self._to_synset_node("target"))
        shape = self._synset_count, self._synset_count
        related = build_csr_matrix(pairs["source"], pairs["target"], shape)
        related = binarize_matrix(related + related.T)
        degrees, targets = np.diff(related.indptr), related.indices
        sources = np.arange(len(degrees)).repeat(degrees)
        order = np.lexsort((-targets, -degrees[targets], sources))
        rows = order[np.arange(len(order)) - related.indptr[sources] < MAX_RELATED_SYNSETS]
        return binarize_matrix(build_csr_matrix(sources[rows], targets[rows], shape))

    def _scan_anchors(self) -> Iterator[pl.DataFrame]:
        node = self._to_article_node(col("target_id") + self._sources.id_offset)
        for bucket in self._sources.wiki.anchor_buckets:
            yield bucket.select("anchor", "count", node=node.fill_null(NO_NODE)).collect()

    def _count_inlinks(self) -> Array:
        counts = np.zeros(self._node_count + 1, np.int32)  # the last item counts NO_NODE
        for anchors in self._scan_anchors():
            np.add.at(counts, anchors["node"].to_numpy(), anchors["count"].to_numpy().astype("i"))
        return counts[:-1]

    def _scan_articles(self, *columns: str) -> Iterator[pl.DataFrame]:
        for batch in self._sources.wiki.split_into_batches(SHARDS_PER_BATCH):
            yield batch.articles.select(
                *("article_id", "title", *columns),
                col("lead").str.head(MAX_LEAD_CHARACTERS),
                node=self._to_article_node(col("article_id")),
            ).collect()

    def write_texts(self, scratch_directory: Path) -> None:
        """Write the id, label, definition and terms of each node, and the IDF of each term."""
        lemmas, definition = col("lemmas").list.join(", "), col("definitions").list.join("; ")
        synsets = self._synsets.select(
            node=pl.int_range(pl.len(), dtype=pl.Int32),
            ids="id",
            labels=pl.coalesce(col("lemmas").list.first(), "id"),
            definitions=definition,
            external_ids="ili",
            is_noun=col("pos") == "n",
            label_text=lemmas,
            text=pl.concat_str(lemmas, definition, separator=" ", ignore_nulls=True),
        )
        article_texts = "title", "lead", "description", "infobox", col("categories").list.join(" ")
        articles = (
            batch.select(
                "node",
                ids=build_article_names(col("article_id")),
                labels="title",
                definitions="lead",
                external_ids="wikidata",
                is_noun=True,
                label_text="title",
                text=pl.concat_str(*article_texts, separator=" ", ignore_nulls=True),
            )
            for batch in self._scan_articles("description", "infobox", "categories", "wikidata")
        )
        nodes = spill_to_disk(
            map(self._add_terms, chain([synsets], articles)), scratch_directory / "nodes"
        )
        batches = sort_externally(nodes, ["node"], scratch_directory / "sorted-nodes")
        write_table(self._directory, (batch.drop("node") for batch in batches))
        frequencies = self._document_frequencies
        idf_by_frequency = np.log((self._node_count + 1) / np.arange(1, frequencies.max() + 2))
        write_column(self._directory, "idf", idf_by_frequency.astype(np.float32)[frequencies])

    def _add_terms(self, nodes: pl.DataFrame) -> pl.DataFrame:
        nodes = nodes.with_columns(col(pl.String).fill_null("").str.replace_all("\n", " "))
        nodes = nodes.with_row_index("row")
        for source, name in (("text", "terms"), ("label_text", "label_terms")):
            terms = text_keys.hash_text_terms(nodes[source], self._language)
            if name == "terms":
                np.add.at(self._document_frequencies, terms["term"].to_numpy(), 1)
            lists = terms.group_by("row").agg(col("term").alias(name))
            nodes = nodes.join(lists, "row", how="left").with_columns(col(name).fill_null([]))
            nodes = nodes.sort("row")
        return nodes.drop("row", "text", "label_text")

    def write_names(self, scratch_directory: Path) -> None:
        """Write the name table with its inverted index, and the sorted keys of all names."""
        names = spill_to_disk(self._generate_names(), scratch_directory / "names")
        (directory := self._directory / NAMES_DIRECTORY).mkdir()
        word_count = col("words").list.len().cast(pl.UInt8)
        columns = names.select(*NAME_SCHEMA, word_count=word_count)
        write_table(directory, iterate_batches(columns))
        write_inverted_index(names, scratch_directory, directory)
        keys = spill_to_disk(self._generate_keys(names), scratch_directory / "keys")
        batches = sort_externally(
            keys, ["hash", "kind", "order", "node"], scratch_directory / "all"
        )
        write_table(
            self._directory,
            (batch.drop("order").select(pl.all().name.prefix("key_")) for batch in batches),
        )

    def _generate_names(self) -> Iterator[pl.DataFrame]:
        row_count = 0
        for names in chain(
            [self._list_lemmas()], map(self._list_titles, self._scan_articles("redirects"))
        ):
            names = names.with_columns(
                col("text").str.replace_all("\n", " "), words=text_keys.split_words(col("text"))
            )
            names = names.filter(col("words").list.len() > 0).sort("node", "kind", "value", "text")
            names = names.filter(
                pl.struct("node", col("words").list.join(" ")).is_first_distinct()
                | (col("kind") <= NameKind.LEMMA)
            )
            yield names.with_row_index("name", row_count)
            row_count += len(names)

    def _list_lemmas(self) -> pl.DataFrame:
        """Return the lemmas and forms in the wiki's language, or all if there are none."""
        wordnet, language = self._sources.wordnet, get_primary_language(self._language.tag)
        lexicons = [
            lexicon
            for lexicon, tag in wordnet.lexicons.select("id", "language").rows()
            if get_primary_language(tag) == language
        ]
        senses = (
            wordnet.senses.filter(col("lexicon").is_in(lexicons)) if lexicons else wordnet.senses
        )
        senses = senses.join(wordnet.entries.select("forms", entry="id"), "entry")
        names = senses.select(
            text=pl.concat_list("lemma", col("forms").fill_null([])),
            node=self._to_synset_node("synset"),
            kind=NameKind.LEMMA.value,
            value="rank",
        )
        return names.explode("text").cast(NAME_SCHEMA)

    def _list_titles(self, articles: pl.DataFrame) -> pl.DataFrame:
        titles = pl.concat_list("title", "redirects")
        aliases = pl.concat_list(
            extract_aliases(col("lead"), self._language.tag).fill_null([]),
            col("lead").str.extract(ACRONYM),
        )
        lists = {
            NameKind.TITLE: titles,
            NameKind.BARE_TITLE: titles.list.eval(strip_qualifier(pl.element(), comma=True)),
            NameKind.ALIAS: aliases,
        }
        names = pl.concat(
            articles.select(text=texts, node="node", kind=kind.value, value=1).explode("text")
            for kind, texts in lists.items()
        ).with_columns(col("text").str.strip_chars())
        has_alias_length = col("text").str.len_chars().is_between(*ALIAS_LENGTH_RANGE)
        return names.filter((col("kind") != NameKind.ALIAS) | has_alias_length).cast(NAME_SCHEMA)

    def _generate_keys(self, names: pl.LazyFrame) -> Iterator[pl.DataFrame]:
        """Yield the keys of `names` and of the anchors. `order` ranks the entries of one key."""
        exact_key = text_keys.hash_exact_key(col("words"))
        schema = pl.Schema(
            {
                "hash": pl.UInt64,
                "node": pl.Int32,
                "kind": pl.UInt8,
                "value": pl.Int32,
                "spelling": pl.UInt32,
                "order": pl.Int32,
            }
        )

        def conform_to_schema(keys: pl.DataFrame) -> pl.DataFrame:
            return keys.select(*schema).cast(schema)

        for batch in iterate_batches(names):
            spelling = text_keys.hash_spelling(col("text"))
            yield conform_to_schema(
                batch.with_columns(hash=exact_key, spelling=spelling, order="value")
            )
            rows, keys = text_keys.hash_loose_keys(batch["words"], self._language)
            loose_keys = batch[rows].with_columns(
                hash=keys, node="name", kind=NameKind.LOOSE.value, spelling=0, order="value"
            )
            yield conform_to_schema(loose_keys)
        for anchors in self._scan_anchors():
            anchors = anchors.with_columns(words=text_keys.split_words(col("anchor")))
            counts = anchors.group_by("node", hash=exact_key).agg(value=col("count").sum())
            yield conform_to_schema(
                counts.with_columns(kind=NameKind.ANCHOR.value, spelling=0, order=-col("value"))
            )
