"""A wordnet's synsets as indexed nodes, with the attributes that distinguish senses."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from kgbuild.hypernyms.hierarchy import (
    MAX_NEAR_DISTANCE,
    compute_ancestor_distances,
    gather_values,
    to_edge_array,
)
from kgbuild.hypernyms.placement.frame_schemas import NODE_ATTRIBUTES, apply_schema
from kgbuild.hypernyms.placement.serialization import SerializableTables
from kgbuild.hypernyms.sense_labels import find_common_classes, find_synsets
from kgbuild.hypernyms.tfidf import build_lead_vectors, build_term_index, build_tfidf_vectors
from kgbuild.language.normalization import normalize_name_column
from kgbuild.language.words import Language
from kgbuild.learning.matrices import Matrix, normalize_rows
from kgbuild.tables.wordnet import Wordnet

PERSON_ILI = "i35562"
IMAGINARY_BEING = "i86463", "imaginary_being%1:18:00::"
IMAGINARY_PLACE = "i66471", "imaginary_place%1:09:00::"
FICTIONAL_CHARACTER = "i87055", "fictional_character%1:18:00::"
# The class of a fictional member of each lexicographer file, or None if there is no such class.
FICTIONAL_CLASSES = {
    "noun.person": FICTIONAL_CHARACTER,
    "noun.animal": FICTIONAL_CHARACTER,
    "noun.location": IMAGINARY_PLACE,
    "noun.object": IMAGINARY_PLACE,
    "noun.artifact": None,
    "noun.substance": None,
}
col = pl.col


@dataclass(frozen=True)
class Taxonomy(SerializableTables):
    """The noun and verb hierarchy of a wordnet, indexed by node."""

    nodes: (
        pl.DataFrame
    )  # synset, label, identifier, fictional_node and NODE_ATTRIBUTES, in index order
    senses: pl.DataFrame  # node, word, pos, rank; nouns and verbs only
    links: pl.DataFrame  # article_id, node, confidence
    term_index: pl.DataFrame  # term, column, idf
    distances: Matrix  # from a node to each ancestor
    gloss_vectors: Matrix  # tf-idf of a node's lemmas and definition
    family_vectors: Matrix  # the same, summed over the node and its near descendants
    article_vectors: Matrix  # tf-idf of the leads of the articles linked to those descendants

    @classmethod
    def from_wordnet(
        cls, wordnet: Wordnet, links: pl.DataFrame, articles: pl.LazyFrame, language: str
    ) -> Self:
        """Index `wordnet`, with the leads in `language` of the `articles` that have `links`."""
        synsets = wordnet.synsets.filter(col("pos").is_in(["n", "v"])).sort("id")
        id_type, node_count = pl.Enum(synsets["id"]), len(synsets)

        def get_node_index(column: str) -> pl.Expr:
            return col(column).cast(id_type, strict=False).to_physical().cast(pl.Int32)

        edges = (
            wordnet.get_hypernyms()
            .select(
                "instance",
                hyponym_node=get_node_index("source"),
                hypernym_node=get_node_index("target"),
            )
            .drop_nulls()
        )
        distances = compute_ancestor_distances(to_edge_array(edges), node_count)
        proximity = distances.copy()
        proximity.data = (proximity.data <= MAX_NEAR_DISTANCE) / proximity.data
        proximity.eliminate_zeros()
        is_instance = (
            np.bincount(edges.filter("instance")["hyponym_node"], minlength=node_count) > 0
        )
        topics = wordnet.synset_relations.filter(type="domain_topic")["target"]
        is_person = (synsets["ili"] == PERSON_ILI).fill_null(False).to_numpy()
        nodes = synsets.select(
            synset="id",
            label=col("lemmas").list.first().fill_null(""),
            lexfile=col("lexfile").rank("dense").cast(pl.Int32),
            instance=is_instance,
            person=(col("lexfile") == "noun.person").fill_null(
                pl.Series(distances @ is_person > 0)
            ),
            topic=col("id").is_in(topics.implode()),
            common=col("id").is_in(find_common_classes(wordnet).implode()),
            depth=np.diff(distances.indptr),
            descendants=np.bincount(distances.indices, minlength=node_count),
            instances=(proximity.T @ is_instance + 0.1) / (proximity.sum(axis=0) + 0.5),
        )
        nodes = apply_schema(nodes, {"synset": pl.String, "label": pl.String, **NODE_ATTRIBUTES})
        nodes = nodes.with_columns(
            identifier=synsets["ili"].fill_null(synsets["id"]),  # stable across wordnets if an ILI
            fictional_node=_map_fictional_nodes(wordnet, synsets, distances),
        )
        senses = (
            wordnet.senses.with_columns(
                node=get_node_index("synset"), word=normalize_name_column(col("lemma"))
            )
            .drop_nulls("node")
            # "Mercury" and "mercury" are separate entries; rank the common noun's senses first.
            .sort("word", col("lemma") != col("word"), "rank", "node")
            .unique(["word", "node"], keep="first", maintain_order=True)
            .select("node", "word", "pos", rank=pl.int_range(1, pl.len() + 1).over("word", "pos"))
        )
        text = pl.concat_list("lemmas", "definitions").list.join(" ")
        terms = Language(language).extract_terms(synsets.select(text).to_series())
        term_index = build_term_index(terms, node_count)
        gloss_vectors = build_tfidf_vectors(terms, node_count, term_index)
        family_vectors = normalize_rows((gloss_vectors + proximity.T @ gloss_vectors).tocsr())
        node_links = links.select(
            "article_id", "confidence", node=get_node_index("synset")
        ).drop_nulls()
        leads = articles.select("article_id", "lead").join(node_links.lazy(), "article_id")
        linked_leads = leads.collect().sort("node", "article_id")
        article_vectors = proximity[linked_leads["node"].to_numpy()].T @ build_lead_vectors(
            linked_leads["lead"], term_index, language
        )
        return cls(
            nodes,
            senses,
            node_links,
            term_index,
            distances,
            gloss_vectors,
            family_vectors,
            normalize_rows(article_vectors.tocsr()),
        )

    def add_node_indices(
        self, table: pl.DataFrame, column_name: str = "hypernym_node"
    ) -> pl.DataFrame:
        """Add the node index of each `synset` in `table` as `column_name`; null if unknown."""
        indices = self.nodes.select(
            "synset", pl.int_range(pl.len(), dtype=pl.Int32).alias(column_name)
        )
        return table.join(indices, on="synset", how="left", maintain_order="left")

    def get_distances(self, hyponyms: pl.Series, hypernyms: pl.Series) -> pl.Series:
        """Return the distance from each of `hyponyms` up to its hypernym; 0 if unreachable."""
        return pl.Series(gather_values(self.distances, hyponyms.to_numpy(), hypernyms.to_numpy()))

    def expand_to_ancestors(self, rows: pl.DataFrame, max_distance: float) -> pl.DataFrame:
        """Return `rows` with `steps` 0, plus a copy for each ancestor within `max_distance`."""
        ancestors = self.distances[rows["hypernym_node"].to_numpy()].tocoo()
        is_near = ancestors.data <= max_distance
        ancestor_rows = rows[ancestors.row[is_near]].with_columns(
            hypernym_node=pl.Series(ancestors.col[is_near], dtype=pl.Int32),
            steps=pl.Series(ancestors.data[is_near]).cast(pl.Int32),
        )
        return pl.concat([rows.with_columns(steps=pl.lit(0, pl.Int32)), ancestor_rows])


def _map_fictional_nodes(wordnet: Wordnet, synsets: pl.DataFrame, distances: Matrix) -> pl.Series:
    """Return the class of a fictional member of each of `synsets`, as a node index or null."""
    ids = find_synsets(wordnet, [IMAGINARY_BEING, IMAGINARY_PLACE, FICTIONAL_CHARACTER])
    is_root = synsets["id"].is_in([ids[root] for root in ids if root != FICTIONAL_CHARACTER])
    is_imaginary = is_root | pl.Series(distances @ is_root.to_numpy() > 0)
    replacements = {
        lexfile: synsets["id"].index_of(ids[identifier]) if identifier in ids else None
        for lexfile, identifier in FICTIONAL_CLASSES.items()
    }
    node = pl.int_range(pl.len(), dtype=pl.Int32)
    replaced = col("lexfile").replace_strict(replacements, default=node, return_dtype=pl.Int32)
    return synsets.select(pl.when(is_imaginary).then(node).otherwise(replaced)).to_series()
