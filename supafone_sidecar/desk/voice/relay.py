"""The caller's reply to a specialist's question, taken from the call's own transcript.

The voice agent is a model too. What it says that the caller said is not a reply, and a yes to
something other than the question is not a yes.
"""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from supafone_sidecar.core.state import CallState
from supafone_sidecar.fences import consent
from supafone_sidecar.text.figures.read_back import Speech
from supafone_sidecar.text.words import content_stems

# Speech is transcribed imperfectly, so this share of the question's words is enough.
_WORD_SHARE = 0.6
_EXCHANGES = 3
_ASKING = content_stems("shall should go ahead")


def reply_to(question: str, details: Sequence[Any], call: CallState, since: int) -> str | None:
    """The caller's final words after the agent put the question, and since event `since`."""
    corrections: list[str] = []
    language = call.belief.language
    for exchange in islice(consent.exchanges(call.turns.all, since), _EXCHANGES):
        if not exchange.final:
            return None
        if _is_put(question, details, exchange.put, language):
            return "\n".join([exchange.reply.text, *corrections])
        if consent.reopens(exchange.put, question, language):
            return None
        # Later words answer something else. They can take a yes back, but never supply one.
        if consent.withdraws(exchange, question, language):
            corrections.insert(0, exchange.reply.text)
    return None


def _is_put(question: str, details: Sequence[Any], put: str, language: str) -> bool:
    if not put:
        return False
    asked, said = (Speech(consent.offered(text), language) for text in (question, put))
    if consent.last_asked(question):
        question, put = consent.last_asked(question), consent.last_asked(put)
    wanted, heard = (
        content_stems(" ".join(Speech(text, language).words)) for text in (question, put)
    )
    wanted -= _ASKING
    return (
        len(wanted & heard) >= _WORD_SHARE * len(wanted)
        and consent.undoes(question) == consent.undoes(put)
        and said.names_figures_of(asked)
        and all(map(said.names, filter(asked.names, details)))
        and (consent.offers_a_choice(asked) or not consent.offers_a_choice(said))
    )
