"""Equivalent articles and synsets across languages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import polars as pl

from kgbuild.tables.crosslingual import SAME_ARTICLES, SAME_SYNSETS
from kgbuild.tables.wikis import Wikis
from kgbuild.tables.wordnet import Wordnet

# The assumed fraction of Wikidata sitelinks that join articles on exactly the same subject.
SITELINK_PRECISION = 0.98
col = pl.col


@dataclass(frozen=True)
class Counterparts:
    """Equivalence classes: an `item` for articles and a `concept` for synsets."""

    articles: pl.DataFrame  # SAME_ARTICLES
    synsets: pl.DataFrame  # SAME_SYNSETS

    @classmethod
    def from_sources(
        cls, wikis: Wikis, main_wordnet: Wordnet, wiki_wordnets: Sequence[Wordnet]
    ) -> Self:
        """Match the articles of `wikis` by Wikidata id, and synsets to `main_wordnet` by ILI.

        `wiki_wordnets` has each wiki's own wordnet, which may be empty.
        """
        if len(wikis) == 1:
            return cls(SAME_ARTICLES.schema.to_frame(), SAME_SYNSETS.schema.to_frame())
        articles = (
            wikis.articles.select("article_id", "wiki", "title", "wikidata")
            .drop_nulls("wikidata")
            .unique(["wikidata", "wiki"], keep="first", maintain_order=True)
            .filter(pl.len().over("wikidata") > 1)
            .with_columns(item=col("article_id").first().over("wikidata"))
        )
        main_nouns = select_nouns(main_wordnet)
        concept_by_ili = main_nouns.select("ili", concept="synset").drop_nulls("ili")
        synsets = [
            pl.concat([main_nouns, wiki_nouns := select_nouns(wordnet)])
            .unique("synset", maintain_order=True)
            .join(concept_by_ili, on="ili", how="left", maintain_order="left")
            .with_columns(
                concept=pl.coalesce("concept", "synset"),
                wiki=pl.lit(wiki.site.code),
                main=col("synset").is_in(main_nouns["synset"].implode()),
                own=col("synset").is_in(wiki_nouns["synset"].implode()),
            )
            for wiki, wordnet in zip(wikis, wiki_wordnets, strict=True)
        ]
        return cls(articles.collect(), pl.concat(synsets).drop("ili"))

    def add_shared_ids(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Add to `pairs` the `concept` of each `synset` and the `item` of each `article_id`."""
        concepts = self.synsets.select("synset", "concept").unique()
        return (
            pairs.join(concepts, on="synset", how="left", maintain_order="left")
            .join(
                self.articles.select("article_id", "item"),
                "article_id",
                "left",
                maintain_order="left",
            )
            .with_columns(
                concept=pl.coalesce("concept", "synset"), item=pl.coalesce("item", "article_id")
            )
        )

    def expand_pairs(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Return `concept`, `item`, `synset` and `article_id` for all equivalents of `pairs`.

        `pairs` has `concept`, `item`, and an `article_id` of that item with its `wiki`.
        """
        endpoints = pairs.select("concept", "item", "article_id", "wiki")
        counterparts = (
            endpoints.select("concept", "item")
            .join(self.articles, on="item")
            .select(endpoints.columns)
        )
        return (
            pl.concat([endpoints, counterparts])
            .unique()
            .join(self.synsets.select("concept", "wiki", "synset"), on=["concept", "wiki"])
            .drop("wiki")
        )


def select_nouns(wordnet: Wordnet, *, needs_lemma: bool = True) -> pl.DataFrame:
    """Return `synset`, `label` and `ili` for the nouns of `wordnet`. A duplicate ILI becomes null.

    If `needs_lemma`, synsets without a lemma are omitted.
    """
    nouns = wordnet.synsets.filter((col("lemmas").list.len() > 0) | (not needs_lemma), pos="n")
    ili = pl.when(col("ili").is_unique()).then("ili")
    return nouns.select(synset="id", label=col("lemmas").list.first(), ili=ili)
