"""The point of an agent's turn, so that one question in different words counts as one."""

import re

_TAIL, _MOST_WORDS = 400, 24
# Bytes, because their `translate` is far faster than a pattern, and this runs on every turn.
_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))


def _words(text: str) -> frozenset[bytes]:
    return frozenset(text.encode().split())


_FILLER = _words(
    """a an the i you your yours me my we us our it its that this these those is are was were be
    been am do does did can could would will may might shall should have has had get give tell say
    provide share state repeat confirm know need let like want to of for on in at with from by and
    or so but if as please again sorry apologies apologize thank thanks just now once more time one
    what which s t m ll d re ve ok okay sure great alright well kindly first still also there catch
    didn quite mind el la los las su cuál cual es por favor de me puede le votre quel quelle est
    vous ihre ihr wie ist bitte sie qual é o seu sua"""
)
# Questions that follow any number of different things, and so mean nothing without them.
_TAGS = _words(
    """correct right okay good fine work works sound sounds proceed ahead interested interest
    think how about suit acceptable all everything details book reserve try reservation"""
)
_NODS = _TAGS | _words("yes no got go mm hmm uh huh mhm perfect welcome understood see bye hello")
_PIECE = re.compile(r"[a-z]|\w*\d\w*|zero|oh|one|two|three|four|five|six|seven|eight|nine|double")
_MARKS = str.maketrans(".,;:!?-", "       ")
_NOT_HEARD = _words("not hear pardon afraid")
_MOVES_ON = _words("else next another further other additional")
_SAY_AGAIN = re.compile(
    r"\b(?:repeat|say (?:that|it) again|come again|pardon|one more time|what was that"
    r"|did(?:n'?t| not) (?:hear|catch)|you (?:cut|broke) (?:out|up)|breaking up|repetir|répéter"
    r"|wiederholen)\b|^\W*(?:sorry|what|huh|excuse me)\W*$",
    re.I,
)


def point_of(text: str) -> set[bytes] | None:
    """The content words of the turn's last question, or of all of it when that says too little."""
    said = text[-_TAIL:].replace("’", "'").encode("utf-8", "replace").lower()
    if (mark := said.rfind(b"?")) >= 0:
        start = max(
            said.rfind(b". ", 0, mark), said.rfind(b"! ", 0, mark), said.rfind(b"\n", 0, mark)
        )
        words = set(said[start + 1 : mark].translate(_SPACES).split())
        words -= _FILLER
        if not _MOVES_ON.isdisjoint(words):
            return None
        if words and _TAGS.isdisjoint(words):
            return words if len(words) <= _MOST_WORDS else None
    words = set(said.translate(_SPACES).split())
    words -= _FILLER
    if words <= _NOT_HEARD and asks_to_repeat(text):
        return {b"pardon"}
    is_slight = len(words) < 2 or words <= _TAGS
    if is_slight and not words.isdisjoint(_NODS):
        return None
    return None if b"else" in words or len(words) > 2 * _MOST_WORDS else words


def is_same(one: set[bytes], other: tuple[bytes, ...]) -> bool:
    shared = one.intersection(other)
    if len(shared) * 2 < len(one) or len(shared) * 2 < len(other):
        return False
    if len(shared) < 0.85 * min(len(one), len(other)):
        return False
    # Reading back a different time or count is a different question.
    return not any(word[:1].isdigit() for word in {*one, *other} - shared)


def dictation(text: str) -> str:
    """An answer that is spelt out or read out, in one spelling; empty for any other."""
    words = text[:_TAIL].replace("’", "'").lower().replace("'", "").translate(_MARKS).split()
    pieces = [word for word in words if _PIECE.fullmatch(word)]
    is_dictated = len(pieces) * 3 >= len(words) and not {"i", "a"}.issuperset(pieces)
    return "".join(pieces) if is_dictated else ""


def asks_to_repeat(text: str) -> bool:
    return _SAY_AGAIN.search(text[:_TAIL].replace("’", "'")) is not None
