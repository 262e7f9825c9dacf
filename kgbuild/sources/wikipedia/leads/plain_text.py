"""Render expanded wikitext as plain text that keeps its exponents, indices and fractions."""

import re

import polars as pl

from kgbuild.language.words import transform_rows
from kgbuild.sources.wikipedia.leads.template_expansion import PLACEHOLDER
from kgbuild.sources.wikipedia.markup import scanning
from kgbuild.sources.wikipedia.markup.rendering import render_wikitext
from kgbuild.sources.wikipedia.markup_config import MarkupConfig

# Unicode noncharacters, which the rendering kernels copy like letters.
_SUPERSCRIPT_START, _SUBSCRIPT_START, _SCRIPT_END = "\ufdd0", "\ufdd1", "\ufdd2"
_FRACTION_START = "\u2064"  # INVISIBLE PLUS, which {{frac}} in mul.toml emits
_MARKERS = f"{_SUPERSCRIPT_START}{_SUBSCRIPT_START}{_SCRIPT_END}"
_TAGS_BY_KERNEL_MARKER = {
    chr(scanning.SUPERSCRIPT_OPEN): "<sup>",
    chr(scanning.SUBSCRIPT_OPEN): "<sub>",
    chr(scanning.SCRIPT_CLOSE): "</sup>",
}
_INNERMOST_SCRIPT = re.compile(
    f"([{_SUPERSCRIPT_START}{_SUBSCRIPT_START}])([^{_MARKERS}]*+){_SCRIPT_END}"
)
_SCRIPT_CHARACTERS = {
    _SUPERSCRIPT_START: dict(zip("0123456789+-−–=()nhɦjw", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿʰʱʲʷ", strict=True)),
    _SUBSCRIPT_START: dict(zip("0123456789+-−–=()n", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₙ", strict=True)),
}
# An exponent that needs no parentheses after `^`: one number, or letters only.
_SINGLE_TERM = re.compile(r"[-−–]?(?:[0-9]+(?:\.[0-9]+)?|[^\W\d_]+)|\(.*\)|\W")
_FOOTNOTE_MARKER = re.compile(r"\[.*\]|\?")
MAX_SCRIPT_NESTING = 4


def restore_script_tags(wikitext: pl.Expr) -> pl.Expr:
    """Replace the kernels' superscript and subscript markers in `wikitext` with HTML tags."""
    return wikitext.str.replace_many(_TAGS_BY_KERNEL_MARKER)


def render_plain_text(wikitexts: pl.Series, markup_config: MarkupConfig) -> pl.Series:
    """Render each of `wikitexts`, whose templates are already expanded, as one line of text."""
    marked = (
        wikitexts.str.replace_all(r"(?i)<sup(?:\s[^<>]*)?>", _SUPERSCRIPT_START)
        .str.replace_all(r"(?i)<sub(?:\s[^<>]*)?>", _SUBSCRIPT_START)
        .str.replace_all(r"(?i)</su[pb]\s*>", _SCRIPT_END)
    )
    texts = render_wikitext(marked.to_list(), markup_config.rules).pages["text"]
    texts = texts.str.replace_all("\n", " ", literal=True)
    suffix_pattern = re.compile(markup_config.get_pattern("superscript_suffix"))
    return transform_rows(
        texts,
        texts.str.contains(f"[{_MARKERS}{_FRACTION_START}]"),
        lambda text: _resolve_markers(text, suffix_pattern),
    )


def _resolve_markers(text: str, suffix_pattern: re.Pattern[str]) -> str:
    text = re.sub(rf"(?<=\d){_FRACTION_START}", " ", text).replace(_FRACTION_START, "")
    for _ in range(MAX_SCRIPT_NESTING):
        text = _INNERMOST_SCRIPT.sub(
            lambda match: _format_script(match[1], match[2], suffix_pattern), text
        )
    # Only the start of an unclosed tag is known. It matters if it separates two terms.
    for marker, operator in ((_SUPERSCRIPT_START, "^"), (_SUBSCRIPT_START, "_")):
        text = re.sub(rf"(?<=[\w)]){marker}(?=[-−\w])", operator, text)
    return re.sub("  +", " ", re.sub(f"[{_MARKERS}]", "", text)).strip()


def _format_script(marker: str, content: str, suffix_pattern: re.Pattern[str]) -> str:
    """Return `content` as `²³` if Unicode has the characters, and otherwise as `^k` or `_k`."""
    term, trailing_space = content.strip(), content[len(content.rstrip()) :]
    characters, is_superscript = _SCRIPT_CHARACTERS[marker], marker == _SUPERSCRIPT_START
    if is_superscript and _FOOTNOTE_MARKER.fullmatch(term):
        return trailing_space
    if term == PLACEHOLDER or suffix_pattern.fullmatch(term):
        return content
    if all(character in characters for character in term):
        return "".join(characters[character] for character in term) + trailing_space
    operand = term if _SINGLE_TERM.fullmatch(term) else f"({term})"
    return ("^" if is_superscript else "_") + operand + trailing_space
