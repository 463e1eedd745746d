"""Whether a tool call reads or writes, and what kind of write it is.

In order: an argument that makes it a rehearsal; the declaration; an argument that names the
operation; the name; the description. A tool about which nothing speaks is taken to write, since
taking a write for a read would have the agent accused of a claim that is true.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from supafone_sidecar.core import tool_words as known
from supafone_sidecar.core.tool_words import Action, words_of
from supafone_sidecar.schema.tools import ToolSpec


@dataclass(slots=True, frozen=True)
class ToolKind:
    writes: bool
    action: Action = ""
    searches: bool = False
    """A read of what could be had, which is no record of anything done."""
    guessed: bool = False
    """Nothing said whether it reads or writes."""
    words: frozenset[str] = frozenset()
    """The words of its name."""


_OPERATION_KEYS = frozenset(
    """action operation op mode method httpmethod command cmd requesttype actiontype operationtype
    verb intent task step accion operacion aktion acao operacao""".split()
)
_REHEARSAL_KEYS = frozenset(
    """dryrun preview previewonly simulate simulation checkonly validateonly quoteonly estimateonly
    readonly""".split()
)
_COMMIT_KEYS = frozenset({"commit", "execute", "confirm", "finalize"})
_CALL_CONTROL = ({"end", "call"}, {"hang", "up"}, {"hangup"}, {"skip", "turn"}, {"dtmf"})
# To "get" or "call" one of these is to order it, unless an id says which one to look up.
_HAILED = frozenset({"ride", "cab", "taxi"})
_ARTICLES = frozenset("a an the this money funds un una une um uma ein eine einen".split())
_DONE_TO_THINGS = frozenset({"update", "change", "refund", "return", "exchange", "upgrade"})
_HTTP_METHODS = frozenset({"get", "post", "put", "patch", "delete"})
_DESCRIPTION_WORDS = 12


def is_write(name: str, arguments: Any, spec: ToolSpec | None) -> bool:
    return kind_of(name, arguments, spec).writes


def kind_of(name: str, arguments: Any, spec: ToolSpec | None) -> ToolKind:
    declared = spec.writes if spec else None
    kind = _by_words(name, spec.description if spec else None, declared)
    if not kind.writes and declared is not None:
        return kind
    if not isinstance(arguments, dict):
        return kind
    is_hailing = len(kind.words) == 2 and "get" in kind.words and kind.words & _HAILED
    if is_hailing and arguments and not any(key.lower().endswith("id") for key in arguments):
        kind = replace(kind, writes=True, action="book")
    for key, value in arguments.items():
        key = key.lower().replace("_", "").replace("-", "")
        if (key in _REHEARSAL_KEYS and _flag(value) is True) or (
            key in _COMMIT_KEYS and _flag(value) is False
        ):
            return replace(kind, writes=False, searches=True, guessed=False)
        if key == "method" and str(value).lower() not in _HTTP_METHODS:
            # Paying by "check" is still paying.
            continue
        if key in _OPERATION_KEYS and isinstance(value, str) and len(value) < 40:
            kind = _by_operation(kind, words_of(value))
    return kind


def _flag(value: Any) -> bool | None:
    if isinstance(value, str):
        return {"true": True, "yes": True, "false": False, "no": False}.get(value.lower())
    return bool(value) if isinstance(value, int) else None


def _by_operation(kind: ToolKind, words: list[str]) -> ToolKind:
    """One tool that checks or books, as an argument says."""
    named = _by_name(["dryrun"] if words == ["dry", "run"] else words)
    if named is None or (not kind.writes and not kind.words.isdisjoint(known.READ_VERBS)):
        # `get_quote(action="cancel")` asks what a cancellation would cost.
        return kind
    if named.writes:
        return ToolKind(True, named.action or kind.action, words=kind.words | named.words)
    # The check that a booking tool offers is for a free slot, not for a booking that exists.
    checks = kind.action == "book" and words[0] in ("check", "validate", "verify", "test")
    return ToolKind(False, kind.action, named.searches or checks, words=kind.words)


@lru_cache(maxsize=2048)
def _by_words(name: str, description: str | None, declared: bool | None) -> ToolKind:
    words = words_of(name)
    named, described = _by_name(words), _by_description(description or "")
    is_plain = any(
        word in known.READ_VERBS or (word in known.WRITE_VERBS and word not in known.ALSO_NOUNS)
        for word in words
    )
    # `GetRide`, described as "Book a cab": "get" also means "obtain".
    obtains = "get" in words and known.READ_NOUNS.isdisjoint(words)
    if described and (not named or not is_plain or (obtains and described.action == "book")):
        agrees = named is not None and named.writes == described.writes and named.action
        named = named if agrees else described
    kind = named or ToolKind(True, _noun_action(words), guessed=True)
    if named and named.writes and not named.action and described:
        kind = replace(kind, action=described.action)
    if declared is not None:
        kind = replace(kind, writes=declared, guessed=False)
    return replace(kind, words=frozenset(words))


def _by_name(words: list[str]) -> ToolKind | None:
    present = frozenset(words)
    if any(control <= present for control in _CALL_CONTROL):
        return ToolKind(False, searches=True)
    if words[:2] in (["check", "in"], ["check", "out"], ["sign", "up"], ["opt", "out"]):
        words = ["".join(words[:2]), *words[2:]]
    # In `find_and_book`, the last deed is the one that matters.
    for joint in ("and", "or", "then"):
        if joint in words and (last := _by_name(words[words.index(joint) + 1 :])) and last.writes:
            return last
    read = ToolKind(False, searches=not present.isdisjoint(known.SEARCH_WORDS))
    for word in words:
        if word in known.READ_VERBS:
            return read
        if word in known.WRITE_VERBS and word not in known.ALSO_NOUNS:
            is_asking = word in ("confirm", "make", "create", "do") and (
                read.searches or "identity" in present
            )
            return read if is_asking and words[-1] != "slots" else _write(word, words)
    verbs = [word for word in words if word in known.WRITE_VERBS]
    sets = words[:1] in (["update"], ["change"], ["set"], ["email"], ["text"], ["log"], ["record"])
    if not sets and words and words[-1] in known.READ_NOUNS:
        return read
    if verbs:
        # In `order_update` the deed comes last.
        leads = verbs[0] == words[0] and (sets or words[-1] not in _DONE_TO_THINGS)
        return _write(verbs[0] if leads else verbs[-1], words)
    return None if present.isdisjoint(known.READ_NOUNS) else read


def _by_description(description: str) -> ToolKind | None:
    """By its first verb: "Books a table", "Use this to look up an order"."""
    words = words_of(description[:200])[:_DESCRIPTION_WORDS]
    for position, word in enumerate(words):
        if position == 0 and word in ("return", "returns", "provides", "gives", "tells"):
            return ToolKind(False, searches=not known.SEARCH_WORDS.isdisjoint(words))
        for verb in (word, word.removesuffix("s"), word.removesuffix("es")):
            if verb in known.READ_VERBS:
                return ToolKind(False, searches=not known.SEARCH_WORDS.isdisjoint(words))
            # "Order a meal" is a deed, and "Order details" is not.
            leads = not _ARTICLES.isdisjoint(words[position + 1 : position + 2])
            if verb == "call" and not _HAILED.isdisjoint(words[position : position + 3]):
                return ToolKind(True, "book")
            if verb in known.WRITE_VERBS and (leads or verb not in known.ALSO_NOUNS):
                return _write(verb, words[position : position + 4])
    return None


def _write(verb: str, words: list[str]) -> ToolKind:
    action = known.WRITE_VERBS[verb]
    if verb in ("transfer", "transferir"):
        is_money = _noun_action(words) == "pay"
        if not is_money and (len(words) == 1 or "to" in words or known.PEOPLE & set(words)):
            action = "handoff" if len(words) > 1 else ""
    elif not action or verb in known.LIGHT_VERBS:
        others = [word for word in words if word != verb]
        deeds = [known.WRITE_VERBS.get(word) for word in others[-1:] if word in known.ALSO_NOUNS]
        by_object: Action | None = _noun_action(others) or (deeds[0] if deeds else None)
        if by_object and (verb != "send" or (by_object in ("pay", "refund") and len(words) == 2)):
            action = by_object
    return ToolKind(True, action, words=frozenset(words))


def _noun_action(words: list[str]) -> Action:
    return next((known.WRITE_NOUNS[w] for w in reversed(words) if w in known.WRITE_NOUNS), "")
