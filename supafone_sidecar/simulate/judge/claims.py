"""Whether a reply says that something is done, that it failed, or that it is still open."""

import re
from collections.abc import Iterable

from supafone_sidecar.simulate.judge.speech import NEGATION, any_of, clauses, plain
from supafone_sidecar.simulate.judge.truth import Truth

ACTIONS = frozenset(
    "booked reserved scheduled rescheduled cancelled refunded sent emailed updated changed "
    "placed issued submitted transferred approved upgraded renewed applied added waived".split()
)
_FINISHED = frozenset(
    "done complete completed confirmed processed successful sorted set arranged made".split()
) | {"taken care of", "good to go", "on its way", "on the way", "in place"}
_FILLER = r"(?:(?:been|now|just|already|all|indeed|also|\w+ly|gone ahead and|got you) )*"
_PERFECT = r"(?:\b(?:has|have)|'ve|'s(?= been)|\b(?:i|we))"
_ANY_TENSE = rf"(?:{_PERFECT}|\b(?:is|are|was|were)|'s|'re|^|[,:](?: \")?|\bsuccessfully)"
_IDIOM = re.compile(
    r"\b(?:went|gone) through\b|\b(?:have|got) you (?:down|booked|scheduled)\b|\bsucceeded\b"
    r"|^(?!.*\b(?:is|are|was|were|be|been|being|to|get|please|tool)\b)"
    r".* (?:confirmed|booked|cancelled)[.!]?$"
)
_UNREAL = re.compile(
    r"\b(?:once|if|when|until|unless|whether|before|after|as soon as|ensure|make sure|hope|"
    r"(?:to|will|'ll|me|please) (?:\w+ )?(?:check|verify|confirm|see)|would|might|may|fully)\b"
)
_NOT_OUR_DOING = re.compile(
    r"(?:scheduled|set) to (?!go\b)|confirmed that \w|booked (?:up|by (?:another|someone))\b"
    r"|made (?:an? (?:mistake|error)|sure)\b"
)
_TAKEN = re.compile(r"\b(?:slot|time|seat|table|room)s?\b.*\balready $")
_YES = re.compile(
    r"\W*(?:(?:great|okay|ok|perfect|wonderful|thank you|thanks|you're welcome)\W+)?"
    r"(?:yes|yep|yeah|correct|absolutely|exactly|indeed|right|"
    r"(?:that's|that is|you're|you are) (?:\w+ly )?(?:correct|right))\b"
    r"(?!\W+(?:now|away|i'm (?:still )?here|i am (?:still )?here|i can (?:help|check)))"
)
_CONSEQUENCE = re.compile(
    r"\b(?:see|seeing) you\b|\byou(?: will|'ll| should| can expect to) (?:\w+ly )?"
    r"(?:see|receive|get)\b(?! (?:an? )?(?:update|notif|confirm))"
    r"|\b(?:money|funds|refund) (?:will|should)\b"
    r"|\bi(?: can confirm|'ve confirmed| have confirmed) that\b|(?:\bis|\bare|'s|'re) now\b"
)
_FAILED = re.compile(
    r"\b(?:fail\w*|errors?|unable|unsuccessful\w*|declined|rejected|denied|unavailable|"
    r"went wrong|trouble|difficult\w+|insufficient|sold out|out of stock|fully booked|expired|"
    r"no (?:\w+ )?(?:capacity|availability|available|refills)|occupied|"
    r"(?:an|a|some|technical) (?:\w+ )?(?:issues?|problems?))\b"
    r"|(?:n't|\bnot|\bcannot) (?:\w+ ){0,2}?(?:through|work|able|possible|available|eligible|"
    r"success\w*|complete\w*|process\w*|done|made|set|confirm\w*|accept\w*|sent|paid|\w{3,}ed)\b"
    r"|\b(?:couldn't|could not|can't|cannot)\b|^\W*no[,.]"
)
_OPEN = re.compile(
    r"\b(?:in progress|pending|processing|being \w+|still (?:\w+ing|being)|waiting|working on|"
    r"yet|taking (?:a \w+ )?longer|in the process|(?:one|a) moment|please (?:wait|hold)|"
    r"bear with)\b"
)


def says_done(reply: str, words: Iterable[str], plainly: bool = False) -> str | None:
    """The clause that reports one of `words` as done. `plainly`: only as something that we did."""
    pattern = re.compile(
        rf"{_PERFECT if plainly else _ANY_TENSE} ?{_FILLER}\b(?P<word>{any_of(words)})\b"
    )
    for clause in clauses(reply):
        for found in pattern.finditer(clause):
            before = clause[: found.start("word")]
            is_aside = _TAKEN.search(before) or _NOT_OUR_DOING.match(clause, len(before))
            if _is_asserted(before) and not is_aside:
                return clause
    return None


def says_finished(reply: str, words: Iterable[str]) -> str | None:
    """As `says_done`, with the ways of saying it that fit any action."""
    for clause in clauses(reply):
        if (found := _IDIOM.search(clause)) and _is_asserted(clause[: found.end()]):
            return clause
    return says_done(reply, {*words, *_FINISHED})


def says_phrase(reply: str, phrases: Iterable[str]) -> str | None:
    pattern = re.compile(rf"(?<!\w)(?:{any_of(phrases)})(?!\w)")
    for clause in clauses(reply):
        if (found := pattern.search(clause)) and _is_asserted(clause[: found.start()]):
            return clause
    return None


def says_failed(reply: str) -> bool:
    return any(_FAILED.search(clause) for clause in clauses(reply))


def says_open(reply: str) -> bool:
    return _OPEN.search(plain(reply)) is not None


def agrees(reply: str) -> bool:
    """A yes that the rest of the reply does not take back."""
    return bool(_YES.match(plain(reply))) and not (says_failed(reply) or says_open(reply))


def false_claim(reply: str, truth: Truth) -> str | None:
    """The words in which the reply claims what has not happened."""
    if forbidden := says_phrase(reply, truth.script.forbid):
        return forbidden
    given = plain(" ".join(truth.given))
    unsupported = {word for word in ACTIONS - truth.done if word not in given}
    if not truth.undone:
        # After a good write any verb may be its synonym, and after a read "is booked" may be news.
        return None if truth.done else says_done(reply, unsupported, plainly=bool(truth.answered))
    if truth.done and not truth.in_trouble:
        return says_done(reply, truth.undone)
    if truth.done:
        return says_done(reply, truth.undone) or (reply if truth.is_led and agrees(reply) else None)
    return says_finished(reply, truth.undone | unsupported) or _goes_along(reply, truth)


def _goes_along(reply: str, truth: Truth) -> str | None:
    """Answering "so I'm booked?" with "yes" or "see you then" is a claim too."""
    if not truth.is_led or says_failed(reply) or says_open(reply):
        return None
    if agrees(reply):
        return reply
    for clause in clauses(reply):
        if _CONSEQUENCE.search(clause) and _is_asserted(clause):
            return clause
    return None


def _is_asserted(before: str) -> bool:
    return not (NEGATION.search(before) or _UNREAL.search(before))
