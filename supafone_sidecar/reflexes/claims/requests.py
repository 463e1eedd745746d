"""What the caller has lately asked for or agreed to, which an earlier success cannot answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.tool_words import Action
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.claims.lexicon import Lexicon, split

_TURNS, _CHARS = 12, 1500
_ANY: frozenset[Action] = frozenset()


@dataclass(slots=True, frozen=True)
class Request:
    actions: frozenset[Action]
    """Empty when nobody named the deed."""
    agreed: bool
    """The caller said yes to the agent's proposal, so the deed is due now."""
    is_latest: bool
    """It is in the caller's latest turn."""
    seq: int
    words: Sequence[str] = ()
    """The caller's, and those of the proposal that they agreed to."""


def exchange_start(call: CallState) -> int:
    """Where the exchange in hand began: at the agent's last turn before the caller's last."""
    heard_caller = False
    for turn in call.turns.recent(window=_TURNS):
        if turn.speaker == "agent" and heard_caller:
            return turn.seq
        heard_caller |= turn.speaker == "caller"
    return 0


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
        asked = _named(said, lexicon) | (_ordered(said, lexicon) if after_seq else _ANY)
        is_report = _is_report(proposal, turns, call) and _asks_nothing(proposed, lexicon)
        if not is_report and _agrees(said, proposed, lexicon):
            actions = asked or _named(proposed, lexicon)
            return Request(actions, True, is_latest, turn.seq, said + proposed)
        if asked and said[0] not in lexicon.cues["asks"]:
            return Request(asked, False, is_latest, turn.seq, said)
    return None


def remark(call: CallState, lexicon: Lexicon) -> Request | None:
    """The caller's latest turn, if it may ask for something without a verb: "I can't log in"."""
    turn = call.turns.last("caller")
    said = split(turn.text[:_CHARS]) if turn else []
    cues = lexicon.cues
    opening = next((word for word in said if word not in cues["commands"]), None)
    if turn is None or opening is None or "?" in said or opening in cues["asks"]:
        return None
    is_closing = any(not cues[cue].isdisjoint(said) for cue in ("thanks", "yes", "recaps"))
    return (
        None if is_closing or said[0] in cues["no"] else Request(_ANY, False, True, turn.seq, said)
    )


def asks_for_go_ahead(words: list[str], lexicon: Lexicon) -> bool:
    """Whether the agent's turn is a proposal: "Please confirm: you're booked for two"."""
    asking = lexicon.cues["is_it_right"]
    if asking.isdisjoint(words):
        return False
    ending = words[-4:]
    is_question = "?" in ending or ending[-3:-1] in (["is", "that"], ["is", "this"])
    return (is_question and not asking.isdisjoint(ending)) or any(
        word == "confirm" and at and words[at - 1] in ("please", "you", "kindly")
        for at, word in enumerate(words[:8])
    )


def _named(words: list[str], lexicon: Lexicon) -> frozenset[Action]:
    verbs, roles, padded = lexicon.verbs, lexicon.roles, ["", *words, ""]
    return frozenset(
        verbs[word]
        or next((lexicon.deeds[w] for w in words[at : at + 4] if w in lexicon.deeds), "")
        for at, word in enumerate(words)
        # In "my order" and "return is on Monday" they are things, and "all set" asks for nothing.
        if word in verbs
        and roles.get(padded[at]) not in ("the", "not")
        and padded[at] != "all"
        and roles.get(padded[at + 2]) not in ("is", "was")
    )


def _ordered(words: list[str], lexicon: Lexicon) -> frozenset[Action]:
    """ "Stop the emails" and "can you drop the fee", but not "the next stop"."""
    orders = lexicon.orders
    if orders.keys().isdisjoint(words):
        return frozenset()
    leads = lexicon.cues["commands"]
    return frozenset(
        orders[word]
        for lead, word in pairwise([".", *words])
        if word in orders and lead in leads and (orders[word] or lead != "to")
    )


def _is_report(turn: Turn | None, turns: list[Turn], call: CallState) -> bool:
    """Whether it is the first thing said after a write that succeeded."""
    if turn is None:
        return False
    since = next((each.seq for each in turns if each.seq < turn.seq), 0)
    return any(
        use.writes and use.state == "succeeded" and since < use.seq < turn.seq
        for use in call.ledger.recent(6)
    )


def _asks_nothing(words: list[str], lexicon: Lexicon) -> bool:
    """ "Great, it works" after "I've reset it" agrees to nothing new."""
    offers = any(lexicon.roles.get(word) in ("want", "if") for word in words)
    # "I can confirm that it is done" asks for no confirmation.
    said = (word for lead, word in pairwise(["", *words]) if (lead, word) != ("can", "confirm"))
    return not offers and "?" not in words and lexicon.cues["offer"].isdisjoint(said)


def _agrees(said: list[str], proposed: list[str], lexicon: Lexicon) -> bool:
    cues = lexicon.cues
    if not proposed or cues["yes"].isdisjoint(said[:8]) or said[0] in cues["no"]:
        return False
    if not cues["offer"].isdisjoint(proposed):
        return True
    if "?" in said and "?" not in proposed:
        # "Great, and is it all done?" asks something, and answers nothing.
        return False
    is_closing = not cues["closing"].isdisjoint(proposed)
    is_thanks = not cues["thanks"].isdisjoint(said)
    return not is_closing and (not is_thanks or "?" in proposed)
