"""Adjust link scores with the proposed edges, and propagate both between the wikis."""

import polars as pl

from kgbuild.align.type_agreement import apply_type_agreement
from kgbuild.crosslingual.counterparts import Counterparts
from kgbuild.crosslingual.edge_transfer import map_to_main_wordnet, transfer_edges
from kgbuild.crosslingual.link_pooling import find_link_conflicts, pool_scores
from kgbuild.export.conflicts import format_conflicts_tsv
from kgbuild.pipeline.stage import Stage, StageContext
from kgbuild.tables.alignment import FINAL_SCORES
from kgbuild.tables.crosslingual import JOINT_PROPOSALS, JOINT_SCORES, SAME_ARTICLES, SAME_SYNSETS
from kgbuild.tables.hypernyms import PROPOSALS
from kgbuild.tables.wikipedia import WIKIPEDIA
from kgbuild.tables.wikis import Wikis
from kgbuild.tables.wordnet import ALIGNED_WORDNET, MAIN_WORDNET, Wordnet


def run_stage(context: StageContext) -> None:
    wikis, main_wordnet = Wikis(context.gather_tables(WIKIPEDIA)), context.read_table(MAIN_WORDNET)
    codes = [wiki.site.code for wiki in wikis]
    aligned_wordnets = context.gather_tables(ALIGNED_WORDNET)
    counterparts = Counterparts.from_sources(wikis, main_wordnet, aligned_wordnets)
    scores = context.gather_tables(FINAL_SCORES)
    if context.settings.method == "learned":
        per_wiki = zip(scores, context.gather_tables(PROPOSALS), aligned_wordnets, strict=True)
        scores = [
            apply_type_agreement(rows.collect(), types, wordnet).lazy()
            for rows, types, wordnet in per_wiki
        ]
    proposals = wikis.concat_tables(context.gather_tables(PROPOSALS), "via")
    if len(wikis) == 1:
        JOINT_SCORES.write(
            context.directory, scores[0].with_columns(carried=pl.lit(None, pl.String))
        )
        JOINT_PROPOSALS.write(context.directory, proposals)
    else:
        method = context.settings.method
        scores_by_wiki = zip(codes, scores, strict=True)
        wiki_scores = wikis.concat_tables(
            rows.with_columns(wiki=pl.lit(code)) for code, rows in scores_by_wiki
        ).collect()
        wiki_order = sorted(
            range(len(codes)), key=lambda wiki: not _has_definitions(aligned_wordnets[wiki])
        )
        ranks = {codes[wiki]: rank for rank, wiki in enumerate(wiki_order)}
        JOINT_SCORES.write(context.directory, pool_scores(wiki_scores, ranks, counterparts, method))
        mapped_proposals = map_to_main_wordnet(proposals.collect(), main_wordnet, aligned_wordnets)
        edges, conflicts = transfer_edges(mapped_proposals, main_wordnet, counterparts)
        JOINT_PROPOSALS.write(context.directory, edges)
        conflicts = pl.concat([find_link_conflicts(wiki_scores, counterparts, method), conflicts])
        context.get_public_path("conflicts.tsv").write_text(
            format_conflicts_tsv(conflicts), "utf-8"
        )
        context.counts["conflicts"] = conflicts.select("wikidata", "statement").n_unique()
        context.warnings += [
            f"no article of {code} shares a Wikidata id with another wiki, so nothing is "
            "transferred to or from it; pass each wiki's --page-props"
            for code in codes
            if code not in counterparts.articles["wiki"]
        ]
    SAME_ARTICLES.write(context.directory, counterparts.articles)
    SAME_SYNSETS.write(context.directory, counterparts.synsets)


def _has_definitions(wordnet: Wordnet) -> bool:
    """Return whether most synsets have a definition, which makes alignment more accurate."""
    return bool((wordnet.synsets["definitions"].list.len() > 0).sum() > len(wordnet.synsets) / 2)


STAGE = Stage(
    run_stage,
    reads=[MAIN_WORDNET],
    gathers=[WIKIPEDIA, ALIGNED_WORDNET, FINAL_SCORES, PROPOSALS],
    settings=["method"],
    writes=[JOINT_SCORES, JOINT_PROPOSALS, SAME_ARTICLES, SAME_SYNSETS],
)
