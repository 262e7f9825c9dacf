"""Parse the dumps into batches of pages. Link titles are not yet resolved."""

from functools import partial
from pathlib import Path

from kgbuild.jit_cache import announce_compilation
from kgbuild.pipeline.stage import Stage, StageContext
from kgbuild.sources.wikipedia.batches import write_batches
from kgbuild.sources.wikipedia.markup import rendering
from kgbuild.sources.wikipedia.splits import group_splits, split_dump
from kgbuild.tables.site import SITE
from kgbuild.tables.wikipedia import DUMP_SPLITS


def run_stage(context: StageContext) -> None:
    splits = [
        dump_split for dump in context.settings.wikipedia for dump_split in split_dump(Path(dump))
    ]
    if len(splits) > 1:
        announce_compilation(rendering.__name__)
    context.map_shards(
        partial(write_batches, context.read_table(SITE)),
        group_splits(splits),
        context.directory / "parts",
    )


STAGE = Stage(run_stage, reads=[SITE], settings=["wikipedia"], writes=[DUMP_SPLITS])
