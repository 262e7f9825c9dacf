"""Transfer hypernym edges between equivalent articles in different wikis."""

from collections.abc import Sequence

import polars as pl

from kgbuild.crosslingual.counterparts import SITELINK_PRECISION, Counterparts, select_nouns
from kgbuild.tables.crosslingual import CONFLICTS
from kgbuild.tables.hypernyms import PROPOSALS
from kgbuild.tables.wordnet import Wordnet

# The threshold for transferring an edge to an article that already has edges.
MIN_TRANSFER_CONFIDENCE = 0.9
# Applies if a more confident wiki assigns the subject to a different lexicographer file.
CONTRADICTION_ODDS_RATIO = 0.2
MIN_JOINT_CONFIDENCE = 0.5
TOP_LEXFILE = "noun.Tops"  # its synsets are ancestors of those in the other lexicographer files
col = pl.col


def map_to_main_wordnet(
    proposals: pl.DataFrame, main_wordnet: Wordnet, wiki_wordnets: Sequence[Wordnet]
) -> pl.DataFrame:
    """Replace each article's hypernym by the synset of `main_wordnet` with its ILI, if any."""
    main_nouns = select_nouns(main_wordnet).select("ili", concept="synset", concept_label="label")
    # A synset without lemmas is a hypernym too, if it is the common ancestor of a word's senses.
    nouns = pl.concat(select_nouns(wordnet, needs_lemma=False) for wordnet in wiki_wordnets)
    concepts = nouns.select("ili", hypernym="synset").unique().join(main_nouns, "ili")
    is_mapped = col("article_id").is_not_null() & col("concept").is_not_null()
    return (
        proposals.join(concepts, on="hypernym", how="left", maintain_order="left")
        .with_columns(
            hypernym=pl.when(is_mapped).then("concept").otherwise("hypernym"),
            hypernym_label=pl.when(is_mapped).then("concept_label").otherwise("hypernym_label"),
        )
        .select(*PROPOSALS.schema)
    )


def transfer_edges(
    proposals: pl.DataFrame, main_wordnet: Wordnet, counterparts: Counterparts
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return `proposals` merged across `counterparts`, and the `CONFLICTS` among them.

    The hypernyms of `proposals` must already be mapped to `main_wordnet`.
    """
    has_counterpart = (
        col("article_id").is_in(counterparts.articles["article_id"].implode()).fill_null(False)
    )
    lexfiles = main_wordnet.synsets.select(
        hypernym="id", lexfile=col("lexfile").replace(TOP_LEXFILE, None)
    )
    source_edges = (
        proposals.filter(has_counterpart)
        .join(counterparts.articles, "article_id")
        .join(lexfiles, "hypernym", "left")
    )
    source_edges = source_edges.sort(
        "item", "confidence", "article_id", "hypernym", descending=[False, True, False, False]
    )
    is_most_confident = col("article_id") == col("article_id").first()
    reference_lexfiles = col("lexfile").filter(is_most_confident).drop_nulls()
    is_contradicted = ~col("lexfile").is_in(reference_lexfiles.implode()) & (
        reference_lexfiles.len() > 0
    )
    source_edges = source_edges.with_columns(
        contradicted=is_contradicted.over("item").fill_null(False)
    )
    conflicts = source_edges.filter(
        col("contradicted").any().over("item"), col("contradicted") | is_most_confident.over("item")
    ).with_columns(statement=pl.lit("edge"), synset="hypernym", label="hypernym_label")

    confidence = col("confidence")
    scaled = CONTRADICTION_ODDS_RATIO * confidence
    discounted = scaled / (scaled + 1 - confidence)
    rescored = source_edges.with_columns(
        confidence=pl.when("contradicted").then(discounted).otherwise(confidence)
    )
    transferred = _copy_to_counterparts(source_edges.filter(~col("contradicted")), counterparts)
    combined = (
        pl.concat([rescored, transferred], how="diagonal")
        .filter(confidence >= MIN_JOINT_CONFIDENCE)
        .with_columns(col("kind").first().over("article_id"))
    )
    edges = pl.concat([proposals.filter(~has_counterpart), combined.select(*PROPOSALS.schema)])
    return _merge_duplicate_edges(edges), conflicts.select(*CONFLICTS.schema)


def _copy_to_counterparts(source_edges: pl.DataFrame, counterparts: Counterparts) -> pl.DataFrame:
    targets = counterparts.articles.select("item", target_id="article_id", target_title="title")
    has_edges = col("target_id").is_in(source_edges["article_id"].implode())
    evidence = pl.format(
        "carried over from {} (“{}”), {}", "wiki", "title", col("evidence").list.first()
    )
    return (
        source_edges.join(targets, on="item", maintain_order="left_right")
        .filter(
            col("target_id") != col("article_id"),
            ~has_edges | (col("confidence") >= MIN_TRANSFER_CONFIDENCE),
        )
        .with_columns(
            article_id="target_id",
            label="target_title",
            confidence=SITELINK_PRECISION * col("confidence"),
            evidence=pl.concat_list(evidence),
        )
        .select(*PROPOSALS.schema)
    )


def _merge_duplicate_edges(edges: pl.DataFrame) -> pl.DataFrame:
    """Return one row per edge, with its maximum confidence and all its evidence."""
    key_columns, list_columns = ["synset", "article_id", "hypernym", "via"], ["evidence", "grounds"]
    return (
        edges.group_by(key_columns)
        .agg(
            pl.exclude("confidence", *list_columns).first(),
            col("confidence").max().round(4),
            col(list_columns).explode().drop_nulls().unique(maintain_order=True),
        )
        .sort(key_columns, nulls_last=True)
    )
