"""Cuts streamed text into sentences. Joined again they are the text, however it was chunked."""

import re

# A run with no sentence end is released here, so that nobody waits in silence for a full stop.
MAX_SENTENCE_CHARS = 400

_CLOSERS = "\"'”’»)\\]*_"
_END = re.compile(rf"(?P<stop>[.!?…।؟]+)[{_CLOSERS}]*\s|[。！？]+[」』）]*(?=[^。！？」』）])|\n")
_LAST_WORD = re.compile(r"[\w.]*$")
_NEXT_WORD = re.compile(r"\s*[¿¡\"“]*(\w*)")
_DOTTED = re.compile(r"(?:[^\W\d]\.)*[^\W\d]")
_LIST_NUMBER = re.compile(r"\s*\d{1,2}")

_TITLES = frozenset("dr dra mr mrs ms mx prof sr sra srta mme mlle e.g i.e vs approx".split())
# These may close a sentence too, so the word after them decides.
_SHORT_FORMS = frozenset(
    "st ave rd blvd apt ste jr inc ltd co corp dept etc ext no ref tel min mins hr hrs mg oz lb "
    "lbs ft mt jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thur thurs "
    "fri sat sun".split()
)
_OPENERS = frozenset(
    "I You Your We Our It That This There The They He She Is Are Do Does Did Would Will Can Could "
    "Shall Should Have Let Please What Which When How If Anything Thanks Thank Sorry Also However "
    "Unfortunately See Su Le Ya El La Le Quiere Desea Puedo Algo".split()
)


class Sentences:
    def __init__(self) -> None:
        self._text = ""

    def push(self, chunk: str) -> list[str]:
        """The sentences that this chunk completes, each with the space that ended it."""
        text, start, found = self._text + chunk, 0, []
        while end := _sentence_end(text[start : start + MAX_SENTENCE_CHARS]):
            found.append(text[start : start + end])
            start += end
        self._text = text[start:]
        return found

    def flush(self) -> str:
        """Whatever is left at the end of the text."""
        rest, self._text = self._text, ""
        return rest


def _sentence_end(text: str) -> int:
    for end in _END.finditer(text):
        is_end = end["stop"] != "." or _is_full_stop(text[: end.start()], text[end.end() :])
        if is_end:
            return end.end()
        if is_end is None:
            break
    if len(text) < MAX_SENTENCE_CHARS:
        return 0
    return text.rfind(" ") + 1 or len(text)


def _is_full_stop(before: str, after: str) -> bool | None:
    """`None`: it depends on text that has not come yet."""
    last = _LAST_WORD.search(before[-12:])
    word = last[0].lower() if last else ""
    if word in _TITLES or _LIST_NUMBER.fullmatch(before):
        return False
    if word not in _SHORT_FORMS and not _DOTTED.fullmatch(word):
        return True
    following = _NEXT_WORD.match(after)
    if following is None or following.end() == len(after):
        return None
    return following[1] in _OPENERS
