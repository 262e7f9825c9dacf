"""Propose edges that the wordnet lacks between classes, from how their members are referred to.

If most articles that are defined as a corporation go on with "The company…", then *corporation* is
probably a kind of *company*.
"""

import polars as pl
import scipy

from kgbuild.hypernyms.isa_patterns import IsaPatterns, build_alternation
from kgbuild.hypernyms.placement.edge_scoring import MIN_SYNSET_EDGE_CONFIDENCE
from kgbuild.hypernyms.placement.proposals import build_synset_proposals
from kgbuild.hypernyms.placement.sense_statistics import SenseStatistics
from kgbuild.hypernyms.placement.taxonomy import Taxonomy
from kgbuild.hypernyms.statements.phrases import LEAD_CHARS
from kgbuild.tables.hypernyms import CLASS, MEMBER_EVIDENCE

MIN_MEMBERS, MIN_MEMBER_FRACTION = 8, 0.6  # that are referred to by the hypernym
MAX_CONFIDENCE = 0.9  # a metonym can also refer to most members
EXAMPLE_COUNT = 3
col = pl.col


def propose_missing_edges(
    proposals: pl.LazyFrame,
    articles: pl.LazyFrame,
    sense_statistics: SenseStatistics,
    taxonomy: Taxonomy,
    patterns: IsaPatterns,
) -> pl.DataFrame:
    """Return `PROPOSALS` between classes of `taxonomy`, from the `proposals` of `articles`.

    `patterns` finds the later mentions in each lead, and `sense_statistics` resolves them.
    """
    definitions = proposals.select(
        "article_id", "label", synset="hypernym", definition=col("evidence").list.first()
    ).filter(col("definition").str.starts_with("definition"))
    mentions = _extract_mentions(articles, patterns).join(definitions, on="article_id")
    counts = (
        mentions.with_columns(members=col("article_id").n_unique().over("synset"))
        # A repeated word is the class itself, in whichever sense.
        .filter(~col("definition").str.contains(col("word"), literal=True))
        .group_by("synset", "word", "members")
        .agg(count=pl.len(), examples=col("label").sort().head(EXAMPLE_COUNT).str.join("; "))
        .filter(col("count") >= MIN_MEMBERS, col("count") >= MIN_MEMBER_FRACTION * col("members"))
        .collect(engine="streaming")
    )
    edges = taxonomy.add_node_indices(counts, "hyponym_node").join(
        sense_statistics.find_unambiguous_words(), on="word"
    )
    endpoints = edges["hyponym_node"], edges["hypernym_node"]
    hyponyms, hypernyms = (taxonomy.nodes[nodes] for nodes in endpoints)
    edges = edges.with_columns(hyponyms["label"]).filter(
        taxonomy.get_distances(*endpoints) + taxonomy.get_distances(*endpoints[::-1]) == 0,
        hyponyms["lexfile"].eq_missing(hypernyms["lexfile"]),
        hyponyms["descendants"] < hypernyms["descendants"],
    )
    count, other_count = edges["count"].to_numpy(), (edges["members"] - edges["count"]).to_numpy()
    evidence = pl.format(
        MEMBER_EVIDENCE + "{} of {} later mentions are “{}”, as in {}",
        *("count", "members", "word", "examples"),
    )
    # The posterior probability that the fraction exceeds one half. SciPy imports `special` on use.
    posterior = scipy.special.betainc(other_count + 1.0, count + 1.0, 0.5) if len(edges) else count
    edges = edges.with_columns(
        confidence=pl.Series(MAX_CONFIDENCE * posterior),
        evidence=pl.concat_list(evidence),
        grounds=pl.concat_list(pl.format("pair:{} is-a {}", "label", "word")),
        kind=pl.lit(CLASS),
        via=None,
    )
    return build_synset_proposals(
        edges.filter(col("confidence") >= MIN_SYNSET_EDGE_CONFIDENCE), taxonomy
    )


def _extract_mentions(articles: pl.LazyFrame, patterns: IsaPatterns) -> pl.LazyFrame:
    """Return `article_id` and each `word` that opens a later sentence, as in "The company was"."""
    regex = rf"\. (?:{patterns.mention.pattern})"
    sentences = col("lead").str.head(LEAD_CHARS).str.extract_all(regex + r"\w+")
    # "The capital is Lima" and "The capital is the city of Lima" identify another entity.
    definite = build_alternation(patterns.articles - patterns.singular)
    identity = rf"(?:{patterns.copula.pattern})(?:\p{{Lu}}\w*|{definite})$"
    is_identity = col("sentence").str.contains(identity)
    return (
        articles.select("article_id", sentence=sentences)
        .explode("sentence")
        .filter(~is_identity)
        .select("article_id", word=col("sentence").str.extract(regex))
        .drop_nulls()
        .unique()
    )
