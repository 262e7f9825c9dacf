"""The stages of a build. Each module declares what it reads and writes, and calls a method."""

# Of the stages whose tables are ready, the earliest here starts first.
STAGES = [
    "site",
    "pages",
    "wordnet",
    "wikipedia",
    "verdicts",
    "pairs",
    "statements",
    "candidates",
    "scores",
    "encoder",
    "matches",
    "placement",
    "alignment",
    "hypernyms",
    "wikifier",
    "wordnet_layer",
    "wikipedia_layer",
    "alignment_layer",
    "hypernyms_layer",
    "dumps",
    "store",
    "checks",
    "search",
    "summary",
]
