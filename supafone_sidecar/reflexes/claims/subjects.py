"""What a claim is about, in the call's own words. No list holds every business's things."""

from collections.abc import Iterable

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.tool_words import verbs_of
from supafone_sidecar.reflexes.claims.lexicon import Lexicon, split
from supafone_sidecar.reflexes.claims.matching import fields
from supafone_sidecar.reflexes.claims.requests import Request
from supafone_sidecar.reflexes.claims.spotting import Claim

_WRITES, _TURNS, _CHARS = 6, 24, 600


def stems(words: Iterable[str], lexicon: Lexicon) -> set[str]:
    """Of the words that carry meaning, so that "reminder" meets "remind" and "fees" meets "fee"."""
    roles, filler = lexicon.roles, lexicon.cues.get("filler", ())
    return {
        word.removesuffix("s").removesuffix("ed").removesuffix("e")[:5]
        for word in words
        if len(word) > 2 and word not in roles and word not in filler
    }


def is_news(claim: Claim, request: Request, uses: list[ToolUse], call: CallState) -> bool:
    """Whether the claim speaks of what was just asked for, and of no write that succeeded."""
    if claim.lexicon.language != "en":
        return False
    said = stems(claim.phrase, claim.lexicon)
    if not said:
        return False
    done = stems(_told_of(uses, call, request.seq), claim.lexicon)
    asked = said & stems(request.words, claim.lexicon)
    # The card was frozen, but "a new card has been ordered" is another deed.
    is_other_deed = bool(claim.action) and all(
        use.kind.action not in ("", claim.action) for use in _succeeded(uses)
    )
    is_other_deed &= said != said & done and not claim.implied
    return done.isdisjoint(said) or bool(asked - done) or (is_other_deed and bool(asked))


def echoes(claim: Claim, use: ToolUse) -> bool:
    """Whether the claim is worded from the tool's name: "added" for `add_note`."""
    name = use.kind.words
    return not name.isdisjoint(verbs_of(claim.word)) or (
        len(name) > 1 and name.issubset(claim.phrase)
    )


def is_named_after(claim: Claim, use: ToolUse) -> bool:
    """Whether it has the tool's verb and all its nouns: "deposit released", `release_deposit`."""
    nouns = use.kind.words - verbs_of(claim.word)
    if not nouns or nouns == use.kind.words:
        return False
    return stems(nouns, claim.lexicon) <= stems(claim.phrase, claim.lexicon)


def repeats_arguments(claim: Claim, use: ToolUse) -> bool:
    """Whether it gives a value that the write was to bring about, as opposed to a record's id."""
    after = claim.phrase[claim.phrase.index(claim.word) + 1 :] if claim.word in claim.phrase else []
    return any(value in after for key, value in fields(use.arguments) if not key.endswith("id"))


def _succeeded(uses: list[ToolUse]) -> list[ToolUse]:
    return [use for use in uses if use.writes and use.state == "succeeded"][:_WRITES]


def _told_of(uses: list[ToolUse], call: CallState, before_seq: int) -> list[str]:
    """The words of the latest successful writes, and of the turn on either side of each."""
    turns = [turn for turn in call.turns.recent(window=_TURNS) if turn.seq < before_seq]
    texts: list[str] = []
    for use in _succeeded(uses):
        texts += use.kind.words
        texts += (f"{key} {value}" for key, value in fields(use.arguments))
        texts += [turn.text[:_CHARS] for turn in turns if turn.seq > use.seq][-1:]
        texts += [turn.text[:_CHARS] for turn in turns if turn.seq < use.seq][:1]
    return split(" ".join(texts).replace("_", " "))
