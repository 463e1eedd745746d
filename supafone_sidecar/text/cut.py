"""Shorten text without changing a figure. Lengths are in Unicode code points.

The TypeScript client must cut at the very same places, so these patterns are short, and have twins.
"""

import re

# Control characters, line breaks and the invisible marks that reorder or hide text.
_BLANK = re.compile(
    r"[\x00-\x20\x7f-\xa0\u1680\u2000-\u200b\u2028-\u202f\u205f\u2066-\u2069\u3000\ufeff]+"
)
# Control characters could move the cursor, and direction marks could reorder the line.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+"
)
_SENTENCE_END = re.compile(r"[.!?…؟।][\"'”’)]*(?= )|[。！？]")
_ABBREVIATION = re.compile(r"(?:^|[ .])(?:[A-Za-z]|Mr|Mrs|Ms|Dr|Prof|St|No|Sr|Sra|vs)\.$")
_UNSPACED_SCRIPT = re.compile(r"[\u3040-\u30ff\u3400-\u9fff、，]")
_FIGURE_PART = re.compile(
    r"[0-9]|^[A-Z][.,]?$|^(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|ten|eleven"
    r"|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"(?:-[a-z]+)?|hundred|thousand|million|billion|[ap]\.?m|[AP]\.?M)[.,]?$"
)


def one_line(text: str) -> str:
    """Text on one line, so that nothing in it can pass for another turn or field."""
    return _BLANK.sub(" ", text).strip(" ")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def cut(text: str, limit: int) -> str:
    """Cut one line on a sentence end, else on a word end, never inside a number or an id."""
    if len(text) <= limit:
        return text
    ends = [
        match.end()
        for match in _SENTENCE_END.finditer(text, 0, limit + 1)
        if match.end() <= limit and not _ABBREVIATION.search(text[: match.end()])
    ]
    end = ends[-1] if ends else next((at for at in range(limit, 0, -1) if _can_end(text, at)), 0)
    return text[:end].rstrip(" ,;:")


def shortened(text: str, limit: int) -> str:
    """For people: one line, which shows that it was cut and is never empty for that."""
    line = one_line(text[: 4 * limit])
    return line if len(line) <= limit else (cut(line, limit) or line[:limit]) + "…"


def _can_end(text: str, at: int) -> bool:
    if text[at] != " ":
        return bool(_UNSPACED_SCRIPT.match(text[at - 1]))
    before = text[text.rfind(" ", 0, at) + 1 : at]
    after = text[at + 1 :].partition(" ")[0]
    # "415 555 0100", "B 5 0 D" and "two hundred fifty" are each one figure.
    return not (_FIGURE_PART.search(before) and _FIGURE_PART.search(after))
