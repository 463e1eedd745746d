"""Whether the caller agreed to something.

A reply is a yes only when every word of it is known to be harmless: a yes, a courtesy, or a word of
the question. A request for a fact may follow it. Asking twice costs a few seconds; a write on
"yes, but Friday" cannot be taken back.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.text.figures.read_back import Speech, is_figure, plain, words

_YES = frozenset(
    """yes yeah yep yup yea aye sure correct right exactly absolutely definitely certainly ok okay
    alright confirm confirmed agree agreed perfect affirmative proceed yeap true accurate indeed
    precisely approve approved yah
    si claro correcto vale dale confirmo adelante perfecto oui ouais exactement parfait confirme
    ja jawohl genau richtig einverstanden gerne sim certo isso perfeito esatto perfetto confermo
    はい 是的 对 好的 да نعم 네""".split()
)
_YES_PHRASE = re.compile(
    r"\b(?:go ahead|go for it|please do|do it|of course|no problem|why not"
    r"|(?:sounds?|looks?|seems?|all|that|this|it|everything)(?:'s|'ll|'d| is| will| would| should)?"
    r"(?: be)?(?: (?:all|just|very|really|pretty|quite|totally|perfectly))?"
    r" (?:good|great|fine|excellent|wonderful|fantastic|awesome|lovely|ideal|acceptable|cool)"
    r"|^(?:very )?(?:good|great|fine|excellent|wonderful|fantastic|awesome|lovely|cool)(?=[.,!]|$)"
    r"|(?:sounds|looks) like a (?:good )?plan|spot on|do that|do so|carry on|sure thing"
    r"|you(?:'ve| have)? (?:got|nailed) it|no changes?(?: needed)?|nothing to change"
    r"|(?:that|this|it)(?: will|'ll| would| should)? (?:works?|suits?)|(?:that|it)(?: will|'ll) do"
    r"|(?:works|suits|good|fine)(?: fine| well)?(?: for| with| by)? (?:me|us)|d'accord|de acuerdo"
    r"|(?:that|this|it)(?:'s| is) (?:it|the 1|what i (?:want(?:ed)?|need|said|asked for))"
    r"|i(?:'m| am) (?:fine|happy|good|ok|okay) with (?:that|this|it)|i(?:'d| would) like that"
    r"|va bene|pode ser)\b"
)
_COMMAND = re.compile(
    r"\b(book|reserve|buy|send|cancel|order|pay|close|move|play) (?:it|that|them)\b"
)
_COURTESY = frozenset(
    """please thanks thank you very much so that this is s it its all the a for me us i we do
    d would will ll like want to be good great fine lovely wonderful excellent awesome nice works
    work sounds sound um uh oh ah well and then now just indeed sir ma madam got have ve
    everything looks seems totally quite really let appreciate by with on at thing answer what said
    details information those these are re seem look ideal fantastic help lot cool super them
    perfectly completely exact both sounded needed need wanted your of as suits
    por favor gracias eso es esta bien merci c est ca il vous plait bitte danke das ist passt
    obrigado obrigada grazie per favore""".split()
)
_DOUBT = frozenset(
    """no nope nah not never t dont cannot wait hold stop but except unless if instead actually
    rather maybe perhaps wrong change sorry forget scratch or only later changed mind leave
    pero espera non mais attendez nein nicht aber warte nao mas aspetta""".split()
)
# "Is that right" and "are you sure" are questions even where the transcript has no question mark.
_ASKS = re.compile(
    r"[?？؟]|(?<!that )(?<!it )(?<!this )"
    r"\b(?:is (?:that|it|this|everything)|are you|do you|did you)\b"
)
# "Yes. What's the address?" asks for a fact. "Yes. What about the big one?" asks for a change.
_OPEN_QUESTION = (
    r"(?:what|how|which)(?! (?:about|if|i|we|you|it|they|was)\b)|whats"
    r"|(?:where|when|who)(?:'s| is| are| do| does| will| can| should| exactly)"
)
_ASIDE = re.compile(
    r"(?:(?:and|also|please|now|just|oh|by the way),? )*(?:"
    rf"{_OPEN_QUESTION}|does|(?:do|will|are|can) they|do you (?:know|have (?:the|their))"
    r"|are (?:the|\w+s)"
    r"|(?:is|are|will) there|is (?:it|the|this|their|that an?)|will (?:it|the)"
    r"|(?:(?:can|could|would|will) you (?:also |please |just )*)?"
    r"(?:tell me|let me know|find out|check (?:if|whether))"
    r"|(?:i'd|i would|i) (?:also |just )?(?:like|want|need) to know"
    r"|(?:(?:can|could|may|would|will) (?:you|i) |i(?:'d| would|'ll| will)? )?(?:also |please )*"
    r"(?:give|get|have|provide|share|find|need|like|want|know)(?: me)?(?: with)?"
    r" (?:the|their|its|his|her) (?:[\w']+ ){0,2}?(?:address|number|price|cost|fare|total|rating)"
    r")\b"
)
_ASKS_FOR_A_CHANGE = re.compile(
    r"\b(?:else|others?|another|different|alternatives?|options?|possible|cheaper|earlier|bigger"
    r"|smaller|sooner|better|first|before|switch|make it|too|right|correct|sure|again|mean)\b"
)
_WHETHER = re.compile(r"\b(me|know|out|check|and) if\b|\bor not\b")
_SENTENCE = re.compile(r"(?<=[.?!;])\s+")
# A transcript may have no punctuation, so an open question starts a part by itself.
_PART = re.compile(rf"(?<=,) |(?<=yes) | (?=(?:and|{_OPEN_QUESTION}|(?:can|could) you)\b)")
_STALLS = re.compile(r"\blet me (?!know)|\b(?:i'll|i will|i need to|i want to) (?:look|see)\b")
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
    kept = _without_asides(text, question, language)
    if kept is None or _STALLS.search(kept):
        return False
    text = _YES_PHRASE.sub(" yes ", kept)
    said, proper = set(words(text)), plain(question_in(question), language)
    # "Cancel it" agrees to "Shall I cancel?", and refuses "Shall I book? You can cancel later."
    if undoes(text) and not undoes(proper):
        return False
    agrees = said & _YES or set(words(proper)).intersection(_COMMAND.findall(text))
    if _ASKS.search(text) or said & _DOUBT or not agrees:
        return False
    return said <= _YES | _COURTESY | asked


def _without_asides(text: str, question: str, language: str) -> str | None:
    """The reply without its requests for facts, or `None` when one of them asks for more."""
    kept = []
    for sentence in _SENTENCE.split(text):
        starts = [0, *(found.end() for found in _PART.finditer(sentence))]
        at = next((at for at in starts if _ASIDE.match(sentence, at)), len(sentence))
        aside = _WHETHER.sub(" ", sentence[at:])
        if aside and (takes_back(aside, question, language) or _ASKS_FOR_A_CHANGE.search(aside)):
            return None
        kept.append(sentence[:at])
    return " ".join(kept)


def undoes(text: str) -> bool:
    """Whether it speaks of taking something away, which a yes to anything else never allows."""
    return bool(_UNDOES.search(text.lower()))


def question_in(put: str) -> str:
    """The last sentence that is a question, or all of it where none is."""
    sentences = _SENTENCE.split(re.sub(r"(?i)\b([ap])\.m\.", r"\1m", put))
    asked = [at for at, it in enumerate(sentences) if _QUESTION_END.search(it)]
    if not asked:
        return put
    # "Is that right?" asks about what came before it.
    is_a_check = _CHECKS_DETAILS.search(sentences[asked[-1]])
    return " ".join(sentences[0 if is_a_check else asked[-1] : asked[-1] + 1])


def withdraws(later: Exchange, question: str, language: str = "en") -> bool:
    """Whether a later exchange undoes a yes: the caller's doubt, or the agent's new offer."""
    return (
        takes_back(later.reply, question, language)
        or reopens(later.put, question, language)
        # "Make it two" changes something even where the question had a two in it.
        or bool(Speech(later.reply, language).terms and not is_yes(later.reply, question, language))
    )


def reopens(put: str, question: str, language: str = "en") -> bool:
    """Whether the agent has since named other figures, or asked in a way that casts doubt."""
    put = _A_MOMENT.sub("", put)
    new, old = Speech(put, language), Speech(question, language)
    is_new = new.terms - old.terms or set(new.counts) - set(old.counts)
    return bool(is_new or (_QUESTION_END.search(put) and takes_back(put, question, language)))


def is_filler(word: str) -> bool:
    return word in _YES or word in _COURTESY or word in _DOUBT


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
    return affirmed(last_asked(put))


def affirmed(text: str) -> str:
    clauses = _CLAUSE.split(_REPLACED.sub("", text.replace("’", "'")))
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
