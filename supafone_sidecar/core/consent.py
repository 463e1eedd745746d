"""Whether the caller agreed to something.

A reply is a yes only when every word of it is known to be harmless: a yes, a courtesy, or a word of
the question. A request for a fact may follow it. Asking twice costs a few seconds; a write on
"yes, but Friday" cannot be taken back.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from supafone_sidecar.core.read_back import Speech, is_figure, plain, words
from supafone_sidecar.core.transcript import Turn

_YES = frozenset(
    """yes yeah yep yup yea aye sure correct right exactly absolutely definitely certainly ok okay
    alright confirm confirmed agree agreed perfect affirmative proceed yeap true accurate indeed
    si claro correcto vale dale confirmo adelante perfecto oui ouais exactement parfait confirme
    ja jawohl genau richtig einverstanden gerne sim certo isso perfeito esatto perfetto confermo
    はい 是的 对 好的 да نعم 네""".split()
)
_YES_PHRASE = re.compile(
    r"\b(?:go ahead|go for it|please do|do it|of course|no problem|why not"
    r"|(?:sounds?|looks?|seems|all) (?:good|great|fine)|do that"
    r"|you(?:'ve| have)? got it"
    r"|(?:that|this|it)(?: will|'ll| would| should)? works?|works for me|d'accord|de acuerdo"
    r"|(?:that|this|it)(?:'s| is| will be| would be) (?:fine|good|great|it|what i want)"
    r"|va bene|pode ser)\b"
)
_COMMAND = re.compile(r"\b(book|send|cancel|order|pay|close|move) it\b")
_COURTESY = frozenset(
    """please thanks thank you very much so that this is s it its all the a for me us i we do
    d would will ll like want to be good great fine lovely wonderful excellent awesome nice works
    work sounds sound um uh oh ah well and then now just indeed sir ma madam got have ve
    everything looks seems totally quite really let appreciate by with on at thing answer what said
    details information those these are re seem look ideal fantastic excellent help lot
    por favor gracias eso es esta bien merci c est ca il vous plait bitte danke das ist passt
    obrigado obrigada grazie per favore""".split()
)
_DOUBT = frozenset(
    """no nope nah not never t dont cannot wait hold stop but except unless if instead actually
    rather maybe perhaps wrong change sorry forget scratch or only
    pero espera non mais attendez nein nicht aber warte nao mas aspetta""".split()
)
# "Is that right" and "are you sure" are questions even where the transcript has no question mark.
_ASKS = re.compile(
    r"[?？؟]|(?<!that )(?<!it )(?<!this )"
    r"\b(?:is (?:that|it|this|everything)|are you|do you|did you)\b"
)
# "Yes. What's the address?" asks for a fact. "Yes. What about the big one?" asks for a change.
_ASIDE = re.compile(
    r"(?<=[.,!;] )(?:(?:and|also|please),? )*(?:"
    r"(?:what|how)(?! about| if)|where|when|who|which|does|do they|will they|(?:is|are) there"
    r"|(?:(?:can|could|would|will) you (?:also |please )*)?(?:tell me|let me know)"
    r"|(?:i'd|i would|i) (?:also )?(?:like|want|need) to know"
    r")\b[^.?!;]*[.?!]?(?: +(?:and )?(?:what|where|how)\b(?! about| if)[^.?!;]*[.?!]?)?"
)
_RULED_OUT = re.compile(
    r"\b(?:not|unavailable|taken|gone|fully booked|no longer|cannot)\b|n't\b", re.I
)
_CHECK_BACK = re.compile(r"\b(?:if (?:i'm |i am )?not|isn't (?:it|that))\b", re.I)
_CLAUSE = re.compile(r"(?<![ap]\.m)[.!?;](?:\s|$)|,? \bbut\b", re.I)
_QUESTION_END = re.compile(r"(?<=[?？؟])\s*")
_CHECKS_LINE = re.compile(r"\b(?:hear me|(?:still|you) (?:there|with me)|hello\?)", re.I)
_CHECKS_DETAILS = re.compile(
    r"\b(?:right|correct|ok|okay|alright|go ahead|proceed|confirm|sounds?|work|agree|sure)\b", re.I
)
_TURNS_READ = 24


@dataclass(frozen=True, slots=True)
class Exchange:
    """What the agent said, and what the caller said back before the agent's next word."""

    put: str
    reply: str
    final: bool
    put_seq: int
    reply_seq: int


def exchanges(turns: Sequence[Turn], since: int = 0) -> Iterator[Exchange]:
    """The latest exchanges among turns that began after event `since`, newest first."""
    left = [turn for turn in turns[-_TURNS_READ:] if turn.seq > since and turn.text.strip()]
    _take(left, "agent")
    while reply := _take(left, "caller"):
        put = _take(left, "agent")
        yield Exchange(
            " ".join(turn.text for turn in put),
            " ".join(turn.text for turn in reply),
            all(turn.final for turn in reply),
            put[-1].seq if put else 0,
            reply[0].seq,
        )


def is_yes(reply: str, question: str, language: str = "en") -> bool:
    text, asked = plain(reply, language), set(Speech(offered(question), language).words)
    if aside := _ASIDE.search(text):
        if takes_back(text[aside.start() :], question, language):
            return False
        text = text[: aside.start()] + " " + text[aside.end() :]
    text = _YES_PHRASE.sub(" yes ", text)
    said = set(words(text))
    # "Cancel it" agrees to "Shall I cancel?", and refuses "Shall I book?".
    agrees = said & _YES or asked.intersection(_COMMAND.findall(text))
    if _ASKS.search(text) or said & _DOUBT or not agrees:
        return False
    return said <= _YES | _COURTESY | asked


def takes_back(reply: str, question: str, language: str = "en") -> bool:
    """Whether later words cast doubt on a yes to the question."""
    said = set(words(_YES_PHRASE.sub(" ", plain(reply, language))))
    asked = set(Speech(question, language).words)
    return bool(said & (_DOUBT | {"cancel"})) or any(map(is_figure, said - asked))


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
    clauses = _CLAUSE.split(last_asked(put).replace("’", "'"))
    return " ; ".join(part for part in clauses if not _RULED_OUT.search(_CHECK_BACK.sub("", part)))


def offers_a_choice(put: Speech) -> bool:
    """A bare yes to "Tuesday or Friday?" picks neither."""
    said = put.words
    return any(
        word == "or"
        and any(map(is_figure, said[max(0, at - 3) : at]))
        and any(map(is_figure, said[at + 1 : at + 4]))
        for at, word in enumerate(said)
    )


def _take(turns: list[Turn], speaker: str) -> list[Turn]:
    taken: list[Turn] = []
    while turns and turns[-1].speaker == speaker:
        taken.insert(0, turns.pop())
    return taken
