"""What the agent put to the caller, what came back, and whether a yes still stands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from supafone_sidecar.core.reflex import SURE
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.fences import assent
from supafone_sidecar.fences.assent import Labels, Reply
from supafone_sidecar.text.figures.read_back import Speech
from supafone_sidecar.text.sentences import sentences
from supafone_sidecar.text.words import content_stems

_UNDOES = re.compile(r"\b(?:cancel|delet|remov|terminat|refund|clos(?:e|ing)\b|anul|annul|storn)")
_RULED_OUT = re.compile(
    r"\b(?:not|unavailable|taken|gone|fully booked|no longer|cannot)\b|n't\b", re.I
)
_REPLACED = re.compile(r"\b(?:instead of|rather than)\b[^,.?!;]*", re.I)
_CHECK_BACK = re.compile(r"\b(?:if (?:i'm |i am )?not|isn't (?:it|that))\b", re.I)
_CLAUSE = re.compile(r"(?<![ap]\.m)[.!?;](?:\s|$)|,? \bbut\b", re.I)
_QUESTION_END = re.compile(r"(?<=[?？؟])\s*")
_CHECKS_LINE = re.compile(
    r"\b(?:hear me|(?:still|you) (?:there|with me)|hello\?|anything else)", re.I
)
_CHECKS_DETAILS = re.compile(
    r"\b(?:right|correct|ok|okay|alright|go ahead|proceed|confirm|sounds?|work|agree|sure)\b", re.I
)
_A_MOMENT = re.compile(r"\b(?:one|1) (?:moment|second|sec|minute|more|last)\b", re.I)
_SECOND_THOUGHTS = re.compile(r"\b(?:instead|rather|actually|change|wait|or)\b", re.I)
_TURNS_READ, _CHOICE_CHARS = 24, 16


@dataclass(frozen=True, slots=True)
class Exchange:
    """What the agent said, and what the caller said back before the agent's next word."""

    put: str
    reply: Reply
    final: bool
    reply_seq: int
    asks: bool
    """The agent asked for something, so the reply may only be an answer."""


def exchanges(turns: Sequence[Turn], since: int = 0) -> Iterator[Exchange]:
    """The latest exchanges among turns that began after event `since`, newest first."""
    left = [turn for turn in turns[-_TURNS_READ:] if turn.seq > since and turn.text.strip()]
    _take(left, "agent")
    while reply := _take(left, "caller"):
        put = _take(left, "agent")
        yield Exchange(
            " ".join(turn.text for turn in put),
            Reply("\n".join(turn.text for turn in reply), tuple(map(_heard, reply))),
            all(turn.final for turn in reply),
            reply[0].seq,
            any("?" in turn.text or turn.act("ask") >= SURE for turn in put),
        )


def is_yes(reply: Reply, question: str, language: str = "en") -> bool:
    # "Cancel it" agrees to "Shall I cancel?", and refuses "Shall I book? You can cancel later."
    if undoes(reply.text) and not undoes(question_in(question)):
        return False
    return assent.is_yes(reply, offered(question), language)


def undoes(text: str) -> bool:
    """Whether it speaks of taking something away, which a yes to anything else never allows."""
    return bool(_UNDOES.search(text.lower()))


def question_in(put: str) -> str:
    """The last sentence that is a question, or all of it where none is."""
    said = [sentence.text for sentence in sentences(put)]
    asked = [at for at, it in enumerate(said) if _QUESTION_END.search(it)]
    if not asked:
        return put
    # "Is that right?" asks about what came before it.
    is_a_check = _CHECKS_DETAILS.search(said[asked[-1]])
    return " ".join(said[0 if is_a_check else asked[-1] : asked[-1] + 1])


def withdraws(later: Exchange, question: str, language: str = "en") -> bool:
    """Whether a later exchange undoes a yes: the caller's doubt, or the agent's new offer."""
    reply = later.reply
    if reply.objects or reply.asks_for_more or reopens(later.put, question, language):
        return True
    # "Make it two" changes something even where the question had a two in it.
    changes = undoes(reply.text) or bool(Speech(reply.text, language).terms)
    # Whatever they add unasked may be a second thought.
    is_unasked = not later.asks and bool(content_stems(reply.text))
    return (changes or is_unasked) and not is_yes(reply, question, language)


def reopens(put: str, question: str, language: str = "en") -> bool:
    """Whether the agent has since named other figures, or asked in a way that casts doubt."""
    put = _A_MOMENT.sub("", put)
    new, old = Speech(put, language), Speech(question, language)
    casts_doubt = _RULED_OUT.search(put) or _SECOND_THOUGHTS.search(put) or undoes(put)
    is_new = new.terms - old.terms or set(counts(new)) - set(counts(old))
    return bool(is_new or (_QUESTION_END.search(put) and casts_doubt))


def counts(said: Speech) -> list[tuple[Decimal, str]]:
    """Each plain number with the word after it: (2, "rooms")."""
    plain = ((number, it) for number, it in said.numbers if it.kind == "number" and it.after)
    return [(number, figure.after[0]) for number, figure in plain]


def last_asked(put: str) -> str:
    """What a reply answers: in "Shall I book it? Are you insured?", not the booking."""
    questions = _QUESTION_END.split(put)
    rest = questions.pop()
    if _CHECKS_LINE.search(questions[-1] if questions else rest):
        return ""
    while len(questions) > 1 and _CHECKS_DETAILS.search(questions[-1]):
        rest = f"{questions.pop()} {rest}"
    return " ".join([*questions[-1:], rest])


def offered(put: str) -> str:
    """The agent's words without what they rule out: "Tuesday is taken. Is Friday all right?"."""
    return affirmed(last_asked(put))


def affirmed(text: str) -> str:
    clauses = _CLAUSE.split(_REPLACED.sub("", text.replace("’", "'")))
    return " ; ".join(part for part in clauses if not _RULED_OUT.search(_CHECK_BACK.sub("", part)))


def offers_a_choice(put: Speech) -> bool:
    """A bare yes to "Tuesday or Friday?" picks neither."""
    choices = (found.start() for found in re.finditer(r"\bor\b", put.text))
    return any(
        any(0 <= at - figure.end < _CHOICE_CHARS for figure in put.figures)
        and any(0 < figure.start - at < _CHOICE_CHARS for figure in put.figures)
        for at in choices
    )


def _heard(turn: Turn) -> Labels | None:
    return assent.heard_in(turn.text, turn.labels) if turn.final and turn.is_read else None


def _take(turns: list[Turn], speaker: str) -> list[Turn]:
    taken: list[Turn] = []
    while turns and turns[-1].speaker == speaker:
        taken.insert(0, turns.pop())
    return taken
