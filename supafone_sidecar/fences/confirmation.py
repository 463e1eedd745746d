"""Whether the agent's question put one very action, with its details, to the caller.

After a correction an agent repeats only what changed. So a detail from earlier stands, unless
something said since might have replaced it.
"""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from supafone_sidecar.core.state import CallState
from supafone_sidecar.fences import consent
from supafone_sidecar.fences.consent import Exchange
from supafone_sidecar.schema.settings import snake_case
from supafone_sidecar.text.figures.read_back import Speech, Term, figures, is_figure, words

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_PHONE = re.compile(r"\+?(?:[ ()-]*\d){7,}")
_TIME_KEY = re.compile(r"(?:^|[._])(?:time|hour)$")
_SEEKS_A_YES = re.compile(
    r"\b(?:confirm\w*|verify|check|clear|sure|shall|should|right|correct\w*|ok|okay|alright|good"
    r"|fine|ahead|proceed|sounds?|works?|suits?|agree|want\w*|wish|like|take|yes|so|i'll|will"
    r"|review|details|bien|correcto|parece|accord|convient|passt|richtig|certo|bene)\b",
    re.I,
)
_ALTERNATIVE = re.compile(r"\bor\b(?! not\b)", re.I)
_MOVES = re.compile(r"\b(?:mov|chang|reschedul|switch|push)\w*\b.*\bfrom\b", re.I)
_NEGATES = re.compile(r"\b(?:no|not|non|without|off|false)\b|n['’]t\b", re.I)
_SHIFTS = frozenset("later earlier sooner more fewer less extra another different other".split())
_GRAMMAR = frozenset(
    """an of in from as was can could should shall about there here they their my our have has
    make get go going set up people person confirm number time date day m new""".split()
)
# A figure is carried over this many corrections at most.
_CORRECTIONS = 3


class Action:
    def __init__(
        self, name: str, details: list[tuple[str, Any]], is_strict: bool, call: CallState
    ) -> None:
        """With `is_strict`, every detail must be in the question itself."""
        self.name, self._is_strict = name, is_strict
        self._language, self._today = call.belief.language, _today(call.facts)
        self._switches = [(path, it) for path, it in details if isinstance(it, bool)]
        self._details = [
            (path, _as_said(path, it)) for path, it in details if not isinstance(it, bool)
        ]
        self._values = [value for _, value in self._details]
        self._name_words = _LETTERS.findall(snake_case(name))
        self._speeches: dict[str, Speech] = {}
        self._terms = {term for it in self._values for term in self._speech("").terms_for(it)}
        self._stems = _stems(f"{snake_case(name)} {details}")

    def is_named(self, put: str) -> bool:
        """Whether the words hold the tool's verb."""
        return bool(_stems(" ".join(self._name_words[:1])) & _stems(put))

    def is_put(self, exchange: Exchange, earlier: Sequence[Exchange]) -> bool:
        """`earlier` is newest first."""
        put = self._speech(consent.offered(exchange.put))
        if not self._asks_for_it(exchange.put) or self._contradicts(exchange.put, put):
            return False
        if not self._values:
            return bool(_stems(snake_case(self.name)) & _stems(" ".join(put.words)))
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
            or _stems(snake_case(self.name)) & _stems(question)
            or (question.rstrip().endswith(("?", "？", "؟")) and any(map(said.names, self._values)))
        )

    def _contradicts(self, text: str, put: Speech) -> bool:
        if consent.offers_a_choice(put) or not put.has_enough(self._values):
            return True
        # "From the 3rd to the 5th" is not the 3rd twice.
        twice = [it for at, it in enumerate(self._values) if it in self._values[:at]]
        kinds = {kind for it in twice for kind, _ in put.terms_for(it)}
        if any(kind in kinds for kind, _ in put.terms - self._terms):
            return True
        # In "move it from Monday to Friday", Monday alone is not what was agreed.
        if _MOVES.search(text):
            target = self._speech(re.split(r"\bto\b", text)[-1]).terms
            if target and not target & self._terms:
                return True
        for path, is_on in self._switches:
            named = _stems(snake_case(path)) - {"with", "has", "add", "incl"}
            clauses = [
                it for it in re.split(r"[,.;?]| and ", text) if named and named <= _stems(it)
            ]
            if clauses and all(bool(_NEGATES.search(it)) == is_on for it in clauses):
                return True
        return self._miscounts(put)

    def _miscounts(self, said: Speech) -> bool:
        """Whether "2 rooms" was said, and the argument named for rooms is something else."""
        for path, value in self._details:
            if re.fullmatch(r"[0-9]+", str(value)):
                named = _stems(snake_case(path)) - {"numb"}
                counts = {number for number, unit in said.counts if _stems(unit) & named}
                if counts and not counts & set(words(str(value))):
                    return True
        return False

    def _stands(self, value: Any, put: Speech, earlier: Sequence[Exchange]) -> bool:
        """Whether it was said earlier, and nothing since may have replaced it.

        A name or a phone number may come from the caller. A day or a sum must be the agent's.
        """
        is_a_term, since = _is_a_term(str(value)), [put]
        replies: list[Speech] = []
        for exchange in earlier[: _CORRECTIONS if is_a_term else None]:
            reply, before = self._speech(exchange.reply), self._speech(exchange.put)
            if reply.names(value) and not is_a_term:
                is_wanted = self._speech(consent.affirmed(exchange.reply)).names(value)
                return is_wanted and not self._echoes_a_change(reply, replies, put)
            replies.append(reply)
            since.append(reply)
            if before.names(value):
                offer = self._speech(consent.affirmed(exchange.put))
                return (
                    offer.names(value)
                    and not _ALTERNATIVE.search(exchange.put)
                    and not self._miscounts(offer)
                    and self._is_settled(exchange, offer, put)
                    and not self._echoes_a_change(offer, replies, put)
                    and not (is_a_term and self._is_in_doubt(value, offer, since))
                )
            since.append(before)
        return False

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
        return number in self._terms or ("time", (_hour(number[1]), 0)) in self._terms

    def _echoes_a_change(self, source: Speech, replies: list[Speech], put: Speech) -> bool:
        """Whether the agent repeats a new word of the caller's that the arguments lack."""
        heard = {word for reply in replies for word in reply.words}
        units = {unit for _, unit in put.counts}
        return any(
            not (is_figure(word) or consent.is_filler(word) or _stems(word) <= self._stems)
            for word in heard.intersection(put.words) - set(source.words) - units - _GRAMMAR
        )

    def _speech(self, text: str) -> Speech:
        if text not in self._speeches:
            self._speeches[text] = Speech(text, self._language, self._today)
        return self._speeches[text]


def _today(facts: Any) -> date | None:
    try:
        return date.fromisoformat(str(facts["today"])[:10]) if isinstance(facts, Mapping) else None
    except (KeyError, ValueError):
        return None


def _hour(number: object) -> int | None:
    return int(str(number)) % 12 if re.fullmatch(r"[12]?[0-9]", str(number)) else None


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:4] for word in _LETTERS.findall(text.lower())}


def _as_said(path: str, value: Any) -> Any:
    is_an_hour = _TIME_KEY.search(snake_case(path)) and str(value).isdecimal()
    return f"{value}:00" if is_an_hour and len(str(value)) <= 2 else value


def _is_a_term(value: str) -> bool:
    is_phone = _PHONE.fullmatch(value) and not ISO_DATE.match(value)
    return not is_phone and any(figures(value))
