"""Select and render the paragraph that defines an article's subject."""

from collections.abc import Callable

import polars as pl

from kgbuild.language.lead_patterns import get_copula_pattern
from kgbuild.language.normalization import normalize_name_column, strip_qualifier
from kgbuild.language.words import WORD, convert_rows, transform_rows
from kgbuild.sources.wikipedia.leads.hatnotes import strip_hatnotes, strip_italic_hatnotes
from kgbuild.sources.wikipedia.leads.opening_expansion import (
    BOLD,
    CALL_END,
    GENERATED,
    HEADING,
    OMITTED_TEMPLATE,
    PRONUNCIATION,
    OpeningExpander,
)
from kgbuild.sources.wikipedia.leads.placeholders import (
    remove_placeholders,
    strip_list_introduction,
)
from kgbuild.sources.wikipedia.leads.plain_text import (
    render_plain_text,
    restore_script_tags,
)
from kgbuild.sources.wikipedia.leads.template_expansion import PLACEHOLDER
from kgbuild.sources.wikipedia.markup_config import MarkupConfig
from kgbuild.sources.wikipedia.titles import DIRECTION_MARKS

# A paragraph mentions the title if its first characters contain stems of half the title's words.
TITLE_SEARCH_CHARACTERS, STEM_LETTERS = 200, 4
MIN_SENTENCE_BYTES = 9
# Letter bytes outside links that make an unterminated paragraph a sentence rather than a list of
# links. The threshold is halved if the paragraph has a copula.
MIN_UNLINKED_BYTES = 24
_SENTENCE_TERMINATOR = r"[\p{Sentence_Terminal}:：]"
_LEFTOVER_MARKUP = (
    r"\|\||\{\||\|\s*(?:thumb|\d+px|\w+\s*=)|thumb\s*\|"
    r"|(?:style|class|align)=\S|\\(?:frac|left|begin)\b"
)

_text, _source = pl.col("text"), pl.col("source")


def extract_leads(
    pages: pl.DataFrame,
    markup_config: MarkupConfig,
    get_template: Callable[[str], str | None] | None = None,
) -> pl.DataFrame:
    """Return one row per row of `pages`, which has columns `title` and `opening`.

    `get_template` returns a template's wikitext and defaults to the bundled templates. In the
    result, `lead` is empty if there is none, `lead_end` is its approximate end offset in the page's
    text, and `unknown` is the template that caused an empty lead. `opening` is non-null only if
    templates unknown to `get_template` could change the lead. `list_introduction` is the whole
    paragraph if its last sentence introduces a list.
    """
    pages = _expand_openings(
        pages.select("title", restore_script_tags(pl.col("opening"))).with_row_index("row"),
        markup_config,
        get_template,
    )
    paragraphs = _split_paragraphs(pages, markup_config)
    selected = _select_paragraphs(paragraphs.filter(_detect_sentences(paragraphs, markup_config)))
    lead = _strip_pronunciations(selected["text"], markup_config).str.replace(
        _LEFTOVER_MARKUP, f" {PLACEHOLDER} "
    )
    lead = transform_rows(lead, lead.str.contains(PLACEHOLDER, literal=True), remove_placeholders)
    introduces_list = lead.str.contains("[:：—–-]$")
    selected = selected.select(
        "row",
        "lead_end",
        lead=transform_rows(lead, introduces_list, strip_list_introduction),
        list_introduction=pl.when(introduces_list).then(lead),
    )
    return pages.join(selected, on="row", how="left", maintain_order="left").select(
        pl.col("lead").fill_null(""),
        pl.col("lead_end").fill_null(0),
        "list_introduction",
        unknown=pl.when(pl.col("lead") == "").then("unknown"),
        opening="retry_opening",
    )


def _expand_openings(
    pages: pl.DataFrame,
    markup_config: MarkupConfig,
    get_template: Callable[[str], str | None] | None,
) -> pl.DataFrame:
    expander = OpeningExpander(markup_config, get_template or markup_config.get_bundled_template)
    pages_with_calls = pages.filter(pl.col("opening").str.contains(CALL_END, literal=True))
    expanded = pl.DataFrame(
        [
            expander.expand_opening(*page)
            for page in pages_with_calls.select("title", "opening").iter_rows()
        ],
        dict.fromkeys(["source", "unknown", "retry_opening"], pl.String),
        orient="row",
    ).with_columns(pages_with_calls["row"])
    return pages.join(expanded, on="row", how="left", maintain_order="left").with_columns(
        pl.coalesce("source", "opening")
    )


def _split_paragraphs(pages: pl.DataFrame, markup_config: MarkupConfig) -> pl.DataFrame:
    def follows_marker(marker: str) -> pl.Expr:
        """Return whether `marker` occurs in this or an earlier paragraph of the page."""
        return (
            pl.when(_source.str.contains(marker, literal=True))
            .then("row")
            .forward_fill()
            .eq_missing(pl.col("row"))
        )

    paragraphs = (
        pages.select("row", "title", _source.str.split("\n\n"))
        .explode("source")
        .with_columns(
            after_omission=follows_marker(OMITTED_TEMPLATE), after_heading=follows_marker(HEADING)
        )
        .filter(_source.str.contains(r"[^\x00-\x20]"))
    )
    texts = render_plain_text(
        paragraphs.select(strip_italic_hatnotes(_source)).to_series(), markup_config
    )
    length = _source.str.len_bytes().cast(pl.Int64)
    end_offset = length.cum_sum()
    page_start = pl.when(pl.col("row").is_first_distinct()).then(end_offset - length).forward_fill()
    paragraphs = paragraphs.with_columns(
        text=texts,
        lead_end=end_offset - page_start,
        bold=_source.str.contains(BOLD, literal=True),
        generated=_source.str.contains(GENERATED, literal=True),
    )
    return paragraphs.with_columns(strip_hatnotes(paragraphs, markup_config))


def _detect_sentences(paragraphs: pl.DataFrame, markup_config: MarkupConfig) -> pl.Series:
    """Return a mask of `paragraphs` that excludes labels, link lists and broken markup."""
    unlinked = _source.str.replace_all(
        r"\[\[[^\[\]]*\]\]\w*|\[[^\[\]]*//[^\[\]]*\]|<[^<>]*>|&\w+;", ""
    )
    letter_bytes = unlinked.str.replace_all(r"[^\p{L}\p{M}]", "").str.len_bytes()
    unbolded = unlinked.str.replace_all("'''.*?'''", "")
    has_words = unbolded.str.contains(r"\p{L}")
    has_copula = unbolded.str.contains(get_copula_pattern(markup_config.site.language))
    is_long_enough = letter_bytes >= pl.when(has_copula).then(MIN_UNLINKED_BYTES // 2).otherwise(
        MIN_UNLINKED_BYTES
    )
    has_terminator = unbolded.str.contains(_SENTENCE_TERMINATOR) | _text.str.contains(
        _SENTENCE_TERMINATOR + "$"
    )
    # A bold name, a dash and a linked noun form a complete definition in Russian.
    is_dash_definition = _source.str.contains(r"^\s*'''[^\[\]]+'''.*[—–-] ")
    needs_check = ~_text.str.ends_with(".") | ~_text.str.contains(" ", literal=True)
    candidates = paragraphs.with_row_index().filter(needs_check)
    rejected = candidates.filter(
        ~(has_terminator | is_dash_definition | (has_words & is_long_enough))
    )
    has_min_length = _text.str.len_bytes() >= MIN_SENTENCE_BYTES
    return paragraphs.select(has_min_length).to_series().scatter(rejected["index"], False)


def _select_paragraphs(sentences: pl.DataFrame) -> pl.DataFrame:
    """Return the lead paragraph of each page that has one.

    This is the first paragraph, unless it has no bold text and a later one has bold text and
    mentions the title. A paragraph that may have been preceded by an omitted template must have
    bold text or mention the title.
    """
    has_bold, mentions_title, row = pl.col("bold"), pl.col("mentions_title"), pl.col("row")
    after_heading, is_generated = pl.col("after_heading"), pl.col("generated")
    is_reliable_first = (
        row.is_first_distinct()
        & (has_bold | ~pl.col("after_omission"))
        & ~after_heading
        & ~is_generated
    )
    sentences = sentences.with_row_index("paragraph_index").with_columns(
        is_reliable_first=is_reliable_first
    )
    sentences = sentences.with_columns(
        mentions_title=pl.col("paragraph_index").is_in(
            _find_title_mentions(sentences.filter(~pl.col("is_reliable_first"))).implode()
        )
    )
    sentences = sentences.filter(
        mentions_title | ~is_generated, (mentions_title & has_bold) | ~after_heading
    )
    is_acceptable_first = row.is_first_distinct() & (
        pl.col("is_reliable_first") | has_bold | mentions_title
    )
    return (
        sentences.filter(is_acceptable_first | (mentions_title & has_bold))
        .sort("row", after_heading, ~has_bold, "paragraph_index")
        .filter(row.is_first_distinct())
    )


def _find_title_mentions(paragraphs: pl.DataFrame) -> pl.Series:
    """Return the `paragraph_index` of each paragraph that mentions its article's title."""
    word, prefix = pl.col("word"), pl.col("prefix")
    return (
        paragraphs.select(
            "paragraph_index",
            word=normalize_name_column(strip_qualifier(pl.col("title"))).str.extract_all(WORD),
            prefix=normalize_name_column(_text.str.head(TITLE_SEARCH_CHARACTERS)),
        )
        .explode("word")
        .filter(~word.str.contains(r"^[a-z]{1,2}$"))
        .group_by("paragraph_index")
        .agg(stem_fraction=prefix.str.contains(word.str.head(STEM_LETTERS), literal=True).mean())
        .filter(pl.col("stem_fraction") >= 0.5)["paragraph_index"]
    )


def _strip_pronunciations(leads: pl.Series, markup_config: MarkupConfig) -> pl.Series:
    """Remove pronunciations from `leads`, with their labels, commas and parentheses."""
    pronunciation = markup_config.get_pattern("pronunciation")
    filler = rf"(?:{pronunciation}\b[\s:/]*|[^\s():;,]+(?: [^\s():;,]+)?:\s*|[:/]\s*)+"
    residue = (
        r'[(（\[“「][\s;,、，；:/)）\]”」]|""|[:：/、，；]\s*[;,)、，；）]|\s[\s、，）]|\p{Cf}'
    )
    labelled_pronunciation = rf"(?:\p{{Ll}}+ )?(?:(?:{filler}|{PRONUNCIATION}) ?)*{PRONUNCIATION}"
    return convert_rows(
        leads,
        leads.str.contains(rf"{residue}|{pronunciation}\s*[;,)]"),
        lambda rows: (
            rows.str.replace_all(rf"\((?:{labelled_pronunciation}[;,] )+", "(")
            .str.replace_all(rf"(?:[;,] {labelled_pronunciation})+([;,)])", "$1")
            .str.replace_all(rf" ?\({labelled_pronunciation}\)| ?{PRONUNCIATION}", "")
            .str.replace_all(r"\([;, ]+", "(")
            .str.strip_chars()
            .str.replace_all(rf"\((?:{filler}[;,]\s*)+", "(")
            .str.replace_all(rf"[;,] {filler}([;)])", "$1")
            .str.replace_all(r"([（、，；])[^（）、，；]{1,10}：\s*([、，；）])", "$1$2")
            .str.replace_all(r"([（、，；])[、，；\s]+", "$1")
            .str.replace_all(r"[,、，；\s]+([、，）])", "$1")
            .str.replace_all(DIRECTION_MARKS, "")
            .str.replace_all(r"\s\s+", " ")
            .str.replace_all(rf'\s*\((?:{filler})?\)|\s*(?:\[\]|（）|""|“”|「」)', "")
        ),
    )
