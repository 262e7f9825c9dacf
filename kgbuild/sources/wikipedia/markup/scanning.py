"""The first two passes over a page's wikitext: resolve tags, then match brackets.

Both are Numba kernels over UTF-8 bytes and run in linear time, even on unbalanced markup. XML
cannot contain control characters, so those are used as markers.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgbuild.jit import jit, jit_if_large

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

NEWLINE, SPACE, QUOTE, PIPE, COLON, EQUALS = b"\n '|:="
LBRACE, RBRACE, LBRACKET, RBRACKET, LESS, GREATER = b"{}[]<>"
SLASH, BACKSLASH, DASH, BANG, UNDERSCORE = b"/\\-!_"
# An aside, such as a footnote, is excluded from the text. BREAK only separates adjacent markup.
ASIDE_OPEN, ASIDE_CLOSE, BREAK, TEX = 1, 2, 3, 4
# Inside <nowiki>, each of these bytes is replaced by FIRST_ESCAPE plus its index.
ESCAPED = np.frombuffer(b"[]{}|'=*#:;_!", np.uint8)
FIRST_ESCAPE = 14
SUPERSCRIPT_OPEN, SUBSCRIPT_OPEN, SCRIPT_CLOSE = 26, 27, 28
# Translation table for copied bytes. Markers are preserved, so that output can be rescanned.
_PRESERVED_BYTES = [
    NEWLINE,
    BREAK,
    *range(FIRST_ESCAPE, FIRST_ESCAPE + len(ESCAPED)),
    *range(SPACE, 256),
]
COPY_TABLE = np.where(np.isin(np.arange(256), _PRESERVED_BYTES), np.arange(256), SPACE).astype(
    np.uint8
)
BRACKET_BYTES = np.isin(np.arange(256), [*b"{}[]|\n", ASIDE_OPEN, ASIDE_CLOSE])

# Tag actions. ASIDE and higher require a matching closing tag.
INLINE, SPACING, BLOCK, ASIDE, LITERAL, FORMULA, OPAQUE = range(1, 8)
TEMPLATE, LINK, TABLE, NOTE, EXTERNAL = range(1, 6)
MAX_NAME_BYTES = 64
MASK_BITS = 61  # a prime, since the bit of an unknown tag is its hash modulo this


class HashedNameTable(NamedTuple):
    """A map from short names to integers, stored as sorted hashes."""

    hashes: Longs
    values: Longs


def build_name_table(mapping: dict[str, int], ignore_case: bool = True) -> HashedNameTable:
    """Return `mapping` as a table that `look_up_name` can search."""
    # The kernels fold only ASCII case, so list the common case variants for other scripts.
    spellings = {
        form: value
        for name, value in mapping.items()
        for form in (
            (name, name.lower(), name.capitalize(), name.upper()) if ignore_case else (name,)
        )
    }
    encoded = (
        (np.frombuffer(bytearray(spelling, "utf-8"), np.uint8), number)
        for spelling, number in spellings.items()
    )
    pairs = np.array(
        sorted(
            (hash_name(name_bytes, 0, len(name_bytes), ignore_case), number)
            for name_bytes, number in encoded
        ),
        np.int64,
    )
    return HashedNameTable(pairs[:, 0].copy(), pairs[:, 1].copy())


@jit_if_large("text", 200_000)
def hash_name(text: Bytes, start: int, end: int, ignore_case: bool) -> int:
    """Return a 60-bit hash of `text[start:end]`, ignoring spaces and underscores."""
    value = 0
    for offset in range(start, end):
        byte = int(text[offset])
        if byte > SPACE and byte != UNDERSCORE:
            byte += 32 if ignore_case and 65 <= byte <= 90 else 0
            value = (value * 1_000_003 + byte) & 0xFFF_FFFF_FFFF_FFFF
    return value


@jit
def look_up_name(
    table: HashedNameTable, text: Bytes, start: int, end: int, ignore_case: bool
) -> int:
    """Return the value of `text[start:end]` in `table`, or 0 if it is absent."""
    if end - start > MAX_NAME_BYTES:
        return 0
    name_hash = hash_name(text, start, end, ignore_case)
    index = np.searchsorted(table.hashes, name_hash)
    return (
        int(table.values[index])
        if index < len(table.hashes) and table.hashes[index] == name_hash
        else 0
    )


@jit
def is_alphanumeric(byte: int) -> bool:
    return 97 <= byte | 32 <= 122 or 48 <= byte <= 57


@jit
def _find_tag_name_end(text: Bytes, offset: int) -> int:
    while offset < len(text) and is_alphanumeric(text[offset]):
        offset += 1
    return offset


@jit
def _find_tag_end(text: Bytes, offset: int) -> int:
    """Return the offset after the tag's `>`, or 0 if a `<` comes first."""
    while offset < len(text) and text[offset] != LESS:
        if text[offset] == GREATER:
            return offset + 1
        offset += 1
    return 0


@jit
def _find_closing_tag(text: Bytes, offset: int, name_hash: int) -> int:
    while offset + 2 < len(text):
        if text[offset] == LESS and text[offset + 1] == SLASH:
            end = _find_tag_name_end(text, offset + 2)
            if hash_name(text, offset + 2, end, True) == name_hash and _find_tag_end(text, end):
                return offset
        offset += 1
    return 0


@jit
def _find_comment_end(text: Bytes, offset: int) -> int:
    while offset + 2 < len(text):
        if text[offset] == DASH and text[offset + 1] == DASH and text[offset + 2] == GREATER:
            return offset + 3
        offset += 1
    return len(text)


@jit
def resolve_tags(text: Bytes, tags: HashedNameTable, destination: Bytes) -> int:
    """Copy `text` to `destination` without comments and tags; return the bytes written.

    Each value in `tags` is the tag's action plus 8 times its index, or for an inline tag, 8 times
    its marker byte. An element with an unknown tag becomes a call of the template `<name>`.
    """
    offset = written = unclosed_mask = unclosed_unknown_mask = aside_end = 0
    while offset < len(text):
        byte = text[offset]
        if byte != LESS:
            copied_count = _copy_to_tag(text[offset:], destination[written:])
            offset, written = offset + copied_count, written + copied_count
            continue
        if offset + 3 >= len(text):
            destination[written] = byte
            offset, written = offset + 1, written + 1
            continue
        if text[offset + 1] == BANG and text[offset + 2] == DASH and text[offset + 3] == DASH:
            offset = _find_comment_end(
                text[: aside_end if offset < aside_end else len(text)], offset + 4
            )
            is_own_line = (
                written
                and destination[written - 1] == NEWLINE
                and offset < len(text)
                and text[offset] == NEWLINE
            )
            offset += 1 if is_own_line else 0
            continue
        is_closing = text[offset + 1] == SLASH
        start = offset + 2 if is_closing else offset + 1
        name_end = _find_tag_name_end(text, start)
        tag = look_up_name(tags, text, start, name_end, True)
        end = _find_tag_end(text, name_end) if tag else 0
        if not (tag or is_closing or aside_end) and _is_tag_name(text, start, name_end):
            name_hash = hash_name(text, start, name_end, True)
            bit = 1 << name_hash % MASK_BITS
            content_start = _find_tag_end(text, name_end)
            if content_start and text[content_start - 2] == SLASH:
                offset = content_start
                continue
            if content_start and not unclosed_unknown_mask & bit:
                closing_offset = _find_closing_tag(text, content_start, name_hash)
                if closing_offset:
                    written = _write_tag_call(text[offset:name_end], destination, written)
                    offset = _find_tag_end(text, closing_offset + 2)
                    continue
                unclosed_unknown_mask |= bit
        if not end:
            destination[written] = byte
            offset, written = offset + 1, written + 1
            continue
        action, bit = tag & 7, 1 << (tag >> 3)
        if aside_end and offset >= aside_end:
            destination[written] = ASIDE_CLOSE
            written, aside_end = written + 1, 0
        elif action == INLINE and tag >> 3 and text[end - 2] != SLASH:
            destination[written] = SCRIPT_CLOSE if is_closing else tag >> 3
            written += 1
        elif action == SPACING:
            destination[written] = SPACE
            written += 1
        elif action == BLOCK:
            destination[written] = destination[written + 1] = NEWLINE
            written += 2
        elif action == LITERAL and text[end - 2] == SLASH:
            destination[written] = BREAK
            written += 1
        elif (
            action >= ASIDE
            and not is_closing
            and text[end - 2] != SLASH
            and not unclosed_mask & bit
        ):
            if action == ASIDE and aside_end:
                offset = end
                continue
            closing_offset = _find_closing_tag(text, end, hash_name(text, start, name_end, True))
            if not closing_offset:
                unclosed_mask |= bit
            elif action == ASIDE:
                destination[written] = ASIDE_OPEN
                written, aside_end = written + 1, closing_offset
            else:
                if action == FORMULA and _is_tex(text[end:closing_offset]):
                    destination[written] = ASIDE_OPEN
                    written = (
                        _copy_literal(text[end:closing_offset], TEX, destination, written + 1) + 1
                    )
                    destination[written - 1] = ASIDE_CLOSE
                elif action != OPAQUE:
                    written = _copy_literal(text[end:closing_offset], BREAK, destination, written)
                end = _find_tag_end(text, closing_offset + 2)
        offset = end
    return written


@jit
def _is_tag_name(text: Bytes, start: int, end: int) -> bool:
    return bool(
        start < end < len(text)
        and text[start] >= 65
        and (text[end] <= SPACE or text[end] == GREATER or text[end] == SLASH)
    )


@jit
def _write_tag_call(tag_prefix: Bytes, destination: Bytes, written: int) -> int:
    """Write `{{<name>}}` for the `tag_prefix` `<name`, and return the new output length."""
    destination[written] = destination[written + 1] = LBRACE
    written += 2
    for byte in tag_prefix:
        destination[written] = byte
        written += 1
    destination[written] = GREATER
    destination[written + 1] = destination[written + 2] = RBRACE
    return written + 3


@jit
def _copy_to_tag(text: Bytes, destination: Bytes) -> int:
    for offset in range(len(text)):
        if text[offset] == LESS:
            return offset
        destination[offset] = COPY_TABLE[text[offset]]
    return len(text)


@jit
def _is_tex(formula: Bytes) -> bool:
    for byte in formula:  # noqa: SIM110
        if byte == BACKSLASH or byte == LBRACE:
            return True
    return False


@jit
def _copy_literal(text: Bytes, marker: int, destination: Bytes, written: int) -> int:
    destination[written] = marker
    for byte in text:
        written += 1
        destination[written] = max(byte, SPACE)
        for index in range(len(ESCAPED)):
            if byte == ESCAPED[index]:
                destination[written] = FIRST_ESCAPE + index
    return written + 1


@jit
def _starts_url(text: Bytes, offset: int) -> bool:
    for position in range(offset, min(offset + 7, len(text) - 1)):
        if text[position] == SLASH:
            return bool(
                text[position + 1] == SLASH and (position == offset or text[position - 1] == COLON)
            )
    return False


@jit
def skip_until(text: Bytes, start: int, stop_bytes: NDArray[np.bool_]) -> int:
    """Return the offset of the next byte that is set in `stop_bytes`, or `len(text)`."""
    # An unsigned index avoids Numba's negative-index check.
    offset = np.uint64(start)
    while offset < len(text) and not stop_bytes[text[offset]]:
        offset += np.uint64(1)
    return int(np.int64(offset))


@jit
def pair_brackets(text: Bytes, kinds: Bytes, closers: Ints, stack: Ints) -> None:
    """Set `kinds` and `closers` at each opening bracket of `text`.

    `closers` holds the offset of the matching closing bracket, or 0 if there is none.
    """
    length = len(text)
    for offset in range(length):
        kinds[offset] = 0
    open_counts, stack = stack[: EXTERNAL + 1], stack[EXTERNAL + 1 :]
    open_counts[:] = 0
    offset = depth = 0
    line_start = True
    while offset < length:
        byte = text[offset]
        if not (line_start or BRACKET_BYTES[byte]):
            offset = skip_until(text, offset, BRACKET_BYTES)
            continue
        next_byte = text[offset + 1] if offset + 1 < length else 0
        top_kind = kinds[stack[depth - 1]] if depth else 0
        opened_kind = closed_kind = 0
        width = 2
        if byte == LBRACE and next_byte == LBRACE:
            opened_kind = TEMPLATE
        elif byte == RBRACE and next_byte == RBRACE:
            closed_kind = TEMPLATE
        elif byte == LBRACE and next_byte == PIPE and line_start:
            opened_kind = TABLE
        elif byte == PIPE and next_byte == RBRACE and line_start and top_kind != TEMPLATE:
            closed_kind = TABLE
        elif byte == LBRACKET and next_byte == LBRACKET:
            if offset + 2 < length and text[offset + 2] == LBRACKET:
                width = 1
            else:
                opened_kind = LINK
        elif byte == RBRACKET and next_byte == RBRACKET and top_kind == LINK:
            closed_kind = LINK
        else:
            width = 1
            if byte == ASIDE_OPEN:
                opened_kind = NOTE
            elif byte == ASIDE_CLOSE:
                closed_kind = NOTE
            elif byte == LBRACKET and _starts_url(text, offset + 1):
                opened_kind = EXTERNAL
            elif byte == RBRACKET and top_kind == EXTERNAL:
                closed_kind = EXTERNAL
            elif byte == NEWLINE and top_kind == EXTERNAL:
                depth -= 1
                open_counts[EXTERNAL] -= 1
        if opened_kind:
            kinds[offset], closers[offset], stack[depth] = opened_kind, 0, offset
            depth += 1
            open_counts[opened_kind] += 1
        elif (
            closed_kind
            and open_counts[closed_kind]
            and not (top_kind == NOTE and closed_kind != NOTE)
        ):
            while True:
                depth -= 1
                open_counts[kinds[stack[depth]]] -= 1
                if kinds[stack[depth]] == closed_kind:
                    closers[stack[depth]] = offset
                    break
        line_start = byte == NEWLINE or (line_start and (byte == SPACE or byte == COLON))
        offset += width
