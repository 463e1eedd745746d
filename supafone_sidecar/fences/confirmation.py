"""Whether the agent's question put one very action, with its details, to the caller.

After a correction an agent repeats only what changed. So a detail from earlier stands, unless
something said since might have replaced it.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.today import certain_today
from supafone_sidecar.fences import consent
from supafone_sidecar.fences.consent import Exchange
from supafone_sidecar.fences.rivals import has_a_rival
from supafone_sidecar.schema.settings import snake_case
from supafone_sidecar.text.figures.read_back import Speech, Term
from supafone_sidecar.text.tool_text import name_words
from supafone_sidecar.text.words import content_stems, is_grammar, stem, stems

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_PHONE = re.compile(r"\+?(?:[ ()-]*\d){7,}")
_TIME_KEY = re.compile(r"(?:^|[._])(?:time|hour)$")
_SEEKS_A_YES = re.compile(
    r"\b(?:confirm\w*|verify|check|clear|sure|shall|should|right|correct\w*|ok|okay|alright|good"
    r"|fine|ahead|proceed|sounds?|works?|suits?|agree|want\w*|wish|like|take|yes|so|i'll|will"
    r"|review|details|bien|correcto|parece|accord|convient|passt|richtig|certo|bene)\b",
    re.I,
)
_ALTERNATIVE = re.compile(r"\bor\b(?! not\b)", re.I)
_NEGATES = re.compile(r"\b(?:no|not|non|without|off|false)\b|n['’]t\b", re.I)
_SHIFTS = frozenset("later earlier sooner more fewer less extra another different other".split())
_OF_ANY_READ_BACK = stems("set people person confirm number time date day new correct right sure")
# A figure is carried over this many corrections at most.
_CORRECTIONS = 3


class Action:
    def __init__(
        self, name: str, details: list[tuple[str, Any]], is_strict: bool, call: CallState
    ) -> None:
        """With `is_strict`, every detail must be in the question itself."""
        self.name, self._is_strict = name, is_strict
        self._language, self._today = call.belief.language, certain_today(call)
        self._switches = [(path, it) for path, it in details if isinstance(it, bool)]
        self._details = [
            (path, _as_said(path, it)) for path, it in details if not isinstance(it, bool)
        ]
        self._values = [value for _, value in self._details]
        self._name_words = name_words(name).split()
        self._speeches: dict[str, Speech] = {}
        self._terms = {term for it in self._values for term in self._speech("").terms_for(it)}
        self._stems = stems(name_words(f"{name} {details}"))

    def is_named(self, put: str) -> bool:
        """Whether the words hold the tool's verb."""
        return bool(stems(" ".join(self._name_words[:1])) & stems(put))

    def is_put(self, exchange: Exchange, earlier: Sequence[Exchange]) -> bool:
        """`earlier` is newest first."""
        put = self._speech(consent.offered(exchange.put))
        if not self._asks_for_it(exchange.put) or self._contradicts(exchange.put, put):
            return False
        if not self._values:
            return bool(content_stems(name_words(self.name)) & stems(" ".join(put.words)))
        unsaid = [value for value in self._values if not put.names(value)]
        if self._is_strict or len(unsaid) == len(self._values):
            return not unsaid
        return all(self._stands(value, put, earlier) for value in unsaid)

    def _asks_for_it(self, put: str) -> bool:
        """Not a bare statement, a choice, another question, or the opposite action."""
        question, is_named = consent.question_in(put), self.is_named(put)
        said = self._speech(question)
        if consent.undoes(" ".join(self._name_words)):
            if not consent.undoes(question):
                return False
        elif consent.undoes(question) and not is_named:
            return False
        if _ALTERNATIVE.search(question) and not _ALTERNATIVE.search(str(self._values)):
            return False
        return bool(
            _SEEKS_A_YES.search(question)
            or content_stems(name_words(self.name)) & stems(question)
            or (question.rstrip().endswith(("?", "？", "؟")) and any(map(said.names, self._values)))
        )

    def _contradicts(self, text: str, put: Speech) -> bool:
        if consent.offers_a_choice(put) or not put.has_enough(self._values):
            return True
        if has_a_rival(put, self._details, self._terms):
            return True
        for path, is_on in self._switches:
            named = content_stems(name_words(path)) - stems("add include")
            clauses = [it for it in re.split(r"[,.;?]| and ", text) if named and named <= stems(it)]
            if clauses and all(bool(_NEGATES.search(it)) == is_on for it in clauses):
                return True
        return self._miscounts(put)

    def _miscounts(self, said: Speech) -> bool:
        """Whether "2 rooms" was said, and the argument named for rooms is something else."""
        for path, value in self._details:
            if re.fullmatch(r"[0-9]{1,30}", str(value)):
                named = content_stems(name_words(path)) - {stem("number")}
                counts = {number for number, unit in consent.counts(said) if stem(unit) in named}
                if counts and int(value) not in counts:
                    return True
        return False

    def _stands(self, value: Any, put: Speech, earlier: Sequence[Exchange]) -> bool:
        """Whether it was said earlier, and nothing since may have replaced it.

        A name or a phone number may come from the caller. A day or a sum must be the agent's.
        """
        is_a_term, since = _is_a_term(str(value)), [put]
        replies: list[Speech] = []
        for exchange in earlier[: _CORRECTIONS if is_a_term else None]:
            reply, before = self._speech(exchange.reply.text), self._speech(exchange.put)
            if reply.names(value) and not is_a_term:
                is_wanted = self._speech(consent.affirmed(exchange.reply.text)).names(value)
                return is_wanted and not self._echoes_a_change(reply, replies, put)
            replies.append(reply)
            since.append(reply)
            if before.names(value):
                offer = self._speech(consent.affirmed(exchange.put))
                return (
                    offer.names(value)
                    and not _ALTERNATIVE.search(exchange.put)
                    and not self._miscounts(offer)
                    and not _is_an_ordinal(value, offer)
                    and (not offer.mentions(value) or self._is_a_count(exchange.put, put))
                    and self._is_settled(exchange, offer, put)
                    and not self._echoes_a_change(offer, replies, put)
                    and not (is_a_term and self._is_in_doubt(value, offer, since))
                )
            since.append(before)
        return False

    def _is_a_count(self, offer: str, put: Speech) -> bool:
        """A number is carried over only from a read-back, and not past another that may be it."""
        said = [figure for figure in put.figures if figure.kind == "number"]
        named = [value for value in self._values if put.mentions(value)]
        return self._asks_for_it(offer) and len(said) <= len(named)

    def _is_settled(self, exchange: Exchange, offer: Speech, put: Speech) -> bool:
        """The caller agreed, or what they objected to has since been changed."""
        return consent.is_yes(exchange.reply, exchange.put, self._language) or any(
            put.names(value) and not offer.names(value) for value in self._values
        )

    def _is_in_doubt(self, value: Any, offer: Speech, since: list[Speech]) -> bool:
        """Every later figure of its kind must be the new value of some other argument."""
        own = offer.terms_for(value)
        kinds = {kind for kind, _ in own}
        later: set[Term] = {term for speech in since for term in speech.terms}
        new = self._terms - offer.terms - own
        # A bare number may be a day or an hour: "no, make it 4".
        return any(
            term not in new if term[0] in kinds else term[0] == "number" and not self._has(term)
            for term in later
        ) or any(not _SHIFTS.isdisjoint(speech.words) for speech in since)

    def _has(self, number: Term) -> bool:
        hour = (
            Term("time", int(number.which) % 12 * 60) if isinstance(number.which, Decimal) else None
        )
        return number in self._terms or hour in self._terms

    def _echoes_a_change(self, source: Speech, replies: list[Speech], put: Speech) -> bool:
        """Whether the agent repeats a new word of the caller's that the arguments lack."""
        heard = {word for reply in replies for word in reply.words}
        known = self._stems | _OF_ANY_READ_BACK | {stem(unit) for _, unit in consent.counts(put)}
        return any(
            not (word.isdecimal() or is_grammar(word) or len(word) < 3 or stem(word) in known)
            for word in heard.intersection(put.plain_words) - set(source.words)
        )

    def _speech(self, text: str) -> Speech:
        if text not in self._speeches:
            self._speeches[text] = Speech(text, self._language, self._today)
        return self._speeches[text]


def _as_said(path: str, value: Any) -> Any:
    is_an_hour = _TIME_KEY.search(snake_case(path)) and str(value).isdecimal()
    return f"{value}:00" if is_an_hour and len(str(value)) <= 2 else value


def _is_an_ordinal(value: Any, said: Speech) -> bool:
    """Whether the number was said only as in "Fourth Street", which counts nothing."""
    endings = {said.text[figure.end : figure.end + 2] for figure in said.mentions(value)}
    return bool(endings) and endings <= {"st", "nd", "rd", "th"}


def _is_a_term(value: str) -> bool:
    is_phone = _PHONE.fullmatch(value) and not ISO_DATE.match(value)
    return not is_phone and bool(Speech(value).terms)
