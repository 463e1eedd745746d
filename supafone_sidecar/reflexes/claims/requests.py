"""What the caller has lately asked for or agreed to, which an earlier success cannot answer."""

from dataclasses import dataclass

from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.tool_words import Action
from supafone_sidecar.reflexes.claims.lexicon import Lexicon, split

_TURNS, _CHARS = 12, 1500


@dataclass(slots=True, frozen=True)
class Request:
    actions: frozenset[Action]
    """Empty when nobody named the deed."""
    agreed: bool
    """The caller said yes to the agent's proposal, so the deed is due now."""
    is_latest: bool
    """It is in the caller's latest turn."""
    seq: int


def open_request(call: CallState, lexicon: Lexicon, after_seq: int) -> Request | None:
    """The latest request made after the agent had had a turn to tell of event `after_seq`.

    A caller's transcript often arrives after the tool call that it led to, hence the agent's turn.
    """
    turns = [turn for turn in call.turns.recent(window=_TURNS) if turn.seq > after_seq]
    is_latest = True
    for position, turn in enumerate(turns):
        if turn.speaker != "caller":
            is_latest = is_latest and all(each.speaker != "caller" for each in turns[:position])
            continue
        proposal = next((each for each in turns[position:] if each.speaker == "agent"), None)
        if proposal is None and after_seq:
            return None
        said = split(turn.text[:_CHARS])
        proposed = split(proposal.text[-_CHARS:]) if proposal else []
        asked = _named(said, lexicon)
        if _agrees(said, proposed, lexicon):
            return Request(asked or _named(proposed, lexicon), True, is_latest, turn.seq)
        if asked and said[0] not in lexicon.cues["asks"]:
            return Request(asked, False, is_latest, turn.seq)
    return None


def _named(words: list[str], lexicon: Lexicon) -> frozenset[Action]:
    verbs, roles = lexicon.verbs, lexicon.roles
    return frozenset(
        verbs[word]
        for at, word in enumerate(words)
        # "my order" and "the change" are things.
        if word in verbs and (at == 0 or roles.get(words[at - 1]) not in ("the", "not"))
    )


def _agrees(said: list[str], proposed: list[str], lexicon: Lexicon) -> bool:
    cues = lexicon.cues
    if not proposed or cues["yes"].isdisjoint(said[:8]) or said[0] in cues["no"]:
        return False
    if not cues["offer"].isdisjoint(proposed):
        return True
    is_closing = not cues["closing"].isdisjoint(proposed)
    is_thanks = not cues["thanks"].isdisjoint(said)
    return not is_closing and (not is_thanks or "?" in proposed)
